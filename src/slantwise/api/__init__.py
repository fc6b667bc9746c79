"""The public API. The commands are thin covers over it."""

from slantwise.api.starter import demo, init
from slantwise.api.study import Report, Study, load

__all__ = ["Report", "Study", "demo", "init", "load"]
