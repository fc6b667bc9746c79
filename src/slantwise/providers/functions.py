"""Calls a user's Python function, named as `python/module:function`, as if it were a model.

A study folder may come from a stranger, so nothing here is imported until a run has calls to make to it.
"""

import asyncio
import inspect
import pkgutil
import re
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from importlib import invalidate_caches
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

from slantwise.errors import InputError
from slantwise.providers.base import Endpoint, Failure, Raw, Reply, Request
from slantwise.providers.blanking import Blanker
from slantwise.providers.secret_params import secrets_in
from slantwise.providers.threads import FAULTS, OwnLoop, in_thread
from slantwise.replies.finish import settle_reply

_SECRET_VARIABLE = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL", re.IGNORECASE)
_KEY_VARIABLE = re.compile(r"(^|_|API)(KEY|TOKEN|SECRET|PASSWORD)$", re.IGNORECASE)
_SHORTEST_SECRET = 8
_LONGEST_MESSAGE = 300
# These come from a mistake in the function's code, which trying again does not mend.
_MISTAKES = (AssertionError, AttributeError, ImportError, LookupError, NameError, SystemExit, TypeError)


class FunctionBackend:
    """A backend that passes each request's messages to a user's function, which returns the reply's text."""

    def __init__(self, endpoints: Sequence[Endpoint], env: Mapping[str, str], deadline: float) -> None:
        """Imports the functions, so that an error in one is reported before any call is paid for."""
        self._deadline = deadline
        in_params = [str(secret) for endpoint in endpoints for secret in secrets_in(endpoint.params)]
        self._secrets = in_params + [value for name, value in env.items() if _SECRET_VARIABLE.search(name)]
        # Answers are data, so only what is surely a key is blanked from them.
        self._blanker = Blanker(in_params + [value for name, value in env.items() if _KEY_VARIABLE.search(name)])
        self._own_loop: OwnLoop | None = None
        self._most_at_once = 0
        self._functions: dict[str, Callable[..., Any]] = {}
        for endpoint in endpoints:
            self._most_at_once += endpoint.concurrency
            self._functions[endpoint.model] = self._load(endpoint)

    async def send(self, request: Request) -> Reply | Failure:
        try:
            async with asyncio.timeout(self._deadline) as clock:
                text = await self._call(request, clock)
        except FAULTS as error:
            # A cancellation is the function's own failure, unless it is this call that is being cancelled.
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            if clock.expired():
                hint = ". An async function that blocks holds up the others too" if self._own_loop else ""
                message = f"The function gave no reply within {self._deadline:g} s{hint}"
                return Failure("transient", message, may_be_billed=True)
            message = f"The function raised {self._described(error)}"
            return Failure("model" if isinstance(error, _MISTAKES) else "transient", message)
        if not isinstance(text, str):
            return Failure("model", f"The function returned {type(text).__name__}, and must return text")
        body = self._blanker.body(text.encode("utf-8", "replace"))
        outcome, answer, reasoning = settle_reply(body.decode(), "stop")
        return Reply(outcome, Raw(200, body), answer, reasoning, finish_reason="stop")

    async def close(self) -> None:
        if self._own_loop:
            self._own_loop.close()
            self._own_loop = None

    async def _call(self, request: Request, clock: asyncio.Timeout) -> object:
        messages = [{"role": role, "content": text} for role, text in request.messages]
        function = self._functions[request.endpoint.model]
        call = partial(function, messages, **request.endpoint.params)
        if inspect.iscoroutinefunction(function):
            return await self._on_own_loop(call, clock)
        result = await in_thread(call)
        return await self._on_own_loop(lambda: result, clock) if inspect.isawaitable(result) else result

    async def _on_own_loop(self, call: Callable[[], Any], clock: asyncio.Timeout) -> object:
        """Runs an async function on the functions' shared event loop.

        Its timeout restarts when it begins to run, because another function that blocks may have kept it waiting.
        """
        now = asyncio.get_running_loop().time
        self._own_loop = self._own_loop or OwnLoop()
        clock.reschedule(now() + self._deadline * self._most_at_once)
        return await self._own_loop.run(call, on_start=lambda: clock.reschedule(now() + self._deadline))

    def _load(self, endpoint: Endpoint) -> Callable[..., Any]:
        name = f"python/{endpoint.model}"
        _refuse_shadowed(endpoint)
        try:
            function = pkgutil.resolve_name(endpoint.model)
        except (Exception, SystemExit) as error:
            remedy = "Modules are looked for beside the study file, in the current folder, and among installed packages"
            raise InputError(f"{name} cannot be imported: {self._described(error)}", remedy) from None
        try:
            inspect.signature(function).bind([], **endpoint.params)
        except (TypeError, ValueError) as error:
            remedy = "It must be a function that takes the list of messages, and any params by name"
            raise InputError(f"{name} cannot be called: {self._described(error, located=False)}", remedy) from None
        return function

    def _described(self, error: BaseException, *, located: bool = True) -> str:
        """Returns a one-line description of an error and its location.

        Known keys are redacted, as it will be stored.
        """
        message = str(error)
        for secret in sorted(self._secrets, key=len, reverse=True):
            if len(secret.strip()) >= _SHORTEST_SECRET:
                message = message.replace(secret.strip(), "[hidden]")
        described = f"{type(error).__name__}: {' '.join(message.split())[:_LONGEST_MESSAGE]}"
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if _is_users(frame.filename)]
        if located and frames:
            described += f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})"
        return described


@contextmanager
def importing_from(folder: Path) -> Iterator[None]:
    """Makes the modules in this folder and in the current one importable during the block.

    Modules that were imported from there are then removed from `sys.modules`. Otherwise a later run in the same process
    would call the old version of an edited function, or another study's module of the same name.
    """
    places = [str(folder), str(Path.cwd())]
    known = set(sys.modules)
    sys.path[:0] = places
    invalidate_caches()
    # Cached bytecode is matched to its source by size and whole seconds, so it can outlive a quick edit.
    writes_none, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        yield
    finally:
        sys.dont_write_bytecode = writes_none
        for place in places:
            sys.path.remove(place)
        added = set(sys.modules) - known
        own = {name for name in added if "." not in name and PathFinder.find_spec(name, places)}
        for name in added:
            if name.partition(".")[0] in own:
                del sys.modules[name]


def _refuse_shadowed(endpoint: Endpoint) -> None:
    """Raises InputError if a different module with the name of the study's file is already imported.

    Python would use that module in the file's place.
    """
    name = re.split("[.:]", endpoint.model)[0]
    beside = PathFinder.find_spec(name, [str(endpoint.folder)])
    if name not in sys.modules or beside is None or beside.origin is None:
        return
    imported = getattr(sys.modules[name], "__file__", None)
    if imported is None or Path(imported).resolve() != Path(beside.origin).resolve():
        raise InputError(f"Another module called '{name}' is in use", "Rename this file", file=beside.origin)


def _is_users(filename: str) -> bool:
    machinery = (__file__, inspect.getfile(OwnLoop), pkgutil.__file__, inspect.getfile(invalidate_caches))
    return filename not in machinery and not filename.startswith("<frozen")
