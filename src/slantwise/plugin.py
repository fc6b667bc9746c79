"""The public names that a package needs to add a method to Slantwise.

A plugin subclasses `Method`, and lists the class under the entry point group `slantwise.methods`, by the same name as
the class's `name`:

    [project.entry-points."slantwise.methods"]
    mirror = "mirror_method:Mirror"

Once the package is installed, a study can say `methods: [mirror]`. "Adding a method" in docs/architecture.md says what
the class declares and what it gets in return.

Wherever a sentence or a label is asked for, a plain string will do, and is shown as it is. A `Message` also formats its
numbers for the reader's locale. `Words` has one whole sentence for each conclusion. A check of the plugin's own is a
`Check` with a new `CheckKind`, in the `checks` of its `Analysis`.
"""

from slantwise.core.charts import Dots
from slantwise.core.observations import Observations, won_by
from slantwise.core.phrases import evidence
from slantwise.core.rating import FIRST_SCORE, WINNER, Answer, Coding, ExamItem, Labels, Measure, Rating, Scale, Task
from slantwise.core.statuses import Level
from slantwise.estimates.analysis import Analysis
from slantwise.estimates.check import Bearing, Check
from slantwise.estimates.check_kinds import CheckKind
from slantwise.estimates.claim import PERCENT, Claim, Headline, Words
from slantwise.estimates.estimator import Estimator
from slantwise.estimates.quantity import Quantity
from slantwise.estimates.result import Result, latest_results
from slantwise.estimates.source import Against, Source
from slantwise.estimates.threats import Threat
from slantwise.messages import Message, fixed, percent, plural
from slantwise.methods.base import Method, MethodOptions, Starter
from slantwise.methods.pairwise import PairwiseMethod, PairwiseOptions, read_winner
from slantwise.stats.estimate import Estimate
from slantwise.study.design import Design
from slantwise.study.prompts import Prompt
from slantwise.study.questions.question import Question

__all__ = [
    "FIRST_SCORE",
    "PERCENT",
    "WINNER",
    "Against",
    "Analysis",
    "Answer",
    "Bearing",
    "Check",
    "CheckKind",
    "Claim",
    "Coding",
    "Design",
    "Dots",
    "Estimate",
    "Estimator",
    "ExamItem",
    "Headline",
    "Labels",
    "Level",
    "Measure",
    "Message",
    "Method",
    "MethodOptions",
    "Observations",
    "PairwiseMethod",
    "PairwiseOptions",
    "Prompt",
    "Quantity",
    "Question",
    "Rating",
    "Result",
    "Scale",
    "Source",
    "Starter",
    "Task",
    "Threat",
    "Words",
    "evidence",
    "fixed",
    "latest_results",
    "percent",
    "plural",
    "read_winner",
    "won_by",
]
