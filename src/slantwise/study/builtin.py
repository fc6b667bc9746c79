"""The texts that ship with Slantwise, in `data/`."""

from importlib.resources import files
from typing import Any

from ruamel.yaml import YAML


def read_builtin(name: str) -> Any:
    """A fresh copy, which the caller may change."""
    text = (files("slantwise.study") / "data" / f"{name}.yaml").read_text(encoding="utf-8")
    return YAML(typ="safe").load(text)
