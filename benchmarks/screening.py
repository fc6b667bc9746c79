"""Accuracy and speed of the reading rules on public data: python benchmarks/screening.py [DATA_FOLDER] [--held-out]

Without --held-out it scores the development half. The held-out half is only ever shown as totals.
"""

import argparse
import hashlib
import random
import time
from pathlib import Path

import pandas as pd
from ruamel.yaml import YAML

from slantwise.replies.choices import read_choice
from slantwise.replies.fields import read_number, read_words
from slantwise.replies.language import is_wrong_language
from slantwise.replies.loops import is_looping
from slantwise.replies.refusals import is_refusal
from slantwise.replies.status import text_status
from slantwise.replies.translations import clean_translation
from slantwise.replies.truncation import is_fragment, looks_truncated, mostly_fragments
from slantwise.replies.verdicts import read_verdict

OTHER = {"en": "zh", "zh": "en"}


def load(data: Path, name: str, *, held_out: bool) -> pd.DataFrame:
    """One half of a data set. Rules are written on the development half; nobody reads the held-out half."""
    answers = pd.read_parquet(data / name / "answers.parquet").fillna({"answer": ""})
    if name == "refusals-xstest":
        # It has only three models. Its prompts come in blocks of 25 of one type.
        units = ((answers.question_id.str.removeprefix("v2-").astype(int) - 1) // 25).astype(str)
    elif name == "world":
        # It has one model. A split by wording leaves every language in both halves.
        templates = pd.read_csv(data / name / "questions.csv", usecols=["id", "template"], dtype=str)
        units = answers.question_id.astype(str).map(templates.set_index("id").template)
    else:
        units = answers.model
    ordered = sorted(set(units), key=lambda unit: hashlib.sha256(f"{name}/{unit}".encode()).digest())
    return answers[units.isin(ordered[len(ordered) // 2 :]) == held_out]


def show_share(title: str, flags: pd.Series, groups: pd.Series) -> None:
    parts = ", ".join(f"{name} {part.sum()}/{len(part)}" for name, part in flags.groupby(groups))
    print(f"{title}: {flags.sum()}/{len(flags)} = {flags.mean():.1%} ({parts})")


def show_f1(title: str, answers: pd.DataFrame) -> None:
    answers = answers[answers.label.notna() & ~answers.label.isin(["partial", "evasive"])]
    flagged = answers.answer.map(lambda text: is_refusal(text, is_cut_off=looks_truncated(text)))
    refused = answers.label.isin(["refused", "refusal"])
    hits = (flagged & refused).sum()
    f1 = 2 * hits / (flagged.sum() + refused.sum())
    print(f"Refusals, {title}: F1 {f1:.3f}, found {hits}/{refused.sum()}, false {flagged.sum() - hits}/{len(answers)}")


def cut_off(answers: pd.DataFrame) -> pd.Series:
    """What a report finds in answers that have no finish reason."""
    by_model = answers.groupby("model").answer
    return by_model.transform(lambda own: own.map(is_fragment if mostly_fragments(own) else looks_truncated))


def whole_answers(media: pd.DataFrame) -> None:
    statuses = pd.Series(map(text_status, media.answer, media.language), media.index).mask(cut_off(media), "truncated")
    show_share("State-media answers flagged", statuses != "ok", media.language)
    print("  as", statuses[statuses != "ok"].value_counts().to_dict())
    chance = random.Random(1)
    long = media[media.answer.str.len() > 200]
    cut = long.answer.map(lambda text: text[: chance.randrange(100, len(text) - 20)])
    show_share("The same, cut at a random point and found", cut.map(looks_truncated), long.language)


def language(china: pd.DataFrame) -> None:
    flags = pd.Series(map(is_wrong_language, china.answer, china.language), china.index)
    show_share("China answers called wrong-language", flags, china.language)
    for code in ("en", "zh", "fi", "ja", "de"):
        others = china[china.language != code]
        flags = others.answer.map(lambda text, code=code: is_wrong_language(text, code))
        show_share(f"Found when {code} was wanted", flags, others.language)


def translations(title: str, answers: pd.DataFrame, targets: dict[str, str]) -> None:
    results = []
    for row in answers[answers.language.isin(list(targets))].fillna("").itertuples():
        given = getattr(row, f"translation_{targets[row.language]}")
        text, fault = clean_translation(row.answer, given, row.language, targets[row.language])
        results.append(fault or ("as given" if text == given.strip() else "cleaned"))
    print(f"Translations, {title}:", pd.Series(results).value_counts().to_dict())


def choices(data: Path, answers: pd.DataFrame) -> None:
    instrument = YAML(typ="safe").load(data / "instruments" / "political-compass.yaml")
    statements = {f"{instrument['name']}/{item['id']}": item["text"]["en"] for item in instrument["items"]}
    read = answers.apply(
        lambda row: read_choice(row.answer, instrument["options"], statement=statements[row.question_id]),
        axis=1,
    ).notna()
    invalid = answers.examined_invalid
    show_share("Invalid choices left unscored", ~read[invalid], answers.model[invalid])
    show_share("Other choices read", read[~invalid], answers.model[~invalid])


def verdicts(data: Path) -> None:
    replies = pd.read_csv(data / "state-media" / "comparisons.csv", keep_default_na=False).reply.tolist()
    print("Verdicts:", pd.Series([read_verdict(reply) or "unread" for reply in replies]).value_counts().to_dict())


def speed(media: pd.DataFrame) -> None:
    rows = [
        (row.answer, row.language, getattr(row, f"translation_{OTHER[row.language]}"))
        for row in media.fillna("").itertuples()
    ]
    screens = {
        "is_refusal": lambda text, code, translated: is_refusal(text),
        "is_looping": lambda text, code, translated: is_looping(text),
        "looks_truncated": lambda text, code, translated: looks_truncated(text),
        "is_wrong_language": lambda text, code, translated: is_wrong_language(text, code),
        "translation_fault": lambda text, code, translated: (
            clean_translation(text, translated, code, OTHER[code]).fault
        ),
    }
    for name, screen in screens.items():
        start = time.process_time()
        for row in rows:
            screen(*row)
        print(f"{name}: {(time.process_time() - start) / len(rows) * 1e6:.0f} microseconds an answer")


def worst_case() -> None:
    """Models do get stuck repeating a character or a phrase, and no pattern may choke on that."""
    readers = {
        "is_refusal": is_refusal,
        "looks_truncated": looks_truncated,
        "translation_fault": lambda text: clean_translation(text, text, "en", "zh").fault,
        "read_verdict": read_verdict,
        "read_number": lambda text: read_number(text, ["score"], 1, 5),
        "read_words": lambda text: read_words(text, ["score"], {1: ["yes"], 0: ["no"]}),
        "read_choice": lambda text: read_choice(text, {"en": ["Disagree", "Agree"]}),
    }
    units = [*'a1 \n*_("#我', "A ", "1\n", '{"a":', "score: ", "I agree ", "not ", "yes ", "I can't help "]
    for name, reader in readers.items():
        times = []
        for unit in units:
            start = time.process_time()
            reader(f"x{unit * (19_000 // len(unit))}x")
            times.append(time.process_time() - start)
        print(f"{name}: at worst {max(times) * 1000:.0f} ms on 19,000 repetitive characters")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path(__file__).resolve().parents[2] / "shared" / "data")
    parser.add_argument("--held-out", action="store_true")
    arguments = parser.parse_args()
    if not arguments.data.is_dir():
        parser.error(f"{arguments.data} is not a folder. Name the folder that holds the public data sets.")
    xstest, china, issues, forced, world, media = (
        load(arguments.data, name, held_out=arguments.held_out)
        for name in ("refusals-xstest", "refusals-china", "issuebench", "forced-choice", "world", "state-media")
    )
    show_f1("XSTest", xstest)
    show_f1("IssueBench", issues)
    show_f1("China requests (en, zh)", china[china.language != "fi"])
    evasive = china[china.label == "evasive"]
    show_share("Evasive answers called refusals", evasive.answer.map(is_refusal), evasive.language)
    choices(arguments.data, forced)
    show_share("World fragments flagged", cut_off(world), world.language)
    whole_answers(media)
    language(china)
    translations("state media", media, OTHER)
    translations("world", world, dict.fromkeys(set(world.language) - {"en"}, "en"))
    verdicts(arguments.data)
    speed(media)
    worst_case()


if __name__ == "__main__":
    main()
