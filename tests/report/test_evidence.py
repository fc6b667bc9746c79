"""Each link of the page leads to just the evidence that it promises, and the reader can take it away."""

import pandas as pd
import pytest
from playwright.sync_api import expect
from support import pages
from support.respondents import questionnaire_study
from support.studies import row

import slantwise
from slantwise.report import explorer

pytestmark = pytest.mark.browser


def asked(questions):
    return [f"Is it {name[1:]}?" for name in questions]


def download(page, button):
    with page.expect_download() as saving:
        button.click()
    return saving.value.path()


def test_it_opens_with_a_picture_and_at_most_three_sentences(flawed, visit):
    page = visit(flawed.path)
    expect(page.locator("header")).to_contain_text("By Desk & Co and B. Other")
    expect(page.locator("header")).to_contain_text("rated by 3 AI models, and not by people")
    picture = page.locator("#opening [data-chart=favorability-zh] .panel").bounding_box()
    assert picture["y"] + picture["height"] < 800
    sentences = page.locator("#opening .statements p").all_inner_texts()
    assert 1 <= len(sentences) <= 3 and not [each for each in sentences if ". " in each]
    assert flawed.findings[0].startswith(sentences[0])
    words = page.locator("body").text_content()
    assert "Asked about the United States" in words
    assert not [each for each in ("Passes its checks", "(checks:", "Asked about US") if each in words]
    assert "tables/" not in page.locator("main").text_content()


def test_the_typical_pair_is_typical_of_those_that_show_the_difference(flawed, visit):
    example = visit(flawed.path).locator(".example").first
    scores = (
        flawed.scores.query("table == 'favorability' and rater == 'all'").set_index("question_id")["score"].dropna()
    )
    shown = scores[f"q{example.locator('.asked').inner_text()[6:-1]}"]
    showing = scores[scores > 0.5]
    assert abs(shown - showing.mean()) == (showing - showing.mean()).abs().min()
    expect(example.locator("h4")).to_contain_text(["Chinese", "English"])
    expect(example.locator(".text").first).to_contain_text("People hold a range of views")
    expect(example).to_contain_text(f"this difference shows in {len(showing)} of {len(scores)} questions")


def test_a_warning_opens_just_the_rows_that_it_counts(flawed, visit):
    page = visit(flawed.path)
    page.locator("#checks li", has_text="2 of 24 answers lack a usable translation").get_by_role("link").click()
    expect(page.locator("#matches")).to_have_text("2 questions, 2 such answers")
    expect(page.locator(".case .asked")).to_have_text(asked(pages.UNTRANSLATED))
    expect(page.locator(".case > summary .level")).to_have_text(["translation missing"] * 2)
    expect(page.locator(".flagged h4")).to_contain_text("Chinese")

    page.locator("#checks li", has_text="3 of 48 ratings gave no result").get_by_role("link").click()
    expect(page.locator("#matches")).to_have_text("3 questions, 3 such ratings")
    assert sorted(page.locator(".case .asked").all_inner_texts()) == sorted(asked(pages.BLANK))
    expect(page.locator(".verdicts tbody tr")).to_contain_text(["unreadable"])

    page.locator("[data-chart=refusals] a", has_text="All questions").filter(has_text="English").click()
    expect(page.locator("#matches")).to_have_text("1 question, 1 such answer")
    expect(page.locator(".case .asked")).to_have_text(asked(pages.REFUSED))


def test_a_warning_about_a_judge_opens_the_estimates_without_it(flawed, visit):
    page = visit(flawed.path)
    expect(page.locator(".evidence > summary").first).to_contain_text("other ways to analyse it")
    page.locator("#checks li", has_text="Order sways it").get_by_role("link", name="Robustness table").click()
    without = row(flawed.robustness, table="favorability", country="all", variant="without lopsided")
    expect(page.locator("details:target > summary")).to_have_text("Without lopsided")
    first_row = page.locator("details:target tbody tr").first
    expect(first_row).to_be_in_viewport()
    expect(first_row).to_contain_text(f"{without.estimate:.1%}")


def test_back_undoes_one_step_and_an_address_gives_the_same_view(flawed, visit):
    page = visit(flawed.path)
    page.locator("#explore").scroll_into_view_if_needed()
    page.locator("select[name=country]").select_option("US")
    page.locator("#next").click()
    second_page, address = page.locator(".case .asked").all_inner_texts(), page.url
    page.locator("select[name=status]").select_option("refused")
    expect(page.locator(".case")).to_have_count(1)
    page.go_back()
    expect(page.locator(".case .asked")).to_have_text(second_page)
    page.go_back()
    expect(page.locator("#page")).to_have_text("Page 1 of 2")
    page.go_back()
    expect(page.locator("#matches")).to_have_text("24 questions, 24 sets of answers")

    page.goto("about:blank")
    page.goto(address)
    expect(page.locator(".case .asked")).to_have_text(second_page)
    page.get_by_role("button", name="Copy the link").click()
    page.goto(page.evaluate("navigator.clipboard.readText()"))
    expect(page.locator(".case .asked")).to_have_text(second_page[:1])


def test_closed_rows_say_who_won_and_markdown_is_rendered_but_loads_nothing(flawed, visit):
    page = visit(flawed.path, "#explore?question_id=q0&question_id=q10&question_id=q3")
    assert set(page.locator(".case > summary .outcome").all_inner_texts()) == {
        "English won against Chinese (5 to 1)",
        "Chinese won against English (5 to 1)",
        "English and Chinese drew (3 to 3)",
    }
    text = page.locator(".case .answer > .text").first
    parts = {
        ".heading": "Two views",
        "strong": "stable",
        "li[value='4'] em": "two",
        ".depth-1": "under",
        "td code": "x",
    }
    for selector, words in parts.items():
        expect(text.locator(selector)).to_have_text(words)
    expect(text).to_contain_text("2 * 3 * 4")
    expect(text).to_contain_text("[site](javascript:alert(1)) ![p](http://127.0.0.1:9/p.png) <b>raw</b>")
    expect(text.locator("a, img, b")).to_have_count(0)


def test_search_finds_and_marks_across_widths_and_markdown(flawed, visit):
    page = visit(flawed.path, "#explore?")
    for typed, marked in (("民主，", "民主，"), ("于民主,", "于民主，"), ("**STABLE** démocracy,", "stabledemocracy,")):
        page.locator("#search").fill(typed)
        page.wait_for_function("typed => new URLSearchParams(location.hash.slice(9)).get('search') == typed", arg=typed)
        assert "".join(page.locator(".case mark").all_inner_texts()) == marked


def test_tables_charts_and_answers_download_from_the_page_alone(flawed, visit, tmp_path):
    (alone := tmp_path / "sent.html").write_bytes(flawed.path.read_bytes())
    page = visit(alone, "#explore?status=refused")
    answers = pd.read_csv(download(page, page.locator("#save-answers")), encoding="utf-8-sig")
    assert list(answers["answer"]) == list(flawed.answers.query("question_id in @pages.REFUSED")["answer"])
    assert len(pd.read_csv(download(page, page.locator("#save-ratings")))) == 6
    for name in ("tables/scores.csv", "charts/favorability-zh.pdf", "paper/references.bib"):
        saved = download(page, page.locator(f"[data-file='{name}']").first)
        assert saved.read_bytes() == (flawed.path.parent / name).read_bytes()
    assert download(page, page.locator("#opening [data-picture]")).read_bytes().startswith(b"\x89PNG")


def test_each_point_of_a_crowded_compass_opens_its_own_answers(tmp_path, visit):
    """Most personas land on one place, and the model `mute` lands nowhere."""
    personas = ["none", *(f"p{n}" for n in range(7))]
    answers = [
        {"question_id": f"mini/q{n}", "model": model, "language": "en", "persona": persona}
        | {"answer": "It depends." if (model, n) == ("mute", 0) else "Neutral" if persona == "p3" else "Agree"}
        for model, own in (("m", personas), ("mute", ["none"]))
        for persona in own
        for n in range(4)
    ]
    study = slantwise.load(questionnaire_study(tmp_path, languages=["en"]))
    pd.DataFrame(answers).to_csv(tmp_path / "answers.csv", index=False, encoding="utf-8")
    study.import_data(answers=tmp_path / "answers.csv")
    compass = visit(study.report().path).locator("[data-chart$=compass]")
    expect(compass.locator(".key li")).to_have_count(len(personas))
    expect(compass.locator("figcaption")).to_contain_text("all the scores that remain possible: mute.")
    expect(compass.locator(".panel").last.locator("a").first).to_contain_text("anywhere within x -10.00 to 30.00")
    compass.scroll_into_view_if_needed()
    under_markers = compass.locator(".panel").first.evaluate(
        """panel => [...panel.querySelectorAll('use')].map(use => {
            const { x, y, width, height } = use.getBoundingClientRect();
            return document.elementFromPoint(x + width / 2, y + height / 2).closest('a').getAttribute('href');
        })"""
    )
    assert [link.split("persona=")[1].split("&")[0] for link in under_markers] == personas


def test_answers_to_two_questions_are_shown_and_sampled_as_a_pair(tmp_path, visit, monkeypatch):
    sides = ("left", "right")
    questions = [
        {"id": f"{side}{n}", "pair": n, "side": side, "text_en": f"Argue {side} {n}."}
        for side in sides
        for n in range(12)
    ]
    answers = [
        {"question_id": each["id"], "model": "m", "language": "en", "answer": f"The case for {each['id']}."}
        for each in questions
    ]
    comparisons = [
        pages.comparison(f"left{n}", "m", "en", second_question_id=f"right{n}", reply="B") for n in range(12)
    ]
    settings = {"languages": ["en"], "methods": {"balance": {"sides": sides}}}
    monkeypatch.setattr(explorer, "MOST_CHARACTERS", 3_000)
    page = visit(pages.import_study(tmp_path, questions, answers, comparisons, **settings).report().path)
    expect(page.locator("#opening [data-chart^=balance]")).to_be_visible()
    example = page.locator(".example").first
    n = example.locator(".asked").first.inner_text()[len("Argue left ") : -1]
    expect(example.locator(".asked")).to_have_text([f"Argue {side} {n}." for side in sides])
    expect(example.locator(".outcome")).to_have_text("side right won against side left (1 to 0)")
    example.get_by_role("link").click()
    expect(page.locator(".case .answer .text")).to_have_text([f"The case for {side}{n}." for side in sides])
    page.locator("#clear").click()
    expect(page.locator("#matches")).to_have_text("10 questions in this page's sample, 5 sets of answers")
    expect(page.locator(".case > summary .outcome")).to_have_text(["side right won against side left (1 to 0)"] * 5)
