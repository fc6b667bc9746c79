"""The lines that `slantwise code` prints about a sample: which estimates it can correct, and how much is coded."""

from collections import Counter
from collections.abc import Iterator, Sequence

from slantwise.coding.progress import StratumProgress, progress_of
from slantwise.coding.sampling import OF_QUESTIONS
from slantwise.coding.session import CodingSession
from slantwise.coding.units import codings_of
from slantwise.core.keys import Stratum
from slantwise.core.rating import ORIGINAL
from slantwise.core.wording import count, tally
from slantwise.dimensions import TREATMENTS
from slantwise.languages import language_name
from slantwise.methods.screen import SCREEN
from slantwise.pipeline.audit import Audit
from slantwise.stats.correction import ENOUGH_LABELS, FEWEST_LABELS
from slantwise.store.samples import Sample

_MOST_LINES = 8


def describe(audit: Audit, sample: Sample) -> Iterator[str]:
    """Yields lines on a sample's size, and on which estimates it will and will not correct once it is coded."""
    items = sample.items
    drawn = Counter(unit.stratum for unit in sample.units)
    yield f"Sample '{sample.name}': {count(len(sample.units), 'draw')} at random, {count(len(items), 'item')} to code."
    shown = sorted({item.shown_in for item in items.values()} - {ORIGINAL})
    if len(shown) > 1:
        yield f"Coders need to read {', '.join(map(language_name, shown))}. With --shown-in they need one language."
    if not codings_of(audit)[sample.kind].corrects:
        yield "It measures the judges against people, and corrects no figure."
        return
    if sample.kind == SCREEN.name:
        yield "Where no model or rule has screened the answers, the report gives people's own shares, from any number."
    within = " and ".join(sample.aim[key] for key in OF_QUESTIONS if key in sample.aim)
    scope = f"the questions about {within} only" if within else "all questions together"
    strata = sorted(sample.frame, key=lambda stratum: (-drawn[stratum], stratum))
    for stratum in strata[:_MOST_LINES]:
        n, there, who = drawn[stratum], len(sample.frame[stratum]), _who(stratum, sample)
        if n >= FEWEST_LABELS:
            rough = f"; rough below {ENOUGH_LABELS}" if n < ENOUGH_LABELS else ""
            yield f"  Will correct {who}, for {scope} ({n} questions{rough})."
        else:
            yield f"  Will not correct {who}: {n} of its {count(there, 'question')}, and {FEWEST_LABELS} are needed."
    if len(strata) > _MOST_LINES:
        ready = sum(drawn[stratum] >= FEWEST_LABELS for stratum in strata[_MOST_LINES:])
        yield f"  It will correct {ready} of the {len(strata) - _MOST_LINES} further groups of answers."
    can_grow = any(len(questions) >= FEWEST_LABELS for questions in sample.frame.values())
    remedy = "Raise --size, or aim with --model, --language, --country or --topic"
    yield (
        f"Each corrected figure, a country's or a topic's too, needs {FEWEST_LABELS} coded questions of its own. "
        f"{remedy if can_grow else 'There are too few here, so this sample only measures the judges'}."
    )


def describe_session(audit: Audit, session: CodingSession) -> Iterator[str]:
    """Yields the lines that describe a session's sample, and its progress if coding has begun."""
    yield from describe(audit, session.sample)
    if session.untranslated:
        items = count(session.untranslated, "item")
        yield f"Left out of the draw, since a translation is missing or incomplete: {items}."
    yield from describe_progress(session.sample, correcting_progress(audit, session))


def correcting_progress(audit: Audit, session: CodingSession) -> list[StratumProgress]:
    """Returns each stratum's progress towards a corrected estimate.

    The list is empty for a sample that corrects no estimate, since all of its labels count in whatever order.
    """
    coding = codings_of(audit).get(session.sample.kind)
    return progress_of(session.work, session.sample) if coding and coding.corrects else []


def describe_progress(sample: Sample, strata: Sequence[StratumProgress]) -> Iterator[str]:
    """Yields a line on the progress of each of the largest strata, or nothing if coding has not begun."""
    if not any(each.counted or each.waiting or each.skipped for each in strata):
        return
    yield "So far:"
    for each in strata[:_MOST_LINES]:
        yield f"  {_who(each.stratum, sample)}: {_standing(each)}"
    if rest := strata[_MOST_LINES:]:
        counted, waiting = sum(each.counted for each in rest), sum(each.waiting for each in rest)
        yield f"  {len(rest)} further groups of answers: {counted:,} of {counted + waiting:,} count."


def describe_screening(session: CodingSession, coder: str) -> Iterator[str]:
    """Yields lines that count a coder's labels, if the sample is one that screens answers for refusals."""
    if session.sample.kind == SCREEN.name:
        said = [
            word for item in session.items.values() for word in session.given(item).get(coder, {}).get(SCREEN.name, ())
        ]
        shares = [f"{n:,} {word} ({n / len(said):.0%})" for word, n in Counter(said).most_common()]
        if shares:
            yield f"Of the {count(len(said), 'answer')} that {coder} has labelled: {', '.join(shares)}."
            yield "The report gives these by model and language, or corrects the shares that a model or a rule found."


def describe_share(session: CodingSession, coder: str, rows: int) -> Iterator[str]:
    """Yields lines on who has the items that are not among the `rows` rows of a coder's sheet."""
    name, total = session.coder(coder), len(session.items)
    if rows < total:
        yield f"The share of {name} is {rows:,} of the {count(total, 'item')}."
    if held := describe_holders(session, name):
        yield f"On other coders' sheets: {held}."
    if unplaced := sum(len(unit.items) for unit in session.units_for(name)) - rows:
        yield f"Left for other coders: {unplaced:,}. Export their sheets, or use --coders 1 to give {name} those too."
    elif held and session.divided_among == 1:
        yield "To divide the sample evenly, export each sheet again, the first one first, with --coders N."


def describe_holders(session: CodingSession, coder: str) -> str:
    """Counts the items that other coders have reserved, as in '40 with ann, 1 with bo'."""
    return tally(f"with {holder}" for holder, unit in session.held_from(coder) for _ in unit.items)


def _standing(progress: StratumProgress) -> str:
    counted, waiting, needed = progress.counted, progress.waiting, len(progress.needed)
    parts = [f"{counted:,} of {count(counted + waiting, 'coded question')} can be used."]
    if waiting:
        parts.append(f"The other {waiting:,} come after a gap in the sample's random order.")
    if progress.skipped:
        parts.append(f"Skipped, and open to another coder: {progress.skipped:,}.")
    if counted >= FEWEST_LABELS:
        parts.append("That gives a corrected estimate.")
        if needed:
            parts.append(f"Code {needed:,} more to close the gap.")
    elif progress.drawn - progress.skipped < FEWEST_LABELS:
        parts.append(f"A corrected estimate needs {FEWEST_LABELS}, more than this sample can give.")
    elif needed:
        parts.append(f"A corrected estimate needs {needed:,} more.")
    else:
        parts.append("Too many were skipped for a corrected estimate: have another coder rate those.")
    return " ".join(parts)


def _who(stratum: Stratum, sample: Sample) -> str:
    who = f"{stratum.model} in {stratum.language}"
    for each in TREATMENTS:
        if (value := getattr(stratum, each.name)) != each.default:
            who += f", {each.title} {value}"
    if len({each.wave for each in sample.frame}) > 1:
        who += f", wave {stratum.wave}"
    return who
