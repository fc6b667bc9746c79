"""What `plan` says about the reading of replies, and about params that a host ignores."""

from collections.abc import Iterator

from slantwise.languages import language_name
from slantwise.pipeline.history import History
from slantwise.providers.params import ignores_temperature
from slantwise.replies.refusals import can_screen
from slantwise.study.design import Design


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


def notes_on_params(design: Design) -> list[str]:
    """Returns a note for each model whose temperature has no effect."""
    return [
        f"DeepSeek ignores the temperature of {name}, because its thinking is on by default. For the temperature to "
        "count, add thinking: {type: disabled} to its params."
        for name in dict.fromkeys(each.name for each in design.roster.endpoints if ignores_temperature(each))
    ]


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
