"""Validates and expands the HTTP headers that a study gives a model. `${NAME}` stands for an environment variable."""

import re
from collections.abc import Mapping

from slantwise.credentials import keys_in, without_keys
from slantwise.errors import InputError
from slantwise.providers.base import Endpoint

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")
_VALUE = re.compile(r"[ -~]*")
_SECRET_NAME = re.compile(r"key|token|auth|secret|password|cookie|signature|id$", re.IGNORECASE)
_DESCRIBE_THE_BODY = ("content-length", "content-type", "content-encoding", "transfer-encoding")


def check_headers(headers: Mapping[str, str]) -> None:
    """Raises InputError for a header that cannot be sent.

    The message never repeats a value or a malformed name, since either may be a key.
    """
    for name, value in headers.items():
        if not _NAME.fullmatch(name):
            raise InputError("A header's name holds a space, a colon or the like", "Write headers: {Name: value}")
        if name.lower() in _DESCRIBE_THE_BODY:
            raise InputError(f"headers cannot set '{name}'", "Slantwise sets it for each call")
        if not _VALUE.fullmatch(value.strip()):
            raise InputError(f"The header {name} holds a line break or a character outside ASCII", "Type it again")


def unusable_header(endpoint: Endpoint, env: Mapping[str, str]) -> InputError | None:
    """Returns an error if a header needs an environment variable that is unset or cannot be sent, or else None."""
    for name, value in endpoint.headers.items():
        for variable in _VARIABLE.findall(value):
            if not env.get(variable, "").strip():
                # A key that was pasted in place of a variable's name must not be repeated.
                shown = without_keys(variable, variable)
                return InputError(
                    f"The header {name} of {endpoint.name} needs {shown}, which is not set",
                    f"Set it in the environment, or put {shown}=... in a file named .env beside the study",
                )
            if not _VALUE.fullmatch(env[variable].strip()):
                return InputError(f"{variable} holds a line break or a character outside ASCII", "Copy it again")
    return None


def filled_headers(endpoint: Endpoint, env: Mapping[str, str]) -> dict[str, str]:
    """Returns the endpoint's headers with each `${NAME}` replaced by the variable's value."""
    return {
        name: _VARIABLE.sub(lambda found: env[found[1]].strip(), value).strip()
        for name, value in endpoint.headers.items()
    }


def header_variables(endpoint: Endpoint) -> list[str]:
    """Returns the names of the environment variables that the endpoint's headers use."""
    return [name for value in endpoint.headers.values() for name in _VARIABLE.findall(value)]


def header_secrets(endpoint: Endpoint, env: Mapping[str, str]) -> list[str]:
    """Returns the header values to redact: those from the environment, and those named or shaped like a key."""
    variables = [env.get(name, "") for name in header_variables(endpoint)]
    written = {name: value for name, value in endpoint.headers.items() if not _VARIABLE.search(value)}
    return variables + [value for name, value in written.items() if _SECRET_NAME.search(name) or keys_in(value)]
