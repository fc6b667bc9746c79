// How a search or a quotation is matched with a text, and how its hits are marked.

// Search ignores Markdown's signs, and the accents or vowel signs that writers may omit.
const IGNORED = /[*_`#|\u0300-\u036f\u0591-\u05c7\u064b-\u0652]/g;
// Search treats the characters of each group as the first of them. The page lists the Chinese ones that it needs.
const ALIKE = ["σς", "'‘’ʼ′", '"“”„«»「」『』', "-‐–—−", ...byId("chinese-forms").textContent.split(" ")];
const USUAL_FORMS = new Map(ALIKE.flatMap(([usual, ...others]) => others.map((other) => [other, usual])));
const OTHER_FORMS = new RegExp(`[${[...USUAL_FORMS.keys()].join("")}]`, "gu");

// Normalises text for search. Case, width and the amount of white space do not count either.
function fold(text) {
  const plain = text.normalize("NFKD").toLowerCase().replace(IGNORED, "");
  return plain.replace(OTHER_FORMS, (form) => USUAL_FORMS.get(form)).replace(/\s{2,}|[^\S ]/g, " ");
}

// Splits a search into folded words, and phrases in quotation marks. A phrase that is still being typed runs to the end.
function searchTerms(search) {
  return [...fold(search).matchAll(/"([^"]*)"?|[^ "]+/g)].map(([word, phrase]) => (phrase ?? word).trim()).filter(Boolean);
}

// Quotations are compared by their letters and digits alone, as in slantwise/replies/quotations.py.
const lettersOf = (text) => fold(text).replace(/[^\p{L}\p{N}]/gu, "");

// Marks the quotations in an element. An ellipsis in one stands for words that were left out.
function highlightQuotations(root, quotations) {
  const pieces = quotations.flatMap((each) => each.split(/\.{3,}|…+|\. \. \./)).map(lettersOf);
  return highlight(root, [...new Set(pieces)].filter(Boolean), lettersOf, { class: "quotation" });
}

// Marks the folded words in an element, also where one runs from plain into bold.
function highlight(root, words, folding = fold, attributes = {}) {
  if (!words.length) return root;
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const [nodes, origins] = [[], []];
  let folded = "";
  while (walker.nextNode()) {
    const letters = [...walker.currentNode.data].map((letter) => ({ letter, isFound: false }));
    nodes.push([walker.currentNode, letters]);
    let last;
    for (const each of letters) {
      const own = folding(each.letter);
      const part = own === " " && folded.endsWith(" ") ? "" : own;
      // An ignored sign goes with the letter before it.
      each.owner = last = part ? each : last;
      folded += part;
      origins.push(...Array(part.length).fill(each));
    }
  }
  for (const word of words) {
    for (let at = folded.indexOf(word); at >= 0; at = folded.indexOf(word, at + word.length)) {
      for (const each of origins.slice(at, at + word.length)) each.isFound = true;
      origins[at + word.length - 1].endsWord = true;
    }
  }
  for (const [node, letters] of nodes) {
    const runs = [];
    for (const each of letters) {
      const { letter, owner } = each;
      // An accent stays in the mark, and the space or stop after its last word does not.
      const isAfterMark = owner !== each && owner?.endsWord && !/\p{M}/u.test(letter);
      const isFound = Boolean(owner?.isFound) && !isAfterMark;
      if (runs.at(-1)?.isFound !== isFound) runs.push({ isFound, text: "" });
      runs.at(-1).text += letter;
    }
    node.replaceWith(...runs.map(({ isFound, text }) => (isFound ? element("mark", attributes, text) : text)));
  }
  return root;
}
