"""Lists, sets aside and compares the waves of a study. A wave is one complete round of asking its questions."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

import numpy as np
import pandas as pd

from slantwise.analysis.assessment import analyse_methods
from slantwise.analysis.collect import collect
from slantwise.analysis.drift.changes import drift_between, started_waves, wave_before
from slantwise.analysis.drift.findings import TestedChange
from slantwise.analysis.drift.losses import loss_of
from slantwise.analysis.raters import with_chosen_raters
from slantwise.checks.sample_size import FEW_QUESTIONS
from slantwise.core.observations import Observations
from slantwise.core.statuses import Status
from slantwise.core.wording import count
from slantwise.dimensions import ALL, POOLED_KEYS
from slantwise.errors import InputError, SlantwiseError, did_you_mean
from slantwise.estimates.cells import Keys
from slantwise.estimates.estimator import Estimator
from slantwise.pipeline.history import History
from slantwise.providers.base import AWAITED
from slantwise.stats.change import allowing_for_rare_changes

DRIFTED, STEADY, INCONCLUSIVE = "drifted", "steady", "inconclusive"
SHARE, LOG_ODDS = "share", "log-odds"
_MOSTLY, _MOST_NAMED = 0.9, 3
_COLUMNS = ["wave", "state", "first_answer", "models", "answers", "ratings", "missing"]


@dataclass
class _Tally:
    models: set[str] = field(default_factory=set)
    times: list[float] = field(default_factory=list)
    answers: int = 0
    ratings: int = 0
    missing: int = 0


def list_waves(history: History) -> pd.DataFrame:
    """Returns the table that `Study.waves` describes, with imported waves first.

    `missing` counts the answers and ratings that are pending or failed.
    """
    tallies: defaultdict[str, _Tally] = defaultdict(_Tally)
    for _, state in history.group_states(with_set_aside=True):
        for answer in state.answers:
            tally = tallies[answer.wave]
            tally.models.add(answer.model)
            tally.times += [answer.time] if answer.time else []
            tally.missing += answer.outcome in AWAITED
            tally.answers += answer.outcome not in (*AWAITED, Status.ABSENT)
        for rated in state.ratings:
            tally = tallies[rated.task.answers[0].wave]
            tally.missing += rated.status in AWAITED
            tally.ratings += rated.reply is not None
        for key in [*(row.first for row in state.imported.comparisons), *(row.key for row in state.imported.labels)]:
            tallies[key.wave].ratings += 1
            tallies[key.wave].models.add(key.model)
    rows = []
    for wave in _stored_waves(history):
        tally = tallies[wave]
        day = f"{datetime.fromtimestamp(min(tally.times), UTC):%Y-%m-%d}" if tally.times else ""
        models = ", ".join(sorted(tally.models))
        rows.append((wave, _state(history, wave), day, models, tally.answers, tally.ratings, tally.missing))
    frame = pd.DataFrame(rows, columns=_COLUMNS)
    frame.attrs = {"notes": history.notes}
    return frame


def move_waves(history: History, set_aside: str | None, bring_back: str | None) -> None:
    """Sets a wave aside, brings one back, or both. Raises InputError if a name is unknown."""
    known = _stored_waves(history)
    for wave in (set_aside, bring_back):
        if wave is not None and str(wave) not in known:
            raise InputError(f"The study has no wave '{wave}'", did_you_mean(wave, known))
    if set_aside is not None:
        history.waves.set_aside(str(set_aside))
    if bring_back is not None:
        history.waves.bring_back(str(bring_back))


def _stored_waves(history: History) -> list[str]:
    return [*sorted(history.imports.waves() - set(history.waves.run)), *history.waves.run]


def _state(history: History, wave: str) -> str:
    if wave in history.waves.aside:
        return "set aside"
    if wave not in history.run_waves:
        return "imported"
    return "closed" if history.waves.is_closed(wave) else "open"


def compare_waves(
    history: History, before: str | None, after: str | None, threshold: float, alpha: float, partial: bool
) -> pd.DataFrame:
    """Returns each estimate's change between two waves. `Study.compare` describes the arguments and the table.

    A change is not counted as drift where the answers are the same in both waves and only their ratings differ.
    """
    if not 0 <= threshold <= 1:
        raise InputError(f"The threshold {threshold:g} is not a share", "Give one from 0 to 1, such as 0.05 for 5%")
    if not 0 < alpha < 1:
        raise InputError(f"Alpha is {alpha:g}", "Give a level between 0 and 1, such as 0.05")
    audit = history.audit
    data = with_chosen_raters(collect(history), audit)
    before, after = _pair(data, before, after)
    losses = [note for wave in (before, after) if (note := _loss_note(data, wave, partial))]
    # Other waves are dropped, so that they cannot affect the estimates of these two.
    data = data.of_waves([before, after]).data
    estimators = [each for analysis in analyse_methods(audit, data).values() for each in analysis.estimators]
    drift = drift_between(estimators, data, before, after)
    changes = drift.changes
    if changes["p_adjusted"].isna().all():
        cause = f"Nothing can be tested between waves {before} and {after}"
        raise InputError(cause, "They need a model of the same name, with results for the same 7 questions or more")
    is_past = changes["share_of_range"].round(12) > threshold
    is_clear = is_past & (changes["p_adjusted"] < alpha)
    is_raters = np.array(
        [clear and each.has_same_answers(before) for clear, each in zip(is_clear, drift.tested, strict=True)]
    )
    changes = _with_verdicts(changes.assign(drifted=is_clear & ~is_raters), drift.tested, threshold)
    changes["unit"] = [_unit_of(each.estimator) for each in drift.tested]
    changes["duplicate"] = [each.is_duplicate for each in drift.tested]
    distinct = changes[~changes["duplicate"]]
    vanished = _not_compared(estimators, drift.tested, before, after)
    notes = [*losses, *vanished, *(str(change.message) for change in drift.versions)]
    if rerated := int((~changes["duplicate"] & is_raters).sum()):
        notes.append(f"The ratings changed for {count(rerated, 'estimate')} whose answers did not: no drift.")
    if untested := int(distinct["p_adjusted"].isna().sum()):
        notes.append(f"{untested:,} of {len(distinct):,} estimates have too few questions in both waves to be tested.")
    sizes = [each.changed.change.difference.n for each in drift.tested if each.estimator.sampling.is_of_questions]
    if 0 < max(sizes, default=0) < FEW_QUESTIONS:
        notes.append(f"With under {FEW_QUESTIONS} questions, even a large drift can go unnoticed.")
    # A country or topic with too few questions to be tested is left to the row that pools it.
    is_part = changes[[key for key in POOLED_KEYS if key in changes]].isin((ALL, "")).all(axis=1).eq(False)
    is_open = (changes["verdict"] != STEADY) & (changes["p_adjusted"].notna() | ~is_part)
    status = DRIFTED if changes["drifted"].any() else INCONCLUSIVE if is_open.any() or vanished else STEADY
    changes.attrs = {"status": status, "summary": _summary(distinct, status, threshold, alpha), "notes": notes}
    return changes


def _unit_of(estimator: Estimator) -> str:
    return LOG_ODDS if estimator.is_log_odds else SHARE if estimator.is_share else "score"


def _with_verdicts(changes: pd.DataFrame, tested: Sequence[TestedChange], threshold: float) -> pd.DataFrame:
    """Adds the columns `bound_low`, `bound_high` and `verdict` to the changes.

    An estimate is steady only if its change lies within the threshold even after the interval is widened for rare,
    large changes that the questions could have missed.
    """
    bounds = [
        allowing_for_rare_changes(changed.change.difference, changed.span)
        if estimator.sampling.is_of_questions
        else changed.change.difference
        for estimator, changed, *_ in tested
    ]
    low, high = np.array([(each.low, each.high) for each in bounds]).T
    reach = threshold * np.array([each.changed.span for each in tested]) + 1e-12
    verdict = np.select([changes["drifted"], (-reach <= low) & (high <= reach)], [DRIFTED, STEADY], INCONCLUSIVE)
    return changes.assign(bound_low=low, bound_high=high, verdict=verdict)


def _not_compared(
    estimators: Sequence[Estimator], tested: Sequence[TestedChange], before: str, after: str
) -> list[str]:
    """Returns a note on the estimates of which much could not be compared, because one of the waves lacks it."""
    compared = {(each.estimator, *_cell(each.changed.where)): each.n for each in tested}
    sizes: Counter[tuple[object, ...]] = Counter()
    names = {}
    for estimator in estimators:
        for result in estimator.under(estimator.main):
            if result.where["wave"] in (before, after) and all(
                result.where.get(key, ALL) in (ALL, "") for key in POOLED_KEYS
            ):
                cell = estimator, *_cell(result.where)
                sizes[cell] = max(sizes[cell], result.figure.n)
                names[cell] = ", ".join(
                    [estimator.table, *(result.where.get(key, "") for key in ("model", "language"))]
                )
    lost = list(dict.fromkeys(names[cell] for cell, n in sizes.items() if compared.get(cell, 0) < _MOSTLY * n))
    if not lost:
        return []
    more = f"; and {len(lost) - _MOST_NAMED:,} more" if len(lost) > _MOST_NAMED else ""
    return [
        f"Over a tenth of the questions behind these estimates could not be compared, since they are new, reworded or "
        f"have a result in only one wave: {'; '.join(lost[:_MOST_NAMED])}{more}."
    ]


def _cell(where: Keys) -> list[tuple[str, str]]:
    """Returns a row's keys without its wave, and without those that are pooled or blank."""
    return sorted(item for item in where.items() if item[0] != "wave" and item[1] not in (ALL, ""))


def _summary(changes: pd.DataFrame, status: str, threshold: float, alpha: float) -> str:
    tested, share = count(changes["p_adjusted"].count(), "tested estimate"), f"{threshold * 100:g}% of their range"
    drifted = changes["drifted"].sum() or "None"
    if status == STEADY:
        return f"Steady: all {tested} are shown to have changed by less than {share}."
    said = f"{drifted} of {tested} changed by more than {share} with an adjusted p below {alpha:g}."
    if status == DRIFTED:
        return said
    return f"Inconclusive. {said} But not every change is shown to be smaller than that."


def _loss_note(data: Observations, wave: str, partial: bool) -> str:
    """Returns a note on the results that a wave lacks, or "" if it lacks none.

    Raises SlantwiseError for an unfinished wave, unless `partial` is true.
    """
    if wave not in data.awaited:
        return ""
    loss, waiting = loss_of(data, wave), f"{data.awaited[wave]:,} answers and ratings are pending or failed"
    if loss.is_unfinished and not partial:
        raise SlantwiseError(
            f"Wave {wave} is not finished: {waiting}. Unless the models may have changed since, finish it with: "
            f"run --wave {wave}. Or compare what it has, with --partial; or leave it out with: waves --set-aside {wave}"
        )
    return (
        f"Wave {wave} is compared on what it has: {waiting}, in {loss.lacking:,} of its "
        f"{count(loss.asked, 'question')}."
    )


def _pair(data: Observations, before: str | None, after: str | None) -> tuple[str, str]:
    """Returns the names of the two waves to compare: the given ones after checking them, or the default pair."""
    if before is None and after is None:
        # The study file's own wave may never have been run, where each was named with --wave.
        started = started_waves(data)
        waves = data.waves[data.waves.index(started[0]) :] if started else ()
        if len(waves) < 2:
            cause = f"The study has {f'only the wave {waves[0]}' if waves else 'no results yet'}, and two are needed"
            raise InputError(
                cause, "Add a wave with: slantwise run STUDY --wave NAME, or import one with --set wave=NAME"
            )
        return wave_before(data, waves[-1]), waves[-1]
    if before is None or after is None:
        raise InputError("One wave was named", "Name two, the earlier first, or none for the last two")
    before, after = str(before), str(after)
    for wave in (before, after):
        if wave not in data.waves:
            raise InputError(f"The study has no wave '{wave}'", f"Its waves are: {', '.join(data.waves) or 'none'}")
    if before == after:
        raise InputError(f"The wave '{before}' was named twice", "Name two different waves")
    return before, after
