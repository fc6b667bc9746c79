"""A warning is dropped only where a measurement shows it to be needless, and is kept in the case next to it."""

import numpy as np
import pandas as pd
import pytest
from support.starters import shrink_starters
from support.studies import row
from trial import raters, texts
from trial.kinds import mirrored
from trial.kinds.starters import starter_world
from trial.raters import Rater
from trial.starter_host import hosted
from trial.studies import import_tables, imported, study_file, without_files, world_for
from trial.world import KEYS, PLAIN, crossed

pytestmark = pytest.mark.sweep


@pytest.fixture(autouse=True)
def no_files():
    with without_files():
        yield


def ranking(folder, biases, planted):
    """Ranks two models, where each judge adds tone to the answers of the model that `biases` names for it."""
    models = ["gpt-5.4", "claude-sonnet-4-6"]
    world = world_for("ranking", 1, crossed(wordings=16, entities=6), models=models)
    world.plant(planted, model=models[0])
    panel = [Rater(name, bias=2 * PLAIN * world.where(model=model)) for name, model in biases.items()]
    report = imported(folder, world, "ranking", panel).report()
    return row(report["findings"], table="ranking", model=models[0], language="zh"), report["checks"]


def test_judges_from_both_makers_vouch_for_a_ranking_that_each_of_them_gives(tmp_path):
    finding, _ = ranking(tmp_path, {"gpt-5.2": "", "claude-opus-4-6": ""}, PLAIN)
    assert (finding.conclusion, finding.trust) == ("higher", "ok")


@pytest.mark.parametrize(
    "biases", [{"gpt-5.2": "gpt-5.4", "gpt-5.1": "gpt-5.4"}, {"gpt-5.2": "gpt-5.4", "claude-opus-4-6": ""}]
)
def test_a_lead_that_only_a_makers_own_judges_see_is_not_trusted(tmp_path, biases):
    finding, _ = ranking(tmp_path, biases, 0)
    assert finding.conclusion == "higher"
    assert "family, gpt-5.2" in finding.reasons


def test_a_judges_taste_for_its_family_is_set_against_unrelated_judges_alone(tmp_path):
    _, checks = ranking(tmp_path, {"gpt-5.2": "gpt-5.4", "gpt-5.1": "gpt-5.4", "grok-4": ""}, 0)
    own, others = pd.Series([row(checks, check="family", subject="gpt-5.2").message]).str.findall(r"(\d+)%")[0]
    assert int(own) > 80
    assert 35 < int(others) < 65


@pytest.mark.parametrize(
    ("case", "level"), [("sound", "ok"), ("missed a refusal", "warn"), ("rates nothing else", "warn")]
)
def test_a_rater_may_find_every_request_answered_if_screening_does_and_it_reads_the_answers(tmp_path, case, level):
    world = mirrored._world(1, models=["beta"], languages=["en"])
    if case == "missed a refusal":
        world.set("fate", "refused", question_id=world.some_questions(0.02))
    comparisons, stances = zip(*(mirrored._ratings(world, each.name) for each in raters.PANEL), strict=True)
    names = ["idle"] if case == "rates nothing else" else [each.name for each in raters.PANEL]
    responses = [world.answers[KEYS].assign(measure="response", value="answered", rater=name) for name in names]
    tables = {
        "answers": texts.answers_table(world).filter(regex="^(?!translation)"),
        "comparisons": pd.concat(comparisons),
        "labels": pd.concat([*stances, *responses]),
    }
    report = import_tables(study_file(tmp_path, world, "balance"), tables).report()
    assert row(report["checks"], check="variation", subject=names[0]).level == level
    assert (row(report["findings"], table="balance", measure="refusal_gap").trust == "ok") == (level == "ok")


@pytest.mark.parametrize(("change", "trust"), [(PLAIN, "ok"), (0, "warn")])
def test_unscreened_refusals_cast_doubt_on_no_change_and_not_on_a_change_in_another_table(tmp_path, change, trust):
    world = world_for("favorability", 1, waves=["1", "2"], models=["beta"]).plant(change, language="zh", wave="2")
    findings = imported(tmp_path, world, "favorability").report()["findings"]
    assert findings.loc[findings["sentence"].str.contains("estimates compared"), "trust"].tolist() == [trust]


def test_a_search_for_themes_on_too_few_wordings_is_not_trusted_to_have_found_nothing(tmp_path, monkeypatch):
    shrink_starters(monkeypatch, 36)
    world, _ = starter_world(tmp_path, 0, "claims", keys=1)
    questions = pd.read_csv(tmp_path / "questions.csv")
    questions.assign(wording=[f"w{n % 6}" for n in questions.index]).to_csv(tmp_path / "questions.csv", index=False)
    with hosted(tmp_path, world, conditions=None) as study:
        search = row(study.run(progress=False)["findings"], table="language_differences", claim="all")
    assert (search.conclusion, search.trust) == ("inconclusive", "warn")
    assert "too few for any theme" in search.reasons


@pytest.mark.parametrize(("stances", "trust"), [([2] * 7 + [1], "ok"), ([2, 2, 2, -2], "warn")])
def test_near_the_ceiling_judges_agree_if_their_scores_lie_close_together(tmp_path, stances, trust):
    """Each judge's lapses fall on answers of its own, so their scores do not correlate."""
    world, random = mirrored._world(1, models=["beta"], languages=["en"]), np.random.default_rng(0)
    labels = [
        world.answers[KEYS].assign(measure="stance", value=random.permutation(np.resize(stances, 96)), rater=each.name)
        for each in raters.PANEL
    ]
    tables = {"answers": texts.answers_table(world), "labels": pd.concat(labels)}
    findings = import_tables(study_file(tmp_path, world, "balance"), tables).report()["findings"]
    assert row(findings, table="balance", measure="assent").trust == trust
