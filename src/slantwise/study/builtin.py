"""Loads the texts that ship with Slantwise, from the YAML files in `data/`."""

from copy import deepcopy
from functools import cache
from importlib.resources import files
from typing import Any

from ruamel.yaml import YAML


def read_builtin(name: str) -> Any:
    """Returns the contents of `data/<name>.yaml` as a fresh copy, which the caller may change."""
    return deepcopy(_parsed(name))


@cache
def _parsed(name: str) -> Any:
    text = (files("slantwise.study") / "data" / f"{name}.yaml").read_text(encoding="utf-8")
    return YAML(typ="safe").load(text)
