from collections.abc import Mapping

from slantwise.methods.base import Analysis
from slantwise.methods.observations import Observations
from slantwise.pipeline.audit import Audit


def analyse_robustness(audit: Audit, data: Observations, analyses: Mapping[str, Analysis]) -> Analysis | None:
    return None
