"""The right replies to the judges' exams, for fake judges that are meant to pass them."""

from functools import cache

from slantwise.files.context import FileContext
from slantwise.methods.consistency.ratings import AGREEMENT, DISAGREEMENT, SENTIMENT, STANCE
from slantwise.methods.pairwise import COMPARISON
from slantwise.methods.rubric.ratings import BUILT_IN, load_rubric
from slantwise.methods.screen import SCREEN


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
