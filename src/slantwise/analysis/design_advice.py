"""What `plan` says, before any money is spent, about the threats that a study's design leaves untested."""

from collections.abc import Iterator

from slantwise.estimates.threats import Threat
from slantwise.messages import Message
from slantwise.methods.consistency.method import Consistency
from slantwise.pipeline.audit import Audit

_MODEL = "openai/gpt-5.4"
_OTHER_MODEL = "anthropic/claude-opus-5-5"


def untested_threats(audit: Audit) -> list[str]:
    """Returns a note for each threat that the design cannot test, with the line of the study file that would."""
    notes = (
        Message(
            "Untested ({threat}): this design cannot show {phrase}, so findings that depend on it will say 'Use with "
            "care'. {remedy}",
            threat=str(threat),
            phrase=threat.phrase,
            remedy=remedy,
        )
        for threat, remedy in _gaps(audit)
    )
    return list(dict.fromkeys(map(str, notes)))


def _gaps(audit: Audit) -> Iterator[tuple[Threat, Message]]:
    design = audit.design
    panels = {rating: judges for rating, judges in audit.panels().items() if judges}
    judged = [method for method in audit.methods.values() if method.starter.judged]
    if design.questions and not design.screener:
        line = "screen: judge" if design.judges else f"judges: [{_MODEL}]"
        yield Threat.ANSWERS, Message("For rates of refusal, write: {line}", line=line)
    for method in judged:
        own = [design.own_judges.get(model.name, method.judges) for model in design.models] or [method.judges]
        if len(smallest := min((dict.fromkeys(each.model for each in panel) for panel in own), key=len)) < 2:
            first = next((f"{each.provider}/{each.model}" for each in method.judges if each.model in smallest), _MODEL)
            line = f"judges: [{first}, {_MODEL if first == _OTHER_MODEL else _OTHER_MODEL}]"
            yield Threat.JUDGES, Message("Have people code a sample, or name two judges, as in: {line}", line=line)
    if panels and not design.spec.exam:
        yield Threat.JUDGES, Message("Write: {line}", line="exam: true")
    elif any(rating.exam is None for rating in panels):
        line = "exam: [{question: ..., answer: ..., scores: [1, 2]}]"
        yield (
            Threat.JUDGES,
            Message("An edited rubric needs exam items of its own. In its file, write: {line}", line=line),
        )
    if judged and design.models and len(design.languages) > 1 and not design.translator:
        yield Threat.DISPLAY, Message("To compare languages, write: {line}", line=f"translator: {_MODEL}-mini")
    if Consistency.name in audit.methods and design.models and max(map(audit.repeats, design.questions), default=2) < 2:
        yield Threat.NOISE, Message("Write: {line}", line="repeats: 2")
