// The explorer's filters and pages. Its whole state is in the address, so a view can be linked to and gone back to.

const PAGE_SIZE = 10;
const MOST_IN_CHIP = 5;
// After a pause of this many milliseconds, further typing is a new search.
const SEARCH_PAUSE = 2000;

class Explorer {
  constructor(study) {
    this.study = study;
    this.selects = new Map();
    for (const key of ["model", "language", "country", "topic", "instrument", ...study.keys.common, "status", "rater"]) {
      if (study.facets[key].length > 1) this.addSelect(key);
    }
    byId("search").addEventListener("input", () => {
      clearTimeout(this.typing);
      this.typing = setTimeout(() => this.search(byId("search").value), 150);
    });
    // The event "change" comes on Enter, and when the reader leaves the field.
    byId("search").addEventListener("change", () => {
      this.search(byId("search").value);
      this.typedAt = undefined;
    });
    byId("clear").addEventListener("click", () => this.go(new URLSearchParams()));
    byId("previous").addEventListener("click", () => this.turn(-1));
    byId("next").addEventListener("click", () => this.turn(1));
    byId("save-answers").addEventListener("click", () => saveAnswers(study, this.cases));
    byId("save-ratings").addEventListener("click", () => saveRatings(this.selection, this.cases));
    this.show(new URLSearchParams({ search: byId("search").value }));
  }

  addSelect(key) {
    const options = this.study.facets[key].map((value) => new Option(this.wordsFor(key, value), value));
    const select = element("select", { name: key }, new Option("All", ""), options);
    select.addEventListener("change", () => this.change(key, select.value));
    const title = this.study.treatments.find(({ name }) => name === key)?.title ?? key;
    byId("filters").append(element("label", {}, title[0].toUpperCase() + title.slice(1), select));
    this.selects.set(key, select);
  }

  wordsFor(key, value) {
    if (key === "language") return this.study.languages.get(value) ?? value;
    if (key === "questions") return this.study.sets.has(value) ? "those of the figure" : "those of another report";
    if (key === "country") return this.study.countries.get(value) ?? value;
    if (key === "check") return this.study.flags.get(value)?.words ?? value;
    return key === "status" ? spaced(value) : value;
  }

  // Each search is one step of the history, however many keystrokes it took.
  search(text) {
    const last = this.filters.get("search") ?? "";
    if (text === last) return;
    const isStillTyping = Date.now() - this.typedAt < SEARCH_PAUSE;
    this.change("search", text, isStillTyping && (text.startsWith(last) || last.startsWith(text)));
    this.typedAt = Date.now();
  }

  change(key, value, isSameStep = false) {
    const filters = new URLSearchParams(this.filters);
    filters.set(key, value);
    filters.delete("page");
    this.go(filters, isSameStep);
  }

  turn(step) {
    const filters = new URLSearchParams(this.filters);
    filters.set("page", this.page + step > 1 ? this.page + step : "");
    this.go(filters);
    byId("cases").querySelector("summary").focus({ preventScroll: true });
    byId("matches").scrollIntoView();
  }

  go(filters, isSameStep = false) {
    // The address being left may name another part of the page, from which the reader has scrolled here.
    history.replaceState(null, "", `#explore?${this.filters}`);
    this.show(filters);
    history[isSameStep ? "replaceState" : "pushState"](null, "", `#explore?${this.filters}`);
  }

  show(filters) {
    this.typedAt = undefined;
    this.filters = new URLSearchParams([...filters].filter(([, value]) => value));
    this.selection = new Selection(this.study, this.filters);
    this.cases = this.selection.cases();
    this.showFilters();
    this.showCount();
    this.showPage();
  }

  showFilters() {
    const only = (key) => (this.filters.getAll(key).length === 1 ? this.filters.get(key) : "");
    for (const [key, select] of this.selects) {
      select.value = this.study.facets[key].includes(only(key)) ? only(key) : "";
    }
    if (byId("search").value !== only("search")) byId("search").value = only("search");
    // A filter that narrows the list and has no control to show it gets a chip.
    const narrows = (key) => !this.study.facets[key]?.every((value) => this.selection.allows(key, value));
    const needsChip = (key) => !["search", "page"].includes(key) && !this.selects.get(key)?.value && narrows(key);
    const chips = [...new Set(this.filters.keys())].filter(needsChip).map((key) => {
      const values = this.filters.getAll(key).map((value) => this.wordsFor(key, value));
      const hidden = values.length - MOST_IN_CHIP;
      if (hidden > 1) values.splice(MOST_IN_CHIP, hidden, `${hidden} more`);
      const chip = element("button", { type: "button", title: "Remove" }, `${spaced(key)}: ${values.join(" or ")} ✕`);
      chip.addEventListener("click", () => this.change(key, ""));
      return chip;
    });
    byId("chips").replaceChildren(...chips);
    byId("clear").hidden = [...this.filters.keys()].every((key) => key === "page");
  }

  showCount() {
    const { cases, selection } = this;
    const questions = new Set(cases.flatMap((each) => each.questions)).size;
    const ratings = () => new Set(cases.flatMap((each) => selection.ratings(each))).size;
    const among = byId("sample") ? " in this page's sample" : "";
    let found = `${counted(cases.length, "set")} of answers`;
    if (selection.flag?.isOfRatings) found = counted(ratings(), "such rating");
    else if (selection.flag || this.filters.has("status")) {
      found = counted(cases.flatMap((each) => each.answers).filter((a) => selection.picks(a)).length, "such answer");
    }
    byId("matches").textContent = questions
      ? `${counted(questions, "question")}${among}, ${found}`
      : `No answers${among} match.`;
    byId("save-answers").hidden = !questions;
    byId("save-ratings").hidden = !cases.some((each) => each.ratings.length);
  }

  showPage() {
    const view = new AnswerView(this.study, this.selection);
    const pages = Math.ceil(this.cases.length / PAGE_SIZE);
    this.page = Math.max(1, Math.min(pages, parseInt(this.filters.get("page")) || 1));
    const shown = this.cases.slice((this.page - 1) * PAGE_SIZE, this.page * PAGE_SIZE);
    byId("cases").replaceChildren(...shown.map((each, index) => view.case(each, index === 0)));
    byId("pager").hidden = pages < 2;
    byId("page").textContent = `Page ${this.page} of ${pages}`;
    byId("previous").disabled = this.page === 1;
    byId("next").disabled = this.page >= pages;
  }
}
