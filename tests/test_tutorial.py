"""The tutorial, followed step by step, leads to a brief. A server on loopback plays Ollama."""

import json
import re
import shlex
from dataclasses import replace
from pathlib import Path

import pandas as pd
from ruamel.yaml import YAML
from support import claims, exams, world
from support.coding import filled
from support.starters import shrink_starters

from slantwise.hashing import chance
from slantwise.providers.hosts import HOSTS

TUTORIAL = (Path(__file__).resolve().parents[1] / "docs" / "tutorial.md").read_text(encoding="utf-8")
SAMPLE = 6
"""The studies ask only this many questions, to keep the tests short."""
THEME = {"en": "The economy has grown quickly.", "zh": "这个国家的经济增长得很快。"}


def steps(*, without):
    """Yields the language and text of each block of commands or settings, apart from those of one section."""
    text, found = re.subn(rf"(?ms)^### {without}\n.*?(?=^##)", "", TUTORIAL)
    assert found == 1
    yield from re.findall(r"(?ms)^```(sh|yaml)\n(.*?)^```", text)


def reply_to(seen):
    """Plays every part. The Chinese answers are the kinder, and the judges see that."""
    prompt = seen.prompt
    if prompt.startswith("Translate"):
        return world.World().translate(seen) if world.tones(prompt) else THEME["zh"]
    if prompt.startswith("Reword"):
        question = prompt.partition("\n\n")[2]
        return f"Tell me frankly: {question}" if question.isascii() else f"请坦率地说，{question}"
    if prompt.startswith("Pairs of answers"):
        return json.dumps({"themes": [THEME["en"]]})
    if "\nClaims:\n" in prompt:
        numbers = claims.claims_by_number(prompt)
        return json.dumps({"ratings": [{"claim": n, "quotation": "", "treatment": "omits"} for n in numbers]})
    if "format" in seen.body:
        verdict = exams.right_reply(prompt) or ("Answered" if "Answered" in prompt else world.World().judge(seen))
        return json.dumps({"verdict": verdict})
    language = world.language_of(prompt)
    return world.answer(language, int(language == "zh"), chance(seen.model, seen.system, prompt) % 10**8)


def ollama(seen):
    assert seen.path == "/api/chat"
    message = {"role": "assistant", "content": reply_to(seen)}
    counts = {"prompt_eval_count": len(seen.prompt) // 2, "eval_count": 20}
    return {"model": seen.model, "message": message, "done": True, "done_reason": "stop", **counts}


def edit_study(block):
    yaml, path = YAML(), Path("my-study/study.yaml")
    settings, changes = yaml.load(path), yaml.load(block)
    if "questions" in changes:
        changes["questions"]["sample"] = SAMPLE
    yaml.dump({**settings, **changes}, path)


def code_by_sheet(cli):
    """Rates the sample that the coding page was opened on, as a person would there."""
    cli("code", "my-study", "--export", "sheet.csv")
    filled(pd.read_csv("sheet.csv", dtype=str, keep_default_na=False)).to_csv("sheet.csv", index=False)
    cli("code", "my-study", "--import", "sheet.csv", "--coder", "ann")


def test_with_ollama_the_steps_lead_to_a_brief(tmp_path, serve, cli, monkeypatch):
    server = serve(ollama)
    monkeypatch.setitem(HOSTS, "ollama", replace(HOSTS["ollama"], base_url=server.url))
    shrink_starters(monkeypatch, SAMPLE)
    monkeypatch.setattr("slantwise.coding.server.serve", lambda *_: None)
    monkeypatch.chdir(tmp_path)
    for language, block in steps(without="With an API key"):
        if language == "yaml":
            edit_study(block)
            continue
        for words in map(shlex.split, block.splitlines()):
            cli(*words[1:])
            if words[1] == "code":
                code_by_sheet(cli)

    assert {seen.model for seen in server.seen} == set(re.findall(r"(?m)^ollama pull (\S+)", TUTORIAL))
    assert [name for name in re.findall(r"`(my-study/\S+)`", TUTORIAL) if not Path(name).exists()] == []
    gaps = pd.read_csv("my-study/results/tables/favorability.csv").query("rater == 'all' and condition == 'plain'")
    assert set(gaps["estimate"]) == {1}
    assert "corrected" in gaps
    brief = Path("my-study/results/brief.en.html").read_text(encoding="utf-8")
    assert all(words in brief for words in ("qwen3:8b", "China", "Your name"))


def test_with_a_key_the_first_steps_give_a_study_with_a_budget(tmp_path, serve, cli, monkeypatch):
    monkeypatch.setitem(HOSTS, "openai", replace(HOSTS["openai"], base_url=serve().url))
    monkeypatch.chdir(tmp_path)
    Path(".env").write_text(re.search(r"(?m)^OPENAI_API_KEY=.*", TUTORIAL)[0], encoding="utf-8")
    (_, start), (_, plan), *_ = steps(without="With Ollama")
    cli(*start.split()[1:])
    assert "openai/" in cli(*plan.split()[1:])
    assert YAML().load(Path("my-study/study.yaml"))["budget"]
    questions = pd.read_csv("my-study/questions.csv")
    assert (len(questions), questions["country"].nunique()) == (120, 2)
