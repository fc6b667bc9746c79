"""The first screen says whether the way of asking was varied, and shows what it changed."""

from playwright.sync_api import expect
from support.ways import scored_study

from slantwise.hashing import chance


def score(i, condition, rater, language):
    return 2 + chance(i, rater) % 3 / 2 + (condition == "brief") * (1 + i % 2 / 2)


def test_a_study_with_one_way_of_asking_says_so_once(tmp_path, visit):
    page = visit(scored_study(tmp_path, score, ["plain"], n=20)[0].report().path)
    expect(page.get_by_text("asked in one way only")).to_have_count(1)
    expect(page.get_by_text("asked in one way only")).to_be_in_viewport()


def test_a_conditions_effect_opens_the_report_with_its_chart(tmp_path, visit):
    page = visit(scored_study(tmp_path, score, ["plain", "brief"], n=20)[0].report().path)
    expect(page.get_by_text("asked in one way only")).to_have_count(0)
    expect(page.locator("#opening li").first).to_contain_text("higher with the condition brief")
    expect(page.locator("#opening figure")).to_contain_text("Does the way of asking change")
