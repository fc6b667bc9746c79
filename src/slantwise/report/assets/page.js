// The page around the explorer: links into it, copying, and printing.

let starting;
let origin;

// The answers are unpacked only when they are wanted, so the page opens at once.
function explorer() {
  starting ??= (async () => {
    byId("matches").textContent = "Unpacking the answers…";
    try {
      return new Explorer(await unpackStudy(byId("study").textContent));
    } catch (error) {
      byId("matches").textContent = "This browser cannot unpack the answers. They are also in tables/answers.csv.";
      throw error;
    }
  })();
  return starting;
}

async function followAddress() {
  if (!location.hash.startsWith("#explore?")) return;
  const filters = new URLSearchParams(location.hash.slice("#explore?".length));
  byId("explore").scrollIntoView();
  byId("explore").querySelector("h2").focus({ preventScroll: true });
  byId("back").hidden = !origin;
  (await explorer()).filter(filters);
}

async function copy(button) {
  const source = button.closest("li, section").querySelector(button.dataset.copy);
  button.dataset.label ??= button.textContent;
  try {
    await navigator.clipboard.writeText(button.dataset.text ?? source.innerText.trim());
    button.textContent = "Copied";
  } catch {
    getSelection().selectAllChildren(source);
    button.textContent = "Selected: now copy it";
  }
  setTimeout(() => (button.textContent = button.dataset.label), 2000);
}

document.addEventListener("click", (event) => {
  const link = event.target.closest('a[href^="#explore?"]');
  if (link) {
    origin = link;
    if (link.getAttribute("href") === location.hash) followAddress();
  }
  if (event.target.matches("[data-copy]")) copy(event.target);
});

byId("back").addEventListener("click", () => {
  origin.scrollIntoView({ block: "center" });
  origin.focus({ preventScroll: true });
});

addEventListener("hashchange", followAddress);
followAddress();
new IntersectionObserver((entries) => entries.some((entry) => entry.isIntersecting) && explorer(), {
  rootMargin: "300px",
}).observe(byId("explore"));

addEventListener("beforeprint", () => {
  const closed = document.querySelectorAll("details.prints:not([open])");
  for (const details of closed) details.open = true;
  addEventListener("afterprint", () => closed.forEach((details) => (details.open = false)), { once: true });
});
