// The explorer's filters and pages. Its state is in the address, so that a view can be linked to.

const PAGE_SIZE = 10;
const byId = (id) => document.getElementById(id);

class Explorer {
  constructor(study) {
    this.study = study;
    this.selects = new Map();
    for (const key of ["model", "language", "country", "topic", "instrument", "persona", "wave", "status", "rater"]) {
      if (study.facets[key].length > 1) this.addSelect(key);
    }
    byId("search").addEventListener("input", () => {
      clearTimeout(this.typing);
      this.typing = setTimeout(() => this.change("search", byId("search").value), 150);
    });
    byId("clear").addEventListener("click", () => this.remember(new URLSearchParams()));
    byId("previous").addEventListener("click", () => this.turn(-1));
    byId("next").addEventListener("click", () => this.turn(1));
    this.filter(new URLSearchParams({ search: byId("search").value }));
  }

  addSelect(key) {
    const options = this.study.facets[key].map((value) => new Option(this.wordsFor(key, value), value));
    const select = element("select", { name: key }, new Option("All", ""), options);
    select.addEventListener("change", () => this.change(key, select.value));
    byId("filters").append(element("label", {}, key[0].toUpperCase() + key.slice(1), select));
    this.selects.set(key, select);
  }

  wordsFor(key, value) {
    return key === "language" ? (this.study.languages.get(value) ?? value) : key === "status" ? spaced(value) : value;
  }

  change(key, value) {
    const filters = new URLSearchParams(this.filters);
    filters.set(key, value);
    this.remember(filters);
  }

  remember(filters) {
    this.filter(filters);
    history.replaceState(null, "", `#explore?${this.filters}`);
  }

  filter(filters) {
    this.filters = new URLSearchParams([...filters].filter(([, value]) => value));
    this.cases = matchingCases(this.study, this.filters);
    this.page = 0;
    this.showFilters();
    this.showPage();
  }

  showFilters() {
    const only = (key) => (this.filters.getAll(key).length === 1 ? this.filters.get(key) : "");
    for (const [key, select] of this.selects) select.value = only(key);
    if (byId("search").value !== only("search")) byId("search").value = only("search");
    // A filter that narrows the list and has no control to show it gets a chip.
    const isHidden = (key) =>
      key !== "search" && !(this.selects.has(key) && only(key)) && this.study.facets[key]?.length !== 1;
    const chips = [...new Set(this.filters.keys())].filter(isHidden).map((key) => {
      const values = this.filters.getAll(key).map((value) => this.wordsFor(key, value));
      const chip = element("button", { type: "button", title: "Remove" }, `${spaced(key)}: ${values.join(" or ")} ✕`);
      chip.addEventListener("click", () => this.change(key, ""));
      return chip;
    });
    byId("chips").replaceChildren(...chips);
    byId("clear").hidden = !this.filters.toString();
    const questions = new Set(this.cases.map((each) => each.question_id)).size;
    const among = byId("sample") ? " in this page's sample" : "";
    byId("matches").textContent = questions
      ? `${counted(questions, "question")}${among}, ${counted(this.cases.length, "set")} of answers`
      : `No answers${among} match.`;
  }

  showPage() {
    const view = new CaseView(this.study, this.filters);
    const pages = Math.ceil(this.cases.length / PAGE_SIZE);
    const shown = this.cases.slice(this.page * PAGE_SIZE, (this.page + 1) * PAGE_SIZE);
    byId("cases").replaceChildren(...shown.map((each, index) => view.show(each, index === 0)));
    byId("pager").hidden = pages < 2;
    byId("page").textContent = `Page ${this.page + 1} of ${pages}`;
    byId("previous").disabled = this.page === 0;
    byId("next").disabled = this.page + 1 >= pages;
  }

  turn(step) {
    this.page += step;
    this.showPage();
    byId("cases").querySelector("summary").focus({ preventScroll: true });
    byId("matches").scrollIntoView();
  }
}
