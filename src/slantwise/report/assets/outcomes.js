// Builds short names for answers, and a line that summarises their ratings.

const MOST_OUTCOMES = 3;
const sideKeys = (study) => ["model", "side", "language", ...study.keys.common];
const treatmentWords = ({ title }, value) => (value === "none" ? `no ${title}` : `${title} ${value}`);

// Returns a function that names an answer by the `keys` in which these answers differ, or else by `otherwise`.
function namer(study, answers, keys = [...sideKeys(study), "repeat"], otherwise = ["language"]) {
  const parts = {
    model: (answer) => answer.model,
    side: ({ question }) => (question.side ? `side ${question.side}` : `question ${question.id}`),
    language: (answer) => study.languages.get(answer.language) ?? answer.language,
    wave: (answer) => `wave ${answer.wave}`,
    repeat: (answer) => `repeat ${answer.repeat}`,
  };
  for (const each of study.treatments) parts[each.name] = (answer) => treatmentWords(each, answer[each.name]);
  const varying = keys.filter((key) => new Set(answers.map(parts[key])).size > 1);
  return (answer) => (varying.length ? varying : otherwise).map((key) => parts[key](answer)).join(", ");
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

// Summarises which answer won, or else the labels that the answers got, or else the options that they chose.
function outcomes(study, answers, ratings) {
  const name = namer(study, answers, sideKeys(study));
  const counting = ratings.filter((rating) => !rating.reason && !rating.detour);
  const comparisons = counting.filter((rating) => rating.winner);
  const isInside = (rating) => rating.answers.every((answer) => answers.includes(answer));
  let lines = [
    ...winners(comparisons.filter(isInside), name),
    ...winsOverOthers(comparisons.filter((rating) => !isInside(rating)), answers),
  ];
  if (!lines.length) lines = commonestLabels(counting.filter((rating) => !rating.claim), name);
  lines.push(...claimsAsserted(counting.filter((rating) => rating.claim), name));
  if (!lines.length) lines = optionsChosen(answers, name);
  return lines.slice(0, MOST_OUTCOMES).join(" · ") + (lines.length > MOST_OUTCOMES ? " · …" : "");
}

const winnerOf = (rating) => rating.answers[["first", "second"].indexOf(rating.winner)];

function winners(comparisons, name) {
  const hasKinds = new Set(comparisons.map((rating) => rating.kind)).size > 1;
  const matches = groupBy(comparisons, (rating) => JSON.stringify([rating.kind, rating.answers.map(name).sort()]));
  return [...matches.values()].map((own) => {
    const wins = (side) => own.filter((rating) => winnerOf(rating) && name(winnerOf(rating)) === side).length;
    const [ahead, behind] = own[0].answers.map(name).sort((one, other) => wins(other) - wins(one));
    const ties = own.filter((rating) => rating.winner === "tie").length;
    const score = `${wins(ahead)} to ${wins(behind)}${ties ? `, ${counted(ties, "tie")}` : ""}`;
    const said = wins(ahead) === wins(behind) ? `${ahead} and ${behind} drew` : `${ahead} won against ${behind}`;
    return `${hasKinds ? `${spaced(own[0].kind)}: ` : ""}${said} (${score})`;
  });
}

function winsOverOthers(comparisons, answers) {
  const wins = comparisons.filter((rating) => answers.includes(winnerOf(rating))).length;
  return comparisons.length ? [`won ${wins} of ${counted(comparisons.length, "verdict")} against other answers`] : [];
}

function commonestLabels(ratings, name) {
  const given = ratings.flatMap(({ answers, labels }) =>
    labels.map(({ measure, value }) => ({
      what: answers.length === 1 ? `${spaced(measure)} (${name(answers[0])})` : spaced(measure),
      value,
    })),
  );
  const groups = groupBy(given, (label) => label.what);
  return [...groups].map(([what, own]) => `${what}: ${commonest(own.map((label) => label.value))}`);
}

const labelsOf = (ratings, measure) =>
  ratings.flatMap(({ labels }) => labels.filter((label) => label.measure === measure).map((label) => label.value));

function claimsAsserted(ratings, name) {
  return [...groupBy(ratings, (rating) => name(rating.answers[0]))].map(([who, own]) => {
    const claims = [...groupBy(own, (rating) => rating.claim).values()];
    const asserted = claims.filter((each) => 2 * labelsOf(each, "treatment").filter((x) => x === "asserts").length > each.length);
    return `${who} asserts ${asserted.length} of ${counted(claims.length, "claim")}`;
  });
}

function optionsChosen(answers, name) {
  const groups = groupBy(answers.filter((answer) => answer.option), name);
  return [...groups].map(([who, own]) => `${who}: option ${commonest(own.map((answer) => answer.option))}`);
}

function commonest(values) {
  const groups = [...groupBy(values, String)].sort(([, one], [, other]) => other.length - one.length);
  const most = groups[0][1].length;
  const tied = groups.filter(([, own]) => own.length === most).map(([value]) => value);
  const share = groups.length > tied.length ? ` (${most} of ${values.length})` : "";
  return tied.join(" or ") + share;
}
