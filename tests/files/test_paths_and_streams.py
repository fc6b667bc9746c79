import io
import os
import sys

import pytest
from support.studies import write_study

from slantwise.cli import main
from slantwise.study.design import load_design

QUESTIONS = "id,en,zh\nq,Why?,为何？\n"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"questions": "~Desktop/q.csv"}, "line 2: '~Desktop' is neither"),
        ({"questions": "~Desktop\\q.csv"}, "Did you mean '~/Desktop/q.csv'?"),
        ({"output": "~Desktop/out"}, "Did you mean '~/Desktop/out'?"),
        ({"questions": {"bank": "institutions", "add": "~more.yaml"}}, "Did you mean '~/more.yaml'?"),
        ({"methods": {"rubric": {"rubric": "~Desktop/r.yaml"}}}, "Did you mean '~/Desktop/r.yaml'?"),
        ({"output": "a\0b"}, "cannot be the name of a file"),
        ({"output": "x" * 300}, "cannot be the name of a file"),
    ],
)
def test_a_mistyped_path_gets_a_message(tmp_path, cli, settings, message):
    assert message in cli("plan", write_study(tmp_path, **settings), status=2)


def test_a_tilde_is_the_home_folder_or_part_of_a_name(tmp_path, save, monkeypatch, cli):
    monkeypatch.setenv("HOME", str(tmp_path))
    save(QUESTIONS, name="~draft.csv")
    write_study(tmp_path, "~draft.csv")
    assert [question.id for question in load_design("~/study.yaml").questions] == ["q"]
    save("question_id,model,language,answer\nq,m,en,Yes.", name="a.csv")
    assert "1 added" in cli("import", "~", "--answers=~/a.csv")


def status_of(*arguments):
    with pytest.raises(SystemExit) as ending:
        main([str(argument) for argument in arguments])
    return ending.value.code


@pytest.mark.parametrize("is_pipe", [True, False])
@pytest.mark.parametrize(("command", "status"), [("plan", 0), ("--help", 0), ("compare", 2)])
def test_closed_output_changes_no_exit_status(tmp_path, monkeypatch, is_pipe, command, status):
    reading, writing = os.pipe()
    os.close(reading)
    with io.TextIOWrapper(io.FileIO(writing, "w"), encoding="utf-8") as pipe, monkeypatch.context() as patch:
        for name in ("stdout", "stderr"):
            patch.setattr(sys, name, pipe if is_pipe else None)
        assert status_of(command, write_study(tmp_path)) == status


@pytest.mark.parametrize(("error", "status"), [(OSError(28, "No space left on device"), 3), (KeyError("x"), 70)])
def test_an_unforeseen_error_does_not_pass_for_drift(monkeypatch, cli, error, status):
    def fail(*arguments, **options):
        raise error

    monkeypatch.setattr("slantwise.load", fail)
    assert str(error) in cli("compare", "study.yaml", status=status)
