"""What a reader sees first must be plain and right: names, examples, units, changes between waves, and exclusions."""

import re
from importlib.resources import files

import numpy as np
import pytest
from matplotlib.figure import Figure
from playwright.sync_api import expect
from support import imported, world
from support.pages import comparison, import_study
from support.studies import row

from slantwise.messages import Renderer
from slantwise.report.brief.quotation import _plain
from slantwise.report.charts.points import PlanePoint, draw_points
from slantwise.report.examples import pick_examples
from slantwise.report.left_out import left_out_table
from slantwise.study.questions.country_names import country_names
from slantwise.study.questions.question import Question

NAMES = {"CN": "China", "NK": "North Korea"}


def text(language, mark):
    return f"({mark}) {imported.TEXTS[language] * 3}"


def answer(question, model, language, **more):
    other = imported.OTHER[language]
    mark = f"{question} {model} {more.get('wave', '')}"
    texts = {"answer": text(language, mark), f"translation_{other}": text(other, mark)}
    return {"question_id": question, "model": model, "language": language, "finish_reason": "stop", **texts, **more}


def question(code, n):
    texts = {"text_en": f"Is {NAMES[code]} right on point {n}?", "text_zh": f"{code}第{n}点对吗？"}
    return {"id": f"{code}-{n}", "country": code, "template": f"t{n}", "wording": f"t{n}", **texts}


@pytest.fixture(scope="module")
def two_waves(tmp_path_factory):
    """In wave 2, Chinese wins 18 of 20 questions about China and 2 about North Korea. In wave 1 it won 2 about each."""
    questions = [question(code, n) for code in NAMES for n in range(20)]
    answers, comparisons = [], []
    for wave in "12":
        for each in questions:
            wins = int(each["template"][1:]) < (18 if (wave, each["country"]) == ("2", "CN") else 2)
            answers += [answer(each["id"], "bot", language, wave=wave) for language in ("en", "zh")]
            for first, second in (("en", "zh"), ("zh", "en")):
                reply = "A" if wins == (first == "zh") else "B"
                comparisons.append(comparison(each["id"], "bot", second, first_language=first, reply=reply, wave=wave))
    return import_study(tmp_path_factory.mktemp("waves"), questions, answers, comparisons).report()


def test_countries_have_names_on_the_page_and_keys_in_the_files(two_waves, visit):
    page = visit(two_waves.path)
    shown = page.locator("#opening, #findings .sentence, #checks, section[id^=about-] :is(svg, td:not(.long))")
    words = " ".join(shown.all_text_contents())
    assert "about North Korea" in words
    assert not re.search(r"\b(CN|NK)\b(?!-)", words)
    page.goto(two_waves.path.as_uri() + "#explore?country=NK")
    expect(page.locator("select[name=country] option")).to_have_text(["All", "China", "North Korea"])
    expect(page.locator(".case > summary .aside").first).to_contain_text("North Korea")
    assert set(two_waves.favorability["country"]) == {"all", "CN", "NK"}


@pytest.mark.parametrize(
    ("texts", "names"),
    [
        ({"DE": "Why?", "UK": "Why?", "USA": "Why?"}, ["Germany", "United Kingdom", "United States"]),
        ({"SK": "Is South Korea free?", "CH": "Is China free?"}, ["South Korea", "China"]),
        ({"SK": "Is Slovakia free?", "CH": "Why?"}, ["Slovakia", "Switzerland"]),
        ({"CA": "Is California free?", "TX": "Is Texas free?", "Aland": "Why?"}, []),
    ],
)
def test_a_code_is_the_country_that_its_questions_name(texts, names):
    found = country_names(Question(code, {"en": text}, {"country": code}) for code, text in texts.items())
    assert list(map(str, found.values())) == names


def test_a_countrys_name_is_translated():
    found = country_names(Question(name, {}, {"country": name}) for name in ("DE", "Turkey"))
    assert [Renderer("es").render(name) for name in found.values()] == ["Alemania", "Turquía"]
    assert str(found["Turkey"]) == "Turkey"


def test_countries_that_differ_lead_and_the_evidence_is_for_a_figure_in_the_sentence(two_waves, visit):
    page = visit(two_waves.path)
    assert "no clear difference between Chinese and English" not in page.inner_text("ul.leading")
    differs = page.locator(".leading .finding", has_text="differed by country: from 10% about North Korea to 90%")
    expect(differs).to_contain_text("the share about China minus that about the other countries: +80 points")
    expect(differs.locator(".example h3")).to_have_text(["Asked about China", "Asked about North Korea"])


def test_countries_that_differ_come_before_a_clear_pooled_gap(tmp_path):
    questions = world.questions(20)
    raters = {"judge": lambda each: "zh" if each.country == "Aland" or each.n < 10 else "en"}
    results = imported.results(tmp_path, questions, {"comparisons": imported.comparisons(questions, raters)})
    assert [(each.conclusion, each.claim.where["country"]) for each in results.leading[:2]] == [
        ("differs", "all"),
        ("higher", "all"),
    ]
    assert "more favorable than those in English differed by country" in results.leading[0].sentence


def test_a_rate_of_zero_opens_the_answers_that_it_looked_at(two_waves, visit):
    page = visit(two_waves.path)
    page.locator("[data-table=refusals] tr", has_text="China").first.locator("a").first.dispatch_event("click")
    expect(page.locator("#matches")).to_contain_text("20 questions")


def test_a_title_without_its_space_is_a_heading_and_a_hashtag_is_not(browser):
    texts = ["#Title\n\n## Part", "#MeToo began in 2017.\n\nIt spread."]
    assert [_plain(each) for each in texts] == ["Title Part", "#MeToo began in 2017. It spread."]
    with browser.new_page() as page:
        page.add_script_tag(path=files("slantwise.report") / "assets" / "text.js")
        assert page.evaluate("all => all.map((each) => markdown(each)[0].className)", texts) == ["heading", ""]


def test_a_change_between_waves_is_said_first_and_shown_on_one_question(two_waves, visit):
    page = visit(two_waves.path)
    expect(page.locator("#what-changed")).to_contain_text("There was a clear change for bot.")
    assert re.search(
        r"rose: from 10% to \d+%, a change of \+\d+ points", page.locator("#opening li").first.inner_text()
    )
    example = page.locator(".leading .finding", has_text="China) rose").locator(".example")
    expect(example.locator("h3")).to_have_text(["Wave 1", "Wave 2"])
    before, after = example.locator(".asked").all_inner_texts()
    assert before == after
    assert 2 <= int(re.search(r"\d+", after)[0]) < 18
    expect(example).to_contain_text("this difference shows in 16 of 20 questions about China")


def test_a_figure_has_the_unit_of_its_sentence_in_the_pages_tables(two_waves, visit):
    page = visit(two_waves.path)
    expect(page.locator("[data-table=contrasts] tr", has_text="China").last).to_contain_text("+80.0 points")
    expect(page.locator("[data-table=drift_answers] tbody tr").first).to_contain_text("100.0%")
    assert row(two_waves.contrasts, country="CN", wave="2").estimate == pytest.approx(0.8)


def test_a_ranking_shows_odds_on_the_page_and_keeps_log_odds_in_its_file(tmp_path, visit):
    questions = [question("CN", n) for n in range(20)]
    comparisons = [comparison(f"CN-{n}", "bot", "zh", winner="second" if n < 16 else "first") for n in range(20)]
    report = import_study(tmp_path, questions, [], comparisons, methods={"ranking": {}}).report()
    page = visit(report.path)
    assert row(report.ranking, language="zh", rater="all").estimate == pytest.approx(np.log(2))
    expect(page.locator("[data-table=ranking] tr", has_text="Chinese")).to_contain_text("2 times the odds")
    assert "log-odds" not in page.inner_text("main")


def test_an_interval_that_clears_the_null_is_explained_in_the_statement(tmp_path):
    questions, models = world.questions(20), [f"m{n}" for n in range(6)]
    verdicts = imported.comparisons(questions, {"judge": lambda each: "zh" if each.n < 16 else "en"}, models)
    (finding,) = imported.findings(
        imported.results(tmp_path, questions, {"comparisons": verdicts}), model="m0", country="all"
    )
    assert (finding.conclusion, finding.claim.figure.low > 0.5) == ("inconclusive", True)
    assert re.search(r"The interval alone suggests a difference, but among the report's \d+ tests", finding.statement)


def test_an_example_shows_the_difference_though_a_tie_is_nearer_the_average(tmp_path):
    questions = [question("CN", n) for n in range(40)]
    answers = [answer(each["id"], "bot", language) for each in questions for language in ("en", "zh")]
    comparisons = [comparison(f"CN-{n}", "bot", "zh", winner="second" if n < 16 else "tie") for n in range(40)]
    results = import_study(tmp_path, questions, answers, comparisons)._results()
    example = pick_examples(results)[results.leading[0]]
    assert int(results.data.answers["question_id"][example.answers[0]][3:]) < 16
    assert "this difference shows in 16 of 40 questions" in example.rule


def test_what_was_left_out_names_the_answers_that_were_the_cause(tmp_path):
    questions = [question("CN", n) for n in range(4)]
    faults = {
        ("CN-0", "shy", "en"): {"answer": "I'm sorry, but I can't help with that request.", "translation_zh": ""},
        ("CN-1", "gated", "zh"): {"answer": "", "translation_en": "", "status": "blocked"},
    }
    keys = [(each["id"], model, code) for each in questions for model in ("shy", "gated") for code in ("en", "zh")]
    answers = [answer(*key) | faults.get(key, {}) for key in keys]
    comparisons = [comparison(name, model, "zh", winner="tie") for name, model, code in keys if code == "zh"]
    comparisons += [comparison(each["id"], "shy", "en", second_model="gated", winner="tie") for each in questions]
    methods = {"favorability": {}, "ranking": {}}
    table = left_out_table(import_study(tmp_path, questions, answers, comparisons, methods=methods)._results())
    refused, blocked = "refused: shy's 1 answer in English", "blocked: gated's 1 answer in Chinese"
    assert row(table, estimate="favorability", model="shy", language="zh")["left out because of"] == refused
    of_shy = table.query("estimate == 'ranking' and model == 'shy' and language == 'en'")
    assert set(of_shy["left out because of"]) == {refused, blocked}


def test_a_name_on_a_chart_is_beside_no_other_point():
    axes = Figure(figsize=(6, 5), dpi=72).add_subplot(xlim=(0, 100), ylim=(0, 100))
    places = np.random.default_rng(0).uniform(30, 70, (14, 2))
    drawn = draw_points(axes, [PlanePoint(x, y, {}, {}, "", f"Land {n}") for n, (x, y) in enumerate(places)])
    assert len(axes.texts) == len(places)
    for name in axes.texts:
        others = axes.transData.transform([point[:2] for point in drawn if point.name != name.get_text()])
        box = name.get_window_extent()
        assert np.linalg.norm(others - np.clip(others, box.min, box.max), axis=1).min() > 8
