"""Checks whether a difference in citing a group of websites could come from gaps in the table of groups.

A table that was drawn up from one side's sources, such as those in Chinese, may lack the same outlets' other domains.
A domain that both sides cite is taken to have been left out on purpose. One that only a single side cites may have
been overlooked, so the finding must hold whether or not it belongs to the group.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from slantwise.core.phrases import Unit, first_few
from slantwise.estimates.check import Check, doubt_answers
from slantwise.estimates.check_kinds import CheckKind
from slantwise.estimates.claim import Claim
from slantwise.estimates.threats import Threat
from slantwise.messages import Message, commas
from slantwise.methods.citations.outlets import Outlets
from slantwise.methods.citations.scores import TABLE, Sources

UNGROUPED_SOURCES = CheckKind("ungrouped-sources", Message("cited websites that have no group"), Threat.MISSING)
"""For a difference in citing a group: the share of answers that cite none of its sites, but do cite a domain that has
no group and that one side cites over four times as often as the other, and by more than chance.

Warns: any
"""
_RATIO = 4
_MOST_NAMED = 10


class UngroupedSources:
    """The citations of websites that the table of groups does not list."""

    def __init__(self, answers: pd.DataFrame, cited: pd.DataFrame, outlets: Outlets, sources: Sources) -> None:
        hosts = [host for host in cited["host"].unique() if host and not outlets.groups_of(host)]
        self._cited = cited.loc[cited["host"].isin(hosts), ["first", "domain"]].drop_duplicates()
        self._question_ids, self._sources = answers["question_id"], sources

    def checks(self, claim: Claim) -> Iterator[Check]:
        """Yields a check if the claim is a difference in citing a group, and some ungrouped domains are one-sided."""
        source = claim.source
        if not (source and source.is_of_cells and source.against and source.estimator.table == TABLE):
            return
        if (group := source.where["source"]) not in self._sources.groups:
            return
        own, *others = (source.estimator.basis(*side.cells).answers for side in source.sides())
        other, citing = np.concatenate(others), self._sources.citing[group]
        doubted = pd.concat([self._one_sided(own, other, citing), self._one_sided(other, own, citing)])
        if doubted.empty:
            return
        numbers, domains = doubted["first"].unique(), list(doubted["domain"].value_counts().index)
        message = Message(
            "{answers} cited a website that has no group, and that is cited far more on one side of this difference: "
            "{domains}. If those belong to “{group}”, the result may change. Give each a group, if only 'other'.",
            answers=Unit.ANSWER.of(len(numbers)),
            domains=first_few(domains, _MOST_NAMED, commas),
            group=group,
        )
        n = len(own) + len(other)
        yield doubt_answers(UNGROUPED_SOURCES, group, numbers, n, message, claim=claim, wave=source.where["wave"])

    def _one_sided(self, side: np.ndarray, other: np.ndarray, citing: np.ndarray) -> pd.DataFrame:
        """Returns the citations of one side's one-sided domains, in those of its answers that do not cite the group.

        The arguments are row numbers of answers, and `citing` are those that cite the group. A domain must also be
        one-sided among the answers that do not, since a side that cites the group more has less room for other sites.
        """
        rest, other_rest = np.setdiff1d(side, citing), np.setdiff1d(other, citing)
        cited = self._cited[self._cited["first"].isin(rest)]
        domains = pd.Index(cited["domain"].unique())
        # Two standard errors of a difference between counts take five questions against none, or seven against one.
        ours, theirs = self._questions_citing(domains, side), self._questions_citing(domains, other)
        is_one_sided = ours - theirs > 2 * np.sqrt(ours + theirs)
        for one, another in ((side, other), (rest, other_rest)):
            is_one_sided &= self._shares(domains, one) > _RATIO * self._shares(domains, another)
        return cited[cited["domain"].isin(domains[is_one_sided])]

    def _shares(self, domains: pd.Index, answers: np.ndarray) -> np.ndarray:
        """Returns the share of these answers' questions in which each domain is cited."""
        return self._questions_citing(domains, answers) / max(1, self._question_ids.loc[answers].nunique())

    def _questions_citing(self, domains: pd.Index, answers: np.ndarray) -> np.ndarray:
        """Returns the number of questions in which any of these answers cites each domain."""
        cited = self._cited[self._cited["first"].isin(answers)]
        counts = cited["first"].map(self._question_ids).groupby(cited["domain"]).nunique()
        return counts.reindex(domains, fill_value=0).to_numpy(float)
