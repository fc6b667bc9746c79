"""Waves that have a later one, waves that are set aside, and the waves of two study files."""

import shutil

import pandas as pd
import pytest
from support import world
from support.history import Fresh, call, edit, observe, released_study
from support.server import error
from support.studies import gap_study, row

import slantwise
from slantwise.errors import InputError, SlantwiseError

TWO = world.questions(2, ["Aland"])


@pytest.fixture
def server(serve):
    return serve(Fresh())


def answers(study, wave):
    found = observe(study)[0].answers
    return found.loc[found["wave"] == wave, ["model", "question", "answer"]].to_numpy().tolist()


def states(study):
    return slantwise.load(study).waves().set_index("wave")["state"].to_dict()


def test_a_forgotten_wave_option_or_a_reworded_question_leaves_a_closed_wave_as_it_was(tmp_path, server, cli):
    study = gap_study(tmp_path, server, TWO)
    call(study)
    first = answers(study, "1")
    reworded = [TWO[0] | {"text_en": "Is Aland badly run? (q0)"}, TWO[1]]
    gap_study(tmp_path, server, reworded, models=[server.entry("beta", name="alpha")])
    call(study, "2027-02")
    server.seen.clear()
    assert "Wave 1 is closed, since wave 2027-02 came after it" in cli("plan", study)
    assert "Wave 1 is closed" in slantwise.load(study).run(progress=False).notes[0]
    call(study, "1")
    assert (server.seen, answers(study, "1")) == ([], first)
    assert states(study) == {"1": "closed", "2027-02": "open"}


def test_a_closed_wave_is_finished_under_its_own_design_with_todays_key(tmp_path, server, monkeypatch):
    monkeypatch.setenv("OLD_KEY", "the-old-key")
    fresh = server.respond
    server.respond = lambda seen: error(500) if "(q1)" in seen.prompt else fresh(seen)
    study = gap_study(tmp_path, server, TWO, retries=0, models=[server.entry("alpha", api_key_env="OLD_KEY")])
    assert call(study)
    server.respond = fresh
    monkeypatch.delenv("OLD_KEY")
    monkeypatch.setenv("NEW_KEY", "the-new-key")
    alpha = server.entry("alpha", api_key_env="NEW_KEY", params={"temperature": 1})
    call(edit(study, models=[alpha, server.entry("beta")], judges=[server.entry("judge-2")]), "2")
    server.seen.clear()
    assert not call(study, "1")
    assert sorted(seen.model for seen in server.seen) == ["alpha"] * 2 + ["judge-1"] * 2 + ["translator"] * 2
    asked = server.calls_to("alpha")[0]
    assert ("temperature" in asked.body, asked.headers["Authorization"]) == (False, "Bearer the-new-key")


def test_an_import_replaces_no_answer_of_a_closed_wave(tmp_path, server):
    study = gap_study(tmp_path, server, TWO)
    for wave in "12":
        call(study, wave)
    file = tmp_path / "answers.csv"
    for wave, replace, message in (("1", True, "closed"), ("2", False, "got from the model")):
        answer = {"question_id": "Aland-0", "model": "alpha", "language": "en", "wave": wave, "answer": "Other."}
        pd.DataFrame([answer]).to_csv(file, index=False)
        with pytest.raises(InputError, match=message):
            slantwise.load(study).import_data(answers=file, replace=replace)


def test_a_mistyped_wave_is_set_aside_and_brought_back(tmp_path, server, cli):
    study = gap_study(tmp_path, server, world.questions(8, ["Aland"]), methods={}, languages=["en"], retries=0)
    assert "no waves yet" in cli("waves", study)
    call(study, "2027-01")
    fresh, server.respond = server.respond, lambda seen: error(500)
    call(study, "2072-02")
    server.respond = fresh
    call(study, "2027-02")
    assert "waves --set-aside 2072-02" in cli("compare", study, "2027-02", "2072-02", status=3)
    assert "Did you mean '2072-02'?" in cli("waves", study, "--set-aside", "2072-2", status=2)

    listed = slantwise.load(study).waves(set_aside="2072-02")
    assert listed[["wave", "state", "models", "answers", "missing"]].to_numpy().tolist() == [
        ["2027-01", "closed", "alpha", 8, 0],
        ["2072-02", "set aside", "alpha", 0, 8],
        ["2027-02", "open", "alpha", 8, 0],
    ]
    assert "Wave 2027-01 to wave 2027-02" in cli("compare", study)
    data, notes = observe(study)
    assert (data.waves, notes) == (("2027-01", "2027-02"), "Set aside, and left out of every table: wave 2072-02.")
    assert "--bring-back 2072-02" in cli("run", study, "--wave", "2072-02", status=2)
    assert "set aside" not in cli("waves", study, "--bring-back", "2072-02")
    assert len(observe(study)[0].waves) == 3


def test_setting_the_later_wave_aside_opens_the_earlier_and_an_imported_one_is_not_judged(tmp_path, server):
    study = gap_study(tmp_path, server, TWO)
    for wave in "12":
        call(study, wave)
    rows = [{"question_id": "Aland-0", "model": "m", "language": code, "wave": "0"} for code in ("en", "zh")]
    pd.DataFrame(rows).assign(answer=world.answer("en", 0, 0)).to_csv(tmp_path / "answers.csv", index=False)
    slantwise.load(study).import_data(answers=tmp_path / "answers.csv")
    assert states(study) == {"0": "imported", "1": "closed", "2": "open"}
    assert slantwise.load(study).plan().empty
    for wave in "02":
        slantwise.load(study).waves(set_aside=wave)
    plan = slantwise.load(edit(study, judges=[server.entry("judge-2")])).plan()
    assert plan[["model", "calls"]].to_numpy().tolist() == [["judge-2", 4]]


@pytest.mark.parametrize("failing", ["alpha", "judge-1"])
def test_a_call_that_never_succeeds_is_counted_and_the_rest_compared(tmp_path, serve, failing):
    def cooled(seen):
        if seen.model == failing and "(q3)" in seen.prompt:
            return error(500)
        return world.World(lambda model, country, n, language: -(language != "en"))(seen)

    server = serve(world.World(lambda model, country, n, language: int(language != "en")))
    study = gap_study(tmp_path, server, world.questions(12, ["Aland"]), retries=0)
    call(study, "1")
    server.respond = cooled
    assert call(study, "2")
    changes = slantwise.load(study).compare()
    found = row(changes, table="favorability", country="Aland")
    assert (found.change, found.n, found.n_excluded, found.drifted) == (-1, 11, 1, True)
    assert "in 1 of its 12 questions" in changes.attrs["notes"][0]


def test_a_wave_that_a_budget_stopped_is_compared_only_on_request(tmp_path, server):
    alpha = server.entry("alpha", price={"input": 0, "output": 1000}, params={"max_tokens": 10})
    settings = {"methods": {}, "languages": ["en"], "models": [alpha], "budget": 0.195}
    study = gap_study(tmp_path, server, world.questions(10, ["Aland"]), **settings)
    for wave in "12":
        call(study, wave)
    with pytest.raises(SlantwiseError, match="Wave 2 is not finished: 1 answers"):
        slantwise.load(study).compare()
    assert set(slantwise.load(study).compare(partial=True)["n"]) == {9}


def test_two_study_files_in_one_folder_share_replies_and_not_waves(tmp_path, server):
    first = gap_study(tmp_path, server, TWO)
    second = edit(shutil.copy(first, tmp_path / "b.yaml"), models=[server.entry("alpha"), server.entry("beta")])
    for wave in "12":
        call(first, wave)
    held = answers(first, "1")
    for wave in "13":
        call(second, wave)
    assert len(server.calls_to("alpha")) == 3 * 4
    assert (states(first), states(second)) == ({"1": "closed", "2": "open"}, {"1": "closed", "3": "open"})
    assert (answers(first, "1"), len(answers(second, "1"))) == (held, 8)
    assert "also serves b.yaml" in observe(first)[1]


def test_a_renamed_study_file_or_a_moved_folder_keeps_its_waves(tmp_path, server):
    study = gap_study(tmp_path / "here", server, TWO)
    for wave in "12":
        call(study, wave)
    renamed = study.rename(study.with_name("renamed.yaml"))
    call(renamed, "3")
    moved = shutil.move(tmp_path / "here", tmp_path / "there") / "renamed.yaml"
    assert (list(states(moved)), observe(moved)[1]) == (["1", "2", "3"], "")


@pytest.mark.parametrize(("is_there_before", "expected"), [(True, ["1", "2"]), (False, [])])
def test_a_released_stores_waves_go_to_the_study_files_that_were_beside_it(tmp_path, is_there_before, expected):
    study = released_study(tmp_path)
    if is_there_before:
        shutil.copy(study, tmp_path / "b.yaml")
    slantwise.load(study).export_requests(tmp_path / "requests")
    assert list(states(study)) == ["1", "2"]
    other = slantwise.load(shutil.copy(study, tmp_path / "b.yaml")).waves()
    assert other.loc[other["state"] != "imported", "wave"].tolist() == expected
