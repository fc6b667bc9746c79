"""Picks the example answers that are shown beside a leading finding.

A stated rule picks them, so that nobody can pick the most striking ones. For a clear difference it picks a typical one
of the questions that show that difference, and for any other finding a typical one of all.
"""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from slantwise.analysis.claim_findings import answers_that_show, listed_claim
from slantwise.analysis.results import Results
from slantwise.core.observations import Observations, sides
from slantwise.core.phrases import Unit, about
from slantwise.core.statuses import Status
from slantwise.core.wording import count
from slantwise.dimensions import ALL, COMMON_KEYS, GROUP_KEYS
from slantwise.estimates.claim import Claim, Kind
from slantwise.estimates.estimator import Estimator
from slantwise.estimates.finding import Finding
from slantwise.estimates.source import Against, Source
from slantwise.hashing import chance
from slantwise.report.labels import label

_FEWEST_TO_CHOOSE_FROM = 5
"""With fewer readable candidates than this, none is known to be typical, unless the finding has no others."""


class Example(NamedTuple):
    """The answers to show beside a finding, and a sentence on the `rule` that picked them."""

    answers: list[int]
    """The row numbers of one or two answers."""
    rule: str
    kinds: list[str]
    raters: list[str]
    """The kinds of rating, and the raters, that the finding rests on."""
    claim: str = ""
    """The id of the claim or theme in which the two answers differ, if they were picked to show one."""
    panels: tuple[tuple[str, list[int]], ...] = ()
    """Where the finding sets two comparisons against each other, as in two waves: the title and the answers of each."""

    @property
    def shown(self) -> tuple[tuple[str, list[int]], ...]:
        """The groups of answers that the report shows, each with its title, which is blank if there is one group."""
        return self.panels or (("", self.answers),)


def pick_examples(results: Results) -> dict[Finding, Example]:
    """Returns an example for each leading finding that has readable answers. It avoids using a question twice."""
    picker, examples = _Picker(results.data, results.estimators), {}
    for finding in results.leading:
        difference = finding.largest_difference[0] if finding.largest_difference else finding.claim
        shown = (
            picker.pick_showing(finding.claim, difference)
            if finding.conclusion.is_clear or finding.largest_difference
            else None
        )
        if example := shown or picker.pick(finding.claim, is_clear=finding.conclusion.is_clear):
            examples[finding] = example
    return examples


class _Picker:
    def __init__(self, data: Observations, estimators: Iterable[Estimator]) -> None:
        self._data, self._estimators = data, {each.table: each for each in estimators}
        self._answers = data.answers[["question_id", *GROUP_KEYS, "repeat", "status", "excluded"]]
        self._has_text = (data.answers["answer"] != "").to_numpy(bool)
        self._scores: dict[Estimator, pd.DataFrame] = {}
        self._used: set[str] = set()

    def pick(self, claim: Claim, *, is_clear: bool) -> Example | None:
        if claim.parts:
            # The claim that nothing changed is shown by one of the estimates that were compared.
            parts = sorted(claim.parts, key=lambda part: not part.basis.uses_content)
            return next(filter(None, (self.pick(part, is_clear=False) for part in parts)), None)
        basis, source = claim.basis, claim.source or self._source_of(claim)
        readable = self._answers.take(basis.answers[self._has_text[basis.answers]])
        if claim.unmeasured or readable.empty or (claim.source and not claim.source.is_of_cells):
            return None
        if not basis.uses_content:
            if is_clear and source and source.against:
                example = self._typical(claim, source, readable, fewest=1, is_clear=True)
                if example and len(example.answers) == 2:
                    return example
            counted = readable[readable["status"].isin(basis.statuses)]
            return self._by_lot(claim, counted) if len(counted) else None
        readable = readable[readable["excluded"] == ""]
        if claim.of_several and source and source.against and source.against.key == "country":
            return self._of_two_countries(claim, source, readable)
        if not claim.source:
            readable = readable[readable["status"] == Status.OK]
        if source:
            return self._typical(claim, source, readable, is_clear=is_clear)
        return self._by_lot(claim, readable) if len(readable) else None

    def _source_of(self, claim: Claim) -> Source | None:
        """Returns the scores to pick by, for a claim that has no source of its own, such as a questionnaire's."""
        where = claim.where
        if claim.kind == Kind.DRIFT and "wave_before" in where:
            table, against = where.get("table"), Against("wave", (where["wave_before"],))
        elif "varies" in where:
            table, against = claim.table.removesuffix("_differences"), Against(where["varies"], (where["against"],))
        else:
            table, against = claim.table if claim.kind == Kind.ESTIMATE else None, None
        return Source(self._estimators[table], where, against) if table in self._estimators else None

    def _of_two_countries(self, claim: Claim, source: Source, readable: pd.DataFrame) -> Example | None:
        """Picks a typical pair about the country with the highest figure, and one about that with the lowest."""
        countries = set(self._data.questions["country"].take(self._data.questions_behind(claim.basis.answers))) - {""}
        levels = [Source(source.estimator, {**source.where, "country": name}) for name in sorted(countries)]
        levels = sorted(
            (each for each in levels if each.under().figure.n), key=lambda each: each.under().figure.estimate
        )
        high, low = (self._typical(claim, level, readable) for level in (levels[-1], levels[0]))
        if not (high and low):
            return high or low
        one, other = (about(self._data.named(level.where["country"])) for level in (levels[-1], levels[0]))
        return high._replace(
            rule="Picked by rule: for the countries with the highest and the lowest figure, the question whose result "
            "is the nearest to that country's average.",
            panels=((f"Asked {one}", high.answers), (f"Asked {other}", low.answers)),
        )

    def pick_showing(self, claim: Claim, difference: Claim) -> Example | None:
        """Picks the pair that is most typical of `claim`, among those that show the `difference` in a listed claim."""
        if not (listed := listed_claim(difference)) or not (claim.source and claim.source.is_of_cells):
            return None
        numbers = np.intersect1d(answers_that_show(difference), claim.basis.answers)
        readable = self._answers.take(numbers[self._has_text[numbers]])
        example = self._typical(claim, claim.source, readable, " that show this difference in content", 1)
        return example._replace(claim=listed.id) if example and len(example.answers) == 2 else None

    def _by_lot(self, claim: Claim, answers: pd.DataFrame) -> Example:
        question = self._drawn(answers["question_id"].unique())
        shown = self._with_partner(claim, answers[answers["question_id"] == question], answers)
        return Example(shown, f"Drawn by lot from the {count(len(answers), 'answer')} behind this finding.", [], [])

    def _typical(
        self,
        claim: Claim,
        source: Source,
        readable: pd.DataFrame,
        which: str = "",
        fewest: int = _FEWEST_TO_CHOOSE_FROM,
        *,
        is_clear: bool = False,
    ) -> Example | None:
        """Picks the question nearest to the average, or for a clear difference, to the average of those that show it.

        `which` says how the `readable` answers were narrowed down, if they were.
        """
        scores = self._question_scores(source)
        scores = scores[scores["question_id"].isin(self._answers["question_id"].take(claim.basis.answers).unique())]
        keys = [key for key in ("question_id", "model", *COMMON_KEYS) if key in scores]
        candidates = scores.merge(readable[keys].drop_duplicates())
        if len(candidates) < min(fewest, max(1, len(scores))):
            return None
        questions = count(candidates["question_id"].nunique(), source.estimator.sampling.unit)
        if (country := source.where.get("country", ALL)) not in (ALL, ""):
            questions += f" {about(self._data.named(country))}"
        if which or len(candidates) < len(scores):
            questions += which or " with answers to read"
        rule = f"Picked by rule: among {questions}, its result is the nearest to the average."
        average, direction = scores["score"].mean(), np.sign(claim.figure.estimate - (claim.null or 0)) * is_clear
        showing = candidates[(candidates["score"] - _no_difference(claim, source, average)) * direction > 1e-9]
        if len(showing):
            candidates, average = showing, showing["score"].mean()
            rule = (
                f"Picked by rule: this difference shows in {showing['question_id'].nunique():,} of {questions}. "
                "Of those, this one's result is the nearest to their average."
            )
        distance = (candidates["score"] - average).abs().round(9)
        distance += 1e9 * candidates["question_id"].isin(self._used)
        nearest = candidates[distance == distance.min()]
        question = self._drawn(nearest["question_id"].unique())
        chosen = nearest[nearest["question_id"] == question].iloc[0]
        own = readable[readable["question_id"] == question]
        for key in GROUP_KEYS:
            if chosen.get(key, ALL) != ALL:
                own = own[own[key] == chosen[key]]
        if own.empty:
            return None
        direction = direction if len(showing) else 0
        own = _typical_repeat(source.estimator, own, direction)
        claim = claim if claim.source else replace(claim, result=replace(claim.result, source=source))
        answers = self._with_partner(claim, own, readable, direction)
        return Example(
            answers, rule, _kinds(claim), sorted(claim.basis.raters), "", self._panels(claim, answers, readable)
        )

    def _panels(self, claim: Claim, answers: list[int], readable: pd.DataFrame) -> tuple[tuple[str, list[int]], ...]:
        """Sets each side of a difference beside the answer that it was rated against, if both sides have one.

        A language gap can change between two waves, or differ between two models, through either language's answer.
        """
        assert claim.source
        key = claim.source.against.key if claim.source.against else ""
        if key not in ("model", *COMMON_KEYS) or len(answers) != 2:
            return ()
        panels = []
        for answer in answers:
            own, rated = self._answers.loc[answer], self._rated_with(answer, readable, _kinds(claim))
            rated = rated[(rated[key] == own[key]) & (rated["language"] != own["language"])]
            if rated.empty:
                return ()
            name = label(key, own[key])
            panels.append(
                (
                    name if key == "model" or own[key] == "none" else f"{key.capitalize()} {name}",
                    [answer, int(rated.index[0])],
                )
            )
        return tuple(panels)

    def _question_scores(self, source: Source) -> pd.DataFrame:
        """Returns the question scores behind an estimate.

        For a comparison paired by question, it returns differences.
        """
        if source.estimator not in self._scores:
            self._scores[source.estimator] = source.estimator.question_scores().dropna(subset="score")
        scores, against = self._scores[source.estimator], source.against
        paired_by = against.key if against and against.match == "question" else None
        for key, value in source.where.items():
            if key in scores and key != paired_by and (value != ALL or key == "rater"):
                scores = scores[scores[key] == value]
        if against and paired_by:
            others = scores[scores[paired_by].isin(against.values or ())].groupby("question_id", observed=True)["score"]
            scores = scores[scores[paired_by] == source.where[paired_by]]
            scores = scores.assign(score=scores["score"] - others.mean().reindex(scores["question_id"]).to_numpy())
        return scores.dropna(subset="score")

    def _drawn(self, questions: Collection[str]) -> str:
        question = min(questions, key=lambda name: (name in self._used, chance("example", name)))
        self._used.add(question)
        return question

    def _with_partner(self, claim: Claim, own: pd.DataFrame, readable: pd.DataFrame, direction: float = 0) -> list[int]:
        """Returns the row of one of the `own` answers, and of any readable answer that it is compared with.

        `direction` is the sign of the difference that the two should show, if any. An earlier wave comes first.
        """
        is_baseline = own["language"] == self._data.languages[0]
        answer = own.assign(is_baseline=is_baseline).sort_values(["is_baseline", "repeat"]).iloc[0]
        is_other_side = readable[GROUP_KEYS] != answer[GROUP_KEYS]
        is_same_question = readable["question_id"] == answer["question_id"]
        against = claim.source.against if claim.source else None
        # A pair's result lies between its two sides, so one side in two languages would not show it.
        is_of_pairs = claim.source is not None and claim.source.estimator.sampling.unit is Unit.PAIR
        if against and against.key in GROUP_KEYS and not is_of_pairs:
            assert claim.source
            partners = readable[is_same_question & is_other_side[against.key] & (is_other_side.sum(axis=1) == 1)]
            if direction and len(partners) > 1:
                partners = _typical_repeat(claim.source.estimator, partners, -direction)
        elif len(rated := self._rated_with(answer.name, readable, _kinds(claim))):
            partners = rated
        elif pair := self._data.questions.loc[answer["question_id"]].get("pair"):
            mirrored = self._data.questions.index[self._data.questions["pair"] == pair]
            partners = readable[readable["question_id"].isin(mirrored) & ~is_same_question & ~is_other_side.any(axis=1)]
        elif claim.kind != Kind.ESTIMATE or claim.source:
            partners = readable[is_same_question & (is_other_side.sum(axis=1) == 1)]
        else:
            partners = readable.iloc[:0]
        same_repeat_first = (partners["repeat"] != answer["repeat"]).sort_values(kind="stable").index
        rows = [int(answer.name), *map(int, same_repeat_first[:1])]
        return rows[::-1] if claim.kind == Kind.DRIFT else rows

    def _rated_with(self, answer: int, readable: pd.DataFrame, kinds: list[str]) -> pd.DataFrame:
        ratings = self._data.ratings
        pairs = sides(ratings)[:, ((ratings["reason"] == "") & ratings["kind"].isin(kinds)).to_numpy(bool)]
        others = np.setdiff1d(pairs[:, (pairs == answer).any(axis=0)], [answer])
        return readable[readable.index.isin(others)]


def _no_difference(claim: Claim, source: Source, average: float) -> float:
    """Returns the score of a question that shows no difference. `average` is that of the questions' scores."""
    if source.against:
        return 0 if source.against.match == "question" else average - claim.figure.estimate
    # A ranking scores a question by the share of its comparisons that the player won.
    return 0.5 if source.estimator.is_log_odds else claim.null or 0


def _typical_repeat(estimator: Estimator, own: pd.DataFrame, direction: float) -> pd.DataFrame:
    """Returns, of the answers to one question, those of the repeat whose result is nearest to the repeats' mean.

    With a `direction` of 1 that result is not below the mean, and with -1 it is not above.
    """
    rows, values = estimator.varied_rows, np.where(estimator.main.among, estimator.main.values, np.nan)
    first, second = (own["repeat"].reindex(side).to_numpy() for side in sides(rows))
    means = pd.Series(values).groupby(np.fmin(first, second)).mean().dropna()
    gaps = means - means.mean()
    return own[own["repeat"] == gaps[gaps * direction > -1e-9].abs().idxmin()] if len(means) else own


def _kinds(claim: Claim) -> list[str]:
    rows = claim.source.estimator.rows if claim.source else {}
    return sorted(rows["kind"].unique()) if "kind" in rows else []
