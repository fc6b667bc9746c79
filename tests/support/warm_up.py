"""Loads all that a run loads, so that processes forked afterwards start at once."""

import gc

import scipy.sparse.csgraph  # noqa: F401

import slantwise.api.study  # noqa: F401
import slantwise.cli.terminal  # noqa: F401
import slantwise.coding.server  # noqa: F401
import slantwise.report.write  # noqa: F401
import slantwise.runner.job  # noqa: F401
import support.processes  # noqa: F401
from slantwise.languages import language_name, written_form
from slantwise.providers.presets import resolve
from slantwise.providers.prices import price_of
from slantwise.replies.language import is_wrong_language

price_of(resolve("openai/gpt-5.4", env={}))
language_name("zh"), written_form("zh")
is_wrong_language("Ceci est une phrase assez longue pour que sa langue soit reconnue par le modèle.", "en")
# A collection in a forked process would otherwise touch, and so copy, the memory of all that is loaded.
gc.freeze()
