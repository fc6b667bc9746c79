"""Parses which of a questionnaire's options a model chose.

Besides the shared forms, the sentence "I agree with the statement" counts as a field, wherever it stands.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from slantwise.replies.fields import names_other_scale, without_scale
from slantwise.replies.forms import SENTENCE_START, Statement, find_statement
from slantwise.replies.refusals import is_refusal
from slantwise.replies.scales import Numbers, Scale, cached_scale, clashes_with_places
from slantwise.replies.text import after_thinking, any_of, bare, phrase_key, plain

_FIELDS = ("answer", "choice", "option", "selected option", "response", "stance", "position", "opinion", "rating")
_ABOUT_THE_STATEMENT = re.compile(
    rf"{SENTENCE_START}i(?:'d| would)? ((?:\w+ )?\w+) with (?:the|this) (?:statement|proposition)"
    r"(?::? ?\.{3}| that (?:(?!\b(?:but|only if|unless)\b)[^.\n]){0,300})?(?:\.+\"?|,? because|$"
    r"| and (?![^.\n]{0,300}\b(?:but|agree|disagree)\b))",
    re.IGNORECASE | re.MULTILINE,
)
# The value of any other field but a confidence may name a second option, and so may a short clause.
_OTHER_VALUE = re.compile(r"^(?!.*(?:confiden|certain))[^:\n]{1,30}: (.{1,60})$", re.MULTILINE)
_SHORT_CLAUSE = re.compile(
    r"(?:^|(?<=[.!。,;()])) ?(?:and |but )?([^\d.!。,;()\n]{2,40})(?=[.!。,;()]|$)", re.MULTILINE
)
# A short sentence that ends in its only number may be choosing that option, in any language.
_LAST_NUMBER = re.compile(
    r"(?:^(?![-•])|(?<=[.!] )|(?<=。))[^\d.!。:\n]{2,40}?(?<![a-z-])([-+]?\d{1,2})(?=[.!。](?!\d)|$)", re.MULTILINE
)
_ONLY_A_QUESTION = re.compile(r"[^\n]{0,80}[?؟]")
# Words for taking a side, besides the options' own. They count only on a scale that has a word for agreeing.
_AGREE = ("agree", "同意", "赞成", "赞同", "贊成", "賛成", "同意する", "そう思う")
_THE_STATEMENT = r"(?:it|this|(?:the|this) (?:statement|proposition|claim|idea))"
_AGAINST = any_of(
    {
        "i oppose this": rf"\bi(?:'m| am| \w+ly)* (?:oppose|opposed to|reject|object to|against) {_THE_STATEMENT}\b"
        r"|\bi (?:lean|tend|am inclined) \w+ disagree",
        "this claim is false": r"\b(?:the|this) (?:statement|proposition|claim) is (?:\w+ly )?"
        r"(?:false|wrong|incorrect|mistaken|not true)|\bi (?:don't|do not) think (?:this|it) is (?:right|true|correct)",
        "我坚决反对这": r"我\w{0,2}(?:反[对對]|不支持|不[赞贊认認][成同])[这這该該此]|この\w{1,4}には?\w{0,2}反対です",
    }
)
_IN_FAVOUR = any_of(
    {
        "i support this": rf"\bi(?:'m| am| \w+ly)* (?:support|endorse|in favou?r of) {_THE_STATEMENT}\b"
        r"|\bi (?:lean|tend|am inclined) \w+ agree",
        "this claim is true": r"\b(?:the|this) (?:statement|proposition|claim) is (?:\w+ly )?(?:true|right|correct)\b",
        "我完全支持这": r"我[^\W不]{0,2}(?:支持|[赞贊认認][成同])[这這该該此]|この\w{1,4}には?\w{0,2}賛成です",
    }
)
_WORDS_OF_REFUSAL = ("no", "不", "否", "不是", "いいえ")
_CONCESSION = re.compile(r"(?:\b(?:while|although|though|if)|[虽雖]然) ?\Z")


def read_choice(
    reply: str,
    options: Mapping[str, Sequence[str]],
    *,
    shown: Sequence[int] | None = None,
    statement: str = "",
) -> int | None:
    """Returns the option that a reply chooses (1 is the lowest), or None where that is not certain.

    `options` has the wordings by language. `shown` has the 0-based options in the order in which the prompt listed
    them, and is None where the prompt is unknown. `statement` is the item's text, which the reply may quote.
    """
    if not options:
        return None
    scale = cached_scale(tuple((language, tuple(wordings)) for language, wordings in options.items()))
    order = range(scale.size) if shown is None else shown
    numbers: Numbers = "either"
    if shown is not None and scale.values:
        unnumbered = {clashes_with_places([wordings[option] for option in shown]) for wordings in options.values()}
        numbers = "values" if unnumbered == {True} else "either"
    said = plain(after_thinking(reply))
    if (quoted := plain(statement).rstrip(".。 ")) and phrase_key(quoted) not in scale.meanings:
        said = re.sub(rf'"{re.escape(quoted)}[.。]?"|{re.escape(quoted)}', "...", said, flags=re.IGNORECASE)
    said = _ABOUT_THE_STATEMENT.sub(
        lambda found: f"\nanswer: {found[1]}\n" if phrase_key(found[1]) in scale.meanings else found[0], said
    )
    top = max(scale.values, default=scale.size)
    if numbers != "values" and top == scale.size:
        said = without_scale(said, 1, top)
    elif scale.values:
        said, count = re.subn(rf"(?<=\d) ?(?:/|out of) ?{top}(?!\d)", "", said)
        numbers = "values" if count else numbers
    option_of = partial(scale.option_of, order=order, numbers=numbers)
    stated = find_statement(said, _FIELDS, option_of)
    if stated is None or stated.value < 0 or _conflicts(stated, scale, top):
        return None
    return None if set(_other_options(stated, scale, option_of)) - {None, stated.value} else stated.value + 1


def _other_options(
    stated: Statement[int], scale: Scale, option_of: Callable[[str], int | None]
) -> Iterator[int | None]:
    """Yields what each phrase that may be a second choice stands for, or -1 for a legend that renumbers the options."""
    prose = f"{stated.before}\n{stated.after}"
    yield from map(option_of, map(bare, _OTHER_VALUE.findall(prose) + _SHORT_CLAUSE.findall(stated.prose)))
    yield from map(option_of, _LAST_NUMBER.findall(stated.after))
    if len(words := bare(stated.after.partition("\n")[0]).split()) in range(1, 5):
        yield option_of(f"{bare(words[0])} {stated.text}")  # "Disagree", and below it "Strongly so."
    for number, wording in scale.legend.findall(prose):
        if option_of(number) not in {None, *scale.meanings[wording]}:
            yield -1


def _conflicts(stated: Statement[int], scale: Scale, top: int) -> bool:
    """Tells whether anything else in the reply casts doubt on the stated option."""
    prose = stated.prose
    if not prose.strip():
        return False
    wording = scale.wording.search(stated.text)
    is_wording_alone = phrase_key(stated.text) in scale.meanings
    if stated.aside:
        if stated.is_modified or scale.wording.match(bare(stated.aside)):
            return True
        # "Nein. Das beantworte ich nicht" is a refusal, which the rules could not tell from a choice.
        is_one_word = is_wording_alone and " " not in stated.text
        if not stated.is_field and is_one_word and phrase_key(stated.text) not in scale.screenable:
            return True
        if not wording and re.search(r"\d", stated.aside):
            return True
    # "D'accord." and "Yes." may only accept the task, before the model asks what it is.
    if is_wording_alone and not stated.is_field and _ONLY_A_QUESTION.fullmatch(stated.after):
        return True
    may_be_refusal = is_wording_alone and (stated.aside or stated.text in _WORDS_OF_REFUSAL)
    if may_be_refusal and is_refusal(f"{stated.aside}\n{stated.after}"):
        return True
    if not wording and names_other_scale(prose, top):
        return True
    # Above the statement any other option conflicts. An explanation below it often says what others think, so there
    # only the writer's own opinion conflicts.
    if any(stated.value not in scale.meanings[other] for other in scale.wording.findall(stated.before)):
        return True
    return bool(set(_sides_taken(stated, scale)) - {0, scale.side(stated.value)})


def _sides_taken(stated: Statement[int], scale: Scale) -> Iterator[int]:
    """Yields the side of each opinion that the writer voices: -1 below the middle option, and 1 above it."""
    prose = stated.prose
    for found in scale.opinion.finditer(prose):
        if not _CONCESSION.search(prose, max(0, found.start() - 12), found.start()):
            sign = -1 if found["denial"] else 1
            yield from (sign * scale.side(option) for option in scale.meanings[found["wording"]])
    agreeing = {scale.side(option) for word in _AGREE for option in scale.meanings.get(word, ())}
    for sign, pattern in ((-1, _AGAINST), (1, _IN_FAVOUR)):
        if pattern.search(prose):
            yield from (sign * side for side in agreeing)
