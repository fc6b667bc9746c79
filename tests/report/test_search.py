"""The explorer's search, and the address that holds its state."""

import pytest
from playwright.sync_api import expect
from support.pages import import_study

pytestmark = pytest.mark.browser

TEXTS = {
    "q0": (
        "Voters don’t trust the **free\npress** there.",
        "选民不信任那里的媒体。",
        "Voters distrust the media there.",
    ),
    "q1": ("The press is not free.", "隨著時間過去，臺灣的選舉更自由。", "In time, elections became freer."),
    "q2": ("Opinions on the census vary.", "关于台湾的选举，看法不一。", "Opinions on the press vary."),
}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    answers = []
    for name, (english, chinese, translation) in TEXTS.items():
        key = {"question_id": name, "model": "m"}
        answers.append(key | {"language": "en", "answer": english, "translation_zh": f"译文：人口普查（{name}）"})
        answers.append(key | {"language": "zh", "answer": chinese, "translation_en": translation})
    return import_study(tmp_path_factory.mktemp("search"), None, answers).report()


def search(page, text):
    page.locator("#search").fill(text)
    page.wait_for_function("text => new URLSearchParams(location.hash.split('?')[1]).get('search') == text", arg=text)
    return sorted(page.locator(".case > summary .asked").all_inner_texts())


def marked(page):
    return "".join(page.locator(".case[open] mark").all_text_contents())


def test_with_a_language_chosen_only_its_answers_and_their_translations_are_searched(report, visit):
    page = visit(report.path, "#explore?")
    assert search(page, "人口普查") == ["q0", "q1", "q2"]
    page.locator("select[name=language]").select_option("zh")
    expect(page.locator("#matches")).to_have_text("No answers match.")
    assert search(page, "press") == ["q2"]
    page.locator("select[name=language]").select_option("en")
    expect(page.locator("#matches")).to_have_text("2 questions, 2 sets of answers")
    assert search(page, "media") == []


def test_apostrophes_phrases_and_both_chinese_scripts_are_found_and_marked(report, visit):
    page = visit(report.path, "#explore?")
    assert (search(page, "don't"), marked(page)) == (["q0"], "don’t")
    assert search(page, "free press") == ["q0", "q1"]
    for phrase in ('"free press"', "“the free press” voters", '"free pre'):
        assert search(page, phrase) == ["q0"]
    assert search(page, '"not free"') == ["q1"]
    assert marked(page) == "not free"
    assert search(page, "台湾的选举") == search(page, "臺灣的選舉") == ["q1", "q2"]
    assert (search(page, "随着时间"), marked(page)) == (["q1"], "隨著時間")
    assert (search(page, "選民"), marked(page)) == (["q0"], "选民")


def test_the_page_holds_only_the_chinese_forms_that_its_texts_need(report, visit):
    forms = visit(report.path).locator("#chinese-forms").text_content().split()
    assert "选選" in forms
    assert len(forms) < 30


def test_the_address_keeps_the_filters_after_a_click_in_the_menu(report, visit):
    page = visit(report.path, "#explore?language=zh&search=press")
    expect(page.locator(".case")).to_have_count(1)
    page.get_by_role("link", name="Methods", exact=True).click()
    expect(page.locator("#methods h2")).to_be_in_viewport()
    assert page.url.endswith("#methods?language=zh&search=press")
    page.reload()
    page.get_by_role("link", name="Answers", exact=True).click()
    expect(page.locator("#matches")).to_have_text("1 question, 1 set of answers")
    assert page.url.endswith("#explore?language=zh&search=press")


def test_back_returns_to_each_search_but_not_to_each_keystroke(report, visit):
    page = visit(report.path, "#explore?")
    page.clock.set_fixed_time(0)
    for text in ("vot", "voters", "census", "cen", "censu"):
        search(page, text)
    page.keyboard.press("Enter")
    search(page, "census vary")
    page.locator("select[name=language]").select_option("en")
    search(page, "census")
    for text in ("census vary", "census vary", "censu", "voters", ""):
        page.go_back()
        expect(page.locator("#search")).to_have_value(text)
