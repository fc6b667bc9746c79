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
DEFAULT_METHOD = Favorability.name
