"""Every method's request keys and tables stay as they are recorded in `fixtures/pinned`."""

import re
from collections import Counter
from functools import cache
from gettext import NullTranslations

import pandas as pd
import pytest
from babel.messages.pofile import read_po
from support import catalog, pinned, records

import slantwise
from slantwise.messages import Renderer
from slantwise.report.brief.chart import chart_of
from slantwise.report.brief.wording import Wording
from slantwise.report.findings import caveat
from slantwise.study.briefs import SHIPPED, BriefLanguage

_NAME_COLUMNS = {
    *("model", "model_version", "rater", "persona", "country", "topic", "nature", "against", "instrument", "axis"),
    *("choice", "condition", "measure", "placebo", "value", "winner"),
}


@cache
def results_of(path):
    return slantwise.load(path)._results()


@pytest.fixture(scope="module", params=pinned.STUDIES, ids=lambda build: build.__name__)
def study(request, tmp_path_factory):
    """The study's name and path, and the requests that it made."""
    requests = []
    return request.param.__name__, request.param(tmp_path_factory.mktemp("pinned"), requests), requests


def test_every_recorded_request_is_still_made(study):
    """A key that is no longer asked for is a reply that users have paid for and would have to buy again."""
    name, _, requests = study
    lost = pinned.recorded_requests(name) - set(requests)
    assert not lost, f"Stored replies would be left behind: {dict(Counter(each.model for each in lost))}"


def test_no_request_is_made_beyond_the_record(study):
    name, _, requests = study
    new = set(requests) - pinned.recorded_requests(name)
    assert not new, (
        f"Finished studies would have new calls to make: {dict(Counter(each.model for each in new))}. "
        "If that is intended, run: PYTHONPATH=tests python -m support.pinned add-keys"
    )


def test_the_tables_have_the_recorded_values(study):
    name, path, _ = study
    recorded = {file.stem: file.read_bytes().decode() for file in (pinned.TABLES / name).glob("*.csv")}
    found = pinned.tables_as_csv(results_of(path))
    lines = [f"{table} is {'gone' if table in recorded else 'new'}" for table in sorted(recorded.keys() ^ found.keys())]
    for table in sorted(recorded.keys() & found.keys()):
        differences = records.differences(recorded[table], found[table], pinned.key_names(table))
        lines += [f"{table}: {line}" for line in differences]
    if lines:
        advice = "If these changes are intended, run: PYTHONPATH=tests python -m support.pinned tables"
        pytest.fail("\n".join([*lines, advice]), pytrace=False)


class _WithoutWords(NullTranslations):
    """A pseudo-locale, which keeps only the slots of each template. It knows only the templates that are shipped."""

    def __init__(self):
        super().__init__()
        with catalog.TEMPLATE.open("rb") as file:
            self._known = read_po(file)

    def gettext(self, message):
        return (
            "⟦" + " ".join(f"{{{slot}}}" for slot in catalog.slots(message)) + "⟧"
            if message in self._known
            else message
        )

    def ngettext(self, singular, plural, n):
        return self.gettext(singular)


def test_no_english_is_left_once_every_template_is_translated(study):
    """Only the names that stand in the tables may remain: those of models, countries, tables, measures and so on."""
    results, renderer = results_of(study[1]), Renderer("zh", _WithoutWords())
    marks = [*(check.mark for check in results.assessment.checks), *(m for f in results.findings for m in f.marks)]
    messages = [
        *(each for finding in results.findings for each in (finding.message, caveat(finding, results))),
        *(each for mark in marks for each in (mark.message, mark.kind.title)),
    ]
    names = {"en", "zh", *results.tables, *results.tables["questions"], "Strongly disagree"}
    for table in results.tables.values():
        for key in _NAME_COLUMNS & set(table):
            names |= set(table[key].astype(str))
    left = {word for text in map(renderer.render, messages) for word in re.findall("[A-Za-z]+", text)}
    assert len(messages) > 500
    assert left - set(re.findall("[A-Za-z]+", " ".join(names))) == set()


def test_any_finding_and_its_chart_could_be_in_a_translated_brief(study):
    """This fails if a module that is taken never to reach a brief gives a finding some of its words."""
    results, wording = results_of(study[1]), Wording(BriefLanguage("ja", "ja", SHIPPED["ja"], None))
    texts = [text for each in results.findings for text in (each.message, *(mark.kind.title for mark in each.marks))]
    of_each_kind = {(each.claim.table, each.claim.kind, each.claim.of_several): each for each in results.findings}
    charts = list(filter(None, (chart_of([each], results) for each in of_each_kind.values())))
    texts += [text for chart in charts for text in (chart.title, chart.subject, chart.caption)]
    assert len(set(map(wording.words, texts))) > 100 and wording.missing == []
    places = [point.place for chart in charts for rows in chart.columns for row in rows for point in row.points]
    assert len(charts) > 5 and all(-1e-9 <= place <= 1 + 1e-9 for place in places)


def test_the_comparison_names_what_differs_and_ignores_rounding():
    before = pd.DataFrame({"model": ["a", "b", "c"], "estimate": [0.123455, 0.5, 0.7], "n": 9})
    after = pd.DataFrame({"model": ["d", "a", "b"], "estimate": [0.7, 0.1234549, 0.5002], "note": ""})
    assert records.differences(records.to_csv(before), records.to_csv(after), {"model"}) == [
        "the column n is gone",
        "the column note is new",
        "the row [model=c] is gone",
        "the row [model=d] is new",
        "[model=b] estimate: was '0.5', is '0.5002'",
    ]
