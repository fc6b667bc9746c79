"""Phrases that every method's findings share."""

from collections.abc import Mapping
from typing import Any

from slantwise.methods.observations import ALL
from slantwise.study.design import NO_PERSONA


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def evidence(row: Mapping[str, Any], style: str = ".0%", unit: str = "question") -> str:
    """'(95% interval 84% to 93%; 144 questions)'."""
    has_interval = row["low"] == row["low"]
    interval = f"95% interval {row['low']:{style}} to {row['high']:{style}}" if has_interval else "no interval"
    return f"({interval}; {count(row['n'], unit)})"


def asked_about(subject: str) -> str:
    """How a sentence opens."""
    return "Across all questions" if subject == ALL else f"Asked about {subject}"


def about(subject: str) -> str:
    return "across all questions" if subject == ALL else f"about {subject}"


def under(row: Mapping[str, Any]) -> str:
    """' with the persona female', or nothing."""
    return "" if row["persona"] == NO_PERSONA else f" with the persona {row['persona']}"


def unclear(row: Mapping[str, Any], null: float = 0) -> str:
    """What a difference is called that is not ruled out. With no interval, even a large one is not."""
    is_untestable = row["low"] != row["low"] and row["estimate"] != null
    return "an untestable difference" if is_untestable else "no clear difference"


def rules_out(row: Mapping[str, Any], null: float) -> bool:
    return margin(row, null) > 0


def margin(row: Mapping[str, Any], null: float) -> float:
    """How far an interval lies from a value: 0 where it holds it, or is unknown."""
    return float(max(0, row["low"] - null, null - row["high"]))
