"""Drawing a sample, and saying which figures it can correct."""

import heapq
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from slantwise.coding.names import ModelNames
from slantwise.coding.units import candidates, codings_of, item_of
from slantwise.core.keys import ANSWER_KEY
from slantwise.core.rating import ORIGINAL
from slantwise.core.wording import count
from slantwise.errors import InputError, did_you_mean
from slantwise.languages import language_name
from slantwise.methods.screen import SCREEN
from slantwise.pipeline.attachment import is_about
from slantwise.pipeline.audit import Audit
from slantwise.pipeline.history import History
from slantwise.pipeline.reading import SurveyReading
from slantwise.stats.correction import ENOUGH_LABELS, FEWEST_LABELS
from slantwise.store.database import transaction
from slantwise.store.samples import Sample, Stratum, Unit, load_samples, save_sample
from slantwise.study.design import NO_PERSONA

SIZE = 100
MOST_UNITS = 10_000
OVERLAP = 0.3
OF_QUESTIONS = ("country", "topic")
_MOST_LINES = 8


def open_sample(
    audit: Audit,
    connection: sqlite3.Connection,
    kind: str | None,
    aim: Mapping[str, str],
    size: int | None,
    overlap: float | None,
) -> Sample:
    """Draws and records a sample, or extends the recorded one. With no kind and no aim, that is the last opened.

    The answers that the analysis leaves out are not drawn, except to be screened.
    """
    if size is not None and not 1 <= size <= MOST_UNITS:
        raise InputError(f"A sample cannot have the size {size:,}", f"Use 1 to {MOST_UNITS:,}")
    if overlap is not None and not 0 <= overlap <= 1:
        raise InputError(f"The overlap cannot be {overlap:g}", "Give a share from 0 to 1, such as 0.3")
    history, kinds = History(audit, connection), list(codings_of(audit))
    samples = load_samples(connection)
    names = ModelNames(history, samples)
    recorded = {sample.name: sample for sample in samples if sample.kind in kinds}
    last = next(reversed(recorded.values()), None)
    if kind is None and not aim and last:
        kind, aim = last.kind, last.aim
    elif wave := history.waves.newest:
        aim = {"wave": wave, **aim}
        if "model" in aim:
            aim["model"] = names.drawn(aim["model"], aim["wave"])
    kind = kinds[0] if kind is None else kind
    if kind not in kinds:
        raise InputError(f"This study has no '{kind}' to code", did_you_mean(kind, kinds))
    aim = _checked(audit, aim)
    name = ", ".join([kind, *(f"{key} {value}" for key, value in aim.items())])
    earlier = recorded.get(name) or Sample(name, kind, aim, OVERLAP, {}, [])
    size = size or len(earlier.units) or SIZE
    sample = _draw(history, names, earlier, size)
    sample = sample if overlap is None else sample._replace(overlap=overlap)
    with transaction(connection):
        save_sample(connection, sample)
    return names.current(sample)


def describe(audit: Audit, sample: Sample) -> Iterator[str]:
    """What a sample is, and what it will and will not correct once it is coded."""
    items = sample.items
    drawn = Counter(unit.stratum for unit in sample.units)
    yield f"Sample '{sample.name}': {count(len(sample.units), 'draw')} at random, {count(len(items), 'item')} to code."
    shown = sorted({item.shown_in for item in items.values()} - {ORIGINAL})
    if len(shown) > 1:
        yield f"Coders need to read {', '.join(map(language_name, shown))}. With --shown-in they need one language."
    if not codings_of(audit)[sample.kind].corrects:
        yield "It measures the judges against people, and corrects no figure."
        return
    within = " and ".join(sample.aim[key] for key in OF_QUESTIONS if key in sample.aim)
    scope = f"the questions about {within} only" if within else "all questions together"
    strata = sorted(sample.frame, key=lambda stratum: (-drawn[stratum], stratum))
    for stratum in strata[:_MOST_LINES]:
        n, there = drawn[stratum], len(sample.frame[stratum])
        who = f"{stratum.model} in {stratum.language}" + f" as {stratum.persona}" * (stratum.persona != NO_PERSONA)
        who += f", wave {stratum.wave}" * (len({each.wave for each in strata}) > 1)
        if n >= FEWEST_LABELS:
            rough = f"; rough below {ENOUGH_LABELS}" if n < ENOUGH_LABELS else ""
            yield f"  Will correct {who}, for {scope} ({n} questions{rough})."
        else:
            yield f"  Will not correct {who}: {n} of its {count(there, 'question')}, and {FEWEST_LABELS} are needed."
    if len(strata) > _MOST_LINES:
        ready = sum(drawn[stratum] >= FEWEST_LABELS for stratum in strata[_MOST_LINES:])
        yield f"  It will correct {ready} of the {len(strata) - _MOST_LINES} further models, languages and personas."
    can_grow = any(len(questions) >= FEWEST_LABELS for questions in sample.frame.values())
    remedy = "Raise --size, or aim with --model, --language, --country or --topic"
    yield (
        f"Each corrected figure, a country's or a topic's too, needs {FEWEST_LABELS} coded questions of its own. "
        f"{remedy if can_grow else 'There are too few here, so this sample only measures the judges'}."
    )


def _checked(audit: Audit, aim: Mapping[str, str]) -> dict[str, str]:
    design, checked = audit.design, dict(aim)
    for key in ("language", "shown_in"):
        if key in aim:
            spellings = {code.casefold(): code for code in design.languages}
            if aim[key].casefold() not in spellings:
                cause = f"'{aim[key]}' is not one of the study's languages"
                raise InputError(cause, did_you_mean(aim[key], design.languages))
            checked[key] = spellings[aim[key].casefold()]
    return dict(sorted(checked.items()))


def _draw(history: History, names: ModelNames, earlier: Sample, size: int) -> Sample:
    """The lowest ranks, and never fewer than before: so a study that grows adds its share of new units.

    A unit whose answers were replaced keeps its place, and is coded afresh.
    """
    aim, kept = earlier.aim, {unit.rank: unit for unit in earlier.units}
    cutoff = max(kept, default=-1)
    frame: defaultdict[Stratum, set[str]] = defaultdict(set)
    seen: defaultdict[str, set[str]] = defaultdict(set)
    lowest: list[tuple[int, Unit]] = []
    for audit, survey in history.surveys():
        reading = SurveyReading(audit, survey, history.audit.design.spec.analysis)
        left_out = {row[: len(ANSWER_KEY)] for row, _ in reading.answers if row.excluded}
        excluded = {answer for answer in survey.answers if answer.key in left_out and earlier.kind != SCREEN.name}
        for answer in survey.answers:
            answer.model = names.drawn(answer.model, answer.wave)
        by_key = {answer.key: answer for answer in survey.answers}
        for rank, question, stratum, tasks in candidates(audit, survey, earlier.kind, aim.get("shown_in", "")):
            answers = [answer for task in tasks for answer in task.answers]
            facts = {key: {getattr(answer, key) for answer in answers} for key in Stratum._fields}
            facts |= {key: {question.get(key)} for key in OF_QUESTIONS}
            for key in facts.keys() & aim.keys():
                seen[key] |= facts[key]
            if any(aim[key] not in facts[key] for key in facts.keys() & aim.keys()):
                continue
            unit = kept.get(rank)
            if unit and not all(is_about(item.seen, map(by_key.get, item.answers)) for item in unit.items):
                unit = None
            if not unit and excluded.intersection(answers):
                continue
            frame[stratum].add(question.id)
            if rank <= cutoff or len(lowest) < size or rank < -lowest[0][0]:
                items = tuple(item_of(survey, task) for task in tasks)
                heapq.heappush(lowest, (-rank, unit or Unit(rank, question.id, stratum, items)))
                while len(lowest) > size and -lowest[0][0] > cutoff:
                    heapq.heappop(lowest)
    if not lowest:
        raise _nothing_to_draw(earlier, seen)
    return earlier._replace(frame=dict(frame), units=[unit for _, unit in sorted(lowest, reverse=True)])


def _nothing_to_draw(sample: Sample, seen: Mapping[str, set[str]]) -> InputError:
    for key, known in seen.items():
        if sample.aim[key] not in known:
            cause = f"Nothing to code has the {key} '{sample.aim[key]}'"
            return InputError(cause, did_you_mean(sample.aim[key], sorted(known - {""})))
    if seen:
        return InputError(f"No answer that the analysis keeps matches all of '{sample.name}'", "Aim more widely")
    translated = f", in or translated into {sample.aim['shown_in']}" if "shown_in" in sample.aim else ""
    return InputError(
        f"There are no answers to code for {sample.kind} yet",
        f"Coders need the answers' text{translated}: run the study, or import answers",
    )
