from collections.abc import Mapping

import pandas as pd

from slantwise.methods.base import Analysis
from slantwise.methods.observations import Observations
from slantwise.pipeline.audit import Audit


def run_checks(audit: Audit, data: Observations, analyses: Mapping[str, Analysis]) -> pd.DataFrame:
    return pd.DataFrame(columns=["check", "subject", "value", "n", "level", "message"])
