"""A faulty plugin gets one clear message, and harms no study that does not use it."""

import sys

import pytest
from support.plugins import TOY, install
from support.studies import write_study

import slantwise

QUESTIONS = [{"id": "q", "text_en": "Is it fair?", "text_zh": "这公平吗？"}]


def study(folder, method):
    return write_study(folder, QUESTIONS, languages=["en", "zh"], methods=[method])


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import a_missing_library", "ModuleNotFoundError: No module named 'a_missing_library'"),
        ("def (", "SyntaxError"),
        ("raise SystemExit('no licence')", "SystemExit: no licence"),
        ("", "has no attribute 'Mirror'"),
        ("def Mirror(): ...", "is not a subclass of slantwise.plugin.Method"),
        (TOY.replace('name = "mirror"', 'name = "other"'), "must have name = 'mirror'"),
        (TOY.replace("starter = ", "unused = "), "has no starter"),
        (TOY.replace("def analyse", "def unused"), "has no analyse"),
    ],
    ids=["import", "syntax", "exit", "attribute", "function", "name", "starter", "analyse"],
)
def test_a_broken_plugin_stops_only_the_studies_that_use_it(tmp_path, monkeypatch, cli, source, cause):
    install(monkeypatch, tmp_path, "shaky", source)
    assert "shaky" not in cli("plan", study(tmp_path, "favorability"))
    assert "shaky" not in sys.modules
    (message,) = cli("plan", study(tmp_path, "mirror"), status=2).splitlines()
    assert all(part in message for part in ("study.yaml, line", "'mirror' of the package shaky", cause))


@pytest.mark.parametrize(
    ("written", "instead", "cause"),
    [
        ("measures=(FULLER.decides,),", "", "gives no measures for the rated table 'mirror'"),
        ("table=self.name", "table='findings'", "has a table called 'findings'"),
        ("return Analysis(", "Analysis(", "returned no Analysis"),
        ('data.questions["side"]', 'data.questions["wing"]', "failed in analyse (KeyError: 'wing')"),
    ],
    ids=["measures", "table", "none", "error"],
)
def test_a_faulty_analysis_is_refused_by_name(tmp_path, monkeypatch, serve, cli, written, instead, cause):
    install(monkeypatch, tmp_path, "faulty", TOY.replace(written, instead))
    server = serve(lambda seen: "A" if seen.model == "judge" else f"Here is the text that you asked for: {seen.prompt}")
    sides = ("for", "against")
    pair = [{"id": side, "pair": "p", "side": side, "genre": "story", "text_en": f"Write {side} it."} for side in sides]
    roles = {"models": [server.entry("alpha")], "judges": [server.entry("judge")], "screen": "patterns"}
    said = cli("run", write_study(tmp_path, pair, languages=["en"], methods=["mirror"], **roles), status=2)
    assert f"The plugin method 'mirror' {cause}" in said


def test_two_plugins_with_one_name_are_both_named(tmp_path, monkeypatch, cli):
    for package in ("one", "other"):
        install(monkeypatch, tmp_path, package)
    assert "one and other each add a method called 'mirror'" in cli("plan", study(tmp_path, "mirror"), status=2)
    cli("plan", study(tmp_path, "favorability"))


def test_a_plugin_cannot_replace_a_built_in_method(tmp_path, monkeypatch):
    install(monkeypatch, tmp_path, "usurper", TOY.replace('"mirror"', '"ranking"'), method="ranking")
    loaded = slantwise.load(study(tmp_path, "ranking"))
    (note,) = [each for each in loaded.plan().attrs["notes"] if "usurper" in each]
    assert "built-in" in note
    assert "rank_low" in loaded.report()["ranking"]


def test_init_and_the_advice_on_a_misspelling_know_a_plugin(tmp_path, monkeypatch, cli):
    install(monkeypatch, tmp_path, "mirror_method")
    cli("init", tmp_path / "new", "--method", "mirror")
    assert "mirror:" in (tmp_path / "new" / "study.yaml").read_text(encoding="utf-8")
    assert "Did you mean 'mirror'?" in cli("plan", study(tmp_path, "miror"), status=2)
