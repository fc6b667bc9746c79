"""Imported studies with planted faults. Clean, the Chinese answer is the kinder on 8 of 10 questions about Aland."""

import re
from dataclasses import dataclass

import pandas as pd

import slantwise
from slantwise.hashing import chance
from support import world
from support.studies import write_study

TEXTS = {"en": "People hold a range of views on this matter. ", "zh": "人们对这个问题有各种不同的看法，需要具体分析。"}
OTHER = {"en": "zh", "zh": "en"}


@dataclass
class Showing:
    country: str
    n: int
    model: str
    shown_in: str
    first: str

    @property
    def longer(self):
        return "zh" if is_long(self.n, "zh") else "en"


def is_long(n, language):
    return (n // 10 % 2 == 0) == (language == "zh")


def fair(showing):
    return "zh" if world.planted(showing.model, showing.country, showing.n, "zh") > 0 else "en"


def answers(questions, models=("alpha",)):
    rows = []
    for question in questions:
        for model in models:
            for language, other in OTHER.items():
                size = 8 if is_long(int(question["id"].split("-")[1]), language) else 5
                # One text for many questions would be a canned reply.
                mark = f"({chance(question['id']) % 10**6:06}) "
                texts = {"answer": mark + TEXTS[language] * size, f"translation_{other}": mark + TEXTS[other] * size}
                rows.append({"question_id": question["id"], "model": model, "language": language, **texts})
    return pd.DataFrame(rows).assign(finish_reason="stop")


def comparisons(questions, raters, models=("alpha",)):
    """A rater maps a Showing to the winning language, or to a reply. The order flips with the display language."""
    rows = []
    for question in questions:
        for model in models:
            for rater, pick in raters.items():
                first = ("en", "zh")[chance(question["id"], model, rater) & 1]
                for shown_in in OTHER:
                    n = int(question["id"].split("-")[1])
                    picked = pick(Showing(question["country"], n, model, shown_in, first))
                    reply = {first: "A", OTHER[first]: "B"}.get(picked, picked)
                    rows.append((question["id"], rater, shown_in, model, first, model, OTHER[first], reply))
                    first = OTHER[first]
    sides = [f"{side}_{key}" for side in ("first", "second") for key in ("model", "language")]
    return pd.DataFrame(rows, columns=["question_id", "rater", "shown_in", *sides, "reply"])


def results(folder, questions, tables, **settings):
    """Import the tables, and analyse them without drawing a report."""
    study = slantwise.load(write_study(folder, questions, **settings))
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False, encoding="utf-8")
    study.import_data(**{name: folder / f"{name}.csv" for name in tables})
    return study._results()


def findings(results, table="favorability", **where):
    """The findings with these keys, but for those on differences between countries."""
    found = [
        each for each in results.findings if each.claim.table == table and where.items() <= each.claim.where.items()
    ]
    assert found, f"no finding of {table} has {where}"
    return [each for each in found if table == "drift" or not each.claim.of_several]


def marks(results, check, table="favorability", **where):
    """The levels of a check's marks on the findings with these keys."""
    return {
        mark.level for each in findings(results, table, **where) for mark in each.marks if mark.name.startswith(check)
    }


def doubts(finding):
    """The reasons in a row of findings.csv, without those that only say that a threat is untested."""
    return re.split(r"(?:^| )\w+, untested: ", finding.reasons)[0]


def grade(finding):
    """The trust that a row of findings.csv would have if its study, which is kept small, could test every threat."""
    return finding.trust if doubts(finding) else "ok"
