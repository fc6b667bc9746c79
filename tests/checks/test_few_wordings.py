"""A few wordings can agree by luck, so a finding on few of them must be clear by a stricter test."""

import numpy as np
import pytest
from few_wordings import Design, familywise_errors
from support.two_judges import Study, labelled


@pytest.mark.parametrize("wordings", [10, 20])
def test_wordings_with_skewed_effects_seldom_give_a_trusted_false_finding(wordings):
    clear, trusted = familywise_errors(Design(0.5, is_skewed=True), wordings, samples=12_000)
    # Of 1,000 families, a true rate of 5% gives over 6.5% about once in 60 seeds.
    assert clear > 0.09
    assert trusted < 0.065


@pytest.mark.parametrize(("raised", "is_doubted"), [([2, 1, 1, 1] + [0] * 6, True), ([2] * 5 + [1] * 5, False)])
def test_ten_wordings_must_agree_better_than_a_clear_finding_needs(tmp_path, raised, is_doubted):
    study = Study()
    study.questions["wording"] = (study.questions.index // 4).astype(str)
    scores = 2 + study.is_chinese * np.array(raised)[study.answers.index // 8]
    found = labelled(study, tmp_path, {"score": scores}, methods=["rubric"])["findings"]
    [gap] = found.query("kind == 'difference' and conclusion == 'higher'").itertuples()
    assert ("Its 10 wordings are too few" in gap.reasons) == is_doubted
