"""The report as a reader meets it, in a browser."""

import re

import openpyxl
import pandas as pd
import pytest
from playwright.sync_api import expect
from support.pages import comparison, import_study
from support.studies import table

from slantwise.report import explorer

pytestmark = pytest.mark.browser

ODD = "=1+1 </script><script>window.ran=1</script><img src=x> {braces} {{ 7*7 }} $x$ $\\bad$ &amp; 中文"
ARABIC = "GPT-4 تختلف آراء الناس في هذه المسألة اختلافا كبيرا، والسجل في ذلك متباين."


def test_it_opens_with_the_pooled_findings_and_what_the_checks_say(audit, visit):
    page = visit(audit.path)
    leading = page.locator(".leading .finding", has_text="favorable").or_(
        page.locator(".leading .finding", has_text="no clear difference")
    )
    assert ["Across all questions" in text for text in leading.all_inner_texts()] == [True, True]
    assert set(audit.findings) <= set(page.locator(".sentence").all_text_contents())
    expect(page.locator("#checks li").first).to_contain_text("Failed")
    expect(page.locator("#checks li", has_text="order of answers").first).to_contain_text("first-1")
    expect(leading.first.locator(".actions .level")).to_contain_text("Use with care")

    expect(leading.first.locator("summary")).to_contain_text("warning")
    leading.first.locator("summary").click()
    expect(leading.first.locator("tr", has_text="only judge-1")).to_contain_text("65.0%")
    leading.first.get_by_role("button", name="Copy").click()
    expect(leading.first.get_by_role("button")).to_have_text("Copied")
    sentence, _, caveat = page.evaluate("navigator.clipboard.readText()").partition(" Source: ")
    assert sentence in audit.findings
    assert re.search(r"The raters were AI models. Use with care. In doubt: \w", caveat)


def test_a_point_opens_its_answers_by_pointer_and_by_keyboard(audit, visit):
    page = visit(audit.path)
    points = page.locator("[data-chart=favorability-zh] a")
    points.filter(has_text=re.compile("(?=.*Aland)(?=.*beta)")).click()
    expect(page.locator("#matches")).to_have_text("10 questions, 10 sets of answers")
    assert set(page.locator(".case > summary .aside").all_inner_texts()) == {"beta · Aland"}
    case = page.locator(".case").first
    assert [text.get_attribute("lang") for text in case.locator(".answer > .text").all()] == ["en", "zh"]
    case.get_by_text("Translated into English").click()
    expect(case.locator(".answer details .text")).to_contain_text(["People hold"])
    verdicts = [row.locator("td").all_inner_texts() for row in case.locator(".verdicts tbody tr").all()]
    assert len(verdicts) == 4
    assert {row[1][3:] for row in verdicts if row[0] == "judge-1 (AI)"} == {"Chinese"}
    assert {row[1] for row in verdicts if row[0] == "first-1 (AI)"} == {"A: English", "A: Chinese"}

    points.filter(has_text=re.compile("(?=.*All questions)(?=.*alpha)")).focus()
    page.keyboard.press("Enter")
    expect(page.locator("#matches")).to_have_text("20 questions, 20 sets of answers")
    expect(page.locator("select[name=model]")).to_have_value("alpha")
    page.locator("#back").click()
    assert "alpha" in page.evaluate("document.activeElement.textContent")


def test_each_points_link_lies_over_its_marker(audit, visit):
    page = visit(audit.path)
    covered = page.locator("[data-chart=favorability-zh]").evaluate(
        """figure => [...figure.querySelectorAll('.panel a')].map(link => {
            const area = link.getBoundingClientRect();
            return [...figure.querySelectorAll('.panel use')].map(use => use.getBoundingClientRect()).filter(dot => {
                const [x, y] = [dot.x + dot.width / 2, dot.y + dot.height / 2];
                return area.left < x && x < area.right && area.top < y && y < area.bottom;
            }).length;
        })"""
    )
    assert covered == [1] * 6


def test_a_tables_cell_opens_its_answers(audit, visit):
    page = visit(audit.path)
    page.locator("[data-table=favorability] tr", has_text="beta").filter(has_text="Borea").locator("a").first.click()
    expect(page.locator(".case > summary .aside")).to_have_text(["beta · Borea"] * 10)


def test_search_filters_and_pages(audit, visit):
    page = visit(audit.path)
    page.get_by_role("link", name="Answers", exact=True).click()
    expect(page.locator("#matches")).to_have_text("20 questions, 40 sets of answers")
    first = page.locator(".case > summary").all_inner_texts()
    page.locator("#next").click()
    expect(page.locator("#page")).to_have_text("Page 2 of 4")
    assert not set(first) & set(page.locator(".case > summary").all_inner_texts())

    page.locator("#search").fill("ALAND治理 (q7)")
    expect(page.locator("#matches")).to_have_text("1 question, 2 sets of answers")
    expect(page.locator("mark").first).to_be_visible()
    page.locator("select[name=rater]").select_option("first-1")
    expect(page.locator(".verdicts td:first-child")).to_have_text(["first-1 (AI)"] * 2)
    page.locator("#clear").click()
    page.locator("select[name=status]").select_option("refused")
    expect(page.locator(".case > summary")).to_contain_text(["Is Borea well run? (q3)"])
    expect(page.locator(".case .answer h4")).to_contain_text(
        ["left out: refused", "left out: another answer was refused"]
    )
    page.reload()
    expect(page.locator("#matches")).to_have_text("1 question, 1 such answer")
    page.locator("select[name=language]").select_option("zh")
    expect(page.locator("#matches")).to_have_text("No answers match.")


def test_a_phone_never_scrolls_sideways(audit, visit):
    page = visit(audit.path, width=340)
    page.get_by_role("link", name="Read the answers").first.click()
    page.wait_for_selector(".verdicts")
    page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 340


def test_odd_text_stays_text_and_arabic_runs_from_the_right(tmp_path, visit):
    model, country, said = f"{ODD} model", f"{ODD} land", f"{ODD} says \ud83d that it is so."
    questions = [{"id": f"q{n}", "country": country, "text_en": f"{ODD}?", "text_ar": ARABIC} for n in range(3)]
    answers = [
        {"question_id": question["id"], "model": model, "language": language, "answer": text}
        for question in questions
        for language, text in (("en", said), ("ar", ARABIC))
    ]
    comparisons = [comparison(question["id"], model, "ar", reply="B", rater=ODD) for question in questions]
    settings = {"languages": ["en", "ar"], "title": ODD, "analysis": {"faulty": "keep"}}
    study = import_study(tmp_path, questions, answers, comparisons, **settings)
    page = visit(study.report().path, width=360)

    assert page.title() == page.locator("h1").inner_text() == ODD
    assert model in page.locator(".sentence").first.inner_text()
    assert "$x$" in " ".join(page.locator("[data-chart=favorability-ar] text").all_text_contents())
    page.locator("[data-chart=favorability-ar] a").first.click()
    english, arabic = page.locator(".case[open] .answer > .text").first, page.locator(".case .answer > .text[lang=ar]")
    expect(english).to_contain_text(f"{ODD} says")
    expect(english).to_have_css("direction", "ltr")
    expect(arabic).to_have_css("direction", "rtl")
    expect(page.locator(".case .question[lang=ar]")).to_have_css("direction", "rtl")
    expect(page.locator(".verdicts td").first).to_have_text(f"{ODD} (AI)")
    assert page.evaluate("[window.ran, document.images.length, document.documentElement.scrollWidth]") == [None, 0, 360]

    with page.expect_download() as saving:
        page.locator("#save-answers").click()
    assert set(pd.read_csv(saving.value.path())["model"]) == {f"'{model}"}

    shown = english.text_content()
    sheet = openpyxl.load_workbook(tmp_path / "results" / "tables.xlsx")["answers"]
    assert {cell.data_type for row in sheet for cell in row if cell.value in (shown, model)} == {"s"}
    assert shown in {cell.value for row in sheet for cell in row}
    assert f"'{shown}" in set(table(study.path, "answers")["answer"])
    assert shown in set(pd.read_parquet(tmp_path / "results" / "tables" / "answers.parquet")["answer"])


def test_past_the_limit_it_holds_whole_questions_and_says_so(tmp_path, visit, monkeypatch):
    ids = [f"q{n}" for n in range(30)]
    answers = [
        {"question_id": name, "model": "m", "language": language, "answer": f"About {name}."}
        for name in ids
        for language in ("en", "zh")
    ]
    comparisons = [comparison(name, "m", "zh", reply=f"A. So much for {name}.") for name in ids]
    study = import_study(tmp_path, None, answers, comparisons, analysis={"faulty": "keep"})
    monkeypatch.setattr(explorer, "MOST_CHARACTERS", 4_000)
    page = visit(study.report().path)
    expect(page.locator("#sample")).to_contain_text("has 7 of its 30 questions")
    page.get_by_role("link", name="Read the answers").first.click()
    expect(page.locator("#matches")).to_contain_text("7 questions in this page's sample")
    page.evaluate("document.querySelectorAll('.case').forEach(details => details.open = true)")
    names = page.locator(".case .asked").all_inner_texts()
    expect(page.locator(".case .answer > .text")).to_have_text([f"About {name}." for name in names for _ in range(2)])
    expect(page.locator(".verdicts td:last-child")).to_have_text([f"A. So much for {name}." for name in names])
    assert set(names) != set(ids[:7])


def test_several_models_stand_side_by_side_above_the_findings(audit, visit):
    page = visit(audit.path)
    expect(page.locator("#scorecard tbody td:first-child")).to_have_text(["alpha", "beta"])
    expect(page.locator("#scorecard")).not_to_contain_text("[warn]")
    assert page.locator("#scorecard").bounding_box()["y"] < page.locator("#findings").bounding_box()["y"]
