// Answers on the page: a case of the explorer with every verdict, and the typical answers beside a finding.

const MOST_OPEN_ANSWERS = 6;
const SPEAKERS = { system: "System", user: "User", assistant: "Model", tool: "Tool" };
const badge = (level, words) => element("span", { class: `level ${level}` }, words);

// Returns a collapsed section whose contents are built when it is first opened.
function folded(attributes, summary, inside) {
  const details = element("details", attributes, element("summary", {}, summary));
  const fill = () => details.append(...inside().filter(Boolean));
  if (details.open) fill();
  else details.addEventListener("toggle", fill, { once: true });
  return details;
}

class AnswerView {
  constructor(study, selection = new Selection(study, new URLSearchParams())) {
    this.study = study;
    this.selection = selection;
    this.baseline = study.codes[0];
  }

  case(each, isOpen) {
    const [question] = each.questions;
    const facts = [
      each.shared.model,
      this.study.countries.get(question.country) ?? (question.country || question.topic),
      ...this.study.treatments
        .filter((treatment) => each.shared[treatment.name] !== treatment.default)
        .map((treatment) => treatmentWords(treatment, each.shared[treatment.name])),
      this.study.facets.wave.length > 1 && `wave ${each.shared.wave}`,
    ];
    const troubles = new Set(each.answers.flatMap(troublesOf));
    if (this.selection.flag?.isOfRatings) troubles.add(counted(this.selection.ratings(each).length, "such rating"));
    const outcome = outcomes(this.study, each.answers, this.selection.ratings(each));
    const summary = [
      this.asked(question, "bdi"),
      element("bdi", { class: "aside" }, facts.filter(Boolean).join(" · ")),
      ...[...troubles].map((words) => badge("warn", words)),
      outcome && element("span", { class: "outcome" }, outcome),
    ];
    return folded({ class: "case", ...(isOpen && { open: "" }) }, summary, () => this.inside(each));
  }

  // `counts` is a function that tells which ratings the finding rests on.
  // `claim` is the id of the claim or theme that the answers were picked to show, if any.
  example(answers, counts, claim) {
    const onClaim = (answer) => this.claimRatings(answer).filter((rating) => rating.claim === claim);
    const isAmong = (rating) => counts(rating) && rating.answers.every((answer) => answers.includes(answer));
    const ratings = [...new Set(answers.flatMap((answer) => answer.case.ratings))].filter(isAmong);
    const name = namer(this.study, answers, ["side", ...this.study.keys.common, "repeat"], []);
    const questions = [...new Set(answers.map((answer) => answer.question))];
    const card = (answer) => {
      const translation = answer.language !== this.baseline && answer[`translation_${this.baseline}`];
      const heading = [answer.model, this.language(answer.language), name(answer)].filter(Boolean).join(", ");
      return element(
        "article",
        { class: "answer" },
        element("h4", {}, element("bdi", {}, heading), translation && badge("", "translated")),
        questions.length > 1 && this.asked(answer.question, "p"),
        turnsOf(answer).length && folded({}, "How it was asked", () => this.turns(answer).slice(0, -1)),
        this.quoted(answer, translation ? this.baseline : answer.language, onClaim(answer)),
        this.citations(answer),
      );
    };
    return [
      questions.length === 1 && this.asked(questions[0], "p"),
      element("div", { class: "answers" }, answers.map(card)),
      claim && this.treatments(claim, answers.map(onClaim), namer(this.study, answers)),
      this.tasks(ratings),
      element("p", { class: "outcome" }, outcomes(this.study, answers, ratings.filter((each) => !(claim && each.claim)))),
      element("a", { class: "on-screen", href: addressOf(answers) }, "Read the originals and every verdict"),
    ].filter(Boolean);
  }

  // The ratings of claims that count for an answer.
  claimRatings(answer) {
    const isOwn = (rating) => rating.claim && !rating.reason && rating.answers[0] === answer;
    return answer.case.ratings.filter((rating) => isOwn(rating) && this.selection.allows("rater", rating.rater));
  }

  // An answer or its translation, with the quotations of the raters who read it in that language.
  quoted(answer, code, ratings = this.claimRatings(answer)) {
    const words = code === answer.language ? answer.answer : answer[`translation_${code}`];
    const readers = ratings.filter((rating) => (rating.shown_in || answer.language) === code);
    return highlightQuotations(this.text(words, code), labelsOf(readers, "quotation"));
  }

  // A claim's text, and how each of the answers treats it.
  treatments(claim, ratingsByAnswer, name) {
    const said = ratingsByAnswer
      .filter((own) => own.length)
      .map((own) => `${name(own[0].answers[0])} ${commonest(labelsOf(own, "treatment"))}`);
    const text = element("bdi", {}, `“${this.study.claims.get(claim) ?? claim}”`);
    return element("p", { class: "outcome" }, text, ` ${said.join(" · ")}`);
  }

  asked(question, tag) {
    const code = this.study.codes.find((code) => question[`text_${code}`]);
    const words = code ? question[`text_${code}`] : question.id;
    return this.marked(element(tag, { class: "asked", lang: code ?? "", dir: directionOf(words) }, words));
  }

  inside(each) {
    const ratings = this.selection.ratings(each);
    const rated = new Set(ratings.flatMap((rating) => rating.answers));
    // The baseline stays beside a chosen language, since that is what it is compared with.
    const isShown = (answer) =>
      this.selection.allows("language", answer.language) || answer.language === this.baseline || rated.has(answer);
    const place = (answer) => answer.repeat * this.study.codes.length + this.study.codes.indexOf(answer.language);
    const own = each.answers.filter(isShown).sort((one, other) => place(one) - place(other));
    const others = [...rated].filter((answer) => answer.case !== each);
    const name = namer(this.study, [...each.answers, ...others]);
    const cards = (answers) => element("div", { class: "answers" }, answers.map((answer) => this.card(answer, name)));
    const first = this.firstRepeats(own, ratings);
    const rest = own.filter((answer) => !first.includes(answer));
    const link = addressOf(each.answers);
    const ids = each.questions.map((question) => question.id).join(", ");
    return [
      cards(first),
      rest.length && folded({}, `${counted(rest.length, "more answer")} from other repeats`, () => [cards(rest)]),
      others.length && folded({}, `Compared with ${counted(others.length, "other answer")}`, () => [cards(others)]),
      ratings.length && element("h3", {}, counted(ratings.length, "verdict")),
      this.tasks(ratings),
      ratings.length && this.verdicts(ratings, name),
      element(
        "p",
        { class: "actions" },
        element("span", { class: "aside" }, "Question ", element("bdi", {}, ids)),
        element("a", { class: "permalink", href: link }, "Link to these answers"),
        element("button", { type: "button", class: "plain", "data-copy-link": link }, "Copy the link"),
      ),
    ];
  }

  // The question that the raters answered, which says what winning means.
  tasks(ratings) {
    const asked = [...new Set(ratings.map((rating) => this.study.tasks[rating.kind]))].filter(Boolean);
    return asked.length && element("p", { class: "aside" }, `Raters were to decide: ${asked.join(" ")}`);
  }

  // If there are many repeats, the ones that match the filters or the search are shown first, as many as fit.
  firstRepeats(answers, ratings) {
    if (answers.length <= MOST_OPEN_ANSWERS) return answers;
    const { selection } = this;
    const isSought = (answer) =>
      selection.picks(answer) &&
      (!selection.words.length || selection.isFoundIn(answer.answer)) &&
      (!selection.flag?.isOfRatings || ratings.some((rating) => rating.answers.includes(answer)));
    const repeats = [...groupBy(answers, (answer) => answer.repeat).values()];
    const sought = repeats.filter((own) => own.some(isSought));
    const room = Math.max(1, Math.floor(MOST_OPEN_ANSWERS / repeats[0].length));
    return (sought.length ? sought : repeats).slice(0, room).flat();
  }

  card(answer, name) {
    const asked = !turnsOf(answer).length && answer.question[`text_${answer.language}`];
    const translations = this.study.codes.filter((code) => code !== answer.language && answer[`translation_${code}`]);
    const whose = answer.excluded === answer.status || answer.translation_fault ? "" : "another answer was ";
    const absence = answer.status === "absent" ? "The answer's text was not imported." : "There is no text.";
    const translation = (code) => {
      const words = answer[`translation_${code}`];
      const isOpen = code === this.baseline || (this.selection.picks(answer) && this.selection.isFoundIn(words));
      const summary = `Translated into ${this.language(code)}`;
      return folded(isOpen ? { open: "" } : {}, summary, () => [this.quoted(answer, code)]);
    };
    return element(
      "article",
      { class: this.selection.flag?.rows.has(answer) ? "answer flagged" : "answer" },
      element(
        "h4",
        {},
        element("bdi", {}, name(answer)),
        troublesOf(answer).map((words) => badge("warn", words)),
        answer.option && badge("", `option ${answer.option}`),
        answer.excluded && badge("fail", `left out: ${whose}${spaced(answer.excluded)}`),
      ),
      asked && this.marked(element("p", { class: "question", lang: answer.language, dir: directionOf(asked) }, asked)),
      this.turns(answer),
      answer.answer ? this.quoted(answer, answer.language) : element("p", { class: "aside" }, absence),
      this.citations(answer),
      translations.map(translation),
      answer.model_version && element("div", { class: "aside" }, answer.model_version),
    );
  }

  // The messages before an answer, as they were sent.
  turns(answer) {
    const label = (words) => element("div", { class: "aside" }, words);
    const turns = turnsOf(answer).map(({ role, content }) =>
      element("div", { class: "turn" }, label(SPEAKERS[role]), this.text(content, answer.language)),
    );
    return turns.length ? [...turns, label("Answer")] : [];
  }

  // The addresses that came beside an answer's text. They are shown as text, and never as links.
  citations(answer) {
    const addresses = () => [this.marked(element("div", { class: "text", dir: "ltr", tabindex: 0 }, answer.citations))];
    return answer.citations && folded({ class: "citations", open: "" }, "Cited sources", addresses);
  }

  verdicts(ratings, nameOf) {
    const name = (rating, index) => {
      const detour = rating.detour === ["first", "second"][index] ? `, by way of ${this.language(rating.via)}` : "";
      return rating.answers[index] ? nameOf(rating.answers[index]) + detour : "";
    };
    const winner = (rating) =>
      ({ first: `A: ${name(rating, 0)}`, second: `B: ${name(rating, 1)}`, tie: "Tie" })[rating.winner];
    const lines = (rating) => [winner(rating), ...rating.labels.map((l) => `${spaced(l.measure)}: ${l.value}`)];
    const plain = (status) => (status === "unparsed" ? "unreadable" : spaced(status));
    const columns = Object.entries({
      Rater: (rating) => `${rating.rater} (${rating.rater_kind === "human" ? "person" : "AI"})`,
      Claim: (rating) => this.study.claims.get(rating.claim) ?? rating.claim,
      Verdict: (rating) => lines(rating).filter(Boolean).join("\n") || plain(rating.status),
      "Not counted": (rating) => plain(rating.reason),
      Task: (rating) => spaced(rating.kind),
      "Read in": (rating) => this.language(rating.shown_in),
      [ratings.some((rating) => rating.second >= 0) ? "Answer A" : "Answer"]: (rating) => name(rating, 0),
      "Answer B": (rating) => name(rating, 1),
      Reply: (rating) => rating.reply,
    }).filter(([, cell]) => ratings.some(cell));
    const cell = (words) =>
      element("td", {}, this.marked(element("div", { class: "text", dir: directionOf(words) }, words)));
    const table = element(
      "table",
      { class: "verdicts" },
      element("thead", {}, element("tr", {}, columns.map(([heading]) => element("th", { scope: "col" }, heading)))),
      element("tbody", {}, ratings.map((rating) => element("tr", {}, columns.map(([, of]) => cell(of(rating)))))),
    );
    return element("div", { class: "scroll", tabindex: 0, role: "region", "aria-label": "Verdicts" }, table);
  }

  language(code) {
    return this.study.languages.get(code) ?? code;
  }

  text(words, lang) {
    return this.marked(element("div", { class: "text", lang, dir: directionOf(words), tabindex: 0 }, markdown(words)));
  }

  marked(node) {
    return highlight(node, this.selection.words);
  }
}

// An import of an earlier release may have a column `conversation` that holds something else, such as an id.
function turnsOf(answer) {
  try {
    return JSON.parse(answer.conversation || "[]").filter((turn) => SPEAKERS[turn.role] && turn.content?.trim());
  } catch {
    return [];
  }
}

function troublesOf(answer) {
  const status = ["ok", "absent"].includes(answer.status) ? "" : spaced(answer.status);
  return [status, answer.translation_fault && `translation ${answer.translation_fault}`].filter(Boolean);
}

// The explorer's address for just the cases of these answers.
function addressOf(answers) {
  const filters = new URLSearchParams({ question_id: answers[0].question_id });
  for (const key of Object.keys(answers[0].case.shared)) {
    for (const value of new Set(answers.map((answer) => answer[key]))) filters.append(key, value);
  }
  return `#explore?${filters}`;
}
