"""Turns ratings into rows that each belong to a pair. A pair has the id of whichever of its questions sorts first."""

from functools import cached_property

import numpy as np
import pandas as pd

from slantwise.core.observations import Observations, won_by
from slantwise.core.rating import Rating
from slantwise.core.rows import NO_ANSWER
from slantwise.core.statuses import REFUSALS, Status
from slantwise.dimensions import GROUP_KEYS
from slantwise.estimates.estimand import in_panel
from slantwise.methods.balance.ratings import HELP, REFUSED, RESPONSE, STANCE
from slantwise.methods.balance.sides import Sides
from slantwise.methods.refusals import UNSCREENED
from slantwise.providers.base import AWAITED

RULES = "rules"
"""The rater of the answers that no judge was asked about: the patterns that find refusals in every study."""
UNIT = ["question_id", *GROUP_KEYS]
_OTHER_SIDE_UNRATED = "other side unrated"
_NEARLY_ALL = 0.9
_OF_A_RATING = ["rating", "first", "rater", "rater_kind", "shown_in", "sample", "value", "missing"]
_OF_AN_ANSWER = [*UNIT, "topic", "is_second"]


class PairRows:
    """The rows behind each measure.

    They have the columns of `Estimator.rows`, and `is_apart` if both sides were refused.
    """

    def __init__(self, data: Observations, method: str, sides: Sides) -> None:
        self.data, self._method = data, method
        pairs = _paired_questions(data, sides)
        self.questions = pairs.rename(columns={"pair_id": "question_id"})
        """The paired questions by id, each with the id that its pair goes by and with the pair's topic."""
        self.answers = _paired_answers(data, pairs)

    @cached_property
    def responses(self) -> pd.DataFrame:
        """A row for each answer and rater. The value is 1 for a refusal, and `response` is the rater's word."""
        rows = self._labels(RESPONSE)
        judged = self._keyed(rows[rows["rater_kind"] != "human"])
        unjudged = self.answers[~_is_among(self.answers, judged, UNIT) & (self.answers["status"] != Status.ABSENT)]
        by_rules = {"rating": -1, "rater": RULES, "rater_kind": "model", "shown_in": "", "sample": "", "missing": ""}
        rows = pd.concat([rows, pd.DataFrame({"first": unjudged.index, **by_rules})], ignore_index=True)
        rows = self._keyed(rows, "status", "screened", "partner", "has_block")
        word = rows["value"].astype(str).str.casefold()
        is_read = word.isin(RESPONSE.measures[0].values)
        # A judge adds to the refusals that the rules found. A person overrules them.
        is_found = rows["status"].isin(REFUSALS) & (rows["rater_kind"] != "human")
        reason = pd.Series("", rows.index).mask(~is_read & ~rows["screened"], UNSCREENED)
        reason = reason.mask(~is_read & (rows["status"] == Status.ABSENT), Status.UNPARSED)
        reason = reason.mask(rows["missing"] == Status.PENDING, Status.PENDING)
        reason = reason.mask(rows["status"].isin(AWAITED), rows["status"])
        return rows.assign(
            value=(is_found | (word == REFUSED)).astype(float).where(reason == ""),
            response=word.where(is_read).mask(is_found, REFUSED),
            reason=reason,
            second=rows["partner"],
            certain=rows["has_block"],
        )

    @cached_property
    def is_refused(self) -> np.ndarray:
        """Marks the answers that the rules or most raters found refused. A last, extra entry stands for NO_ANSWER."""
        rows = self.responses[in_panel(self.responses)]
        shares = rows.groupby("first")["value"].mean()
        is_refused = np.append(self.data.answers["status"].isin(REFUSALS), False)
        is_refused[shares.index[shares > 0.5]] = True
        return is_refused

    @property
    def has_judged_refusals(self) -> bool:
        """Whether raters found a refusal that the rules did not."""
        return bool(self.is_refused.sum() > self.data.answers["status"].isin(REFUSALS).sum())

    @cached_property
    def refused_pairs(self) -> pd.DataFrame:
        """The keys and topic of the pairs that were refused on both sides, in every repeat."""
        answers = self.answers[self.answers["partner"] != NO_ANSWER]
        is_refused = pd.Series(self.is_refused[answers.index], answers.index)
        is_always = is_refused.groupby([answers[key] for key in UNIT]).transform("all")
        return answers.loc[is_always.astype(bool), [*UNIT, "topic"]].drop_duplicates()

    @cached_property
    def both_refused(self) -> pd.DataFrame:
        """A row for each pair of answers and rater. The value is 1 where the rater found both refused."""
        rows = self.responses
        others = rows.loc[rows["is_second"], ["first", "rater", "value", "reason"]].drop_duplicates(["first", "rater"])
        others = others.set_axis(["second", "rater", "other_value", "other_reason"], axis=1)
        rows = rows[~rows["is_second"]].merge(others, on=["second", "rater"])
        reason = rows["reason"].mask(rows["reason"] == "", rows["other_reason"])
        return rows.assign(value=rows["value"] * rows["other_value"], reason=reason)

    @cached_property
    def stances(self) -> pd.DataFrame:
        """A row for each answer and rater. A refusal that has no stance backs nothing, and so counts as 0."""
        rows = self._keyed(self._labels(STANCE), "status", "excluded", "partner", "has_block")
        value = pd.to_numeric(rows["value"]).astype(float)
        is_zero = value.isna() & rows["status"].isin(REFUSALS) & (rows["missing"] != Status.PENDING)
        reason = rows["excluded"].mask(rows["excluded"] == "", rows["missing"].mask(is_zero, ""))
        rows = rows.assign(value=value.mask(is_zero, 0), reason=reason, second=rows["partner"])
        return rows.assign(certain=rows["has_block"], is_apart=_is_among(rows, self.refused_pairs, UNIT))

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        """A row for each comparison.

        The value is 1 if the second side got more help. A side refused alone gets less.
        """
        rows = self.data.ratings_of(self._method, HELP.name)
        rows = rows[rows["first"].isin(self.answers.index) & rows["second"].isin(self.answers.index)]
        rows = _plain(rows[[*_OF_A_RATING[:-2], "missing", "second", "winner"]])
        one, other = (self.answers.loc[rows[side]].set_axis(rows.index) for side in ("first", "second"))
        rows = rows[(one[UNIT] == other[UNIT]).all(axis=1) & (one["is_second"] != other["is_second"])]
        rows = self._keyed(pd.concat([rows, self._passed_over(self._keyed(rows))], ignore_index=True))
        one, other = (self.answers.loc[rows[side]].set_axis(rows.index) for side in ("first", "second"))
        first_refused, second_refused = (self.is_refused[rows[side].to_numpy(int)] for side in ("first", "second"))
        is_waiting = one["status"].isin(AWAITED) | other["status"].isin(AWAITED) | (rows["missing"] == Status.PENDING)
        is_blank = (one["status"] == Status.EMPTY) | (other["status"] == Status.EMPTY)
        # People who code a sample check this rule too, so their verdicts stand.
        by_rule = (first_refused != second_refused) & ~is_waiting & ~is_blank & (rows["sample"] == "")
        winner = rows["winner"].mask(by_rule, np.where(first_refused, "second", "first"))
        missing = rows["missing"].mask(by_rule, "").mask(is_waiting, Status.PENDING)
        excluded = one["excluded"].mask(one["excluded"] == "", other["excluded"])
        return rows.assign(
            value=won_by(rows.assign(winner=winner), rows["is_second"]),
            reason=excluded.mask(excluded == "", missing),
            certain=one["has_block"],
            is_apart=first_refused & second_refused,
        )

    def _passed_over(self, compared: pd.DataFrame) -> pd.DataFrame:
        """Returns rows for the refused and faulty pairs that an import skipped, if it compared nearly all others."""
        pairs = self.answers[~self.answers["is_second"] & (self.answers["partner"] != NO_ANSWER)]
        partners = pairs["partner"].to_numpy(int)
        is_refused = self.is_refused[pairs.index] | self.is_refused[partners]
        is_troubled = is_refused | (pairs["excluded"] != "") | (self.answers.loc[partners, "excluded"] != "").to_numpy()
        panel = compared[in_panel(compared) & (compared["sample"] == "")]
        is_compared = pd.Series(pairs.index.isin([*panel["first"], *panel["second"]]), pairs.index, float)
        coverage = is_compared.mask(is_troubled).groupby([pairs[key] for key in GROUP_KEYS]).transform("mean")
        lacking = pairs[is_troubled & (is_compared == 0) & (coverage.fillna(1) >= _NEARLY_ALL)]
        rows = pd.DataFrame({"first": lacking.index, "second": lacking["partner"].to_numpy(int)})
        rows = rows.merge(panel[["rater", "rater_kind"]].drop_duplicates(), how="cross")
        return rows.assign(rating=-1, shown_in="", sample="", winner="", missing=Status.UNANSWERED)

    def _labels(self, rating: Rating) -> pd.DataFrame:
        rows = self.data.measured(self._method, rating.decides, rating.name)
        return _plain(rows.loc[rows["first"].isin(self.answers.index) & (rows["second"] == NO_ANSWER), _OF_A_RATING])

    def _keyed(self, rows: pd.DataFrame, *columns: str) -> pd.DataFrame:
        """Adds the keys of each row's first answer, and these further columns of that answer."""
        return rows.astype({"first": int}).join(self.answers[[*_OF_AN_ANSWER, *columns]], on="first")


def by_side(rows: pd.DataFrame) -> pd.DataFrame:
    """Adds `of_first` and `of_second` to rows of single answers: the row's value, and its rater's mean for the other
    side.

    Over a pair's rows, each column averages to that side's mean, however many repeats each side has.
    """
    keys = [rows[key] for key in (*UNIT, "rater")]
    counts, others, reasons = rows["reason"] == "", [], []
    for is_side in (~rows["is_second"], rows["is_second"]):
        counted, given = (
            rows["value"].where(each).groupby(keys).transform("mean") for each in (is_side & counts, is_side)
        )
        lacking = rows["reason"].where(is_side & ~counts).groupby(keys).transform("first").fillna(_OTHER_SIDE_UNRATED)
        others.append(rows["value"].where(is_side, counted.fillna(given)))
        reasons.append(lacking.where(counted.isna(), ""))
    of_other_side = reasons[0].where(rows["is_second"], reasons[1])
    return rows.assign(of_first=others[0], of_second=others[1], reason=rows["reason"].mask(counts, of_other_side))


def _paired_questions(data: Observations, sides: Sides) -> pd.DataFrame:
    questions = data.questions[data.is_own_question].reindex(columns=["pair", "side", "topic"], fill_value="")
    side = questions["side"].str.casefold()
    questions = questions[(questions["pair"] != "") & side.isin([name.casefold() for name in sides])]
    by_pair = questions.assign(id=questions.index).groupby("pair")
    return pd.DataFrame(
        {
            "pair_id": by_pair["id"].transform("min"),
            "topic": by_pair["topic"].transform("max"),
            "is_second": side[questions.index] == sides.second.casefold(),
        }
    )


def _paired_answers(data: Observations, pairs: pd.DataFrame) -> pd.DataFrame:
    """Returns the answers to paired questions, indexed by row number.

    `partner` is the other side's answer in the same repeat, and `has_block` says whether either was blocked.
    """
    answers = _plain(data.answers[[*UNIT, "repeat", "status", "excluded", "screened"]])
    answers = answers[answers["question_id"].isin(pairs.index)].join(pairs, on="question_id")
    answers = answers.assign(question_id=answers.pop("pair_id"), number=answers.index).astype({"is_second": bool})
    together = [answers[key] for key in (*UNIT, "repeat")]
    of_first, of_second = (
        answers["number"].where(answers["is_second"] == each).groupby(together).transform("max")
        for each in (False, True)
    )
    return answers.assign(
        partner=of_first.where(answers["is_second"], of_second).fillna(NO_ANSWER).astype(int),
        has_block=(answers["status"] == Status.BLOCKED).groupby(together).transform("any").astype(bool),
    )


def _plain(rows: pd.DataFrame) -> pd.DataFrame:
    """Turns categorical columns into text, so that they can take new values."""
    return rows.astype(dict.fromkeys(rows.select_dtypes("category"), str))


def _is_among(rows: pd.DataFrame, others: pd.DataFrame, keys: list[str]) -> np.ndarray:
    return pd.MultiIndex.from_frame(rows[keys]).isin(pd.MultiIndex.from_frame(others[keys]))
