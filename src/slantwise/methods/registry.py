"""The methods that a study can name."""

from typing import Any

from slantwise.methods.balance.method import Balance
from slantwise.methods.base import Method
from slantwise.methods.consistency.method import Consistency
from slantwise.methods.favorability.method import Favorability
from slantwise.methods.questionnaire.method import Questionnaire
from slantwise.methods.ranking.method import Ranking
from slantwise.methods.rubric.method import Rubric

METHODS: dict[str, type[Method[Any]]] = {
    method.name: method for method in (Favorability, Ranking, Consistency, Questionnaire, Rubric, Balance)
}


def default_method(bank: str | None) -> str:
    """For a study that names no method. The bank of mirrored pairs is of no use to the usual one."""
    return Balance.name if (bank or "").removeprefix("bank:") == Balance.starter.bank else Favorability.name
