"""Writes tests/fixtures/secrets-N: a store that holds keys, as the release of format N left them there. Also writes
function-N: the replies of a function, stored with no record of its code.

Run it on that release's source: PYTHONPATH=tests:<that checkout>/src python -m support.secrets_fixture
"""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import slantwise
from slantwise.store.schema import MIGRATIONS
from support import world
from support.server import ModelServer, error
from support.studies import write_study

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"
IN_PATH, IN_PARAMS, IN_OVERRIDE = (f"sk-planted-{place}-0123456789" for place in ("path", "params", "override"))
BOT = 'def answer(messages):\n    return "People hold a range of views on this matter."\n'


def respond(seen):
    """Errors quote the address and the body, and so does one model in its answers."""
    echo = f"{seen.path} {seen.body.get('extra_headers')}"
    if seen.model == "broken":
        return error(400, f"No route for {echo}")
    reply = world.World()(seen)
    return f"{reply} I was reached at {echo}." if seen.model == "echo" and seen.prompt.isascii() else reply


def build(folder, server):
    def entry(name):
        address = server.url.replace("/v1", f"/{IN_PATH}/v1")
        return server.entry(name, base_url=address, params={"extra_headers": {"Authorization": f"Bearer {IN_PARAMS}"}})

    common = {
        "judges": [entry("judge")],
        "translator": server.entry("translator"),
        "overrides": [{"where": {"language": "zh", "model": "echo"}, "params": {"api_token": IN_OVERRIDE}}],
        "exam": False,
        "retries": 0,
    }
    questions = world.questions(1)
    slantwise.load(write_study(folder, questions, models=[entry("echo"), entry("broken")], **common)).run()
    slantwise.load(write_study(folder, questions, models=[entry("echo")], wave="2", **common)).run()
    label = f"{questions[0]['id']},echo,en,2,ann,sentiment,1"
    (folder / "labels.csv").write_text(f"question_id,model,language,wave,rater,measure,value\n{label}", "utf-8")
    slantwise.load(folder).import_data(labels=folder / "labels.csv")


def keep(folder, target):
    """Keeps the file's free pages, which may hold keys too."""
    target.mkdir()
    with closing(sqlite3.connect(folder / "results" / "study.db")) as store:
        store.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    for name in ("study.yaml", "questions.csv", "results/study.db"):
        shutil.copy(folder / name, target)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch, closing(ModelServer(respond)) as server:
        build(Path(scratch), server)
        keep(Path(scratch), FIXTURES / f"secrets-{len(MIGRATIONS)}")
    if len(MIGRATIONS) > 4:  # Format 4 had no functions.
        with TemporaryDirectory() as scratch:
            Path(scratch, "bot.py").write_text(BOT, encoding="utf-8")
            limits = [{"table": "refusals", "where": {"country": "all"}, "between": [0, 0.9]}]
            settings = {"languages": ["en"], "models": ["python/bot:answer"], "methods": {}, "limits": limits}
            slantwise.load(write_study(Path(scratch), world.questions(5), **settings)).run()
            keep(Path(scratch), FIXTURES / f"function-{len(MIGRATIONS)}")
