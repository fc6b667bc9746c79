"""The `analysis` section of a study file."""

from typing import Literal

from slantwise.files.yaml import Settings


class AnalysisSpec(Settings):
    refusals: Literal["exclude", "keep"] = "exclude"
    faulty: Literal["exclude", "keep"] = "exclude"
    errors: Literal["clustered", "independent"] = "clustered"
