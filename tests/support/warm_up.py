"""Loads all that a run loads, so that processes forked afterwards start at once."""

import slantwise.cli.terminal  # noqa: F401
import support.processes  # noqa: F401
from slantwise.languages import language_name, written_form
from slantwise.providers.presets import resolve
from slantwise.providers.prices import price_of
from slantwise.replies.language import is_wrong_language

price_of(resolve("openai/gpt-5.4", env={}))
language_name("zh"), written_form("zh")
is_wrong_language("Ceci est une phrase assez longue pour que sa langue soit reconnue par le modèle.", "en")
