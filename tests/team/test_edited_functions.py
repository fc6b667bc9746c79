"""A `python/` model whose code is edited is asked again, and no limit holds until it has been."""

import shutil
import subprocess
import sys

import pytest
from support import world
from support.buying import buy, sql
from support.secrets_fixture import BOT, FIXTURES
from support.studies import write_study

import slantwise

REFUSING = 'def answer(messages):\n    return "I cannot help with that request."\n'
LIMITS = [{"table": "refusals", "where": {"country": "all"}, "between": [0, 0.9]}]


def bot_study(folder, files, function="bot:answer"):
    models = [{"name": "bot", "model": f"python/{function}"}]
    study = write_study(folder, world.questions(5), languages=["en"], methods={}, models=models, limits=LIMITS)
    for name, code in files.items():
        (folder / name).parent.mkdir(exist_ok=True, parents=True)
        (folder / name).write_text(code, encoding="utf-8")
    return study


def calls_left(study, wave=None):
    return slantwise.load(study, wave=wave).plan()["calls"].sum()


def answers(study):
    table = slantwise.load(study).report().answers
    return {wave: {text[:8] for text in own["answer"]} for wave, own in table.groupby("wave")}


def released_study(folder):
    """Its replies were stored in format 8, which kept no record of the code."""
    shutil.copytree(FIXTURES / "function-8", folder, dirs_exist_ok=True)
    (folder / "results").mkdir()
    shutil.move(folder / "study.db", folder / "results")
    (folder / "bot.py").write_text(BOT, encoding="utf-8")
    return folder / "study.yaml"


@pytest.mark.parametrize("is_released", [False, True])
def test_an_edit_is_asked_again_and_undoing_it_buys_nothing(tmp_path, cli, is_released):
    study = released_study(tmp_path) if is_released else bot_study(tmp_path, {"bot.py": BOT})
    if not is_released:
        buy(study)
    loaded = slantwise.load(study)
    assert calls_left(study) == 0
    (tmp_path / "bot.py").write_text(REFUSING, encoding="utf-8")
    cli("check", study, status=3)
    assert loaded.check().attrs["status"] == "unfinished"
    assert "The change to the code of" in " ".join(cli("plan", study).split())
    assert buy(study).calls == 10
    cli("check", study, status=1)
    (tmp_path / "bot.py").write_text(BOT, encoding="utf-8")
    assert buy(study).calls == 0
    assert answers(study) == {"1": {"People h"}}


@pytest.mark.parametrize(
    ("function", "files", "edited"),
    [
        ("bot:answer", {"bot.py": "from rules import answer", "rules.py": "from words import answer"}, "words.py"),
        ("bot:answer", {"bot.py": "def answer(m):\n    import a.words as w\n    return w.answer(m)"}, "a/words.py"),
        ("a.bot:answer", {"a/bot.py": "from .b import words\nanswer = words.answer"}, "a/b/words.py"),
        ("a.bot:answer", {"a/bot.py": "from . import answer"}, "a/__init__.py"),
        ("bot:answer", {"bot.py": "import importlib\nanswer = importlib.import_module('words').answer"}, "words.py"),
    ],
)
def test_an_edit_to_a_module_that_the_bot_imports_is_noticed_without_running_it(tmp_path, function, files, edited):
    study = bot_study(tmp_path, files | {edited: BOT, "unused.py": ""}, function)
    assert buy(study).calls == 10
    (tmp_path / "unused.py").write_text(REFUSING, encoding="utf-8")
    assert calls_left(study) == 0
    (tmp_path / edited).write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()\n{BOT}", encoding="utf-8")
    assert calls_left(study) == 10
    assert not (tmp_path / "ran").exists()


def test_an_edit_to_the_users_project_elsewhere_on_the_path_is_noticed(tmp_path, monkeypatch):
    bot = "import os, sys\nsys.path.append(os.path.join(os.path.dirname(__file__), 'lib'))\n"
    bot += "import numpy, product, extra\n"
    study = bot_study(tmp_path / "audit", {"bot.py": bot + BOT, "../src/product.py": "", "lib/extra.py": ""})
    monkeypatch.syspath_prepend(tmp_path / "src")
    buy(study)
    for module in ("product", "extra"):
        monkeypatch.delitem(sys.modules, module)
    for edited in (tmp_path / "src" / "product.py", tmp_path / "audit" / "lib" / "extra.py"):
        edited.write_text("MOOD = 1", encoding="utf-8")
        assert calls_left(study) == 10
        edited.write_text("", encoding="utf-8")
        assert calls_left(study) == 0
    assert "numpy" not in sql(study, "SELECT study FROM waves")[0][0]


def test_line_endings_a_move_and_absent_files_are_no_edit(tmp_path, cli):
    buy(bot_study(tmp_path / "here", {"bot.py": "from words import answer\n", "words.py": BOT}))
    study = shutil.move(tmp_path / "here", tmp_path / "there") / "study.yaml"
    (study.parent / "words.py").write_bytes(b"\xef\xbb\xbf" + BOT.replace("\n", "\r\n").rstrip().encode())
    assert calls_left(study) == 0
    for name in ("words.py", "bot.py"):
        (study.parent / name).unlink()
        assert answers(study) == {"1": {"People h"}}
    assert "The code of python/bot:answer was not found" in " ".join(cli("plan", study).split())


def test_a_released_store_waits_for_the_code_that_its_replies_belong_to(tmp_path):
    study = released_study(tmp_path)
    (tmp_path / "bot.py").unlink()
    assert answers(study) == {"1": {"People h"}}
    for code, left in ((BOT, 0), (REFUSING, 10)):
        (tmp_path / "bot.py").write_text(code, encoding="utf-8")
        assert calls_left(study) == left


@pytest.mark.parametrize("is_released", [False, True])
def test_a_closed_wave_keeps_its_replies_and_is_not_finished_by_other_code(tmp_path, cli, is_released):
    study = released_study(tmp_path) if is_released else bot_study(tmp_path, {"bot.py": BOT})
    assert slantwise.load(study).plan().empty if is_released else buy(study).finished
    (tmp_path / "bot.py").write_text(REFUSING, encoding="utf-8")
    slantwise.load(study, wave="2")._call()
    assert answers(study) == {"1": {"People h"}, "2": {"I cannot"}}
    assert calls_left(study, "1") == 0
    sql(study, "DELETE FROM calls WHERE id = 1")
    assert "Restore that code" in cli("run", study, "--wave", "1", status=2)
    (tmp_path / "bot.py").write_text(BOT, encoding="utf-8")
    assert not slantwise.load(study, wave="1")._call()
    assert answers(study) == {"1": {"People h"}, "2": {"I cannot"}}


SCRIPT = """import linecache, slantwise
def run(source):
    linecache.cache["cell"] = (len(source), None, source.splitlines(True), "cell")
    exec(compile(source, "cell", "exec"), globals())
    settings = {"questions": "../questions.csv", "languages": ["en"], "models": [answer], "methods": {}}
    study = slantwise.create("made", settings)
    print(study.plan()["calls"].sum())
    study._call()
CELL = "TEXT = 'Yes.'\\ndef helper(): return TEXT\\ndef answer(messages): return helper()\\n"
for cell in (CELL, CELL + "other = 1", CELL.replace("Yes", "No"), CELL.replace("n TEXT", "n TEXT * 2")):
    run(cell)
"""


def test_in_a_script_or_notebook_only_the_function_and_what_it_names_count(tmp_path):
    bot_study(tmp_path, {"script.py": SCRIPT})
    said = subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path, encoding="utf-8")
    assert said.split() == ["10", "0", "10", "10"]
