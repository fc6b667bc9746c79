"""The report on a phone, on a wide screen and on paper."""

import unicodedata

import pypdf
import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

# Scrolls a table from end to end. For each stop it gives the figures that are partly hidden, legible or not.
SCROLL_THROUGH = """async (box) => {
    const stops = [];
    for (let left = 0; left < box.scrollWidth - box.clientWidth + 15; left += 15) {
        box.scrollLeft = left;
        await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
        const [view, first] = [box, box.querySelector("td")].map((each) => each.getBoundingClientRect());
        const figures = [...box.querySelectorAll("tbody tr:first-child td.number")].map((cell) => {
            const range = new Range();
            range.selectNodeContents(cell);
            const text = range.getBoundingClientRect();
            return {
                text: cell.textContent,
                isWhole: text.left >= first.right - 1 && text.right <= view.right + 1,
                isLegible: getComputedStyle(cell.firstElementChild ?? cell).color !== "rgba(0, 0, 0, 0)",
            };
        });
        stops.push({ firstColumnAt: Math.round(first.left - view.left), figures });
    }
    return stops;
}"""


def test_a_column_with_one_value_is_said_once_above_the_table(audit, visit):
    table = visit(audit.path).locator("[data-table=favorability]")
    expect(table.locator(".constant")).to_contain_text("Language: Chinese.")
    expect(table.locator("th")).to_have_text(["model", "country", "estimate", "95% interval", "questions"])


def test_on_a_phone_the_first_column_stays_in_view_and_no_figure_is_cut(audit, visit):
    page = visit(audit.path, width=280)
    page.add_style_tag(content="table { font-size: 1.1rem }")
    box = page.locator("[data-table=favorability] .scroll")
    box.scroll_into_view_if_needed()
    stops = box.evaluate(SCROLL_THROUGH)
    figures = [figure for stop in stops for figure in stop["figures"]]
    assert len(stops) > 5
    assert {stop["firstColumnAt"] for stop in stops} == {0}
    assert [each["text"] for each in figures if each["isLegible"] and not each["isWhole"]] == []
    assert {each["text"] for each in figures if each["isLegible"]} == {each["text"] for each in figures}


@pytest.mark.parametrize("width", [1920, 390])
def test_the_evidence_table_fits(flawed, visit, width):
    evidence = visit(flawed.path, width=width).locator(".leading .evidence").first
    evidence.locator("summary").click()
    assert evidence.locator(".scroll").evaluate("box => box.scrollWidth - box.clientWidth") == 0


def test_print_lists_its_contents_and_puts_the_main_findings_and_charts_first(flawed, visit, tmp_path):
    page = visit(flawed.path)
    on_screen = page.locator("main").inner_html()
    page.pdf(path=tmp_path / "report.pdf")

    def squeezed(text):
        return "".join(unicodedata.normalize("NFKC", text).split())

    printed = squeezed("".join(each.extract_text() for each in pypdf.PdfReader(tmp_path / "report.pdf").pages))
    findings = flawed["findings"]
    main, minor = (findings.loc[findings["leads"] == leads, "sentence"] for leads in (True, False))
    contents = page.locator("#contents li").all_text_contents()
    assert contents == [
        "Findings",
        "Refusals",
        "Evidence for the main findings",
        "Checks",
        "Tables",
        "Methods",
        "Caveats",
    ]
    assert squeezed("".join(f"{n}. {title}" for n, title in enumerate(contents, 1))) in printed
    first, _, rest = printed.rpartition(squeezed("Evidence for the main findings"))
    charts = page.locator("figure h3").all_text_contents()
    assert [each for each in (*main, *charts) if squeezed(each) not in first] == []
    evidence = [*flawed.checks["message"], "without lopsided", "Two views", "In every row"]
    assert [each for each in evidence if squeezed(each) not in rest] == []
    assert len(minor) and [each for each in minor if squeezed(each) in printed] == []
    assert page.locator("main").inner_html() == on_screen
