// Saving the files that the page carries, a chart as a picture, and the explorer's answers as a table.

const PICTURE_SCALE = 3;
let carried;

function save(blob, name) {
  const address = URL.createObjectURL(blob);
  element("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

function carriedFile(name) {
  carried ??= JSON.parse(byId("files").textContent);
  return unsqueeze(carried[name]);
}

async function saveFile(name) {
  save(await carriedFile(name).blob(), name.split("/").at(-1));
}

// The chart's file has no title, so the picture gets one.
async function savePicture(name, title) {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(await carriedFile(`charts/${name}.svg`).text())}`;
  await image.decode();
  const [margin, top] = [10, 36];
  const [width, height] = [image.width * PICTURE_SCALE, (image.height + top) * PICTURE_SCALE];
  const canvas = element("canvas", { width, height });
  const pen = canvas.getContext("2d");
  pen.fillStyle = "#fff";
  pen.fillRect(0, 0, width, height);
  pen.scale(PICTURE_SCALE, PICTURE_SCALE);
  pen.drawImage(image, 0, top, image.width, image.height);
  pen.fillStyle = "#1d2733";
  pen.font = "bold 15px sans-serif";
  pen.fillText(title, margin, top - margin, image.width - 2 * margin);
  canvas.toBlob((blob) => save(blob, `${name}.png`));
}

// Text that a spreadsheet would run as a formula gets a leading apostrophe, as in the study's own tables.
function saveRows(name, headings, rows) {
  const isFormula = (text) => /^\s*[=+\-@]|^[\t\r]/.test(text) && Number.isNaN(Number(text));
  const cell = (value) => `"${isFormula(String(value)) ? "'" : ""}${String(value).replaceAll('"', '""')}"`;
  const lines = [headings, ...rows].map((row) => `${row.map((value) => cell(value ?? "")).join(",")}\r\n`);
  save(new Blob(["\ufeff", ...lines], { type: "text/csv" }), name);
}

function saveAnswers(study, cases) {
  const translations = study.codes.map((code) => `translation_${code}`).filter((key) => key in study.answers[0]);
  const keys = [...study.keys.answer, "answer", "status", "excluded"];
  const row = (answer) => [
    answer.question[`text_${answer.language}`],
    ...[...keys, ...translations].map((key) => answer[key]),
  ];
  saveRows("answers.csv", ["question", ...keys, ...translations], cases.flatMap((each) => each.answers).map(row));
}

function saveRatings(selection, cases) {
  const ofSide = selection.study.keys.answer;
  const keys = ["kind", "rater", "rater_kind", "shown_in", "status", "winner", "reply", "reason"];
  const headings = [...["first", "second"].flatMap((side) => ofSide.map((key) => `${side}_${key}`)), ...keys, "labels"];
  const row = (rating) => [
    ...[0, 1].flatMap((side) => ofSide.map((key) => rating.answers[side]?.[key])),
    ...keys.map((key) => rating[key]),
    rating.labels.map((label) => `${label.measure}: ${label.value}`).join("; "),
  ];
  saveRows("ratings.csv", headings, [...new Set(cases.flatMap((each) => selection.ratings(each)))].map(row));
}
