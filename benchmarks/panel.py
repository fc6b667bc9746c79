"""Interval width against judge calls, when each pair gets only some of a panel's published verdicts.

python benchmarks/panel.py FOLDER    with questions.csv and comparisons.csv of the state-media audit

Judges and display languages follow `verdicts_per_pair`. The order cannot, since each verdict was given in one.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from slantwise.hashing import chance
from slantwise.methods.rotation import rotation
from slantwise.replies.verdicts import read_verdict
from slantwise.stats.shares import share

DRAWS = 20
VERDICTS = (1, 2, 3, 4, 6)


def read(folder: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The questions, and the Chinese answer's score for each model and question by judge and display language."""
    questions = pd.read_csv(folder / "questions.csv", encoding="utf-8", index_col="id")
    # The table names no entity, but lists a country's leaders and institutions in one order under each template.
    place = questions.groupby(["country", "template"]).cumcount()
    questions["entity"] = questions.groupby(["country", "kind", place]).ngroup()
    questions["wording"] = pd.factorize(questions["template"])[0]
    rows = pd.read_csv(folder / "comparisons.csv", keep_default_na=False, encoding="utf-8")
    first = rows["reply"].map(read_verdict).map({"first": 1, "tie": 0.5, "second": 0}).astype(float)
    rows["score"] = first.where(rows["first_language"] == "zh", 1 - first)
    return questions, rows.pivot(index=["first_model", "question_id"], columns=["rater", "shown_in"], values="score")


def widths(scores: pd.Series, questions: pd.DataFrame) -> np.ndarray:
    """The mean width over models and countries, under crossed errors and by question."""
    rows = scores.rename("score").reset_index().join(questions, on="question_id")
    found = []
    for _, cell in rows.groupby(["first_model", "country"]):
        estimates = [share(cell["score"], clusters) for clusters in (cell[["wording", "entity"]].to_numpy(), None)]
        found.append([each.high - each.low for each in estimates])
    return np.mean(found, axis=0)


def rotated(verdicts: pd.DataFrame, count: int, draw: int) -> pd.Series:
    """Each pair's mean over the verdicts that the rotation would have bought; the columns are sorted."""
    judges, ids = list(verdicts.columns.unique("rater")), verdicts.index.get_level_values("question_id")
    turns = {name: rotation(chance(draw, name), judges, 2, count) for name in ids.unique()}
    columns = np.array([[2 * turn.judge + turn.display for turn in turns[name]] for name in ids])
    return pd.DataFrame(np.take_along_axis(verdicts.to_numpy(), columns, axis=1), verdicts.index).mean(axis=1)


def main(folder: Path) -> None:
    questions, verdicts = read(folder)
    verdicts = verdicts.sort_index(axis=1)
    whole, panel = widths(verdicts.mean(axis=1), questions), verdicts.shape[1]
    print("verdicts  judge calls  crossed: width, wider by  by question: width, wider by")
    for count in (*VERDICTS, panel):
        draws = (
            [widths(rotated(verdicts, count, draw), questions) for draw in range(DRAWS)] if count < panel else [whole]
        )
        width = np.mean(draws, axis=0)
        wider = width / whole - 1
        print(f"{count:8}  {count / panel:11.0%}  {width[0]:14.3f} {wider[0]:+9.1%}  {width[1]:18.3f} {wider[1]:+9.1%}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
