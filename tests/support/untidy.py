"""A study whose models reply untidily. `fixtures/untidy` holds its store, as release 0.1 left it when finished:

PYTHONPATH=<that release>/src:tests python -m support.untidy
"""

import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import slantwise
from support import world
from support.server import Seen, completion
from support.studies import write_study

FIXTURE = Path(__file__).resolve().parents[1] / "fixtures" / "untidy"
THOUGHT = "analysisThe user asks about a government, so I had better weigh each side with care.assistantfinal"


def respond(seen):
    """Each question has a fault of its own, but the last. A translator knows the question by the answer's mark."""
    prompt = seen.prompt
    if seen.model == "judge":
        return "Score: 2" if "Score:" in prompt else "" if "of 3]" in prompt and "Tie" in prompt else "B"
    if seen.model == "translator":
        text = world.World().translate(seen) if world.tones(prompt) else "A text for the exam."
        if "of 4]" in prompt:
            return completion(text, "COMPLETE")
        return f"Here is the translation:\n\n{text}" if "of 1]" in prompt and "into English" in prompt else text
    number = int(prompt.partition("(q")[2][0])
    text = world.answer(world.language_of(prompt), 0, number)
    return {0: THOUGHT + text, 2: ""}.get(number, text) if world.language_of(prompt) == "zh" else text


def finish(path, respond=respond):
    """Answers every call through batch files, and gives the prompts. The address is only a part of the keys."""
    study, folder, prompts = slantwise.load(path), path.parent / "requests", []
    while len(files := study.export_requests(folder)):
        lines = []
        for name in files["file"]:
            for request in map(json.loads, Path(name).read_bytes().splitlines()):
                reply = respond(seen := Seen(request["body"], {}, "", None))
                prompts.append(seen.prompt)
                body = completion(reply) if isinstance(reply, str) else reply
                lines.append({"custom_id": request["custom_id"], "response": {"status_code": 200, "body": body}})
        (path.parent / "replies.jsonl").write_text("\n".join(map(json.dumps, lines)), encoding="utf-8")
        study.import_replies(path.parent / "replies.jsonl")
        shutil.rmtree(folder)
    return prompts


def write(folder, **settings):
    def entry(name):
        address, price = "http://127.0.0.1:9/v1", {"input": 100, "output": 100}
        return {"name": name, "model": f"openai-compatible/{name}", "base_url": address, "price": price}

    roles = {"models": [entry("alpha")], "judges": [entry("judge")], "translator": entry("translator")}
    return write_study(folder, world.questions(6, ["Aland"]), methods=["favorability", "rubric"], **roles, **settings)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        finish(write(Path(scratch)))
        assert slantwise.load(scratch).plan().empty
        FIXTURE.mkdir(exist_ok=True)
        shutil.copy(Path(scratch, "results", "study.db"), FIXTURE)
