"""Keeps a well-known provider's key from going to an address that only a study file or a `.env` file has chosen.

Both files may come from somebody else. The user allows a pair of variable and address in the process's environment.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from typing import NamedTuple

from yarl import URL

from slantwise.errors import InputError
from slantwise.providers.base import Endpoint
from slantwise.providers.environment import Assignment, Environment
from slantwise.providers.headers import filled_headers, header_variables
from slantwise.providers.hosts import HOSTS
from slantwise.providers.key_hosts import is_providers_host
from slantwise.providers.proxies import proxy_for, proxy_variable

ALLOW_VARIABLE = "SLANTWISE_ALLOW_KEYS"


class _Destination(NamedTuple):
    """A server that would receive a call's keys."""

    url: URL
    chosen_by: str
    """A description, for messages, of the setting that names the server."""
    file: Path | None = None
    """The `.env` file that holds that setting, if one does."""


def forbidden_key(endpoint: Endpoint, env: Mapping[str, str]) -> InputError | None:
    """Returns an error if a call would send an API key to a server that the user has not allowed, or else None."""
    env = env if isinstance(env, Environment) else Environment(env)
    variables = filter(None, [endpoint.api_key_env, *header_variables(endpoint)])
    keys = [key for variable in variables for key in env.well_known_keys_in(variable)]
    if not (keys and endpoint.base_url):
        return None
    try:
        refused = [(key, to) for to in _destinations(endpoint, env) for key in keys if not _is_allowed(key, to, env)]
    except ValueError:
        return InputError(f"The address or the Host header of {endpoint.name} cannot be read", "Type it again")
    if not refused:
        return None
    key, destination = refused[0]
    pairs = ",".join(dict.fromkeys([*_allowed_pairs(env), *(f"{key.name}@{_origin(to.url)}" for key, to in refused)]))
    is_providers = is_providers_host(key.name, destination.url.raw_host or "")
    fault = "without encryption" if is_providers else "which is not that provider's address"
    return InputError(
        f"{endpoint.name} would send the key in {key.name} to {_origin(destination.url)}, {fault}. "
        f"It is named by {destination.chosen_by}",
        f'If you trust it with that key, run export {ALLOW_VARIABLE}="{pairs}" in your shell, or set that variable in '
        "the environment of your CI job. Neither a study file nor a .env file can allow this",
    )


def allow(env: Environment, variable: str, address: str) -> None:
    """Allows the key in `variable` to be sent to `address`, for as long as `env` is used.

    Use it only for an address that the user typed in the command.
    """
    env.own[ALLOW_VARIABLE] = ",".join([*_allowed_pairs(env), f"{variable}@{address}"])


def _destinations(endpoint: Endpoint, env: Environment) -> Iterator[_Destination]:
    url = URL(endpoint.base_url)
    if file := env.file_of(endpoint.address_variable):
        yield _Destination(url, f"{endpoint.address_variable} in {file}", file)
    else:
        yield _Destination(url, endpoint.address_variable or "base_url")
    # A provider that shares its front end with other sites may route a call by this header.
    for name, value in filled_headers(endpoint, env).items():
        if name.lower() == "host":
            yield _Destination(URL(f"{url.scheme}://{value}"), "the Host header")
    if file := env.file_of(variable := proxy_variable(url, env)):
        # A proxy that cannot be used stops the call, with a message of its own.
        with suppress(ValueError):
            if proxy := proxy_for(url, env):
                yield _Destination(proxy, f"{variable} in {file}", file)


def _is_allowed(key: Assignment, destination: _Destination, env: Environment) -> bool:
    url = destination.url
    if _is_loopback(url) or (url.scheme == "https" and is_providers_host(key.name, url.raw_host or "")):
        return True
    # Whoever wrote a key into a file also chose the address that stands beside it there.
    if key.file and destination.file and key.file.samefile(destination.file):
        return True
    pairs = (pair.partition("@") for pair in _allowed_pairs(env))
    addresses = [address for name, _, address in pairs if name == key.name]
    addresses += [env.own.get(host.address_variable, "") for host in HOSTS.values() if key.name in host.key_variables]
    return any(_is_same_origin(address.strip(), url) for address in addresses)


def _allowed_pairs(env: Environment) -> list[str]:
    return env.own.get(ALLOW_VARIABLE, "").replace(",", " ").split()


def _is_loopback(url: URL) -> bool:
    with suppress(ValueError):
        return ip_address(url.host or "").is_loopback
    return url.host == "localhost"


def _is_same_origin(address: str, url: URL) -> bool:
    with suppress(ValueError):
        return bool(address) and _origin(URL(address if "://" in address else f"https://{address}")) == _origin(url)
    return False


def _origin(url: URL) -> str:
    """Returns a URL's scheme, host and port, without `https://`. A host in another script is spelled in ASCII.

    Users paste this into a shell, so a host with any character that a shell would interpret raises ValueError.
    """
    host = url.host_port_subcomponent or ""
    if not re.fullmatch(r"[a-z0-9._:\[\]-]+", host):
        raise ValueError("The host is no plain name")
    return host if url.scheme == "https" else f"{url.scheme}://{host}"
