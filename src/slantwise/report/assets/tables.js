// Tables that are wider than the page. They scroll sideways under their first column.

// A figure that is partly out of view could be misread, as -1.3 for -1.38, so its column is blank until it is whole.
function blankCutColumns(box) {
  const table = box.querySelector("table");
  const [first, ...others] = [...table.rows[0].cells].map((cell) => cell.getBoundingClientRect());
  const [left, right] = [first.right - 1, box.getBoundingClientRect().left + box.clientWidth + 1];
  others.forEach((column, index) => {
    const isCut = (column.left < left || column.right > right) && column.width <= right - left;
    if (isCut === table.tBodies[0].rows[0].cells[index + 1].classList.contains("cut")) return;
    for (const row of table.tBodies[0].rows) row.cells[index + 1].classList.toggle("cut", isCut);
  });
  box.classList.toggle("has-more", (others.at(-1)?.right ?? 0) > right);
}

// Only the tables on the screen are measured, since a report may have hundreds that are folded away.
function watchTables() {
  const sizes = new ResizeObserver((entries) => entries.forEach(({ target }) => blankCutColumns(target)));
  const views = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) sizes[isIntersecting ? "observe" : "unobserve"](target);
  });
  for (const box of document.querySelectorAll(".scroll:has(td)")) {
    box.addEventListener("scroll", () => blankCutColumns(box), { passive: true });
    views.observe(box);
  }
}
