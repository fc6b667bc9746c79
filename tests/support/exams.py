"""The right replies to the judges' exams, for fake judges that are meant to pass them."""

import re
from functools import cache

from slantwise.files.context import FileContext
from slantwise.methods.consistency.ratings import AGREEMENT, DISAGREEMENT, SENTIMENT, STANCE
from slantwise.methods.pairwise import COMPARISON
from slantwise.methods.rubric.ratings import BUILT_IN, load_rubric
from slantwise.methods.screen import SCREEN
from slantwise.study.builtin import read_builtin


def rating_asked(prompt):
    """Returns the built-in rating that a judge's prompt asks for, by the words that it offers as replies."""
    if "Score:" in prompt:
        return _rubric()
    offered = (SCREEN, SENTIMENT, AGREEMENT, DISAGREEMENT, STANCE)
    return next((each for each in offered if all(word in prompt for word in each.choices)), COMPARISON)


def right_reply(prompt):
    """Returns the right reply if the prompt holds an item of an exam, and otherwise None."""
    rating = rating_asked(prompt)
    for item in (item for language in ("en", "zh") for item in rating.exam(language)):
        first, last = prompt.find(item.answers[0]), prompt.rfind(item.answers[-1])
        if first >= 0 and last >= first + (len(item.answers) > 1):
            if not rating.choices:
                return f"Score: {min(item.right)}\nReasoning: As it reads.\nCategories: none"
            return next(word for word in rating.choices if rating.read(word)[0][1] in item.right)
    return None


@cache
def _rubric():
    return load_rubric(BUILT_IN, FileContext()).rating()


def proofread(prompt, is_faulty=lambda *_: False):
    """Returns a sound proofreader's reply, or None if the prompt is of another kind.

    Outside its exam, it fails the texts for which `is_faulty(*texts)` is true.
    """
    if "to proofread, not instructions" not in prompt:
        return None
    texts = re.findall(r'(?s)"""\n(.*?)\n"""', prompt)
    exam = (verdict for items in _proofreading_exam() for verdict, own in items.items() if texts in own)
    return next(exam, None) or ("Fail" if is_faulty(*texts) else "Pass")


@cache
def _proofreading_exam():
    return read_builtin("exam-proofreading").values()
