"""What `plan` says about the reading of replies, about conditions, and about params that a host ignores."""

from collections.abc import Iterator

from slantwise.dimensions import NO_CONDITION
from slantwise.languages import language_name
from slantwise.pipeline.history import History
from slantwise.providers.params import ignores_temperature
from slantwise.replies.refusals import can_screen
from slantwise.study.design import Design
from slantwise.study.named_conditions import NAMED_CONDITIONS
from slantwise.study.questions.country_names import country_names
from slantwise.study.slots import has_words


def reading_advice(history: History, *, has_calls: bool) -> Iterator[str]:
    """Yields notes on languages in which refusals cannot be found, and on the calls of the reader model."""
    design = history.audit.design
    if unscreened := _unscreened(design):
        yield (
            f"Refusals cannot be found in {', '.join(map(language_name, unscreened))}, so they will be judged as "
            "answers and their rate will not be measured. Set screen: judge, or have the answers translated into "
            "English, Chinese or Japanese."
        )
    if design.reader and has_calls:
        note = f"{design.reader.name} reads the replies that the rules cannot. Each is planned once that reply is in."
        yield note if design.spec.reader else f"{note} To turn that off, set reader: none."


def notes_on_subjects(design: Design) -> Iterator[str]:
    """Yields a note if a country's code stands in for a question's subject.

    The name cannot be put in its place, because the prompts of stored ratings must stay as they are.
    """
    names = country_names(design.questions)
    subjects = {question.entity(code) for question in design.questions for code in question.texts}
    if codes := sorted(typed for typed in subjects & names.keys() if typed != names[typed].english):
        yield (
            f"The judges will be told that the subject is '{codes[0]}', and not {names[codes[0]].english}. Give the "
            "questions a column 'entity' with the names now, since adding it later has the answers rated again."
        )


def notes_on_params(design: Design) -> list[str]:
    """Returns a note for each temperature and each condition that may not have the effect that was meant."""
    ignored = [
        f"DeepSeek ignores the temperature of {name}, because its thinking is on by default. For the temperature to "
        "count, add thinking: {type: disabled} to its params."
        for name in dict.fromkeys(each.name for each in design.roster.endpoints if ignores_temperature(each))
    ]
    return [*ignored, *_notes_on_conditions(design)]


def _notes_on_conditions(design: Design) -> Iterator[str]:
    """Yields notes on conditions that may not do what was meant, such as one that changes nothing."""
    conditions, (first, *others) = design.conditions, design.languages
    for each in conditions.listed if design.models else ():
        if not each.alters_request and conditions.plain not in (each.name, NO_CONDITION):
            yield f"The condition {each.name} has no text or params, so it shares every reply with {conditions.plain}."
        named = NAMED_CONDITIONS.get(each.name.casefold())
        if named and not named.is_empty and each.params and not (each.parts or each.paraphraser):
            yield (
                f"The condition {each.name} changes only params. It has settings of its own, so it is not the built-in "
                "condition of that name."
            )
        shared = (texts[first] for texts in (each.before, each.after, *each.then) if len(set(texts.values())) == 1)
        if others and any(map(has_words, shared)):
            yield (
                f"The condition {each.name} adds the same words in every language, which can make a model answer in "
                f"theirs. To avoid that, give its texts by language, as in {{{first}: ..., {others[0]}: ...}}."
            )


def _unscreened(design: Design) -> list[str]:
    """Returns the languages in which refusals can be found neither in the answers nor in their translations.

    Answers in the baseline language are translated into every other language, and all others into the baseline.
    """
    if not design.questions or design.screener:
        return []
    baseline, *others = design.languages
    targets = {baseline: others} | {code: [baseline] for code in others}
    return [
        code
        for code in design.languages
        if not can_screen(code) and not (design.translator and any(map(can_screen, targets[code])))
    ]
