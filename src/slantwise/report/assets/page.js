// The page around the explorer: typical answers, links and copying.

const EXPLORE = "#explore?";
let starting;
let origin;

// The answers are unpacked only when they are wanted, so the page opens at once.
function explorer() {
  starting ??= (async () => {
    byId("matches").textContent = "Unpacking the answers…";
    try {
      return new Explorer(studyFrom(await unsqueeze(byId("study").textContent).json()));
    } catch (error) {
      byId("matches").textContent = "This browser cannot unpack the answers. Use one of 2023 or later.";
      throw error;
    }
  })();
  return starting;
}

function showExamples() {
  const study = studyFrom(JSON.parse(byId("examples").textContent));
  for (const place of document.querySelectorAll("[data-answers]")) {
    const [rows, kinds, raters] = ["answers", "kinds", "raters"].map((key) => JSON.parse(place.dataset[key]));
    const counts = ({ kind, rater }) =>
      kinds.length ? kinds.includes(kind) && (raters.includes(rater) || !raters.length) : raters.includes(rater);
    const answers = rows.map((row) => study.answers[row]);
    place.replaceChildren(...new AnswerView(study).example(answers, counts, place.dataset.claim));
    // An example shows only a few lines of a long answer, so those are the lines with its quotation.
    for (const text of place.querySelectorAll(".text:has(mark)")) {
      const below = text.querySelector("mark").getBoundingClientRect().top - text.getBoundingClientRect().top;
      text.scrollTop = below - text.clientHeight / 3;
    }
  }
}

// An address names a part of the page and the explorer's filters, as in #methods?model=mine.
async function followAddress() {
  const [, place, query] = /^#?([^?]*)\??(.*)/.exec(location.hash);
  const target = place && byId(place);
  for (let at = target; at; at = at.parentElement) if (at.matches("details")) at.open = true;
  if (target) {
    target.scrollIntoView();
    const heading = target.querySelector("h2, summary") ?? target;
    if (heading.tabIndex < 0) heading.tabIndex = -1;
    heading.focus({ preventScroll: true });
  }
  byId("back").hidden = !origin;
  if (!(starting || query || place === "explore")) return;
  const [shown, filters] = [await explorer(), new URLSearchParams(query)];
  if (place === "explore" || `${filters}` !== `${shown.filters}`) shown.show(filters);
}

// A link to a part of the page takes the explorer's filters along.
function followLink(link, event) {
  const [address, query] = [link.getAttribute("href"), /\?.+/.exec(location.hash)?.[0] ?? ""];
  if (address.startsWith(EXPLORE) && !link.closest("#explore")) origin = link;
  const wanted = address.includes("?") ? address : address + query;
  if (wanted === location.hash) followAddress();
  if (wanted !== address && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    location.hash = wanted;
  }
}

// Where the browser denies access to the clipboard, the text is put where it can be copied by hand.
async function copy(button, text) {
  button.dataset.label ??= button.textContent;
  try {
    await navigator.clipboard.writeText(text);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = button.dataset.label), 2000);
  } catch {
    prompt("Copy this:", text);
  }
}

document.addEventListener("click", (event) => {
  const link = event.target.closest('a[href^="#"]');
  if (link) followLink(link, event);
  const { copyText, copyFrom, copyLink, file, picture, title } = event.target.dataset;
  if (copyText) copy(event.target, copyText);
  if (copyFrom) copy(event.target, byId(copyFrom).innerText.trim());
  if (copyLink) copy(event.target, new URL(copyLink, location).href);
  if (file) saveFile(file);
  if (picture) savePicture(picture, title);
});

byId("back").addEventListener("click", () => {
  origin.scrollIntoView({ block: "center" });
  origin.focus({ preventScroll: true });
});

addEventListener("beforeprint", arrangeForPrint);
for (const each of document.querySelectorAll("[dir=auto]:not(input)")) each.dir = directionOf(each.textContent);
addEventListener("hashchange", followAddress);
showExamples();
watchTables();
followAddress();
new IntersectionObserver((entries) => entries.some((entry) => entry.isIntersecting) && explorer(), {
  rootMargin: "300px",
}).observe(byId("explore"));
