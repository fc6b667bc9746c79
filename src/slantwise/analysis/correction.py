from collections.abc import Mapping

from slantwise.methods.base import Analysis
from slantwise.methods.observations import Observations
from slantwise.pipeline.history import History


def analyse_human_labels(history: History, data: Observations, analyses: Mapping[str, Analysis]) -> Analysis | None:
    return None
