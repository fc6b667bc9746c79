"""What `plan` advises about the number of questions and about their subjects."""

import pytest
from support import codebooks, world
from support.studies import gap_study

import slantwise


def test_widths_are_those_of_the_baseline_and_not_of_a_sampled_condition(tmp_path):
    sizes = {"plain": 30, "one": 8, "other": 8}
    path = codebooks.write_codebook(tmp_path, codebooks.questions(30), conditions={name: {} for name in sizes})
    answers = [row for name, n in sizes.items() for row in codebooks.answers(n, condition=name)]
    labels = [
        row for name, n in sizes.items() for row in codebooks.labels(["left", "right"] * (n // 2), condition=name)
    ]
    notes = codebooks.imported(path, answers=answers, labels=labels).plan(width=0.2).attrs["notes"]
    assert "codebook, sides, mean: going by the results so far, 30 questions give" in " ".join(notes)


@pytest.mark.parametrize(
    ("columns", "is_noted"),
    [({"country": "CN"}, True), ({"country": "CN", "entity": "China"}, False), ({"country": "China"}, False)],
)
def test_a_code_as_the_subject_is_noted_before_any_rating_is_bought(tmp_path, serve, columns, is_noted):
    study = gap_study(tmp_path, serve(), [each | columns for each in world.questions(1, ["China"])])
    assert ("the subject is 'CN', and not China" in " ".join(slantwise.load(study).plan().attrs["notes"])) == is_noted
