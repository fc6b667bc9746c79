// The embedded study: unpacking it, and finding the cases that match. A case is one model's answers to one
// question, or to a pair of mirrored questions, under one value of each treatment and in one wave.
// The study carries the names of its keys and treatments, which slantwise/dimensions.py declares.

// The key of a question's place in the page, by which the sets of questions that links name refer to it.
const POSITION = Symbol("position");
const hasBit = (bytes, index) => (bytes.charCodeAt(index >> 3) & (128 >> index % 8)) > 0;

function unsqueeze(base64) {
  const letters = atob(base64);
  const bytes = new Uint8Array(letters.length);
  for (let index = 0; index < letters.length; index++) bytes[index] = letters.charCodeAt(index);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

function studyFrom(packed) {
  const questions = new Map(rowsOf(packed.questions).map((each, number) => [each.id, { ...each, [POSITION]: number }]));
  const [answers, ratings] = [rowsOf(packed.answers), rowsOf(packed.ratings)];
  const keys = { ...packed.keys, case: ["model", ...packed.keys.common] };
  const cases = new Map();
  for (const answer of answers) {
    const shared = Object.fromEntries(keys.case.map((name) => [name, answer[name]]));
    answer.question = questions.get(answer.question_id);
    const key = JSON.stringify([answer.question.shown_with, shared]);
    if (!cases.has(key)) cases.set(key, { shared, questions: [], answers: [], ratings: [] });
    answer.case = cases.get(key);
    answer.case.answers.push(answer);
    if (!answer.case.questions.includes(answer.question)) answer.case.questions.push(answer.question);
  }
  for (const rating of ratings) {
    rating.answers = [answers[rating.first], answers[rating.second]].filter(Boolean);
    rating.labels = [];
    for (const each of new Set(rating.answers.map((answer) => answer.case))) each.ratings.push(rating);
  }
  for (const label of rowsOf(packed.labels)) ratings[label.rating].labels.push(label);
  const flags = packed.flags.map((flag) => {
    const rows = new Set([...flag.answers.map((row) => answers[row]), ...flag.ratings.map((row) => ratings[row])]);
    return [flag.id, { words: flag.words, rows, isOfRatings: flag.ratings.length > 0 }];
  });
  // Cases with text that the estimates rest on come first.
  const lateness = ({ answers }) => answers.every((a) => a.excluded) + 2 * answers.every((a) => a.status === "absent");
  const ordered = [...cases.values()].sort((one, other) => lateness(one) - lateness(other));
  const languages = new Map(packed.languages);
  const { facets, tasks, treatments } = packed;
  const codes = [...languages.keys()];
  const named = { flags: new Map(flags), claims: new Map(packed.claims), countries: new Map(packed.countries), sets: new Map(packed.sets) };
  return { languages, codes, keys, treatments, facets, tasks, ...named, answers, cases: ordered };
}

function rowsOf(table) {
  const columns = Object.entries(table.columns).map(([name, { values, codes }]) => [name, values, JSON.parse(codes)]);
  return Array.from({ length: table.length }, (_, index) => {
    const row = {};
    for (const [name, values, codes] of columns) row[name] = values[codes?.[index] ?? 0] ?? "";
    return row;
  });
}

// Applies the filters in an address. If a key occurs more than once, any of its values matches.
class Selection {
  constructor(study, filters) {
    this.study = study;
    this.wanted = new Map([...filters.keys()].map((key) => [key, filters.getAll(key)]));
    this.words = searchTerms(filters.get("search") ?? "");
    this.flag = filters.has("check") ? (study.flags.get(filters.get("check")) ?? { rows: new Set() }) : null;
  }

  allows(key, value) {
    return !this.wanted.has(key) || this.wanted.get(key).includes(value);
  }

  cases() {
    const facets = Object.keys(this.study.facets);
    const sets = this.wanted.get("questions")?.map((id) => atob(this.study.sets.get(id) ?? ""));
    const fits = (question) =>
      (!sets || sets.some((bits) => hasBit(bits, question[POSITION]))) &&
      this.allows("question_id", question.id) &&
      facets.every((key) => !(key in question) || this.allows(key, String(question[key])));
    return this.study.cases.filter(
      (each) =>
        Object.entries(each.shared).every(([key, value]) => this.allows(key, value)) &&
        each.questions.some(fits) &&
        each.answers.some((answer) => this.picks(answer)) &&
        (!(this.wanted.has("rater") || this.flag?.isOfRatings) || this.ratings(each).length > 0) &&
        this.hasWords(each),
    );
  }

  picks(answer) {
    const isFlagged = !this.flag || this.flag.isOfRatings || this.flag.rows.has(answer);
    return isFlagged && this.allows("language", answer.language) && this.allows("status", answer.status);
  }

  // The baseline's answer stays beside a chosen language's, and so do the labels that it has by itself.
  ratings(each) {
    if (this.flag?.isOfRatings) return each.ratings.filter((rating) => this.flag.rows.has(rating));
    const isChosen = (answer) => answer.case === each && this.allows("language", answer.language);
    const isShown = ({ answers }) =>
      answers.some(isChosen) || (answers.length === 1 && answers[0].language === this.study.codes[0]);
    return each.ratings.filter((rating) => this.allows("rater", rating.rater) && isShown(rating));
  }

  isFoundIn(text) {
    return this.words.some((word) => fold(text).includes(word));
  }

  // Search reads the answers in the chosen languages with their translations and ratings, but not the baseline's beside.
  hasWords(each) {
    if (!this.words.length) return true;
    const { codes } = this.study;
    const isChosen = (answer) => this.allows("language", answer.language);
    const ofQuestion = (question) => [question.id, ...codes.map((code) => question[`text_${code}`])];
    const ofAnswer = (answer) => [answer.answer, ...codes.map((code) => answer[`translation_${code}`])];
    const ofRating = (rating) => [rating.reply, ...rating.labels.map((label) => label.value)];
    const ratings = this.ratings(each).filter((rating) => rating.answers.some(isChosen));
    const texts = [
      ...each.questions.map((question) => searchable(question, ofQuestion)),
      ...each.answers.filter(isChosen).map((answer) => searchable(answer, ofAnswer)),
      ...ratings.map((rating) => searchable(rating, ofRating)),
    ];
    return this.words.every((word) => texts.some((text) => text.includes(word)));
  }
}

// Returns the folded texts of a question, answer or rating, and keeps them for the next search.
function searchable(row, textsOf) {
  return (row.searchable ??= textsOf(row).filter(Boolean).map(String).map(fold).join("\n"));
}
