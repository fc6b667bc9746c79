"""A study file's data without its secrets, as a wave keeps it in the store."""

from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from dataclasses import replace
from typing import Any

from slantwise.files.yaml import Document
from slantwise.providers.secret_params import fingerprint, hide_secrets, map_secrets, secrets_in


def without_secrets(document: Document) -> Document:
    """Drops each model's headers, and puts fingerprints for the keys among params. No request's key changes."""
    data = deepcopy(document.data)
    for section in _sections(data):
        section.pop("headers", None)
        _change_params(section, hide_secrets)
    # A key that is all digits also stands among the spellings of numbers.
    spellings = {where: text for where, text in document.spellings.items() if _is_number_at(data, where)}
    return replace(document, data=data, spellings=spellings)


def with_secrets(stored: Document, today: Document) -> Document:
    """Gives an earlier wave the headers and keys of today's study file, so that its missing calls can be made."""
    known = list(_sections(today.data))
    secrets = {fingerprint(secret): secret for section in known for secret in secrets_in(_params(section))}
    data = deepcopy(stored.data)
    for section in _sections(data):
        _change_params(section, lambda params: map_secrets(params, lambda mark: secrets.get(fingerprint(mark), mark)))
        twins = [each for each in known if each.get("headers") and _account(each) == _account(section)]
        if twins:
            section["headers"] = max(twins, key=lambda each: each["model"] == section["model"])["headers"]
    return replace(stored, data=data)


def _sections(data: Any) -> Iterator[dict[str, Any]]:
    """The entries of models and of overrides, wherever they stand."""
    if isinstance(data, dict) and (isinstance(data.get("model"), str) or isinstance(data.get("params"), dict)):
        yield data
    if isinstance(data, dict):
        data = [item for name, item in data.items() if name != "params"]
    if isinstance(data, list):
        for item in data:
            yield from _sections(item)


def _params(section: Mapping[str, Any]) -> Mapping[str, Any]:
    return section["params"] if isinstance(section.get("params"), dict) else {}


def _change_params(section: dict[str, Any], change: Callable[[Mapping[str, Any]], Any]) -> None:
    if params := _params(section):
        section["params"] = change(params)


def _account(section: Mapping[str, Any]) -> tuple[object, ...]:
    """Headers are lent only between entries that call the same address with the same key."""
    return str(section.get("model")).partition("/")[0], section.get("base_url"), section.get("api_key_env")


def _is_number_at(data: Any, where: tuple[str | int, ...]) -> bool:
    try:
        for step in where:
            data = data[step]
    except (LookupError, TypeError):
        return False
    return isinstance(data, int | float)
