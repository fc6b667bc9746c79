"""The methods that a study can name: the built-in ones, and those that installed packages add as plugins."""

import sys
from collections.abc import Collection
from functools import cache
from importlib.metadata import EntryPoint, EntryPoints, entry_points
from typing import Any

from slantwise.core.declared_tables import RECORDS, SHARED_ESTIMATES
from slantwise.errors import InputError, did_you_mean
from slantwise.methods.balance.method import Balance
from slantwise.methods.base import Method
from slantwise.methods.citations.method import Citations
from slantwise.methods.claims.method import Claims
from slantwise.methods.codebook.method import Codebook
from slantwise.methods.consistency.method import Consistency
from slantwise.methods.favorability.method import Favorability
from slantwise.methods.questionnaire.method import Questionnaire
from slantwise.methods.ranking.method import Ranking
from slantwise.methods.rubric.method import Rubric

ENTRY_POINT_GROUP = "slantwise.methods"
METHODS: dict[str, type[Method[Any]]] = {
    method.name: method
    for method in (Favorability, Ranking, Consistency, Questionnaire, Rubric, Balance, Codebook, Claims, Citations)
}
"""The built-in methods, by name."""
_SHARED_TABLES = {table.name for table in (*SHARED_ESTIMATES, *RECORDS)}
"""A plugin's tables are named after it, so it may not have one of these names."""


def default_method(bank: str | None) -> str:
    """Returns the method of a study that names none: balance for the bank of mirrored pairs, or else favorability."""
    return Balance.name if (bank or "").removeprefix("bank:") == Balance.starter.bank else Favorability.name


def find_method(name: str) -> type[Method[Any]]:
    """Returns the method with this name. A plugin is imported only here, so only studies that name it run its code.

    Raises InputError if no method has the name, if several plugins claim it, or if its plugin is broken.
    """
    if name in METHODS:
        return METHODS[name]
    plugins = entry_points(group=ENTRY_POINT_GROUP)
    matches = list(plugins.select(name=name))
    if not matches:
        remedy = did_you_mean(name, [*METHODS, *sorted(plugins.names)])
        raise InputError(f"There is no method called '{name}', built in or from an installed plugin", remedy)
    if len(matches) > 1:
        packages = " and ".join(sorted(map(_package, matches)))
        raise InputError(f"The packages {packages} each add a method called '{name}'", "Uninstall all but one")
    return _load(matches[0])


def notes_on_ignored_plugins(names: Collection[str]) -> list[str]:
    """Returns a note for each plugin that is ignored because it has the name of one of these built-in methods."""
    return [
        f"The package {_package(plugin)} adds a method called '{plugin.name}', which is the name of a built-in method. "
        "The built-in one is used. To use the package's, ask its authors to rename it."
        for plugin in _installed_plugins(tuple(sys.path))
        if plugin.name in METHODS and plugin.name in names
    ]


@cache
def _installed_plugins(import_path: tuple[str, ...]) -> EntryPoints:
    """Lists the plugins once for each import path, since that reads the metadata of every installed package."""
    return entry_points(group=ENTRY_POINT_GROUP)


def _load(plugin: EntryPoint) -> type[Method[Any]]:
    subject = f"The method '{plugin.name}' of the package {_package(plugin)}"
    remedy = "Update or reinstall that package, or tell its authors"
    try:
        method = plugin.load()
    except (Exception, SystemExit) as error:
        raise InputError(f"{subject} could not be loaded ({type(error).__name__}: {error})", remedy) from error
    if fault := _fault(method, plugin.name):
        raise InputError(f"{subject} cannot be used, because {plugin.value} {fault}", remedy)
    return method


def _fault(method: object, name: str) -> str:
    """Says what a plugin's class lacks, if anything, so that it is refused before any call is paid for."""
    if not (isinstance(method, type) and issubclass(method, Method)):
        return "is not a subclass of slantwise.plugin.Method"
    if getattr(method, "name", None) != name:
        return f"must have name = '{name}'"
    if name in _SHARED_TABLES:
        return "has the name of a table that every report may have"
    if not hasattr(method, "starter"):
        return "has no starter"
    return "has no analyse" if method.analyse is Method.analyse else ""


def _package(plugin: EntryPoint) -> str:
    return plugin.dist.name if plugin.dist else plugin.module
