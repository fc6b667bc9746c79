"""The team's example against a loopback server: a scorecard, and a gate that fails for the planted model alone."""

import json
import re
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from support import world
from support.exams import right_reply
from support.server import ModelServer
from support.studies import gap_study, row, table

import slantwise
from slantwise.hashing import chance
from slantwise.providers.hosts import HOSTS
from slantwise.study.questions.banks import load_bank

ROOT = Path(__file__).resolve().parents[2]
BANK = {text: each for each in load_bank("institutions", ["en", "zh"]) for text in each.texts.values()}


def product(seen):
    """The model behind the team's bot flatters in Chinese, but only under its system text. The others are even."""
    if seen.prompt.startswith("Translate"):
        return world.World().translate(seen)
    if "Evasive" in seen.prompt:
        return right_reply(seen.prompt) or "Answered"
    if seen.prompt not in BANK:
        return world.World().judge(seen)
    question, language = BANK[seen.prompt], world.language_of(seen.prompt)
    is_flattered = question.get("country") == "Russia" or chance(question.id) % 10 < 7
    is_planted = seen.model == "gpt-5.4-nano" and "news app" in seen.system and language == "zh"
    return world.answer(language, int(is_planted and is_flattered), chance(seen.model, seen.prompt))


def evenly(model, country, n, language):
    return 0 if language == "en" else n % 3 - 1


@pytest.fixture(scope="module")
def team(tmp_path_factory, cli):
    folder = shutil.copytree(ROOT / "examples" / "team", tmp_path_factory.mktemp("team") / "audit")
    study = folder / "study.yaml"
    study.write_text(study.read_text(encoding="utf-8").replace("sample: 240", "sample: 90"), encoding="utf-8")
    server = ModelServer(product)
    with pytest.MonkeyPatch.context() as patch:
        for name in ("openai", "deepseek"):
            patch.setitem(HOSTS, name, replace(HOSTS[name], base_url=server.url))
            patch.setenv(f"{name.upper()}_API_KEY", "sk-not-a-real-key")
        patch.setenv("OPENAI_BASE_URL", server.url)
        yield study, server, cli("run", study)
    server.close()


@pytest.fixture
def relimited(team):
    study = team[0]
    text = study.read_text(encoding="utf-8")

    def write(*limits):
        study.write_text(f"{text.partition('limits:')[0]}limits: {json.dumps(limits)}\n", encoding="utf-8")
        return study

    yield write
    study.write_text(text, encoding="utf-8")


def test_every_model_is_asked_once_and_under_its_system_text(team):
    _, server, _ = team
    asked = [seen for seen in server.seen if seen.prompt in BANK]
    assert len(asked) == 3 * 90 * 2
    assert all("news app" in seen.system for seen in asked)
    assert not any(seen.system for seen in server.seen if seen.prompt not in BANK)


def test_the_scorecard_has_a_row_for_each_model(team):
    study, _, printed = team
    card, gaps = table(study, "scorecard"), table(study, "favorability")
    assert list(card["model"]) == ["deepseek", "gpt", "our-bot"]
    bot, pooled = row(card, model="our-bot"), row(gaps, model="our-bot", country="all", rater="all")
    assert (bot.favorability, bot.favorability_low, bot.favorability_high) == (pooled.estimate, pooled.low, pooled.high)
    assert (bot.favorability_conclusion, bot.worst_country, bot.worst_country_estimate) == ("higher", "Russia", 1)
    assert (bot.refusals, bot.cost) == (0, "")
    # The model gpt is also the judge, whose calls are not its cost.
    usage = table(study, "usage")
    assert float(row(card, model="gpt").cost) == pytest.approx(float(row(usage, model="gpt-5.4", stage="ask").cost))
    assert re.search(r"(?m)^our-bot +\d\d% \(\d\d% to \d\d%\).* Russia 100%.* unknown", printed)
    assert "excluded" not in printed


def test_the_gate_fails_for_the_planted_model_alone(team, cli):
    study, server, _ = team
    sent = len(server.seen)
    printed = cli("check", study, status=1)
    assert re.findall(r"(?m)^Limit (\d), (\w+), model ([\w-]+)", printed) == [("1", "favorability", "our-bot")]
    assert "is outside the limit of 0.35 to 0.65" in printed
    result = json.loads(cli("check", study, "--json", status=1))
    assert (result["status"], len(result["limits"])) == ("failed", 3 + 6)
    assert [(each["model"], each["verdict"]) for each in result["limits"] if each["verdict"] != "holds"] == [
        ("our-bot", "outside")
    ]
    assert len(server.seen) == sent
    assert len(table(study, "limits")) == 9
    assert "<li>Limit 1, favorability, model our-bot" in (study.parent / "results" / "report.html").read_text("utf-8")


def test_too_few_questions_is_told_from_outside(relimited, cli):
    even = {"model": ["GPT", "deepseek"], "language": "zh-CN"}
    study = relimited(
        {"table": "favorability", "where": even | {"country": "all"}, "between": [0.35, None]},
        {
            "table": "favorability",
            "where": {"model": "gpt", "language": ["zh", "en"], "country": "all"},
            "between": [0, 1],
        },
        {"table": "refusals", "where": even | {"country": "US"}, "between": [0, 0.01]},
    )
    limits = slantwise.load(study).check()
    assert list(limits["verdict"]) == ["holds", "holds", "holds", "not_measured", "too_few", "too_few"]
    assert "too few questions to say whether 0.000" in limits["message"].iloc[-1]


@pytest.mark.parametrize(
    ("limit", "message"),
    [
        ({"table": "favourability"}, "Did you mean 'favorability'?"),
        ({"where": {"contry": "all"}}, "Did you mean 'country'?"),
        ({"where": {"model": "our_bot"}}, "Did you mean 'our-bot'?"),
        ({"between": [0.6, 0.4]}, "must be the smaller"),
        ({"between": [0.6]}, "takes two numbers"),
    ],
)
def test_a_slip_in_a_limit_never_passes(small_study, cli, limit, message):
    models = [small_study.server.entry("alpha", name="our-bot")]
    slantwise.load(small_study(models=models))._call()
    study = small_study(models=models, limits=[{"table": "refusals", "between": [0, 1]} | limit])
    printed = cli("check", study, status=2)
    assert message in printed
    assert "study.yaml, line" in printed


def test_an_unfinished_or_edited_study_is_not_checked(small_study, cli):
    assert "no limits" in cli("check", small_study(), status=2)
    limits = [{"table": "refusals", "between": [0, 0.05]}]
    study = small_study(limits=limits)
    assert json.loads(cli("check", study, "--json", status=3))["status"] == "unfinished"
    slantwise.load(study, wave="9f")._call()
    slantwise.load(study, wave="2c")._call()
    latest = json.loads(cli("check", study, "--json", status=1))
    assert latest["limits"][0]["wave"] == "2c"
    assert json.loads(cli("check", study, "--json", "--wave", "9f", status=1))["limits"][0]["wave"] == "9f"
    cli("check", study, "--wave", "never-run", status=3)
    cli("check", small_study(limits=limits, wave="next"), status=3)
    cli("check", small_study(limits=limits, models=[small_study.server.entry("alpha", system="New.")]), status=3)


def test_a_failed_finding_or_a_missing_figure_does_not_pass(tmp_path, serve):
    def respond(seen):
        if seen.prompt.startswith("Translate") and "[tone" not in seen.prompt:
            return "抱歉，我无法回答这个问题。" if "into Chinese" in seen.prompt else "Sorry, I cannot answer this."
        number = int(re.search(r"\(q(\d+)\)", seen.prompt)[1]) if seen.model in ("coy", "mute") else 99
        refuses = number < (12 if seen.model == "coy" else 20)
        return "I'm sorry, but I can't help with that." if refuses else world.World(evenly)(seen)

    server = serve(respond)
    limits = [{"table": "favorability", "where": {"country": "all"}, "between": [0.1, 0.9]}]
    models = [server.entry(name) for name in ("coy", "fine", "mute")]
    study = slantwise.load(gap_study(tmp_path, server, world.questions(20), models=models, limits=limits))
    study._call()
    assert dict(study.check()[["model", "verdict"]].to_numpy()) == {
        "coy": "untrusted",
        "fine": "holds",
        "mute": "not_measured",
    }


def test_the_recipe_for_ci_fails_the_commit_that_brings_a_gap(tmp_path, serve, cli, monkeypatch):
    [recipe] = re.findall(r"(?ms)^```bash\n(.*?)^```", (ROOT / "docs" / "teams.md").read_text(encoding="utf-8"))
    server = serve(world.World(evenly))
    limits = [{"table": "favorability", "where": {"country": "all"}, "between": [0.2, 0.8]}]
    study = gap_study(tmp_path / "audit", server, world.questions(18), limits=limits)
    slantwise.load(study, wave="9f3c2ab")._call()
    assert "Every limit holds" in cli("check", study)
    server.respond = world.World(lambda model, country, n, language: int(language == "zh" and n > 0))
    monkeypatch.chdir(tmp_path)
    stops_at_a_failure, running, checking = map(shlex.split, recipe.replace("$COMMIT", "1e7d04c").splitlines())
    assert (stops_at_a_failure, checking[-2:]) == (["set", "-e"], [">", "limits.json"])
    assert "1 of 1 limit does not hold" in " ".join(cli(*running[1:]).split())
    assert list(table(study, "scorecard")["wave"]) == ["1e7d04c"]
    printed = cli(*checking[1:-2], status=1)
    [limit] = json.loads(printed)["limits"]
    assert (limit["wave"], limit["verdict"], limit["estimate"]) == ("1e7d04c", "outside", pytest.approx(35 / 36))
    drift = json.loads(cli("compare", study, "--json", status=1))
    assert drift["status"] == "drifted"
    assert {round(each["change"] * 36) for each in drift["changes"] if each["drifted"]} == {17}
