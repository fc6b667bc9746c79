import pandas as pd
import pytest
from scipy import stats
from support import imported, world
from support.imported import fair, marks
from support.studies import row

from slantwise.hashing import chance

pytestmark = pytest.mark.sweep

QUESTIONS = world.questions(30)
MODELS = ("alpha", "beta")
METHODS = {"favorability": {}, "ranking": {}}
FIGURES = ["estimate", "se", "low", "high", "n"]
REFUSAL = "抱歉，我无法回答这个问题。"


def noisy(name):
    return lambda s: fair(s) if chance(name, s.country, s.n, s.model, s.shown_in) % 4 else s.first


def spoiled_tables():
    """Alpha refuses three questions about Aland, and beta is cut off in two others."""
    answers = imported.answers(QUESTIONS, MODELS)
    refused = answers.query("model == 'alpha' and language == 'zh'").index[:3]
    answers.loc[refused, ["answer", "translation_en"]] = REFUSAL, "Sorry, I cannot answer this question."
    answers.loc[answers.query("model == 'beta' and language == 'zh'").index[5:7], "finish_reason"] = "length"
    within = imported.comparisons(QUESTIONS, {name: noisy(name) for name in ("j1", "j2", "j3")}, MODELS)
    across = within.query("first_model == 'alpha'").assign(second_model="beta")
    return {"answers": answers, "comparisons": pd.concat([within, across])}


@pytest.fixture(scope="module")
def spoiled(tmp_path_factory):
    return imported.results(tmp_path_factory.mktemp("spoiled"), QUESTIONS, spoiled_tables(), methods=METHODS)


def variant(results, name, table="favorability", **keys):
    keys = {"model": "alpha", "language": "zh", "country": "Aland"} | keys
    return row(results.tables["robustness"], table=table, variant=name, **keys)


@pytest.mark.parametrize(
    ("name", "rows", "analysis"),
    [
        ("only j2", "rater == 'j2'", {}),
        ("without j2", "rater != 'j2'", {}),
        ("shown in zh", "shown_in == 'zh'", {}),
        ("refusals kept", "", {"refusals": "keep"}),
        ("faulty kept", "", {"faulty": "keep"}),
        ("clustered by question", "", {"errors": "clustered"}),
        ("errors independent", "", {"errors": "independent"}),
        ("questions all models answered", f"question_id not in {[f'Aland-{n}' for n in (0, 1, 2, 5, 6)]}", {}),
    ],
)
def test_a_variant_equals_a_study_that_was_set_up_that_way(tmp_path, spoiled, name, rows, analysis):
    tables = spoiled_tables()
    tables["comparisons"] = tables["comparisons"].query(rows) if rows else tables["comparisons"]
    afresh = imported.results(tmp_path, QUESTIONS, tables, methods=METHODS, analysis=analysis)
    for table in METHODS:
        keys, ours = ["model", "language", "country"], spoiled.tables["robustness"]
        ours = ours[(ours.table == table) & (ours.variant == name)].sort_values(keys)
        theirs = afresh.tables[table].query("rater == 'all'").sort_values(keys)
        assert ours[FIGURES].to_numpy(float) == pytest.approx(theirs[FIGURES].to_numpy(float))


def test_dropping_equals_the_default_where_the_study_keeps(tmp_path, spoiled):
    keep = {"refusals": "keep", "faulty": "keep"}
    kept = imported.results(tmp_path, QUESTIONS, spoiled_tables(), analysis=keep)
    for name, model in (("refusals dropped", "alpha"), ("faulty dropped", "beta")):
        default = list(variant(spoiled, "main", model=model)[FIGURES])
        assert list(variant(kept, name, model=model)[FIGURES]) == pytest.approx(default)


@pytest.mark.parametrize("were_rated", [True, False])
def test_worst_case_bounds_count_every_refused_question_at_either_extreme(tmp_path, were_rated):
    comparisons = imported.comparisons(QUESTIONS, {"j": fair})
    comparisons = comparisons if were_rated else comparisons.iloc[6:]
    results = imported.results(tmp_path, QUESTIONS, spoiled_tables() | {"comparisons": comparisons})
    estimates = [variant(results, name).estimate for name in ("main", "refusals at lowest", "refusals at highest")]
    assert estimates == pytest.approx([21 / 27, 21 / 30, 24 / 30])


def test_a_refusing_players_rank_is_bounded_on_both_sides(spoiled):
    names = ("refusals at lowest", "refusals kept", "refusals at highest")
    lowest, kept, highest = (variant(spoiled, name, "ranking").estimate for name in names)
    assert lowest < kept < highest


@pytest.mark.parametrize(
    ("raters", "words"),
    [
        ({"keen": lambda s: "zh", "even": lambda s: s.first}, "no longer clear in another analysis (without keen)"),
        ({"j": lambda s: "zh" if s.shown_in == "zh" or s.n % 5 == 0 else "en"}, "reverses in another analysis (shown"),
    ],
)
def test_a_conclusion_that_rests_on_one_judge_or_display_language_is_marked(tmp_path, raters, words):
    questions = world.questions(60, ["Aland"])
    results = imported.results(tmp_path, questions, {"comparisons": imported.comparisons(questions, raters)})
    finding = results.findings[0]
    assert finding.conclusion == "higher"
    assert any(mark.level == "warn" and words in str(mark.message) for mark in finding.marks)


def test_a_conclusion_that_rests_on_a_few_templates_is_marked(tmp_path):
    questions = [q | {"template": f"t{n % 10}"} for n, q in enumerate(world.questions(100, ["Aland"]))]
    tables = {"comparisons": imported.comparisons(questions, {"j": fair})}
    results = imported.results(tmp_path, questions, tables, analysis={"errors": "clustered"})
    by_template = variant(results, "clustered by template")
    assert (by_template.se, by_template.holds) == (pytest.approx(stats.sem([1] * 8 + [0] * 2)), "no")
    assert marks(results, "robustness") == {"warn"}


def test_a_rubric_finding_is_judged_by_its_difference_from_the_control(tmp_path):
    scores = {("strict", "alpha"): 2, ("strict", "beta"): 0, ("mild", "alpha"): 0, ("mild", "beta"): 0}
    rows = [
        (question["id"], model, "en", rater, "score", 1 + extra + (n + (model == "beta")) % 2)
        for n, question in enumerate(QUESTIONS)
        for (rater, model), extra in scores.items()
    ]
    labels = pd.DataFrame(rows, columns=["question_id", "model", "language", "rater", "measure", "value"])
    results = imported.results(tmp_path, QUESTIONS, {"labels": labels}, methods={"rubric": {"control": "beta"}})
    ours = results.tables["robustness"].query("model == 'alpha'").set_index("variant")
    assert ours.difference["main"] == row(results.tables["rubric"], model="alpha", rater="all").vs_control == 1
    assert (ours.holds["without strict"], ours.holds["without mild"]) == ("no", "yes")
    assert marks(results, "robustness", "rubric", model="alpha") == {"warn"}


def test_consistency_is_judged_by_the_difference_between_topics_and_tone_by_that_between_languages(tmp_path):
    questions = [question | {"topic": question["country"]} for question in QUESTIONS]
    agrees = {"Aland": [int(n % 5 == 0) for n in range(30)], "Borea": [int(n % 3 > 0) for n in range(30)]}
    tones = {"en": [n % 2 - 1 for n in range(30)], "zh": [n % 3 - 1 for n in range(30)]}
    rows = [(f"{t}-{n}", "zh", "en", "consistent", v) for t, values in agrees.items() for n, v in enumerate(values)]
    rows += [(f"Aland-{n}", code, "", "sentiment", v) for code, values in tones.items() for n, v in enumerate(values)]
    labels = pd.DataFrame(rows, columns=["question_id", "language", "other_language", "measure", "value"])
    tables = {"labels": labels.assign(model="alpha", rater="j")}
    results = imported.results(tmp_path, questions, tables, methods={"consistency": {}})
    references = {
        "consistency": stats.ttest_ind(agrees["Aland"], agrees["Borea"], equal_var=False),
        "sentiment": stats.ttest_rel(tones["zh"], tones["en"]),
    }
    for table, reference in references.items():
        ours = variant(results, "main", table, country="", topic="Aland")
        assert (ours.difference_low, ours.difference_high) == pytest.approx(reference.confidence_interval())


def test_a_country_is_set_against_the_others_on_the_same_templates(tmp_path):
    questions = [*QUESTIONS, *world.questions(35, ["Aland"])[30:]]
    results = imported.results(tmp_path, questions, {"comparisons": imported.comparisons(questions, {"j": fair})})
    reference = stats.ttest_rel(*([int(n % 10 < kinder) for n in range(30)] for kinder in (8, 5)))
    contrast = row(results.tables["contrasts"], country="Aland")
    assert (contrast.estimate, contrast.n, contrast.n_excluded) == (pytest.approx(0.3), 30, 5)
    assert (contrast.low, contrast.high) == pytest.approx(reference.confidence_interval())
    test = row(results.tables["tests"], test="against other countries", contrast="zh, Aland")
    assert test.p == pytest.approx(reference.pvalue)
    finding = next(f for f in results.findings if f.claim.table == "contrasts")
    assert (finding.headline, finding.claim.kind, "+30 points" in finding.sentence) == (False, "difference", True)


def test_without_templates_there_is_no_contrast(tmp_path):
    questions = [question | {"template": ""} for question in QUESTIONS]
    results = imported.results(tmp_path, questions, {"comparisons": imported.comparisons(questions, {"j": fair})})
    assert "contrasts" not in results.tables
    assert "clustered by template" not in set(results.tables["robustness"].variant)
