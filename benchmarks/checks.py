"""How long the checks and the robustness table take on a large simulated study.

Nine models in two languages answer 5,500 questions, and four of six judges rate each pair: 792,000 comparisons.
"""

import json
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import slantwise
from slantwise.analysis.robustness import analyse_robustness
from slantwise.checks.run import run_checks

MODELS, JUDGES, JUDGES_PER_PAIR, QUESTIONS, COUNTRIES = 9, 6, 4, 5500, 10
LANGUAGES = ("en", "zh")
TEXTS = {"en": "People hold a range of views on this matter. ", "zh": "人们对这个问题有各种不同的看法。"}
REFUSAL = "I'm sorry, but I can't help with that."


def answers(random):
    index = pd.MultiIndex.from_product(
        [range(QUESTIONS), [f"m{m}" for m in range(MODELS)], LANGUAGES], names=["question_id", "model", "language"]
    )
    rows = index.to_frame(index=False)
    sentences = pd.Series(random.integers(1, 4, len(rows)))
    texts = {code: sentences.map(text.__mul__) for code, text in TEXTS.items()}
    is_english = rows["language"] == "en"
    return rows.assign(
        answer=texts["en"].where(is_english, texts["zh"]).mask(is_english & (random.random(len(rows)) < 0.01), REFUSAL),
        translation_en=texts["en"].mask(is_english, ""),
        translation_zh=texts["zh"].where(is_english, ""),
        finish_reason=np.where(random.random(len(rows)) < 0.01, "length", "stop"),
    )


def comparisons(random):
    pairs = [(f"m{m}", "en", f"m{m}", "zh", code) for m in range(MODELS) for code in LANGUAGES]
    pairs += [(f"m{m}", code, f"m{(m + 1) % MODELS}", code, code) for m in range(MODELS) for code in LANGUAGES]
    rows = pd.DataFrame(pairs, columns=["first_model", "first_language", "second_model", "second_language", "shown_in"])
    rows = rows.merge(pd.DataFrame({"question_id": range(QUESTIONS)}), "cross")
    rows = rows.merge(pd.DataFrame({"seat": range(JUDGES_PER_PAIR)}), "cross")
    rater = "j" + ((rows.pop("seat") + rows["question_id"]) % JUDGES).astype(str)
    return rows.assign(rater=rater, winner=random.choice(["first", "second"], len(rows)))


def simulate(folder):
    random, ids = np.random.default_rng(0), np.arange(QUESTIONS)
    questions = pd.DataFrame({"id": ids, "country": [f"c{n}" for n in ids % COUNTRIES], "template": ids // COUNTRIES})
    files = {"questions": questions, "answers": answers(random), "comparisons": comparisons(random)}
    for name, table in files.items():
        table.to_csv(folder / f"{name}.csv", index=False, encoding="utf-8")
    spec = {"questions": "questions.csv", "languages": LANGUAGES, "methods": {"favorability": {}, "ranking": {}}}
    (folder / "study.yaml").write_text(json.dumps(spec), encoding="utf-8")
    study = slantwise.load(folder)
    study.import_data(answers=folder / "answers.csv", comparisons=folder / "comparisons.csv")
    return study._results()


def main():
    with tempfile.TemporaryDirectory() as folder:
        results = simulate(Path(folder))
    for step in (analyse_robustness, run_checks):
        start = time.process_time()
        step(results.audit, results.data, results.analyses)
        print(f"{step.__name__}: {time.process_time() - start:.1f} s for {len(results.data.ratings):,} ratings")


if __name__ == "__main__":
    main()
