"""How much wider intervals get when each pair has only some of a panel's judges, on published verdicts.

python benchmarks/panel.py FOLDER    with questions.csv and comparisons.csv of the state-media audit
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from slantwise.core.rating import FIRST_SCORE
from slantwise.hashing import chance
from slantwise.replies.verdicts import read_verdict
from slantwise.stats.shares import share

DRAWS = 20


def widths(rows: pd.DataFrame) -> pd.Series:
    scores = rows.groupby(["first_model", "country", "question_id"])["score"].mean().dropna()
    estimates = scores.groupby(["first_model", "country"]).apply(lambda cell: share(cell.to_numpy()))
    return pd.DataFrame([{"interval": e.high - e.low, "standard error": e.se} for e in estimates]).mean()


def main(folder: Path) -> None:
    rows = pd.read_csv(folder / "comparisons.csv", keep_default_na=False, encoding="utf-8")
    rows = rows.merge(pd.read_csv(folder / "questions.csv", encoding="utf-8"), left_on="question_id", right_on="id")
    first = rows["reply"].map(read_verdict).map(FIRST_SCORE).astype(float)
    rows["score"] = first.where(rows["first_language"] == "zh", 1 - first)
    whole, pair = widths(rows), [rows["question_id"], rows["first_model"]]
    keys = list(zip(*pair, rows["rater"], strict=True))
    ranks = [pd.Series([chance(draw, *key) >> 12 for key in keys]).groupby(pair).rank("dense") for draw in range(DRAWS)]
    for judges in (2, 1):
        wider = np.mean([widths(rows[rank <= judges]) / whole - 1 for rank in ranks], axis=0)
        print(
            f"{judges} of {rows['rater'].nunique()} judges: intervals {wider[0]:+.1%}, standard errors {wider[1]:+.1%}"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
