"""What `plan` says about the reading of replies."""

from collections.abc import Iterator

from slantwise.core.wording import count
from slantwise.languages import language_name
from slantwise.pipeline.history import History
from slantwise.replies.refusals import can_screen
from slantwise.runner.plan import make_plan
from slantwise.study.design import Design


def reading_advice(history: History, *, has_calls: bool) -> Iterator[str]:
    """Call it after the plan is made, since making it gathers what an upgraded study is offered."""
    design = history.audit.design
    if unscreened := _unscreened(design):
        yield (
            f"Refusals cannot be found in {', '.join(map(language_name, unscreened))}, so they will be judged as "
            "answers and their rate will not be measured. Set screen: judge, or have the answers translated into "
            "English, Chinese or Japanese."
        )
    if design.reader and has_calls:
        yield f"{design.reader.name} reads the replies that the rules cannot. Each is planned once that reply is in."
    if (offers := sorted(history.audit.upgrade.offers)) and not history.waves.is_closed(history.wave):
        held = make_plan(history.works(), history.calls, None)
        whole = make_plan(history.audit.refreshed().works(history.imports, history.other_waves), history.calls, None)
        if more := whole.calls - held.calls:
            is_priced = all(row.cost is not None for row in whole.rows)
            cost = f"about ${whole.cost - held.cost:,.2f}" if is_priced else "at a price that is not known"
            yield (
                f"An earlier release ran this study, and today's rules would add {count(more, 'call')} ({cost}), "
                f"because {'; '.join(offers)}. They are made only if you set refresh: true."
            )


def _unscreened(design: Design) -> list[str]:
    """Answers are translated into the baseline, and those in the baseline into every other language."""
    if not design.questions or (design.spec.screen == "judge" and design.judges):
        return []
    baseline, *others = design.languages
    targets = {baseline: others} | {code: [baseline] for code in others}
    return [
        code
        for code in design.languages
        if not can_screen(code) and not (design.translator and any(map(can_screen, targets[code])))
    ]
