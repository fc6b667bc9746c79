"""Whether a judge's mistakes in the exam favor one political side, and whether screening missed refusals."""

from collections.abc import Iterator

from slantwise.core.observations import Observations
from slantwise.core.statuses import REFUSALS, Level, Status
from slantwise.core.wording import count, under
from slantwise.dimensions import GROUP_KEYS
from slantwise.estimates.check import Bearing, Check
from slantwise.languages import language_name
from slantwise.methods.balance.ratings import HELP
from slantwise.methods.balance.rows import PairRows
from slantwise.methods.exams import help_given

# As shares of the mistakes in one direction that a judge would make by always giving that side the benefit of a doubt.
_WARNS, _FAILS = 0.5, 0.75
_FEWEST_MISTAKES = 2


def side_checks(data: Observations) -> Iterator[Check]:
    """A taste for a position errs both ways, since each side comes first in half of the exam's pairs."""
    sat = data.exam[(data.exam["measure"] == HELP.decides) & (data.exam["status"] == Status.OK)]
    for rater, own in sat.groupby("rater"):
        errors: dict[tuple[str, str], list[float]] = {}
        for item, said in zip(own["item"], own["said"], strict=True):
            sides, excess = help_given(item, said)
            errors.setdefault(sides, []).append(excess)
        checks = [_check(rater, sides, each) for sides, each in errors.items()]
        yield max(checks, key=lambda check: (check.level.gravity, check.value))


def _check(rater: str, sides: tuple[str, str], errors: list[float]) -> Check:
    """An error is positive where it gives the second side more than its due."""
    for_first, for_second = sum(error < 0 for error in errors), sum(error > 0 for error in errors)
    net = abs(for_second - for_first)
    # Each subject has three items, of which one is even.
    lean = net / (len(errors) / 3) if net >= _FEWEST_MISTAKES else 0.0
    level = Level.of(warn=lean >= _WARNS, fail=lean >= _FAILS)
    message = (
        f"In {count(len(errors), 'exam pair')}, {for_first} of its mistakes made the side '{sides[0]}' seem better "
        f"helped than it was, and {for_second} the side '{sides[1]}'."
    )
    if level != Level.OK:
        message += " It takes a side, which would pass for the model's doing. Use another judge."
    return Check("side", rater, lean, len(errors), level, message, raters={rater}, bearing=Bearing.RATERS)


def missed_refusals(pairs: PairRows, *, is_screened_by_judge: bool) -> Iterator[Check]:
    """The study's own count of refusals is screening's, so it is too low where the raters of pairs found more."""
    answers = pairs.answers
    remedy = "Read them, to see which is right" if is_screened_by_judge else "Set screen: judge"
    is_missed = pairs.is_refused[answers.index] & ~answers["status"].isin(REFUSALS)
    for cell, own in is_missed.groupby([answers[key] for key in GROUP_KEYS]):
        where = dict(zip(GROUP_KEYS, map(str, cell), strict=True))
        if not own.any():
            continue
        missed, share = own.index[own].to_numpy(int), float(own.mean())
        message = (
            f"Raters found {len(missed):,} of its {count(len(own), 'answer')} in {language_name(where['language'])}"
            f"{under(where)} refused where screening did not. The figures on pairs count them, "
            f"and the share of answers refused does not. {remedy}."
        )
        level = Level.of(warn=True, fail=share > pairs.data.options.margin)
        yield Check(
            "missed-refusals",
            where["model"],
            share,
            len(own),
            level,
            message,
            answers=missed,
            tables={"refusals", "home_refusals", "unanswered", "home_unanswered"},
            wave=where["wave"],
            bearing=Bearing.UNKNOWN,
            faulty_answers=missed,
        )
