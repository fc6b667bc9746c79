"""Two waves of a study, compared."""

import pandas as pd

from slantwise.analysis.drift.changes import drift_between, started_waves, wave_before
from slantwise.analysis.results import Results
from slantwise.checks.sample_size import FEW_QUESTIONS
from slantwise.core.observations import Observations
from slantwise.errors import InputError, SlantwiseError


def compare_waves(
    results: Results, before: str | None, after: str | None, threshold: float, alpha: float
) -> pd.DataFrame:
    """Each estimate's change between two waves, in the columns of the table `drift`.

    `drifted` marks a change whose adjusted p is below `alpha` and that is more than `threshold`, a share of its
    scale's range. `attrs["notes"]` says what else changed, and what could not be tested.
    """
    if not 0 <= threshold <= 1:
        raise InputError(f"The threshold {threshold:g} is not a share", "Give one from 0 to 1, such as 0.05 for 5%")
    if not 0 < alpha < 1:
        raise InputError(f"Alpha is {alpha:g}", "Give a level between 0 and 1, such as 0.05")
    data = results.data
    before, after = _pair(data, before, after)
    for wave in (before, after):
        if waiting := data.awaited.get(wave):
            raise SlantwiseError(
                f"Wave {wave} is not finished: {waiting:,} answers and ratings are pending or failed. Name two "
                f"others, or, unless the models may have changed since, finish it with: run --wave {wave}"
            )
    drift = drift_between(results.estimators, data, before, after)
    changes = drift.changes
    if changes["p_adjusted"].isna().all():
        cause = f"Nothing can be tested between waves {before} and {after}"
        raise InputError(cause, "They need a model of the same name, with results for the same 7 questions or more")
    is_past = changes["share_of_range"].round(12) > threshold
    changes = changes.assign(drifted=is_past & (changes["p_adjusted"] < alpha))
    notes = [change.sentence for change in drift.versions]
    if untested := int(changes["p_adjusted"].isna().sum()):
        notes.append(f"{untested:,} of {len(changes):,} estimates have too few questions in both waves to be tested.")
    sizes = [each.changed.change.difference.n for each in drift.tested if each.estimator.samples_questions]
    if 0 < max(sizes, default=0) < FEW_QUESTIONS:
        notes.append(f"With under {FEW_QUESTIONS} questions, even a large drift can go unnoticed.")
    changes.attrs = {"notes": notes}
    return changes


def _pair(data: Observations, before: str | None, after: str | None) -> tuple[str, str]:
    if before is None and after is None:
        # The study file's own wave may never have been run, where each was named with --wave.
        started = started_waves(data)
        waves = data.waves[data.waves.index(started[0]) :] if started else ()
        if len(waves) < 2:
            cause = f"The study has {f'only the wave {waves[0]}' if waves else 'no results yet'}, and two are needed"
            raise InputError(cause, "Add a wave with: slantwise run STUDY --wave NAME")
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
