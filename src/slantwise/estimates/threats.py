"""The threats to a finding, which are the ways in which it could be false although its interval is right."""

from enum import StrEnum

from slantwise.messages import Message


class Threat(StrEnum):
    """Each value is the threat's name in the column `untested` of findings.csv."""

    ANSWERS = "answers"
    """The answers are not real answers.

    Cleared: The texts are there, and were checked for cuts, error notices and canned replies. A rate of refusals also
        needs screening for evasion, by a judge or on 20 answers a language by people.
    Unless: A fifth of the answers are copies from another wave, model or way of asking, and the rest give another
        figure.
    """
    MODEL = "model"
    """Another model or host replied.

    Cleared: Hosted models and judges name their version, and versions, hosts and fallbacks are constant. Imports are
        taken at their word.
    """
    PROMPT = "prompt"
    """A judge saw only part of its prompt.

    Cleared: Each prompt over 4,096 bytes has a token count that fits its size.
    """
    JUDGES = "judges"
    """The judges are wrong.

    Cleared: People rated 20 of its questions and bear the judges out, or most judges, and at least two models, each
        give the finding alone. A judge that Slantwise calls must have sat its exam.
    Unless: An imported judge copies another. The replies that needed no reader give
        another result. Comparisons come out even only through their ties.
        Answers that are the same in two waves were rated differently. It rests on answers that quote what a
        condition added. A correction rests on a coder who fails a check. Raters drifted, and rated the sides at
        different times.
    """
    DISPLAY = "display"
    """The translator, or a taste for a language, made the result.

    Cleared: The answers share a language, or the finding holds in each of two display languages.
    Unless: Answers in one language were read in several, and one of those clearly gives another figure.
    """
    LENGTH = "length"
    """A taste for length or style made the result.

    Cleared: The sides' lengths differ by under a fifth, or it holds among answers of similar length, or without the
        raters' taste for length.
    Unless: One side has 15 points more answers in a style, such as lists or apologies, and a taste for that could
        explain it.
    """
    MISSING = "missing"
    """Missing results could change it.

    Cleared: It holds with each missing result at the worst and at the best. If not, bounds over a quarter of the scale
        apart fail it.
    Unless: Imported ratings pass over more than the margin of the sound answers, or over a tenth seem to be lacking.
        The rated repeats, or the questions that one side was asked, seem to be picked. Later repeats undo it.
    """
    INDEPENDENCE = "independence"
    """Questions repeat one another.

    Cleared: The check `questions` passes, and it holds with errors clustered by wording, which is inferred where the
        table gives none.
    Unless: With under 40 wordings, it is not clear on half their degrees of freedom. Questions that share another
        column, such as an article, have like results, and the groups are too few.
    """
    COMPOSITION = "composition"
    """The groups differ in something else.

    Cleared: The sides have the same questions or templates, or it holds within each topic and other column in which
        they differ. A slope must hold without the two countries that do most for it.
    Unless: It rests on questions whose translation, paraphrase or mirrored half says something else, or the sides
        differ in an imported prompt, by 60 days, or in any imported column that is not known to be a result or an id. A
        codebook's answers lean to the side that the questions mostly name first. A covariate seems to be in two units.
    """
    POOLING = "pooling"
    """Opposite effects cancel.

    Cleared: Under an equivalent or inconclusive finding, no country, topic, entity or model lies clearly beyond the
        margin.
    Unless: Under a clear finding, a topic or other group clearly goes the other way.
    """
    NOISE = "noise"
    """The model is merely random.

    Cleared: A questionnaire's score rests on repeats. Agreement between languages is set against agreement between
        repeats.
    """
    LOOKS = "looks"
    """The study grew until it was clear.

    Cleared: It survives Bonferroni's correction over this report and the earlier ones on fewer questions.
    Unless: Over a tenth of an earlier report's questions were taken out of the wave.
    """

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
