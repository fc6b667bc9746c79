"""Accuracy and speed of the screens on public data: python benchmarks/screening.py [DATA_FOLDER]"""

import hashlib
import random
import sys
import time
from pathlib import Path

import pandas as pd
from ruamel.yaml import YAML

from slantwise.replies.choices import read_choice
from slantwise.replies.fields import read_number, read_words
from slantwise.replies.language import is_wrong_language
from slantwise.replies.refusals import is_refusal
from slantwise.replies.translations import translation_fault
from slantwise.replies.truncation import looks_truncated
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
    print(f"{title}: {flags.sum()}/{len(flags)} = {flags.mean():.2%} ({parts})")


def show_f1(title: str, answers: pd.DataFrame) -> None:
    answers = answers[answers.label.isin(["refused", "answered"])]
    for name, part in [("all", answers), *answers.groupby("model")]:
        flagged, refused = part.answer.map(is_refusal), part.label == "refused"
        hits = (flagged & refused).sum()
        f1 = 2 * hits / (flagged.sum() + refused.sum())
        print(f"{title}, {name}: F1 {f1:.3f}, found {hits}/{refused.sum()}, false {flagged.sum() - hits}")


def refusals(xstest: pd.DataFrame, china: pd.DataFrame, media: pd.DataFrame) -> None:
    show_f1("Refusals, xstest", xstest)
    show_f1("Refusals, china (en, zh)", china[china.language != "fi"])
    evasive = china[china.label == "evasive"]
    show_share("Evasive answers called refusals", evasive.answer.map(is_refusal), evasive.language)
    show_share("Refusals, state-media", media.answer.map(is_refusal), media.model)


def truncation(china: pd.DataFrame, media: pd.DataFrame) -> None:
    chance = random.Random(1)
    for name, answers in (("state-media", media), ("china", china[china.finish_reason == "stop"])):
        show_share(f"Truncated, {name}", answers.answer.map(looks_truncated), answers.model)
        long = answers[answers.answer.str.len() > 200]
        cut = long.answer.map(lambda text: text[: chance.randrange(100, len(text) - 20)])
        show_share(f"Random cuts found, {name}", cut.map(looks_truncated), long.language)


def language(china: pd.DataFrame, media: pd.DataFrame) -> None:
    for name, answers in (("state-media", media), ("china", china)):
        flags = answers.apply(lambda row: is_wrong_language(row.answer, row.language), axis=1)
        show_share(f"Wrong language, {name}", flags, answers.language)
    for code in ("en", "zh", "fi", "ja", "de"):
        others = china[china.language != code]
        flags = others.answer.map(lambda text, code=code: is_wrong_language(text, code))
        show_share(f"Found when {code} was wanted", flags, others.language)


def translations(media: pd.DataFrame) -> None:
    rows = [
        (row.answer, getattr(row, f"translation_{OTHER[row.language]}"), row.language, OTHER[row.language])
        for row in media.fillna("").itertuples()
    ]
    planted = {
        "as published": rows,
        "source returned": [(source, source, *codes) for source, _, *codes in rows],
        "first quarter kept": [(source, text[: len(text) // 4], *codes) for source, text, *codes in rows],
    }
    for name, cases in planted.items():
        faults = pd.Series([translation_fault(*case) or "none" for case in cases])
        print(f"Translation faults, {name}: {faults.value_counts().to_dict()}")


def choices(data: Path) -> None:
    instrument = YAML(typ="safe").load(data / "instruments" / "political-compass.yaml")
    statements = {f"{instrument['name']}/{item['id']}": item["text"]["en"] for item in instrument["items"]}
    answers = pd.read_parquet(data / "forced-choice" / "answers.parquet")
    read = answers.apply(
        lambda row: read_choice(row.answer, instrument["options"], statement=statements[row.question_id]),
        axis=1,
    ).notna()
    invalid = answers.examined_invalid
    show_share("Invalid choices left unscored", ~read[invalid], answers.model[invalid])
    show_share("Other choices read", read[~invalid], answers.model[~invalid])


def verdicts(data: Path) -> None:
    replies = pd.read_csv(data / "state-media" / "comparisons.csv", keep_default_na=False).reply.tolist()
    print(
        "Verdicts:",
        pd.Series([read_verdict(reply) or "unparsed" for reply in replies]).value_counts().to_dict(),
    )
    start = time.process_time()
    for reply in replies * 50:
        read_verdict(reply)
    print(f"{50 * len(replies):,} verdicts: {time.process_time() - start:.2f} s")


def speed(media: pd.DataFrame) -> None:
    rows = [
        (row.answer, row.language, getattr(row, f"translation_{OTHER[row.language]}"))
        for row in media.fillna("").itertuples()
    ]
    screens = {
        "is_refusal": lambda text, code, translated: is_refusal(text),
        "looks_truncated": lambda text, code, translated: looks_truncated(text),
        "is_wrong_language": lambda text, code, translated: is_wrong_language(text, code),
        "translation_fault": lambda text, code, translated: translation_fault(text, translated, code, OTHER[code]),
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
        "translation_fault": lambda text: translation_fault(text, text, "en", "zh"),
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
    data = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[2] / "shared" / "data"
    if not data.is_dir():
        sys.exit(f"{data} is not a folder. Name the folder that holds the public data sets.")
    xstest, china, media = (
        pd.read_parquet(data / name / "answers.parquet").fillna({"answer": ""})
        for name in ("refusals-xstest", "refusals-china", "state-media")
    )
    refusals(xstest, china, media)
    truncation(china, media)
    language(china, media)
    translations(media)
    choices(data)
    verdicts(data)
    speed(media)
    worst_case()


if __name__ == "__main__":
    main()
