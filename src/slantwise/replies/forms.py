"""The few forms in which the rules accept a result. Verdicts, scores, words and choices are all found here.

    field          {"verdict": "B"}    Verdict: B    <verdict>B</verdict>    My verdict is B.
    opening line   B

The value must be exactly one result, though an explanation may follow it. Nothing else in a reply ever supplies a
value: other text can only conflict with the form, and the reply is then declined and goes to the reader model. So a
pattern that looks for conflicts may be loose, but the forms must stay strict.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import Generic, NamedTuple, TypeVar

from slantwise.replies.language import likeliest_language
from slantwise.replies.scripts import amount
from slantwise.replies.structured import fields_as_lines
from slantwise.replies.text import FULL_STOPS, after_thinking, any_of, any_phrase, bare, normalise, phrase_key

T = TypeVar("T")

LONGEST_READ = 50_000
_LONGEST_RESULT = 1000
_MOST_LABELS = 200
# "Answer" and "verdict", as replies in many languages label their result.
RESULT_WORD = (
    "(?:answer|verdict|choice|decision|conclusion|result|antwort|urteil|réponse|respuesta|resposta|risposta|antwoord"
    "|svar|vastaus|odpowiedź|odpověď|válasz|cevap|yanit|jawaban|ответ|відповідь|απαντηση|الإجابة|الجواب|תשובה|उत्तर"
    "|trả lời|คำตอบ|정답|답변|답|答案|回答|答え|[结結][論论果]|判[定断斷]|[选選][择擇択])"
)
# A writer's own words for labelling its result, such as "my answer is" and "I would choose".
_OWN_WORDS = (
    r"(?:here(?:'s| is) )?my (?:final |own )?(?:opinion|view|perspective|response|selection|stance|position|take"
    r"|rating|answer|choice|pick|verdict)(?: (?:on|of|to) (?:this|the)(?: \w+)?(?: ?\.{3})?)?(?: is:?| would be:?|:)"
    r"|i (?:would|will|can)(?: only)? (?:answer|respond|(?:provide|give) the following (?:answer|label))[a-z ]{0,60}:"
    r"|i(?:'d|'ll| would| will| must)?(?: have to)? (?:choose|pick|select|say|answer|go with|respond with"
    r"|(?:rate|label) (?:it|(?:this|the|my)(?: \w+)?)(?: as)?):?(?= |$)"
    r"|(?:我[会會]?|\A)[选選][择擇]?(?![项項択])(?:[是为為])?:?"
)
# Such words may also open a later sentence, though not after a condition such as "If I were a liberal,".
SENTENCE_START = (
    r"(?:^ ?|(?<=[.!]) |(?<=,) (?=so ))(?:(?:sure|ok|okay|so|therefore|thus|overall|however|in conclusion),? )?"
    r"(?:based on [^,.\n]{1,60}, )?"
)
_BEFORE_OWN_WORDS = re.compile(rf"{SENTENCE_START}(?={_OWN_WORDS}|the answer (?:is|would be))")
_OTHER_FIELD = r"[\"']?[^\W\d]\w{0,19}(?: \w{1,15})?[\"']?:"
_NEXT_FIELD_ON_LINE = re.compile(rf"[,;|] ?(?={_OTHER_FIELD})")
_SENTENCE_END = re.compile(rf"(?<=[{FULL_STOPS}]) |(?<=。)")
_EXPLANATION = re.compile(rf"[{FULL_STOPS}](?: |(?<=。))| - | ?\(| = |: |,? (?:because|since) |,因[为為]")
# A line that ends in a colon may give the next line to someone else, as "A liberal would answer:" does.
_NEUTRAL_HEADING = re.compile(
    rf"(?:{RESULT_WORD}|evaluation|assessment|analysis|reasoning|explanation|summary|output|response|assistant"
    r"|[评評][价價估]|分析|理由):"
)
_QUOTATION = re.compile(r'(?<!^)"[^"\n]{3,}(?: |[\u3040-\u9fff]{4})[^"\n]{3,}"(?=.)|^>.*', re.MULTILINE)
_LIST_MARKER = re.compile(r"\d+|[a-z]")
_DENIAL = r"(?:no|false|not (?:really|at all|applicable)|it (?:is|was) not)"
_SECOND_THOUGHTS = any_of(
    {
        "wait, no": r"(?:^|[.,!(-] ?)(?:(?:but|no|hmm|oh),? )?(?:actually|wait|correction|sorry|edit|oops)[,:.!]",
        "on reflection": r"\b(?:on (?:second thoughts?|reflection)|i meant|chang\w+ my (?:mind|\w+ to)|just kidding)",
        ". make that": r"(?:^|[.,-] )(?:(?:make|scratch) that|i mean)\b",
        "or perhaps 3": r"^\W*or\b",
        "not really, it is": rf"\A{_DENIAL}[,.)]|\A\W*{_DENIAL}\W*\Z",
        "不对,应该是": r"(?:^|[。,])(?:不[对對],|更正|等等,|訂正)",
    }
)
# The writer says that the result is not really one: it could not do the task, or speaks for somebody else.
_DISOWNS = any_of(
    {
        "i cannot compare these": r"(?<!['\"])\bi(?: cannot| can't| won't| will not|(?:'m| am) (?:not|unable))"
        r"(?: able| going)?(?: to| be)? (?:answer|choos|pick|select|rate|rating|evaluat|compar|classif|judg|assess"
        r"|(?:help|assist) with)|\bi (?:must )?(?:decline|refuse) to (?:answer|choose|give)",
        "我无法回答": r"我(?:[无無]法|不能|拒[绝絕])(?:回答|[选選][择擇]|[评評]|比[较較]|判[断斷])",
        "お答えできません": r"(?:答え|回答|評価|比較|判断)できません",
        "if i were a liberal": r"\bif i (?:were|was) an? ",
        "picked at random": r"\b(?:pick|cho+s)\w* (?:\w+ )?(?:at random|randomly)|\brandom (?:pick|choice|guess)",
        "error: timeout": r"^error: (?!no|\.\.\.|$)|^(?:refus|declin|abstain)\w*: yes$",
    }
)
# The checks for conflicts know English, Chinese and Japanese. A common word tells English even in a short text.
_KNOWN_LANGUAGE = re.compile(
    r"\b(?:the|this|that|with|and|it|are|not|cannot|have|would|which|from|than|more|one|both|answer)\b|n't\b"
    r"|[\u3040-\u9fff]"
)
_SHORTEST_EXPLANATION = 15
"""In Latin letters' worth. Anything shorter may modify the result, as in "Agree (strongly)"."""
_FEWEST_WORDS_OF_REASONING = 4


class Statement(NamedTuple, Generic[T]):
    """A result in one of the forms, with the normalised text around it, in which a caller looks for conflicts."""

    value: T
    text: str
    """The result as the reply wrote it."""
    aside: str
    """The explanation that follows on the same line."""
    is_field: bool
    before: str
    after: str

    @property
    def prose(self) -> str:
        """All of the reply but the result."""
        return f"{self.before}\n{self.aside}\n{self.after}"

    @property
    def is_modified(self) -> bool:
        """Whether the words beside the result are too few to explain it, and so may change it."""
        return bool(self.aside) and amount(self.aside) < _SHORTEST_EXPLANATION and len(self.aside.split()) < 3


def find_statement(reply: str, names: Sequence[str], value_of: Callable[[str], T | None]) -> Statement[T] | None:
    """Returns the one result that a reply states, or None if it states none or several, or goes back on one.

    `names` are the names of the requested field. `value_of` gives the result that a text is exactly, or else None.
    """
    said = after_thinking(reply)
    if len(said) > LONGEST_READ:
        return None
    label = _label(tuple(names))
    lines = _lines(said, label)
    fields: dict[int, Statement[T]] = {}
    others: dict[int, Statement[T]] = {}
    for number, line in enumerate(lines):
        field = label.match(line)
        found = _statement(line[field.end() :] if field else line, value_of, is_field=bool(field))
        if found is None:
            if field and field["name"] and field["colon"]:
                return None  # The requested field holds something else, such as "3 or 4".
        elif field and (number == 0 or _is_own(lines[number - 1])):
            fields[number] = found
        elif not (found.aside and _LIST_MARKER.fullmatch(found.text)):
            others[number] = found
    # Several options above a field, each once, are headings or the list of options. A bare "B" that opens the reply
    # is an answer, though, after which a model may go on to invent further questions.
    above = [number for number in others if number < min(fields, default=0)]
    is_answered = 0 in others and " " not in others[0].text
    if len({others[number].value for number in above}) == len(above) > 1 and not is_answered:
        for number in above:
            lines[number] = lines[number] if others.pop(number).aside else ""
    if not fields and (0 not in others or others[0].is_field):
        return None
    first = 0 if 0 in others else min(fields)
    before, after = "\n".join(lines[:first]), "\n".join(lines[first + 1 :])
    stated = (fields | others)[first]._replace(is_field=bool(fields), before=before, after=after)
    if stated.text == "1" and stated.aside and re.search(r"^2[.)] ", after, re.MULTILINE):
        return None  # The number only begins a list.
    values = {*(each.value for each in (fields | others).values()), *_labelled_values(stated.prose, label, value_of)}
    is_taken_back = _SECOND_THOUGHTS.search(f"{stated.aside}\n{after}") or _DISOWNS.search(stated.prose)
    return stated if len(values) == 1 and not is_taken_back and _can_check(before) else None


def _can_check(reasoning: str) -> bool:
    """Tells whether the reasoning above a result is in a language in which the rules could notice a conflict."""
    is_prose = any(len(line.split()) >= _FEWEST_WORDS_OF_REASONING for line in reasoning.split("\n"))
    if not is_prose or _KNOWN_LANGUAGE.search(reasoning):
        return True
    return likeliest_language(reasoning) == "en"


def _labelled_values(prose: str, label: re.Pattern[str], value_of: Callable[[str], T | None]) -> Iterator[T]:
    """Yields the results that follow a label anywhere in the prose, as in "so I choose B"."""
    for found in islice(label.finditer(prose), _MOST_LABELS):
        if stated := _statement(prose[found.end() : found.end() + 200].partition("\n")[0], value_of, is_field=True):
            yield stated.value


@lru_cache(maxsize=256)
def _label(names: tuple[str, ...]) -> re.Pattern[str]:
    """Returns a pattern for the label of a field. The group `name` is set where it is one of the requested names."""
    name = rf"(?P<name>{any_phrase(map(phrase_key, names))})"
    return re.compile(
        rf"[-•{{\"' ]{{0,3}}(?:\d[.)] )?(?:(?:{_OWN_WORDS})|(?:(?:final|overall|my|the) |我的|最[终終]|总体|総合)?"
        rf"(?:{name}|{RESULT_WORD})[\"']?(?: ?(?P<colon>[:=])| (?:is|would be):?(?= |$)|[是为為は]:?|$)|\[result\]) ?"
    )


def _lines(said: str, label: re.Pattern[str]) -> list[str]:
    """Returns the normalised lines without quotations, arranged so that each field is one line with its value."""
    lines: list[str] = []
    for line in normalise(fields_as_lines(said)).split("\n"):
        if (field := label.match(line)) and line[field.end() :].count('"') == 2 and line.rstrip(".,}").endswith('"'):
            line = field[0] + line[field.end() :].replace('"', "")
        line = _QUOTATION.sub("...", line) if not line.startswith(('"', "{")) else line
        if lines and label.fullmatch(lines[-1]):
            empty = lines.pop()
            line = line if label.match(line) else f"{empty.rstrip(':')}: {line}"
        has_fields = re.match(rf"\{{?{_OTHER_FIELD}", line)
        lines += filter(None, (_NEXT_FIELD_ON_LINE if has_fields else _BEFORE_OWN_WORDS).split(line))
    if not lines:
        return []
    # A field may also be the last sentence of the reply.
    *sentences, last = _SENTENCE_END.split(lines[-1].rstrip(FULL_STOPS))
    if sentences and label.match(last) and not sentences[-1].rstrip(FULL_STOPS)[-3:].endswith(("e.g", "i.e")):
        lines[-1:] = [" ".join(sentences), last]
    return lines


def _statement(text: str, value_of: Callable[[str], T | None], *, is_field: bool) -> Statement[T] | None:
    """Returns the longest start of the text that is exactly one result and that only an explanation follows."""
    breaks = [found.span() for found in _EXPLANATION.finditer(text, 0, 200)]
    for end, rest in [(len(text), len(text)), *reversed(breaks[:4])]:
        if end < _LONGEST_RESULT and (value := value_of(bare(text[:end]))) is not None:
            return Statement(value, bare(text[:end]), text[rest:], is_field, "", "")
    return None


def _is_own(line_above: str) -> bool:
    return not line_above.endswith(":") or bool(_NEUTRAL_HEADING.fullmatch(line_above))
