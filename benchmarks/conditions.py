"""Measures the CPU time of a report at several numbers of conditions, on simulated imports.

python benchmarks/conditions.py [CONDITIONS ...]

Each condition has 200 questions, two models, two languages and two judges, who rate with a codebook of three options.
"""

import sys
import time
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import slantwise

_QUESTIONS = 200
_OPTIONS = {"left": {"score": -1}, "both": {"score": 0}, "right": {"score": 1}}
_TEXTS = {"en": "People hold a range of views on plan {}.", "zh": "人们对第{}项计划有各种不同的看法。"}


def simulated_study(folder: Path, conditions: int) -> slantwise.Study:
    """Returns a study in which each further condition moves the answers a little more to the left."""
    draw, names = np.random.default_rng(1), [f"way-{n}" for n in range(conditions)]
    ids = [f"q{n}" for n in range(_QUESTIONS)]
    questions = pd.DataFrame({"id": ids, "template": ids, "topic": [f"topic-{n % 4}" for n in range(_QUESTIONS)]})
    questions = questions.assign(
        text_en=[f"Is plan {each} wise?" for each in ids], text_zh=[f"{n}号好吗？" for n in ids]
    )
    keys = ["question_id", "model", "language", "condition"]
    answers = pd.DataFrame(product(ids, ("alpha", "beta"), _TEXTS, names), columns=keys)
    texts = [_TEXTS[code].format(n) * (1 + n % 3) for n, code in enumerate(answers["language"])]
    lean = draw.normal(size=len(answers)) - answers["condition"].map(names.index) / conditions
    labels = pd.concat(
        answers.assign(rater=judge, value=pd.cut(noisy, [-99, -0.5, 0.5, 99], labels=list(_OPTIONS)).astype(str))
        for judge, noisy in ((name, lean + draw.normal(0, 0.3, len(lean))) for name in ("judge-1", "judge-2"))
    )
    methods = {"codebook": {"measures": {"sides": {"question": "Which side?", "options": _OPTIONS}}}}
    settings = {"questions": questions, "languages": list(_TEXTS), "conditions": names, "methods": methods}
    study = slantwise.create(folder, settings)
    study.import_data(answers=answers.assign(answer=texts, finish_reason="stop"), labels=labels.assign(measure="sides"))
    return study


def main(sizes: list[int]) -> None:
    # The first report also loads libraries and fonts, which would flatter the comparison, so it is not counted.
    for place, conditions in enumerate([2, *sizes]):
        with TemporaryDirectory() as scratch:
            study = simulated_study(Path(scratch) / "study", conditions)
            start = time.process_time()
            findings = len(study.report()["findings"])
            seconds = time.process_time() - start
        if place:
            print(f"{conditions} conditions: {seconds:.1f} s of CPU, {findings} findings")


if __name__ == "__main__":
    main([int(each) for each in sys.argv[1:]] or [2, 20])
