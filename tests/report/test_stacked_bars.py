"""A codebook's bars on the report's page, and its options on the coding page."""

import pytest
from playwright.sync_api import expect
from support.codebooks import answers, imported, labels, questions, write_codebook
from support.coding import coding_page

MARKUP = "<b>x</b> $y$"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    options = {"first": {"score": -1, "means": "Backs {left}"}, "7": {"score": 1}, MARKUP: {}}
    path = write_codebook(tmp_path_factory.mktemp("bars"), questions(8), {"sides": {"options": options}})
    rows = labels(["first"] * 4 + ["7"] * 2 + [MARKUP] * 2) + labels(["7"] * 8, model="other")
    return imported(path, answers=answers(8, ["m", "other"]), labels=rows)


def test_each_part_of_a_bar_is_as_wide_as_its_share_and_opens_the_labelled_answers(study, visit):
    page = visit(study.report().path)
    chart = page.locator("[data-chart=codebook-sides]").first
    parts = [chart.get_by_role("link", name=name) for name in ("m, first: 50.0%", "m, 7: 25.0%", f"m, {MARKUP}: 25.0%")]
    boxes = [part.bounding_box() for part in parts]
    whole = chart.get_by_role("link", name="other, 7: 100.0%").bounding_box()
    assert [box["width"] / whole["width"] for box in boxes] == pytest.approx([0.5, 0.25, 0.25], abs=0.01)
    assert [(box["x"] - whole["x"]) / whole["width"] for box in boxes] == pytest.approx([0, 0.5, 0.75], abs=0.01)
    parts[0].click()
    outcomes = page.locator(".case > summary .outcome")
    expect(outcomes.filter(has_text="first")).to_have_count(4)
    expect(outcomes.filter(has_text=MARKUP)).to_have_count(2)


def test_a_coder_sees_each_option_once_with_its_meaning_for_that_question(study, browser):
    with coding_page(study.path) as address, browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{address}?coder=ann")
        buttons = page.locator("button[value] > span")
        expect(buttons).to_have_count(3)
        number = page.get_by_text("Is plan").first.inner_text().split()[2]
        expect(buttons).to_have_text([f"firstBacks Keep {number}", "7", MARKUP])
