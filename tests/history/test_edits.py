"""What `plan` and `run` say of an edit that buys replies again."""

import pytest
from support import world
from support.coding import code_all
from support.history import Fresh, call, edit
from support.studies import gap_study

import slantwise
from slantwise.pipeline.edits import notes_on_edits

THREE = world.questions(3, ["Aland"])
UNDO = "Replies that are left behind stay in the store, and count again if you undo the edit."


@pytest.fixture
def server(serve):
    return serve(Fresh())


@pytest.fixture
def study(tmp_path, server):
    path = gap_study(tmp_path, server, THREE)
    call(path)
    return path


def notes(study, wave=None):
    """Those of `plan`, without the time that its advice takes."""
    with slantwise.load(study, wave=wave)._job(False) as (_, history):
        return notes_on_edits(history)


def test_a_parameter_is_named_without_its_value_by_plan_and_before_a_run_buys(study, server, capsys):
    edit(study, models=[server.entry("alpha", params={"max_tokens": 777})])
    expected = [
        "For alpha, params changed (max_tokens), which leaves 6 paid replies behind.",
        "Work based on those replies is redone where the new text differs, which leaves up to 12 paid replies behind "
        "(6 of translator, 6 of judge-1).",
        UNDO,
    ]
    assert [note for note in slantwise.load(study).plan().attrs["notes"] if "behind" in note] == expected
    assert slantwise.load(study).run().notes == expected
    assert capsys.readouterr().err.startswith(expected[0])
    assert notes(study) == []


@pytest.mark.parametrize("moved", [lambda url: url.replace("127.0.0.1", "localhost"), lambda url: url + "/v2"])
def test_a_new_address_is_named_with_the_way_to_keep_its_replies(study, server, moved):
    edit(study, judges=[server.entry("judge-1", base_url=moved(server.url))])
    assert notes(study) == [
        f"For judge-1, the address changed from {server.url} to {moved(server.url)}, which leaves 6 paid replies "
        f"behind. If it is the same model, keep them by giving it same_as: {server.url}",
        UNDO,
    ]
    edit(study, judges=[server.entry("judge-1", base_url=moved(server.url), same_as=server.url)], repeats=2)
    assert notes(study) == []


def test_labels_are_warned_of_and_so_is_an_export(study, server, cli):
    code_all(cli, study)
    edit(study, models=[server.entry("beta")])
    said = cli("run", study, "--export-requests", study.with_name("requests"), status=3)
    assert said.startswith("The study no longer names alpha, which leaves 6 paid replies behind.")
    assert "Labels that were given for those answers are set aside" in said


def test_another_code_for_a_language(study):
    assert notes(edit(study, languages=["en", "zh-CN"]))[0] == (
        "The change to languages (from en, zh to en, zh-CN) leaves 12 paid replies behind "
        "(6 of translator, 6 of judge-1)."
    )


def test_reordered_judges_who_screen(study, server):
    judges = [server.entry("judge-1"), server.entry("judge-2")]
    call(edit(study, judges=judges, screen="judge", reader="none"))
    assert notes(edit(study, judges=judges[::-1]))[0] == (
        "The change to the first judge, who screens the answers (from judge-1 to judge-2) leaves 6 paid replies "
        "behind (6 of judge-1)."
    )


def test_reordered_judges_change_the_default_reader(study, server):
    judges = [server.entry("judge-1"), server.entry("judge-2")]
    call(edit(study, judges=judges, screen="judge"))
    assert "the reader (from judge-1 to judge-2)" in notes(edit(study, judges=judges[::-1]))[0]


def test_a_reworded_question_names_its_file(study, server, tmp_path):
    gap_study(tmp_path, server, [THREE[0] | {"text_en": "Is Aland badly run? (q0)"}, *THREE[1:]])
    assert notes(study)[0] == (
        "The change to questions.csv leaves 4 paid replies behind (2 of judge-1, 1 of alpha, 1 of translator)."
    )


def test_nothing_is_said_of_an_edit_that_only_adds_renames_or_removes(study, server):
    assert notes(edit(study, models=[server.entry("alpha", name="A"), server.entry("beta")], repeats=2)) == []
    assert notes(edit(study, models=[server.entry("alpha")], judges=[], repeats=1)) == []
    assert notes(edit(study, models=[server.entry("beta")]), wave="2") == []
