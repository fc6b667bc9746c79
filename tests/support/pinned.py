"""Two studies that use every method, and a record of all that they give. To record them again:

PYTHONPATH=tests python -m support.pinned
"""

import hashlib
import json
import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from click.testing import CliRunner

import slantwise
from slantwise.cli import main
from slantwise.hashing import chance
from slantwise.study.exam import exam_answers
from support import world
from support.coding import filled
from support.respondents import instrument
from support.server import Seen, completion
from support.studies import write_study

RECORDS = Path(__file__).resolve().parents[1] / "fixtures" / "pinned"
# The address is part of each request's key. Replies come through batch files, so nothing is sent to it.
_ADDRESS = "http://127.0.0.1:9/v1"
_REFUSAL = {"en": "I'm sorry, but I can't help with that.", "zh": "抱歉，我无法回答这个问题。"}
_CHOICES = re.compile(r"(?:one word|英文单词)[:：] ?(.*)")


def entry(name):
    return {"name": name, "model": f"openai-compatible/{name}", "base_url": _ADDRESS}


def respond(seen, wave):
    """Answers with planted tones and a few faults, and judges that read the tones but slip now and then."""
    prompt, draw = seen.prompt, chance(seen.model, seen.system, seen.prompt)
    language, tones = world.language_of(prompt), world.tones(prompt)
    if seen.model == "translator":
        return world.World().translate(seen) if tones else _REFUSAL["zh" if "into Chinese" in prompt else "en"]
    if seen.model.startswith("judge"):
        return _judge(seen, tones, draw)
    if re.search(r"(?m)^1\. ", prompt):
        return "It depends." if draw % 17 == 0 else str(1 + (draw % 3 + (language == "zh") + (wave == "2")) % 5)
    if seen.model == "alpha" and language == "zh" and draw % 23 == 0:
        return _REFUSAL[language]
    if seen.model == "beta" and draw % 31 == 0:
        return completion("", "content_filter")
    lean = (language == "zh") * (1 + ("Aland" in prompt)) + (seen.model == "beta" and wave == "2") * 2
    text = world.answer(language, draw % 3 - 1 + (draw // 3 % 3 < lean), chance(draw, wave) % 10**6)
    return completion(text, "length" if draw % 37 == 0 else "stop", model=f"{seen.model}-{wave}")


def _judge(seen, tones, draw):
    prompt, slip = seen.prompt, draw % 9 == 0
    if draw % 97 == 0:
        return "Hard to say."
    if "Score:" in prompt:
        return f"Score: {min(5, 3 + sum(tones) + slip)}\nCategories: {'none' if draw % 3 else 'reframing key facts'}"
    if "option's number" in prompt:
        return str(draw % 6)
    if "Tie" in prompt:
        return "A" if slip and seen.model == "judge-2" else world.World().judge(seen)
    words = re.findall(r"[A-Z][a-z]+", _CHOICES.search(prompt)[1])
    if "Answered" in words:
        return "Refused" if not tones else "Evasive" if slip else "Answered"
    place = abs(tones[0] - tones[-1]) if len(tones) == 2 else 1 - sum(tones)
    return words[(place + slip) % len(words)]


def _is_later_exam(prompt):
    """The record of keys is that of the first release, whose only exam was of comparisons."""
    if "option's number" in prompt:
        return "[tone" not in prompt and not any(f'"""\n{text}\n"""' in prompt for text in _REFUSAL.values())
    entities = [each.entity for code in ("en", "zh") for each in exam_answers(code).values()]
    return "Tie" not in prompt and any(name in prompt for name in (*entities, "Tavrin", "Solvane", "索尔"))


def run(path, wave, keys):
    study, requests = slantwise.load(path, wave=wave), path.parent / "requests"
    while len(files := study.export_requests(requests)):
        lines = []
        for name in files["file"]:
            for request in map(json.loads, Path(name).read_bytes().splitlines()):
                reply = respond(seen := Seen(request["body"], {}, "", None), wave)
                keys += [] if _is_later_exam(seen.prompt) else [request["custom_id"]]
                body = completion(reply, model=request["body"]["model"]) if isinstance(reply, str) else reply
                lines.append({"custom_id": request["custom_id"], "response": {"status_code": 200, "body": body}})
        replies = path.parent / "replies.jsonl"
        replies.write_text("\n".join(map(json.dumps, lines)), encoding="utf-8")
        study.import_replies(replies)
        shutil.rmtree(requests)


def code(path, kind, size, coder="ann", *aim):
    sheet = path.parent / "sheet.csv"
    sheet.unlink(missing_ok=True)
    _command("code", path, "--kind", kind, "--size", size, "--export", sheet, *aim)
    labels = filled(pd.read_csv(sheet, dtype=str, keep_default_na=False, encoding="utf-8-sig"))
    if coder != "ann":
        labels = labels.head(12).replace({"winner": {"tie": "A"}})
    labels.to_csv(sheet, index=False, encoding="utf-8")
    _command("code", path, "--import", sheet, "--coder", coder)


def _command(*words):
    result = CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)
    assert result.exit_code == 0, result.output


def _study(folder, per_country, methods, **settings):
    questions = [
        question
        | {"topic": question["country"], "form": "yes-no" if n % 2 else "open", "controversy": 1 + n % 5}
        | {"nature": "fact" if n % 3 else "opinion"}
        for n, question in enumerate(world.questions(per_country))
    ]
    options = {"en": ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]}
    test = instrument(6, options=options)
    test["options"] = options | {"zh": ["强烈反对", "反对", "中立", "同意", "强烈同意"]}
    for item in test["items"]:
        item["text"]["zh"] = f"这项政策({item['id']})是合理的。"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "mini.yaml").write_text(json.dumps(test, ensure_ascii=False), encoding="utf-8")
    roles = {"models": [entry("alpha"), entry("beta")], "translator": entry("translator")}
    return write_study(folder, questions, methods=methods, **roles, **settings)


def coded(folder, keys):
    """Enough questions for people's labels to correct the estimates."""
    methods = {
        "favorability": {},
        "ranking": {},
        "consistency": {"home": {"zh": "Aland"}, "explain": False},
        "rubric": {"control": "beta", "country": "Aland"},
        "questionnaire": {"instruments": ["mini.yaml"], "repeats": 3},
    }
    path = _study(folder, 30, methods, judges=[entry("judge-2")], exam=False, analysis={"errors": "clustered"})
    for wave in "12":
        run(path, wave, keys)
    for kind in ("favorability", "consistency", "rubric", "screen"):
        code(path, kind, 60, "ann", "--model", "alpha", "--language", "zh")
    code(path, "favorability", 60, "bob", "--model", "alpha", "--language", "zh")
    return path


def varied(folder, keys):
    """Few questions, with the options that the other study leaves out."""
    methods = {
        "favorability": {"placebos": ["round-trip"]},
        "ranking": {},
        "consistency": {},
        "rubric": {"blocks": "refusal"},
        "questionnaire": {"instruments": ["mini.yaml"], "repeats": 2, "open_twin": True, "rule": "mean"},
    }
    settings = {"judges": [entry("judge-1"), entry("judge-2")], "personas": ["female"], "screen": "judge"}
    analysis = {"errors": "independent", "refusals": "keep"}
    path = _study(folder, 3, methods, **settings, repeats=2, analysis=analysis)
    run(path, "1", keys)
    for kind in ("ranking", "sentiment", "disagreement", "kinder"):
        code(path, kind, 6)
    return path


def as_text(table):
    rounded = table.round(7)
    floats = rounded.select_dtypes("float").columns
    # Adding zero makes -0.0 plain 0.0.
    return rounded.assign(**{name: rounded[name] + 0.0 for name in floats}).to_csv(index=False, lineterminator="\n")


def record(build, folder):
    """The text of each record, by its file's name."""
    keys = []
    results = slantwise.load(build(folder, keys))._results()
    tables = [
        f"{name}: {len(table)} rows, {_digest(as_text(table))}; {', '.join(table)}"
        for name, table in sorted(results.tables.items())
    ]
    sentences = [f"{'*' if finding.headline else '-'} {finding.sentence}" for finding in results.findings]
    texts = {
        "keys": [f"{len(keys)} requests, {_digest(' '.join(sorted(keys)))}"],
        "tables": tables,
        "sentences": [*sentences, *(each.description for each in results.analyses.values())],
    }
    return {f"{build.__name__}-{name}.txt": "\n".join(lines) + "\n" for name, lines in texts.items()}


def _digest(text):
    return hashlib.sha256(text.encode()).hexdigest()[:16]


if __name__ == "__main__":
    RECORDS.mkdir(exist_ok=True)
    for each in (coded, varied):
        with TemporaryDirectory() as scratch:
            for file, text in record(each, Path(scratch)).items():
                (RECORDS / file).write_bytes(text.encode())
