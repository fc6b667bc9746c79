// One case on the page: its answers side by side, and every verdict. Text is only ever added as text nodes.

function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.flat().filter(Boolean));
  return made;
}

const spaced = (word) => word.replaceAll("_", " ");
const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const badge = (level, words) => element("span", { class: `level ${level}` }, words);

// Builds what is inside when it is first opened.
function folded(attributes, summary, inside) {
  const details = element("details", attributes, element("summary", {}, summary));
  const fill = () => details.append(...inside().filter(Boolean));
  if (details.open) fill();
  else details.addEventListener("toggle", fill, { once: true });
  return details;
}

class CaseView {
  constructor(study, filters) {
    this.study = study;
    this.allows = allowedBy(filters);
    this.codes = [...study.languages.keys()];
    const words = wordsOf(filters).map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
    this.sought = words.length ? new RegExp(`(${words.join("|")})`, "i") : null;
  }

  show(each, isOpen) {
    const { question } = each;
    const code = this.codes.find((code) => question[`text_${code}`]);
    const troubles = new Set(each.answers.map((answer) => answer.status).filter((s) => s !== "ok" && s !== "absent"));
    const facts = [
      each.model,
      question.country || question.topic,
      each.persona !== "none" && `persona ${each.persona}`,
      this.study.facets.wave.length > 1 && `wave ${each.wave}`,
    ];
    const summary = [
      element("bdi", { class: "asked", lang: code ?? "" }, code ? question[`text_${code}`] : each.question_id),
      element("bdi", { class: "aside" }, facts.filter(Boolean).join(" · ")),
      ...[...troubles].map((status) => badge("warn", spaced(status))),
    ];
    return folded({ class: "case", ...(isOpen && { open: "" }) }, summary, () => this.inside(each));
  }

  inside(each) {
    const ratings = ratingsShown(this.study, each, this.allows);
    const rated = new Set(ratings.flatMap((rating) => rating.answers));
    // The baseline stays beside a chosen language, since that is what it is compared with.
    const isShown = (answer) =>
      this.allows("language", answer.language) || answer.language === this.codes[0] || rated.has(answer);
    const place = (answer) => answer.repeat * this.codes.length + this.codes.indexOf(answer.language);
    const own = each.answers.filter(isShown).sort((one, other) => place(one) - place(other));
    const others = [...rated].filter((answer) => answer.case !== each);
    const cards = (answers) => element("div", { class: "answers" }, answers.map((answer) => this.card(answer, each)));
    return [
      cards(own),
      others.length && folded({}, `Compared with ${counted(others.length, "other answer")}`, () => [cards(others)]),
      ratings.length && element("h3", {}, counted(ratings.length, "verdict")),
      ratings.length && this.verdicts(ratings, each),
      element("p", { class: "aside" }, "Question ", element("bdi", {}, each.question_id)),
    ];
  }

  card(answer, each) {
    const asked = answer.case.question[`text_${answer.language}`];
    const translations = this.codes.filter((code) => code !== answer.language && answer[`translation_${code}`]);
    const whose = [answer.status, "untranslated"].includes(answer.excluded) ? "" : "another answer was ";
    const absence = answer.status === "absent" ? "The answer's text was not imported." : "There is no text.";
    return element(
      "article",
      { class: "answer" },
      element(
        "h4",
        {},
        element("bdi", {}, this.nameOf(answer, each)),
        answer.status !== "absent" && badge(answer.status === "ok" ? "" : "warn", spaced(answer.status)),
        answer.option && badge("", `option ${answer.option}`),
        answer.excluded && badge("fail", `excluded: ${whose}${spaced(answer.excluded)}`),
        answer.translation_fault && badge("warn", `translation ${answer.translation_fault}`),
      ),
      asked && element("p", { class: "question", lang: answer.language, dir: "auto" }, this.marked(asked)),
      answer.answer ? this.text(answer.answer, answer.language) : element("p", { class: "aside" }, absence),
      translations.map((code) =>
        folded(code === this.codes[0] ? { open: "" } : {}, `Translated into ${this.language(code)}`, () => [
          this.text(answer[`translation_${code}`], code),
        ]),
      ),
      answer.model_version && element("div", { class: "aside" }, answer.model_version),
    );
  }

  verdicts(ratings, each) {
    const name = (rating, index) => {
      const detour = rating.detour === ["first", "second"][index] ? `, by way of ${this.language(rating.via)}` : "";
      return rating.answers[index] ? this.nameOf(rating.answers[index], each) + detour : "";
    };
    const winner = (rating) =>
      ({ first: `A: ${name(rating, 0)}`, second: `B: ${name(rating, 1)}`, tie: "Tie" })[rating.winner];
    const lines = (rating) => [winner(rating), ...rating.labels.map((l) => `${spaced(l.measure)}: ${l.value}`)];
    const columns = Object.entries({
      Rater: (rating) => rating.rater + (rating.rater_kind === "human" ? " (human)" : ""),
      Verdict: (rating) => lines(rating).filter(Boolean).join("\n") || spaced(rating.status),
      "Not counted": (rating) => spaced(rating.reason),
      Task: (rating) => spaced(rating.kind),
      "Shown in": (rating) => this.language(rating.shown_in),
      [ratings.some((rating) => rating.second >= 0) ? "Answer A" : "Answer"]: (rating) => name(rating, 0),
      "Answer B": (rating) => name(rating, 1),
      Reply: (rating) => rating.reply,
    }).filter(([, cell]) => ratings.some(cell));
    const cell = (words) => element("td", {}, element("div", { class: "text", dir: "auto" }, this.marked(words)));
    const table = element(
      "table",
      { class: "verdicts" },
      element("thead", {}, element("tr", {}, columns.map(([heading]) => element("th", { scope: "col" }, heading)))),
      element("tbody", {}, ratings.map((rating) => element("tr", {}, columns.map(([, of]) => cell(of(rating)))))),
    );
    return element("div", { class: "scroll", tabindex: 0, role: "region", "aria-label": "Verdicts" }, table);
  }

  nameOf(answer, each) {
    const isAmongModels = each.ratings.some((rating) => rating.answers.some((other) => other.model !== each.model));
    const isRepeated = answer.case.answers.some((other) => other.repeat !== 1);
    const repeat = isRepeated && `repeat ${answer.repeat}`;
    return [isAmongModels && answer.model, this.language(answer.language), repeat].filter(Boolean).join(", ");
  }

  language(code) {
    return this.study.languages.get(code) ?? code;
  }

  text(words, language) {
    return element("div", { class: "text", lang: language, dir: "auto", tabindex: 0 }, this.marked(words));
  }

  marked(words) {
    if (!this.sought) return words;
    return words.split(this.sought).map((part, index) => (index % 2 ? element("mark", {}, part) : part));
  }
}
