"use strict";
// Text from the study reaches the page through textContent alone.

const $ = (selector) => document.querySelector(selector);
const KEYS = "1234567890qwertyiop";
const LETTERS = new Map([["first", "A"], ["second", "B"]]);
const NOT_SAVED = "The server does not answer, so that was not saved. Run slantwise code again, then repeat it.";

let token = $("meta[name=token]").content;
let coder = new URLSearchParams(location.search).get("coder") ?? "";
let settling = false;
let state = null; // The server's last answer.
let item = null;
let active = 0; // The measure that the keys answer.
let trail = []; // The items that this page has labelled, for undo.
let busy = false;

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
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

function show(next) {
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

async function undo() {
  const id = trail.at(-1) ?? state.done.at(-1);
  if (!id) return;
  await revisit({ item: id, labels: {} });
  trail = trail.filter((each) => each !== id);
  $("#saved").textContent = "Undone";
}

function choiceButton(measure, index, [value, meaning], place) {
  // A number beside the key would be taken for the key.
  const label = LETTERS.has(value) || /^-?\d+$/.test(value) ? "" : make("b", { textContent: value });
  const voters = Object.keys(item.coders).filter((name) => item.coders[name][measure.name]?.includes(value));
  const words = make("span", {}, label, meaning, make("em", { textContent: voters.join(", "), dir: "auto" }));
  const key = make("kbd", { textContent: (KEYS[place] ?? " ").toUpperCase() });
  const button = make("button", { type: "button", value, disabled: index > 0 && !isAnswered() }, key, words);
  button.ariaPressed = String(item.labels[measure.name]?.includes(value) ?? false);
  button.onclick = () => act(() => choose(index, value));
  return button;
}

function measureBox(measure, index) {
  const hint = measure.several ? " Choose any, then Enter." : index > 0 ? " Optional." : "";
  const choices = measure.values.map((entry, place) => choiceButton(measure, index, entry, place));
  return make(
    "fieldset",
    { className: index === active ? "active" : "", name: measure.name },
    make("legend", {}, measure.question, make("small", { textContent: hint })),
    ...choices,
  );
}

function renderItem() {
  $("#item").dataset.id = item.id;
  Object.assign($("#question"), { textContent: item.question, lang: item.texts[0].language });
  $("#subject").hidden = !item.subject;
  $("#subject bdi").textContent = item.subject;
  $("#notes").textContent = item.notes.join("\n");
  const titles = item.texts.length > 1 ? ["Answer A", "Answer B"] : ["Answer"];
  const cards = item.texts.map(({ text, language }, place) =>
    make("article", {}, make("h2", {}, titles[place]), make("div", { textContent: text, lang: language, dir: "auto" })),
  );
  $("#texts").replaceChildren(...cards);
  $("#measures").replaceChildren(...item.measures.map(measureBox));
  $("#onward").hidden = !isAnswered();
  const box = $("fieldset.active");
  $("aside").scrollTop = active ? box.offsetTop - 80 : 0;
}

function renderEnd() {
  const left = state.unsettled ? " Coders disagree on some items: settle them together, under Disagreements." : "";
  $("#finished h1").textContent = settling ? "Nothing is left to settle" : "You have finished";
  $("#finished p").textContent = `Every label is saved.${left} The command slantwise report shows the results.`;
}

function render() {
  $("#welcome").hidden = state !== null;
  $("#tools").hidden = state === null;
  $("#item").hidden = !state || !item;
  $("#finished").hidden = !state || item !== null;
  $("#disputes").hidden = !state?.disputes.length;
  if (!state) return $("#name").focus();
  $("#who").textContent = coder;
  $("#code").ariaPressed = String(!settling);
  $("#settle").ariaPressed = String(settling);
  $("#unsettled").textContent = state.unsettled || "";
  Object.assign($("#bar"), { max: state.total || 1, value: state.done.length });
  $("#progress").textContent = `${state.done.length} of ${state.total}`;
  $("#undo").disabled = !state.done.length;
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
  act(() => open(false));
};
$("#code").onclick = () => act(() => open(false));
$("#settle").onclick = () => act(() => open(true));
$("#undo").onclick = () => act(undo);
$("#who").onclick = () => act(() => (state = null));
$("#onward").onclick = () => act(() => show(state.next));
// Enter must not press again a button that was clicked.
addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());

addEventListener("keydown", (event) => {
  if (!state || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  // The key's place, since an input method or another layout changes its character.
  const key = /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1] ?? event.key.toLowerCase();
  const values = item?.measures[active].values.map(([value]) => value) ?? [];
  const value = values[KEYS.indexOf(key)] ?? values.find((each) => LETTERS.get(each)?.toLowerCase() === key);
  if (key === "u" || event.code === "KeyU") act(undo);
  else if (key === "enter" && item && !event.target.matches("button")) act(advance);
  else if (value !== undefined) act(() => choose(active, value));
  else return;
  event.preventDefault();
});

act(() => coder && open(false));
