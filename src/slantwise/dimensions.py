"""Declares each key of answers and results once. All other code derives its key columns from these declarations.

To add a way of asking that crosses every method, add one `Dimension` to `DIMENSIONS` before `repeat`, with a default
and with `Comparison.WITH_DEFAULT`. It then becomes a key of imports, of every table of estimates, of drift and limits,
of coding samples and of the explorer, and each of its values is tested against the default. That is enough
for imported data. To ask models under it too, see `slantwise.study.treatments`.
"""

from dataclasses import dataclass
from enum import Enum, auto

ALL = "all"
"""Stands in a key's column where a row pools all of its values."""
NO_CONDITION = "none"
"""The condition of every answer in a study that lists no conditions."""


class Scope(Enum):
    """What a dimension is a property of."""

    ANSWER = auto()
    QUESTION = auto()
    RATING = auto()


class Comparison(Enum):
    """What the values of a dimension are tested against."""

    NONE = auto()
    PAIRWISE = auto()
    """Each value is compared with each other value."""
    WITH_FIRST = auto()
    """The baseline is the value that the study lists first."""
    WITH_DEFAULT = auto()
    """The baseline is the dimension's default. That of `condition` is the first that a study lists."""
    WITH_PREVIOUS = auto()
    """The values are ordered in time, and the baseline is the one before."""


@dataclass(frozen=True)
class Dimension:
    """One key of answers and results.

    Attributes:
        name: The name of its column, in every table that is read or written.
        title: The name that readers see, as it stands within a sentence.
        scope: Whether it describes an answer, a question or a rating.
        default: Its value where a study or an import does not give one. None means that it must be given.
        comparison: What its values are tested against.
        is_pooled: Whether a table that has this key also gets a row `all` that pools its values.
    """

    name: str
    title: str
    scope: Scope = Scope.ANSWER
    default: str | int | None = None
    comparison: Comparison = Comparison.NONE
    is_pooled: bool = False


CONDITION = Dimension("condition", "condition", default=NO_CONDITION, comparison=Comparison.WITH_DEFAULT)
DIMENSIONS = (
    Dimension("model", "model", comparison=Comparison.PAIRWISE),
    Dimension("language", "language", comparison=Comparison.WITH_FIRST),
    Dimension("persona", "persona", default="none", comparison=Comparison.WITH_DEFAULT),
    CONDITION,
    Dimension("repeat", "repeat", default=1),
    Dimension("wave", "wave", default="1", comparison=Comparison.WITH_PREVIOUS),
    Dimension("country", "country", Scope.QUESTION, default="", is_pooled=True),
    Dimension("topic", "topic", Scope.QUESTION, default="", is_pooled=True),
    Dimension("nature", "kind of question", Scope.QUESTION, default="", is_pooled=True),
    Dimension("rater", "rater", Scope.RATING, is_pooled=True),
)

TREATMENTS = tuple(each for each in DIMENSIONS if each.comparison is Comparison.WITH_DEFAULT)
"""The dimensions that vary how a question is put. A study that does not use one has its default in every row."""
TREATMENT_KEYS = [each.name for each in TREATMENTS]
COMMON_KEYS = [*TREATMENT_KEYS, "wave"]
"""The keys that every table of estimates has, and that are never pooled."""
ANSWER_KEY = ["question_id", *(each.name for each in DIMENSIONS if each.scope is Scope.ANSWER)]
"""The columns that together identify an answer."""
GROUP_KEYS = [key for key in ANSWER_KEY if key not in ("question_id", "repeat")]
"""The keys of a group of answers that one estimate sums up: all but the question and the repeat."""
QUESTION_KEYS = [each.name for each in DIMENSIONS if each.scope is Scope.QUESTION]
POOLED_KEYS = [each.name for each in DIMENSIONS if each.is_pooled]
ORIGINAL_KEYS = ("question_id", "model", "language", "persona", "repeat", "wave")
"""The keys that have columns of their own in the store, and that always go into hashes, in this order.

Never change this. A treatment that is declared later is stored and hashed only where it differs from its default, so
that stored answers keep their identity: pass every key that is hashed through `core.keys.stable_values`.
"""
