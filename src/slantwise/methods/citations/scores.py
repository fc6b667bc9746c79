"""Estimates the share of answers that cite each source. A source is a domain, a group of domains, or any of them."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd

from slantwise.core.observations import Observations
from slantwise.core.rows import NO_ANSWER
from slantwise.core.statuses import Status
from slantwise.dimensions import ALL, GROUP_KEYS
from slantwise.estimates.cells import place
from slantwise.estimates.quantity import Quantity
from slantwise.estimates.result import Result
from slantwise.estimates.source import Against
from slantwise.messages import Message, Text
from slantwise.methods.citations.cited import COLUMN, NOT_STORED
from slantwise.methods.citations.outlets import Outlets
from slantwise.stats.estimate import Estimate
from slantwise.stats.many_samples import summarise_each
from slantwise.stats.shares import share_of_summary

TABLE = "citations"
NO_CITATIONS, CITATIONS_NOT_STORED = "no_citations", "citations_not_stored"
"""The reasons why an answer does not count: its model cited nothing at all in that wave, or its citations were lost."""
MOST_TESTED = 20
"""This many of the most cited groups are tested, and as many domains."""
_FEATURED_GROUPS, _FEATURED_DOMAINS = 5, 3
_NOT_TESTED = "too rarely cited to be tested"
_MOST_COUNTS = 2_000_000
"""The most pairs of a source and a question that are counted at once, which bounds the memory."""


class Sources(NamedTuple):
    """The sources of a study, most cited first.

    They are ranked by their citations in all languages and models together, so that no difference decides which of
    them are tested.

    Attributes:
        citing: The row numbers of the answers that cite each source.
        tested: The sources that get an estimator, and so differences, drift and checks.
        featured: Those of them that also get findings and charts from the analyses that all methods share.
        groups: The sources that are groups.
    """

    citing: Mapping[str, np.ndarray]
    tested: Sequence[str]
    featured: Collection[str]
    groups: Collection[str]


def answer_rows(data: Observations, answers: pd.DataFrame, cited: pd.DataFrame) -> pd.DataFrame:
    """Returns an estimator's row for each of these answers, still without its source and value."""
    has_text, cites = answers["answer"] != "", pd.Series(answers.index.isin(cited["first"]), answers.index)
    # No translation is read, so a faulty one leaves nothing out.
    reason = answers["excluded"].astype(str).replace(Status.UNTRANSLATED, "")
    reason = reason.mask((reason == "") & ~has_text, answers["status"].astype(str))
    is_lost = answers.get(COLUMN, pd.Series("", answers.index)) == NOT_STORED
    reason = reason.mask((reason == "") & is_lost, CITATIONS_NOT_STORED)
    ever_cites = cites.groupby([answers["model"], answers["wave"]], observed=True).transform("any").astype(bool)
    reason = reason.mask(has_text & ~is_lost & ~ever_cites, NO_CITATIONS)
    rows = data.with_questions(answers[["question_id", *GROUP_KEYS]], "country")
    is_known = has_text & ~is_lost & ever_cites
    return rows.assign(first=answers.index, second=NO_ANSWER, reason=reason, is_known=is_known)


def rank_sources(rows: pd.DataFrame, cited: pd.DataFrame, outlets: Outlets, named: Collection[str]) -> Sources:
    """Ranks the cited sources. Those that are `named` are tested however seldom they are cited."""
    known = cited[cited["host"] != ""]
    groups_of = {host: outlets.groups_of(host) for host in known["host"].unique()}
    grouped = pd.DataFrame({"first": known["first"], "group": [groups_of[host] for host in known["host"]]})
    nobody = np.zeros(0, int)
    of_domains = _citing(known, "domain")
    of_groups = dict.fromkeys(outlets.groups, nobody) | _citing(grouped.explode("group"), "group")
    counted = rows.index[rows["reason"] == ""]
    is_counted = np.bincount(counted, minlength=int(rows.index.to_numpy().max(initial=0)) + 1)

    def ranked(citing: Mapping[str, np.ndarray]) -> list[str]:
        return sorted(citing, key=lambda source: (-is_counted[citing[source]].sum(), source))

    groups, domains = ranked(of_groups), ranked(of_domains)
    citing = {ALL: cited["first"].unique()} | {
        source: of_groups[source] if source in of_groups else of_domains.get(source, nobody)
        for source in (*groups, *domains, *named)
    }
    tested = list(dict.fromkeys([ALL, *groups[:MOST_TESTED], *domains[:MOST_TESTED], *named]))
    return Sources(citing, tested, {ALL, *groups[:_FEATURED_GROUPS], *domains[:_FEATURED_DOMAINS]}, set(groups))


def _citing(cited: pd.DataFrame, column: str) -> dict[str, np.ndarray]:
    distinct = cited[[column, "first"]].dropna().drop_duplicates()
    numbers = distinct["first"].to_numpy(int)
    return {source: numbers[places] for source, places in distinct.groupby(column).indices.items()}


def source_phrase(source: str, sources: Sources) -> Text:
    """Names a source as the object of the verb 'cite'."""
    if source == ALL:
        return Message("a website")
    return Message("a site of the group “{group}”", group=source) if source in sources.groups else source


def share_citing(data: Observations, rows: pd.DataFrame, source: str, sources: Sources) -> Quantity:
    """Returns the estimator of the share of answers that cite one source."""
    value = np.where(rows["is_known"], rows["first"].isin(sources.citing[source]), np.nan)
    return Quantity(
        data=data,
        table=TABLE,
        label=Message("share of answers that cite {source}", source=source_phrase(source, sources)),
        keys=("model", "language", "country", "source"),
        rows=rows.assign(source=pd.Categorical.from_codes(np.zeros(len(rows), int), [source]), value=value),
        part={"source": source},
        alternatives_by="source",
        against=Against("language", data.languages[:1]),
        by_display=False,
        is_detail=source not in sources.featured,
        is_redundant=source not in sources.featured,
    )


def untested_results(any_source: Quantity, sources: Sources) -> Iterator[Result]:
    """Yields the shares of the sources that are not tested, over all questions and in each country where one is cited.

    A study may have thousands of such sources. They get no estimator each, but borrow the cells of `any_source`.
    """
    untested = [each for each in sources.citing if each not in sources.tested]
    at_once = max(1, _MOST_COUNTS // max(1, len(any_source.units.questions)))
    for start in range(0, len(untested), at_once):
        batch = {each: sources.citing[each] for each in untested[start : start + at_once]}
        yield from chain.from_iterable(_results_by_source(any_source, batch))


def _results_by_source(any_source: Quantity, citing: Mapping[str, np.ndarray]) -> list[list[Result]]:
    """Returns the results of each of some sources, given the row numbers of the answers that cite them."""
    units, rows, names = any_source.units, any_source.rows, list(citing)
    is_counted, countries = (rows["reason"] == "").to_numpy(bool), rows["country"].to_numpy()
    unit_of_row = units.rows_of(np.arange(len(units.questions)))
    sizes = np.bincount(unit_of_row[is_counted], minlength=len(units.questions))
    cited = [own[is_counted[own]] for own in map(rows.index.get_indexer, citing.values())]
    counts = np.array([np.bincount(unit_of_row[own], minlength=len(sizes)) for own in cited])
    cited_in = [{ALL, *countries[own]} for own in cited]
    found: list[list[Result]] = [[] for _ in names]
    for result in sorted(any_source.results, key=lambda each: place((each.where["country"],))):
        chosen = [number for number, named in enumerate(cited_in) if result.where["country"] in named]
        own = units.of(result.where)
        own, shares = own[sizes[own] > 0], [result.figure] * len(chosen)
        if chosen and len(own):
            shares = _rare_shares(counts[:, own][chosen] / sizes[own], units.clusters(own, any_source.main.errors))
        for number, figure in zip(chosen, shares, strict=True):
            where = {**result.where, "source": names[number]}
            found[number].append(Result(TABLE, where, figure, n_excluded=result.n_excluded, given_basis=result.basis))
    return found


def _rare_shares(scores: np.ndarray, clusters: np.ndarray | None) -> list[Estimate]:
    """Estimates the share of each row of `scores` (sources, questions). Equal rows are worked out only once."""
    keys = [row.tobytes() for row in scores]
    distinct = dict(zip(keys, scores, strict=True))
    figures = map(share_of_summary, summarise_each(np.array(list(distinct.values())), clusters))
    by_key = {key: each._replace(note=each.note or _NOT_TESTED) for key, each in zip(distinct, figures, strict=True)}
    return [by_key[key] for key in keys]
