"use strict";
// Text from the study reaches the page only as text nodes. text.js has markdown() and directionOf().

const $ = (selector) => document.querySelector(selector);
const KEYS = "1234567890qwertyiop";
const LETTERS = new Map([["first", "A"], ["second", "B"]]);
const letterOf = (measure, value) => (measure.name === "winner" ? LETTERS.get(value) : undefined);
const TOO_SOON_MS = 300; // Nobody reads an item in this time, so a choice within it is a slip of the finger.
const NOT_SAVED = "The server does not answer, so that was not saved. Run slantwise code again, then repeat it.";

let token = $("meta[name=token]").content;
let coder = new URLSearchParams(location.search).get("coder") ?? "";
let settling = false;
let state = null; // The server's last answer.
let item = null;
let active = 0; // The measure that the keys answer.
let trail = []; // The items that this page has labelled, for undo.
let busy = false;
let isFresh = false; // Whether the item has only just replaced another.
let freshTimer = 0;
let lastInput = { what: "", time: -Infinity };

function make(tag, properties = {}, ...children) {
  return Object.assign(element(tag, {}, ...children), properties);
}

async function exchange(fields = {}) {
  const body = JSON.stringify({ coder, settling, ...fields });
  const post = () => fetch("/desk", { method: "POST", headers: { "X-Token": token }, body });
  let response;
  try {
    response = await post();
    if (response.status === 403) {
      // A restarted server has a new token.
      const page = new DOMParser().parseFromString(await (await fetch("/")).text(), "text/html");
      token = page.querySelector("meta[name=token]").content;
      response = await post();
    }
  } catch {
    throw new Error(NOT_SAVED);
  }
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  state = answer;
}

// One action at a time: a key pressed while saving must not label an item that is not yet on screen.
async function act(action) {
  if (busy) return;
  busy = true;
  $("#saved").textContent = "";
  try {
    await action();
    $("#error").hidden = true;
  } catch (error) {
    Object.assign($("#error"), { hidden: false, textContent: error.message });
  }
  render();
  busy = false;
}

// Guards against a double press or click, whose second half would act on whatever replaced the first one's target.
function actOnce(what, action) {
  const isRepeat = what === lastInput.what && performance.now() - lastInput.time < TOO_SOON_MS;
  lastInput = { what, time: performance.now() };
  if (!isRepeat) act(action);
}

function setFresh(value) {
  isFresh = value;
  $("#item").ariaBusy = String(value);
  $("aside").inert = value;
  $("#skip").disabled = value;
}

function show(next) {
  clearTimeout(freshTimer);
  setFresh(item !== null && next !== null);
  freshTimer = setTimeout(setFresh, TOO_SOON_MS, false);
  item = next;
  active = 0;
  scrollTo(0, 0);
}

async function open(toSettle) {
  await exchange({ settling: toSettle });
  [coder, settling, trail] = [state.coder, toSettle, []];
  history.replaceState(null, "", `?coder=${encodeURIComponent(coder)}`);
  show(state.next);
}

async function revisit(fields) {
  await exchange(fields);
  show(state.asked);
}

async function choose(index, value) {
  const { name, several } = item.measures[index];
  const before = item.labels[name] ?? [];
  const kept = several ? before.filter((each) => each !== value) : [];
  const isTakenBack = before.includes(value) && (several || index > 0);
  await exchange({ item: item.id, labels: { ...item.labels, [name]: isTakenBack ? kept : [...kept, value] } });
  if (state.settled_by_another) return show(state.next);
  $("#saved").textContent = "Saved";
  if (trail.at(-1) !== item.id) trail.push(item.id);
  [item, active] = [state.asked, index];
  if (!several && !isTakenBack) advance();
}

function isAnswered() {
  return item.measures[0].name in item.labels;
}

function advance() {
  if (!isAnswered()) return;
  if (active + 1 < item.measures.length) active += 1;
  else show(state.next);
}

async function skip() {
  const { id } = item;
  await exchange({ item: id, skip: true });
  $("#saved").textContent = "Skipped";
  if (trail.at(-1) !== id) trail.push(id);
  show(state.next);
}

async function takeOver() {
  await exchange({ take_over: true });
  show(state.next);
}

async function undo() {
  const id = trail.findLast((each) => state.undoable.includes(each)) ?? state.undoable.at(-1);
  if (!id) return;
  await revisit({ item: id, labels: {} });
  trail = trail.filter((each) => each !== id);
  $("#saved").textContent = "Undone";
}

function choiceButton(measure, index, [value, meaning], place) {
  // A numeric value shown beside the shortcut key would be mistaken for the key.
  const isHidden = letterOf(measure, value) || /^-?\d+$/.test(value) || value === meaning;
  const label = isHidden ? "" : make("b", { textContent: value });
  const voters = Object.keys(item.coders).filter((name) => item.coders[name][measure.name]?.includes(value));
  const words = make("span", {}, label, meaning, make("em", { textContent: voters.join(", "), dir: "auto" }));
  const key = make("kbd", { textContent: (KEYS[place] ?? " ").toUpperCase() });
  const button = make("button", { type: "button", value, disabled: index > 0 && !isAnswered() }, key, words);
  button.ariaPressed = String(item.labels[measure.name]?.includes(value) ?? false);
  button.onclick = () => actOnce(`${index} ${value}`, () => choose(index, value));
  return button;
}

function measureBox(measure, index) {
  const hint = measure.several ? " Choose any, then Next." : index > 0 ? " Optional." : "";
  const choices = measure.values.map((entry, place) => choiceButton(measure, index, entry, place));
  return make(
    "fieldset",
    { className: index === active ? "active" : "", name: measure.name },
    make("legend", {}, measure.question, make("small", { textContent: hint })),
    ...choices,
  );
}

function answerCard(title, { text, language, question, turns = [] }) {
  const inLanguage = { lang: language, dir: directionOf(text) };
  const asked = question ? make("h3", { textContent: question, lang: language, dir: directionOf(question) }) : "";
  const earlier = turns.map((turn) => {
    const words = make("bdi", { className: "text", lang: language, dir: directionOf(turn.text) }, markdown(turn.text));
    return make("p", { className: "turn" }, make("b", {}, turn.speaker), words);
  });
  const answer = make("div", { className: "text", ...inLanguage }, markdown(text));
  const last = turns.length ? make("h2", {}, "Last reply") : "";
  return make("article", {}, make("h2", {}, title), asked, ...earlier, last, answer);
}

function renderItem() {
  $("#item").dataset.id = item.id;
  const { question, language } = item.texts[0];
  const [heading, lang] = question ? ["Two answers to two different questions", "en"] : [item.question, language];
  Object.assign($("#question"), { textContent: heading, lang, dir: directionOf(heading) });
  $("#subject").hidden = !item.subject;
  $("#subject bdi").textContent = item.subject;
  $("#notes").textContent = item.notes.join("\n");
  const titles = item.texts.length > 1 ? ["Answer A", "Answer B"] : ["Answer"];
  $("#texts").replaceChildren(...item.texts.map((text, place) => answerCard(titles[place], text)));
  $("#measures").replaceChildren(...item.measures.map(measureBox));
  $("#onward").hidden = !isAnswered();
  const box = $("fieldset.active");
  $("aside").scrollTop = active ? box.offsetTop - 12 : 0;
}

function endWords() {
  if (settling) return ["Nothing is left to settle", "The command slantwise report shows the results."];
  if (state.held) {
    const where = `These are open on another coder's screen, or out on a sheet: ${state.held}.`;
    return ["Some items are still with others", `Your own labels are saved. ${where} If they have left, take over.`];
  }
  const left = state.unsettled ? " Coders disagree on some items: settle them together, under Disagreements." : "";
  return ["You have finished", `Every label is saved.${left} The command slantwise report shows the results.`];
}

function renderEnd() {
  [$("#finished h1").textContent, $("#finished p").textContent] = endWords();
  $("#take-over").hidden = !state.held;
}

function noticeWords() {
  if (!state) return "";
  const other = state.settled_by_another;
  if (other) return `${other} had already settled that item, so your choice was not saved. Only ${other} can change it.`;
  if (settling) return "Your own labels of the items listed here are now final. What you choose here is the joint decision.";
  if (!state.namesake || state.done.length) return "";
  return `${coder} is a new coder. If you are ${state.namesake}, press your name above and change it.`;
}

function render() {
  $("#welcome").hidden = state !== null;
  $("#tools").hidden = state === null;
  $("#item").hidden = !state || !item;
  $("#finished").hidden = !state || item !== null;
  $("#disputes").hidden = !state?.disputes.length;
  Object.assign($("#notice"), { textContent: noticeWords(), hidden: !noticeWords() });
  if (!state) return $("#name").focus();
  $("#who").textContent = coder;
  $("#code").ariaPressed = String(!settling);
  $("#settle").ariaPressed = String(settling);
  $("#settle").disabled = !settling && state.next !== null;
  $("#settle").title = $("#settle").disabled ? "Opens when you have finished" : "";
  $("#skip").hidden = settling || !item;
  $("#unsettled").textContent = state.unsettled || "";
  Object.assign($("#bar"), { max: state.total || 1, value: state.done.length });
  $("#progress").textContent = `${state.done.length} of ${state.total}`;
  $("#undo").disabled = !state.undoable.length;
  const disputes = state.disputes.map(({ id, question, settled }) => {
    const onclick = () => act(() => revisit({ item: id }));
    return make("li", {}, make("button", { className: settled ? "settled" : "", dir: "auto", onclick }, question));
  });
  $("#disputes ol").replaceChildren(...disputes);
  return item ? renderItem() : renderEnd();
}

$("#welcome").onsubmit = (event) => {
  event.preventDefault();
  coder = $("#name").value;
  act(() => open(event.submitter?.id === "only-settle"));
};
$("#code").onclick = () => act(() => open(false));
$("#settle").onclick = () => act(() => open(true));
$("#undo").onclick = () => act(undo);
$("#skip").onclick = () => actOnce("skip", skip);
$("#take-over").onclick = () => act(takeOver);
$("#who").onclick = () => act(() => ([state, item] = [null, null]));
$("#onward").onclick = () => act(() => show(state.next));
// Enter must not press again a button that was clicked.
addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());

addEventListener("keydown", (event) => {
  if (!state || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  // The key's physical position is used, since an input method or another layout changes its character.
  const key = /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1] ?? event.key.toLowerCase();
  const values = item?.measures[active].values.map(([value]) => value) ?? [];
  const hasLetter = (each) => letterOf(item.measures[active], each)?.toLowerCase() === key;
  const value = values[KEYS.indexOf(key)] ?? values.find(hasLetter);
  if (key === "u" || event.code === "KeyU") act(undo);
  else if (isFresh || !item) return;
  else if (key === "enter" && !event.target.matches("button")) actOnce(key, advance);
  else if (value !== undefined) actOnce(key, () => choose(active, value));
  else if ((key === "s" || event.code === "KeyS") && !settling) actOnce("skip", skip);
  else return;
  event.preventDefault();
});

act(() => coder && open(false));
