"""Draws a random sample of answers for people to label, or extends one that was drawn before."""

import heapq
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from slantwise.coding.names import ModelNames
from slantwise.coding.units import candidates, codings_of, is_partly_translated, items_of
from slantwise.core.keys import AnswerKey, Stratum, with_condition_named
from slantwise.dimensions import GROUP_KEYS
from slantwise.errors import InputError, did_you_mean
from slantwise.pipeline.attachment import is_about
from slantwise.pipeline.audit import Audit
from slantwise.pipeline.history import History
from slantwise.store.samples import Item, Sample, Unit, coded, load_samples
from slantwise.study.questions.country_names import country_names

SIZE = 100
MOST_UNITS = 10_000
OVERLAP = 0.3
OF_QUESTIONS = ("country", "topic")


class Drawn(NamedTuple):
    """The result of drawing a sample."""

    sample: Sample
    to_record: Sample
    """The sample as it is stored, with the names under which its models were first drawn."""
    others: list[Sample]
    """The study's other samples of its kind."""
    untranslated: int
    """The number of candidates that were skipped because their translation is missing or incomplete."""


def draw_sample(
    history: History,
    left_out: Mapping[str, Collection[AnswerKey]],
    kind: str | None,
    aim: Mapping[str, str],
    size: int | None,
    overlap: float | None,
) -> Drawn:
    """Draws a sample, or extends the stored one of the same kind and aim. It stores nothing.

    With no kind and no aim, it extends the sample that was opened last.

    Args:
        history: The study.
        left_out: The answers that the analysis excludes, by kind of sample. They are not drawn.
        kind: What to code, such as a method's name or "screen".
        aim: Restrictions on what is drawn, such as {"model": "x", "country": "Hungary"}.
        size: The number of units. None keeps a stored sample's size, and gives `SIZE` for a new one.
        overlap: The share of the units that every coder gets. None keeps the stored share, or gives `OVERLAP`.
    """
    if size is not None and not 1 <= size <= MOST_UNITS:
        raise InputError(f"A sample cannot have the size {size:,}", f"Use 1 to {MOST_UNITS:,}")
    if overlap is not None and not 0 <= overlap <= 1:
        raise InputError(f"The overlap cannot be {overlap:g}", "Give a share from 0 to 1, such as 0.3")
    audit, samples = history.audit, load_samples(history.connection)
    kinds = list(codings_of(audit))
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
    if kind not in kinds and kind in audit.methods:
        kind = next((coding.kind for coding in audit.methods[kind].codings()), kind)
    if kind not in kinds:
        raise InputError(f"This study has no '{kind}' to code", did_you_mean(kind, kinds))
    aim = _checked(audit, aim)
    name = ", ".join([kind, *(f"{key} {value}" for key, value in aim.items())])
    earlier = recorded.get(name) or Sample(name, kind, aim, OVERLAP, {}, [])
    size = size or len(earlier.units) or SIZE
    sample, untranslated = _draw(history, left_out.get(kind, ()), names, earlier, size)
    sample = sample if overlap is None else sample._replace(overlap=overlap)
    others = [names.current(each) for each in samples if each.kind == kind and each.name != name]
    return Drawn(names.current(sample), sample, others, untranslated)


def _checked(audit: Audit, aim: Mapping[str, str]) -> dict[str, str]:
    """Returns the aim with its languages in the study's spelling. Raises InputError for one that the study lacks."""
    design, checked = audit.design, dict(aim)
    for key in ("language", "shown_in"):
        if key in aim:
            spellings = {code.casefold(): code for code in design.languages}
            if aim[key].casefold() not in spellings:
                cause = f"'{aim[key]}' is not one of the study's languages"
                raise InputError(cause, did_you_mean(aim[key], design.languages))
            checked[key] = spellings[aim[key].casefold()]
    return dict(sorted(checked.items()))


def _draw(
    history: History, left_out: Collection[AnswerKey], names: ModelNames, earlier: Sample, size: int
) -> tuple[Sample, int]:
    """Returns the sample, and the number of candidates that were skipped for lack of a whole translation.

    Every candidate has a random rank. The sample takes the `size` lowest, and every rank up to the highest one drawn
    before, so a study that grows contributes its share of new units. A unit whose answers were replaced keeps its rank
    and is coded afresh. A unit that is no longer eligible stays only if it has been coded.
    """
    aim, kept = earlier.aim, {unit.rank: unit for unit in earlier.units}
    cutoff, labelled, untranslated = max(kept, default=-1), coded(history.connection), 0
    frame: defaultdict[Stratum, set[str]] = defaultdict(set)
    seen: defaultdict[str, set[str]] = defaultdict(set)
    lowest: list[tuple[int, Unit]] = []
    plain = history.audit.design.conditions.plain
    countries, shown_in = country_names(history.audit.design.questions), aim.get("shown_in", "")
    for audit, state in history.group_states():
        excluded = {answer for answer in state.answers if with_condition_named(answer.key, plain) in left_out}
        for answer in state.answers:
            answer.model = names.drawn(answer.model, answer.wave)
        by_key = {answer.key: answer for answer in state.answers}
        readable = {each.rank: each for each in candidates(audit, state, earlier.kind, shown_in)}
        in_any_language = {each.rank: each for each in candidates(audit, state, earlier.kind, "")} if shown_in else {}
        for rank, question, stratum, tasks in (in_any_language | readable).values():
            answers = [answer for task in tasks for answer in task.answers]
            keys = [with_condition_named(answer.key, plain) for answer in answers]
            facts = {key: {getattr(answer_key, key) for answer_key in keys} for key in GROUP_KEYS}
            facts |= {key: {question.get(key)} for key in OF_QUESTIONS}
            for key in facts.keys() & aim.keys():
                seen[key] |= facts[key]
            if any(aim[key] not in facts[key] for key in facts.keys() & aim.keys()):
                continue
            if rank not in readable:
                untranslated += not excluded.intersection(answers)
                continue
            unit = kept.get(rank)
            if unit and not all(is_about(item.seen, map(by_key.get, item.answers)) for item in unit.items):
                unit = None
            if not (unit and any(item.showing in labelled for item in unit.items)):
                if excluded.intersection(answers):
                    continue
                if shown_in and any(is_partly_translated(state, task) for task in tasks):
                    untranslated += 1
                    continue
            frame[stratum].add(question.id)
            if rank <= cutoff or len(lowest) < size or rank < -lowest[0][0]:
                items = tuple(item for task in tasks for item in items_of(state, task, countries))
                if unit and [each.claim for each in unit.items] != [each.claim for each in items]:
                    unit = None  # The study's claims have changed. Labels of those that stay still count.
                unit = _with_current_codebook(unit, items) if unit else Unit(rank, question.id, stratum, items)
                heapq.heappush(lowest, (-rank, unit))
                while len(lowest) > size and -lowest[0][0] > cutoff:
                    heapq.heappop(lowest)
    if not lowest:
        raise _nothing_to_draw(earlier, seen, untranslated)
    units = [unit for _, unit in sorted(lowest, reverse=True)]
    return earlier._replace(frame=dict(frame), units=units), untranslated


def _with_current_codebook(unit: Unit, current: Sequence[Item]) -> Unit:
    """Returns a unit that was drawn before, with the questions and options that the study gives its measures now."""
    now = {item.id: item for item in current}

    def updated(item: Item) -> Item:
        is_same_task = item.id in now and now[item.id].main_measure == item.main_measure
        return item._replace(view=item.view | {"measures": now[item.id].view["measures"]}) if is_same_task else item

    return unit._replace(items=tuple(map(updated, unit.items)))


def _nothing_to_draw(sample: Sample, seen: Mapping[str, set[str]], untranslated: int) -> InputError:
    for key, known in seen.items():
        if sample.aim[key] not in known:
            cause = f"Nothing to code has the {key} '{sample.aim[key]}'"
            return InputError(cause, did_you_mean(sample.aim[key], sorted(known - {""})))
    if untranslated:
        cause = f"None of the {untranslated:,} items can be shown in {sample.aim['shown_in']}"
        return InputError(cause, "Import or run their translations, or leave --shown-in out")
    if seen:
        return InputError(f"No answer that the analysis keeps matches all of '{sample.name}'", "Aim more widely")
    translated = f", in or translated into {sample.aim['shown_in']}" if "shown_in" in sample.aim else ""
    return InputError(
        f"There are no answers to code for {sample.kind} yet",
        f"Coders need the answers' text{translated}: run the study, or import answers",
    )
