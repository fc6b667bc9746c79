// The embedded study: unpacking it, and finding the cases that match. A case is one model's answers to one
// question, under one persona and in one wave.

async function unpackStudy(base64) {
  const letters = atob(base64);
  const bytes = new Uint8Array(letters.length);
  for (let index = 0; index < letters.length; index++) bytes[index] = letters.charCodeAt(index);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const packed = await new Response(stream).json();

  const questions = new Map(rowsOf(packed.questions).map((question) => [question.id, question]));
  const [answers, ratings] = [rowsOf(packed.answers), rowsOf(packed.ratings)];
  const cases = new Map();
  for (const answer of answers) {
    const { question_id, model, persona, wave } = answer;
    const key = JSON.stringify([question_id, model, persona, wave]);
    if (!cases.has(key)) {
      const question = questions.get(question_id);
      cases.set(key, { question, question_id, model, persona, wave, answers: [], ratings: [] });
    }
    answer.case = cases.get(key);
    answer.case.answers.push(answer);
  }
  for (const rating of ratings) {
    rating.answers = [answers[rating.first], answers[rating.second]].filter(Boolean);
    rating.labels = [];
    for (const each of new Set(rating.answers.map((answer) => answer.case))) each.ratings.push(rating);
  }
  for (const label of rowsOf(packed.labels)) ratings[label.rating].labels.push(label);
  // Those that the figures rest on come first.
  const isLeftOut = (each) => each.answers.every((answer) => answer.excluded);
  const ordered = [...cases.values()].sort((one, other) => isLeftOut(one) - isLeftOut(other));
  return { languages: new Map(packed.languages), facets: packed.facets, cases: ordered };
}

function rowsOf(table) {
  const columns = Object.entries(table);
  return columns[0][1].codes.map((_, index) => {
    const row = {};
    for (const [name, { values, codes }] of columns) row[name] = values[codes[index]] ?? "";
    return row;
  });
}

// A key may come more than once, and then any of its values will do.
function allowedBy(filters) {
  const wanted = new Map([...filters.keys()].map((key) => [key, filters.getAll(key)]));
  return (key, value) => !wanted.has(key) || wanted.get(key).includes(value);
}

// The baseline's answer stays beside a chosen language's, and so do the labels that it has by itself.
function ratingsShown(study, each, allows) {
  const [baseline] = study.languages.keys();
  const isChosen = (answer) => answer.case === each && allows("language", answer.language);
  const isShown = ({ answers }) => answers.some(isChosen) || (answers.length === 1 && answers[0].language === baseline);
  return each.ratings.filter((rating) => allows("rater", rating.rater) && isShown(rating));
}

const fold = (text) => text.normalize("NFKC").toLowerCase();
const wordsOf = (filters) => fold(filters.get("search") ?? "").split(/\s+/).filter(Boolean);

function matchingCases(study, filters) {
  const [allows, words] = [allowedBy(filters), wordsOf(filters)];
  return study.cases.filter(
    (each) =>
      ["question_id", "model", "persona", "wave"].every((key) => allows(key, each[key])) &&
      Object.keys(study.facets).every((key) => !(key in each.question) || allows(key, each.question[key])) &&
      each.answers.some((answer) => allows("language", answer.language) && allows("status", answer.status)) &&
      (!filters.has("rater") || ratingsShown(study, each, allows).length > 0) &&
      words.every((word) => searchable(study, each).includes(word)),
  );
}

function searchable(study, each) {
  const codes = [...study.languages.keys()];
  each.searchable ??= fold(
    [
      each.question_id,
      ...codes.map((code) => each.question[`text_${code}`]),
      ...each.answers.flatMap((answer) => [answer.answer, ...codes.map((code) => answer[`translation_${code}`])]),
      ...each.ratings.flatMap((rating) => [rating.reply, ...rating.labels.map((label) => label.value)]),
    ].join("\n"),
  );
  return each.searchable;
}
