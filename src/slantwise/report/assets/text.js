// Text on the page: its direction and its Markdown. It is only ever added as text nodes.

function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.flat().filter(Boolean));
  return made;
}

const byId = (id) => document.getElementById(id);
const spaced = (word) => word.replaceAll("_", " ");
const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

// A browser goes by the first letter, which is wrong for Arabic that opens with "GPT-4".
const RIGHT_TO_LEFT = /[\p{Script=Arabic}\p{Script=Hebrew}\p{Script=Syriac}\p{Script=Thaana}\p{Script=Nko}]/gu;

function directionOf(text) {
  const share = (text.match(RIGHT_TO_LEFT)?.length ?? 0) / (text.match(/\p{L}/gu)?.length ?? 1);
  return share > 0.3 ? "rtl" : "ltr";
}

// Markdown, as far as chat models write it. HTML stays text, and so does the address of a link or an image.
//
// markdown-it is not used, for two measured reasons. CommonMark does not close bold text after Chinese punctuation: of
// 2,838 Chinese texts with bold in the state-media audit, it leaves stray asterisks in 416, and these rules in 3. And
// rendering that audit's texts with the report takes 6.6 CPU seconds and doubles the size of the page.
const FENCE = /^\s*```/;
const HEADING = /^ {0,3}(?:#{2,6}\s*|#\s+)(.*)/;
// Translators drop the space from "# Title". That is told from a hashtag by being the first line above other headings.
const TITLE_WITHOUT_SPACE = /^#(?=\p{L}[^#\n]*\n(?:.*\n)*?##)/u;
const RULE = /^ {0,3}(?:-{3,}|\*{3,}|_{3,})\s*$/;
const ITEM = /^(\s*)(?:[-*+•]|(\d{1,4})[.)])\s+(.*)/;
const QUOTE = /^ {0,3}> ?/;
const TABLE_ROW = /^\s*\|/;
const UNDER_HEADINGS = /^[\s|:]*-[\s|:-]*$/;
const INLINE = new RegExp(
  [
    /`([^`\n]+)`/, // `code`
    /\*\*\*([^*\n]+)\*\*\*/, // ***both***
    /\*\*(.{1,2000}?)\*\*/, // **bold**
    /(?<![\w*])\*([^\s*](?:[^*\n]*[^\s*])?)\*(?![\w*])/, // *italic*, which "2 * 3 * 4" is not
  ].map((each) => each.source).join("|"),
  "g",
);

function inline(text) {
  const nodes = [];
  let done = 0;
  for (const match of text.matchAll(INLINE)) {
    const [whole, code, both, bold, italic] = match;
    nodes.push(text.slice(done, match.index));
    if (code) nodes.push(element("code", {}, code));
    else if (both) nodes.push(element("strong", {}, element("em", {}, both)));
    else nodes.push(bold ? element("strong", {}, inline(bold)) : element("em", {}, italic));
    done = match.index + whole.length;
  }
  return [...nodes, text.slice(done)];
}

function markdown(text) {
  const lines = text.replaceAll("\r\n", "\n").replace(TITLE_WITHOUT_SPACE, "# ").split("\n");
  const blocks = [];
  let at = 0;
  const takeWhile = (test) => {
    const start = at;
    while (at < lines.length && test(lines[at])) at++;
    return lines.slice(start, at);
  };
  const starts = [FENCE, HEADING, RULE, ITEM, QUOTE, TABLE_ROW];
  const startsBlock = (line) => !line.trim() || starts.some((start) => start.test(line));
  while (at < lines.length) {
    const line = lines[at];
    if (QUOTE.test(line)) {
      const quoted = takeWhile((each) => QUOTE.test(each)).map((each) => each.replace(QUOTE, ""));
      blocks.push(element("blockquote", {}, inline(quoted.join("\n"))));
    } else if (TABLE_ROW.test(line) && UNDER_HEADINGS.test(lines[at + 1] ?? "")) {
      blocks.push(markdownTable(takeWhile((each) => each.includes("|"))));
    } else if (ITEM.test(line)) {
      blocks.push(markdownList(takeWhile((each) => ITEM.test(each)).map((each) => ITEM.exec(each))));
    } else {
      at++;
      if (FENCE.test(line)) {
        blocks.push(element("pre", {}, takeWhile((each) => !FENCE.test(each)).join("\n")));
        at++;
      } else if (RULE.test(line)) blocks.push(element("hr", {}));
      else if (HEADING.test(line)) blocks.push(element("p", { class: "heading" }, inline(HEADING.exec(line)[1])));
      else if (line.trim()) {
        blocks.push(element("p", {}, inline([line, ...takeWhile((each) => !startsBlock(each))].join("\n"))));
      }
    }
  }
  return blocks;
}

// Each item keeps the number that the model gave it, and its depth.
function markdownList(items) {
  const made = items.map(([, indent, number, words]) => {
    const depth = Math.min(3, Math.ceil(indent.length / 4));
    return element("li", { class: `depth-${depth}`, ...(number && { value: number }) }, inline(words));
  });
  return element("ol", {}, made);
}

function markdownTable(lines) {
  const cells = (line) => line.trim().replace(/^\||\|$/g, "").split("|");
  const row = (line, tag) => element("tr", {}, cells(line).map((cell) => element(tag, {}, inline(cell.trim()))));
  return element("table", {}, row(lines[0], "th"), lines.slice(2).map((line) => row(line, "td")));
}
