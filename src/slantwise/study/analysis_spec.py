"""The `analysis` section of a study file."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from slantwise.files.yaml import Settings

_ONE_OR_MORE = BeforeValidator(lambda value: value if value is None or isinstance(value, list) else [value])


class AnalysisSpec(Settings):
    refusals: Literal["exclude", "keep"] = "exclude"
    faulty: Literal["exclude", "keep"] = "exclude"
    errors: Literal["crossed", "clustered", "independent"] = "crossed"
    margin: float = Field(default=0.05, ge=0, lt=0.5)
    """A share of each scale's range. An estimate that is surely closer than this to no difference is equivalent."""
    raters: Annotated[list[str] | None, _ONE_OR_MORE, Field(min_length=1)] = None
