// On paper the main findings and the charts come first. Their evidence, the checks and the tables move behind them.

function arrangeForPrint() {
  const undo = [];
  const move = (node, into) => {
    const place = new Comment();
    node.replaceWith(place);
    into.append(node);
    undo.push(() => place.replaceWith(node));
  };
  for (const finding of document.querySelectorAll(".leading .finding")) {
    const item = element("li", { class: "finding" }, finding.querySelector(".sentence").cloneNode(true));
    byId("printed-evidence").append(item);
    for (const part of finding.querySelectorAll(".evidence, .example")) move(part, item);
    undo.push(() => item.remove());
  }
  move(byId("checks"), byId("printed-checks"));
  for (const table of document.querySelectorAll("[data-table]")) move(table, byId("printed-tables"));
  for (const details of document.querySelectorAll("details:not([open], .on-screen, .on-screen *)")) {
    details.open = true;
    undo.push(() => (details.open = false));
  }
  addEventListener("afterprint", () => undo.forEach((step) => step()), { once: true });
}
