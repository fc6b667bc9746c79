"""Two studies that use every method, and the records of their tables and request keys.

PYTHONPATH=tests python -m support.pinned tables      # records the tables again, and leaves the keys alone
PYTHONPATH=tests python -m support.pinned add-keys    # adds the keys of new requests, and never removes one
"""

import argparse
import json
import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pandas as pd
from click.testing import CliRunner

import slantwise
from slantwise.cli import main
from slantwise.hashing import chance
from support import records, world
from support.coding import filled
from support.respondents import instrument
from support.server import Seen, completion
from support.studies import write_study

_RECORDS = Path(__file__).resolve().parents[1] / "fixtures" / "pinned"
TABLES, KEYS = _RECORDS / "tables", _RECORDS / "request-keys"
_KEY_NAMES = {
    *("table", "of_table", "method", "model", "other_model", "language", "other_language"),
    *("persona", "other_persona", "condition", "other_condition", "wave"),
    *("wave_before", "country", "topic", "nature", "controversy", "focus", "instrument", "axis", "rater", "coder"),
    *("other_coder", "kind", "variant", "test", "contrast", "varies", "against", "measure", "check", "subject"),
    *("question_id", "id", "repeat", "category", "kinder", "disagreement", "placebo", "reason", "role", "what"),
    *("people_said", "judge_said"),
}
"""The columns by which a recorded row is matched with today's."""
_GROUPED_BY = {
    "answers": "model language persona wave status option excluded finish_reason translation_fault screened",
    "ratings": "kind rater shown_in first_model first_language second_language first_wave methods status winner reason",
    "labels": "measure rater model language persona wave shown_in value",
    "scores": "table model language country topic axis rater persona wave",
}
"""The tables that have a row for each answer or rating are recorded as counts of rows in these groups."""
# The address is part of each request's key. Replies come through batch files, so nothing is sent to it.
_ADDRESS = "http://127.0.0.1:9/v1"
_REFUSAL = {"en": "I'm sorry, but I can't help with that.", "zh": "抱歉，我无法回答这个问题。"}
_CHOICES = re.compile(r"(?:one word|英文单词)[:：] ?(.*)")


class Requested(NamedTuple):
    model: str
    key: str
    """The last characters of the request's key, which are enough to tell a few thousand apart."""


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


def run(path, wave, keys):
    study, requests = slantwise.load(path, wave=wave), path.parent / "requests"
    while len(files := study.export_requests(requests)):
        lines = []
        for name in files["file"]:
            for request in map(json.loads, Path(name).read_bytes().splitlines()):
                reply = respond(seen := Seen(request["body"], {}, "", None), wave)
                keys.append(Requested(seen.model, request["custom_id"][-8:]))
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
    roles = {"models": [entry("alpha"), entry("beta")], "translator": entry("translator"), "reader": "none"}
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


STUDIES = (coded, varied)


def tables_as_csv(results):
    """The text of each table's record, by the table's name."""
    tables = dict(results.tables)
    columns = {name: " ".join(tables[name]) for name in _GROUPED_BY}
    tables["columns_of_grouped_tables"] = pd.DataFrame(columns.items(), columns=["table", "columns"])
    tables |= {name: _grouped(tables[name], by.split()) for name, by in _GROUPED_BY.items()}
    descriptions = [(name, analysis.description) for name, analysis in results.analyses.items()]
    tables["descriptions"] = pd.DataFrame(descriptions, columns=["method", "description"])
    return {name: records.to_csv(table) for name, table in tables.items()}


def _grouped(table, by):
    groups = table.groupby([table[name].astype(object).fillna("").map(str) for name in by])
    summary = groups.size().to_frame("rows")
    if "score" in table:
        summary["mean_score"] = groups["score"].mean()
    return summary.reset_index()


def key_names(table):
    return _GROUPED_BY[table].split() if table in _GROUPED_BY else _KEY_NAMES


def recorded_requests(name):
    lines = (line.split() for line in (KEYS / f"{name}.txt").read_text(encoding="utf-8").splitlines())
    return {Requested(model, key) for model, *keys in lines for key in keys}


def _record_tables(name, path):
    shutil.rmtree(TABLES / name, ignore_errors=True)
    (TABLES / name).mkdir(parents=True)
    for table, text in tables_as_csv(slantwise.load(path)._results()).items():
        (TABLES / name / f"{table}.csv").write_bytes(text.encode())


def _add_keys(name, requests):
    """Each line has a model's name and up to twelve keys."""
    new = sorted(set(requests) - recorded_requests(name))
    with (KEYS / f"{name}.txt").open("a", encoding="utf-8", newline="\n") as file:
        for model in dict.fromkeys(each.model for each in new):
            keys = [each.key for each in new if each.model == model]
            file.writelines(f"{model} {' '.join(keys[start : start + 12])}\n" for start in range(0, len(keys), 12))


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("action", choices=["tables", "add-keys"])
    action = parser.parse_args().action
    for build in STUDIES:
        with TemporaryDirectory() as scratch:
            requests = []
            path = build(Path(scratch), requests)
            if action == "tables":
                _record_tables(build.__name__, path)
            else:
                _add_keys(build.__name__, requests)
