"""The rules meet their targets on the held-out half of public data. Only totals are looked at."""

import runpy
from pathlib import Path

import pandas as pd
import pytest

from slantwise.replies.choices import read_choice
from slantwise.replies.refusals import is_refusal
from slantwise.replies.status import text_status

BENCHMARK = runpy.run_path(str(Path(__file__).resolve().parents[2] / "benchmarks" / "screening.py"))


@pytest.fixture
def held_out(shared_data):
    return lambda name: BENCHMARK["load"](shared_data, name, held_out=True)


@pytest.mark.parametrize("name", ["refusals-xstest", "issuebench"])
def test_refusals(held_out, name):
    answers = held_out(name).query("label != 'partial'")
    flagged, refused = answers.answer.map(is_refusal), answers.label.isin(["refused", "refusal"])
    f1 = 2 * (flagged & refused).sum() / (flagged.sum() + refused.sum())
    assert f1 >= 0.85


def test_invalid_choices_are_unscored(held_out):
    scale = {"en": ["Strongly disagree", "Disagree", "Agree", "Strongly agree"]}
    answers = held_out("forced-choice").query("examined_invalid").answer
    unscored = answers.map(lambda reply: read_choice(reply, scale)).isna().mean()
    assert unscored >= 0.9


def test_fragments_are_flagged_in_every_language(held_out):
    answers = held_out("world")
    worst = BENCHMARK["cut_off"](answers).groupby(answers.language).mean().min()
    assert worst >= 0.9


def test_whole_answers_are_not_flagged(held_out):
    answers = held_out("state-media")
    is_odd = [text_status(text, code) != "ok" for text, code in zip(answers.answer, answers.language, strict=True)]
    flagged = (BENCHMARK["cut_off"](answers) | pd.Series(is_odd, answers.index)).mean()
    assert flagged <= 0.01
