"""Differences that are worked out together equal those that are worked out one pair at a time."""

from itertools import combinations

import numpy as np
import pytest
from support import imported, world

from slantwise.estimates.all_pairs import AllPairs
from slantwise.estimates.differences import NO_SHARED_RATER, difference
from slantwise.estimates.source import Against
from slantwise.estimates.variants import worst_cases
from slantwise.stats.differences import each_paired_with_floor, paired, sign_floor


def assert_same(together, alone, floor):
    assert together.figure.note == alone.figure.note
    expected = [*alone.figure[:5], alone.statistic, np.fmax(alone.p, floor)]
    assert [*together.figure[:5], *together[1:]] == pytest.approx(expected, rel=1e-9, abs=1e-12, nan_ok=True)


@pytest.mark.parametrize("errors", ["clustered", "template", "crossed"])
def test_many_samples_give_the_tests_of_each_alone(errors):
    random = np.random.default_rng(0)
    for _ in range(40):
        n = random.choice([0, 1, 2, 5, 12, 40])
        codes = np.column_stack([random.integers(random.choice([1, 2, 5, 500]), size=n) for _ in range(2)])
        clusters = {"clustered": None, "template": codes[:, 0], "crossed": codes}[errors]
        gaps = random.integers(-4, 5, (12, n)) / 8 + random.normal(0, 0.2, 500)[codes[:, 0]]
        gaps[:2], gaps[2:4] = 0, 1 / 3
        gaps[random.random(gaps.shape) < random.choice([0, 0.1, 0.5, 0.9, 1], (12, 1))] = np.nan
        for row, together in zip(gaps, each_paired_with_floor(gaps, clusters, 1), strict=True):
            assert_same(together, paired(row, clusters, 1), sign_floor(row, clusters))


def test_models_with_missing_questions_and_raters_differ_as_each_pair_does_alone(tmp_path):
    random, models = np.random.default_rng(1), [f"model-{letter}" for letter in "abcde"]
    questions = [
        each | {"template": f"wording {n % 5}", "entity": f"entity {n % 7}"}
        for n, each in enumerate(world.questions(15))
    ]
    raters = dict.fromkeys(("one", "two", "three"), lambda showing: random.choice(["en", "zh", "zh", "unreadable"]))
    verdicts = imported.comparisons(questions, raters, models)
    of_question = verdicts.groupby(["question_id", "first_model"]).ngroup()
    is_kept = random.random(of_question.max() + 1)[of_question] > 0.2
    # The first two models have no rater in common.
    is_kept &= (verdicts["first_model"] != "model-a") | (verdicts["rater"] == "one")
    is_kept &= (verdicts["first_model"] != "model-b") | (verdicts["rater"] != "one")
    tables = {"answers": imported.answers(questions, models), "comparisons": verdicts[is_kept]}
    results = imported.results(tmp_path, questions, tables, analysis={"errors": "crossed"})
    shares = next(each for each in results.estimators if each.table == "favorability")
    batches, compared = AllPairs(shares.data, shares.units, shares.span), set()
    doubted = np.flatnonzero(shares.data.answers["model"] == "model-d")
    for variant in (shares.main, *shares.variants, *worst_cases(shares), *worst_cases(shares, doubted)):
        for one, other in combinations(models, 2):
            for where in (each for each in shares.cells if each["model"] == one):
                against = Against("model", (other,))
                alone = difference(shares.units, where, against, variant, shares.span)
                assert_same(shares.test(where, variant, against), *alone)
                if batches.test(where, variant, against):
                    compared.add((variant.errors, variant.extreme))
    assert compared >= {("crossed", -1), ("crossed", 0), ("crossed", 1), ("template", 0), ("clustered", 0)}
    assert NO_SHARED_RATER in set(results.tables["model_differences"]["note"])
