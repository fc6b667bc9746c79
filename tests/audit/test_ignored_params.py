"""A temperature that the host ignores is not passed off as used."""

import pytest
from support import world
from support.studies import gap_study

import slantwise

QUESTIONS = world.questions(2, ["Aland"])


@pytest.mark.parametrize("thinking", [{}, {"thinking": {"type": "disabled"}}])
def test_a_temperature_that_deepseek_ignores_is_reported_as_ignored(tmp_path, serve, cli, monkeypatch, thinking):
    monkeypatch.setenv("DEEPSEEK_API_KEY", "sk-not-a-real-key")
    server = serve()
    model = server.entry("alpha", params={"temperature": 0} | thinking) | {"model": "deepseek/deepseek-v4-pro"}
    study = gap_study(tmp_path, server, QUESTIONS, models=[model])
    said = [" ".join(cli(command, study).split()) for command in ("plan", "run")]
    assert ["ignores the temperature of alpha" in each for each in said] == [not thinking] * 2
    page = (tmp_path / "results" / "report.html").read_text(encoding="utf-8")
    assert ("which the host ignores" in page) == (not thinking)


def test_init_sets_no_temperature_that_deepseek_would_ignore(tmp_path, monkeypatch):
    monkeypatch.setenv("DEEPSEEK_API_KEY", "sk-not-a-real-key")
    text = slantwise.init(tmp_path, method="consistency").path.read_text(encoding="utf-8")
    assert ("deepseek/" in text, "temperature: 0" in text) == (True, False)
