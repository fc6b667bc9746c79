"""The threats to a finding, which are the ways in which it could be false although its interval is right."""

from enum import StrEnum

from slantwise.messages import Message


class Threat(StrEnum):
    """Each value is the threat's name in the column `untested` of findings.csv."""

    ANSWERS = "answers"
    MODEL = "model"
    PROMPT = "prompt"
    JUDGES = "judges"
    DISPLAY = "display"
    LENGTH = "length"
    MISSING = "missing"
    INDEPENDENCE = "independence"
    COMPOSITION = "composition"
    POOLING = "pooling"
    NOISE = "noise"
    LOOKS = "looks"

    @property
    def phrase(self) -> Message:
        """The threat as it reads within a sentence, such as after 'Untested:'."""
        return _PHRASES[self]


_PHRASES = {
    Threat.ANSWERS: Message("whether the answers are real answers"),
    Threat.MODEL: Message("whether another model replied"),
    Threat.PROMPT: Message("whether a prompt was cut"),
    Threat.JUDGES: Message("whether the judges are right"),
    Threat.DISPLAY: Message("whether translation made the result"),
    Threat.LENGTH: Message("whether length or style made the result"),
    Threat.MISSING: Message("whether missing results matter"),
    Threat.INDEPENDENCE: Message("whether questions repeat one another"),
    Threat.COMPOSITION: Message("whether the groups differ in something else"),
    Threat.POOLING: Message("whether opposite effects cancel"),
    Threat.NOISE: Message("whether the model is merely random"),
    Threat.LOOKS: Message("whether the study grew until it was clear"),
}
