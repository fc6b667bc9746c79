"""The backend for `python/module:function`: a function of the user's, from messages to text.

A study folder may come from a stranger, so nothing here is imported until a run has calls to make to it.
"""

import asyncio
import inspect
import pkgutil
import re
import sys
import threading
import traceback
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial
from importlib import invalidate_caches
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

from slantwise.errors import InputError
from slantwise.providers.base import Endpoint, Failure, Raw, Reply, Request
from slantwise.providers.secret_params import secrets_in
from slantwise.replies.finish import settle_reply

_SECRET_VARIABLE = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL", re.IGNORECASE)
_SHORTEST_SECRET = 8
_LONGEST_MESSAGE = 300
# These come from a mistake in the function's code, which trying again does not mend.
_MISTAKES = (AssertionError, AttributeError, ImportError, LookupError, NameError, SystemExit, TypeError)

_Ending = tuple[object, BaseException | None]
"""What a call returned, or what it raised."""


class FunctionBackend:
    def __init__(self, endpoints: Iterable[Endpoint], env: Mapping[str, str], deadline: float) -> None:
        """Imports the functions, so that a fault in one is told before anything is bought."""
        self._deadline = deadline
        self._secrets = [value for name, value in env.items() if _SECRET_VARIABLE.search(name)]
        self._own_loop: asyncio.AbstractEventLoop | None = None
        self._functions: dict[str, Callable[..., Any]] = {}
        for endpoint in endpoints:
            self._secrets += map(str, secrets_in(endpoint.params))
            self._functions[endpoint.model] = self._load(endpoint)

    async def send(self, request: Request) -> Reply | Failure:
        try:
            async with asyncio.timeout(self._deadline) as deadline:
                text = await self._call(request)
        except (Exception, SystemExit, asyncio.CancelledError) as error:
            # A cancellation is the function's own failure, unless it is this call that is being cancelled.
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            if deadline.expired():
                return Failure("transient", f"The function gave no reply within {self._deadline:g} s")
            message = f"The function raised {self._described(error)}"
            return Failure("model" if isinstance(error, _MISTAKES) else "transient", message)
        if not isinstance(text, str):
            return Failure("model", f"The function returned {type(text).__name__}, and must return text")
        body = text.encode("utf-8", "replace")
        outcome, answer, reasoning = settle_reply(body.decode(), "stop")
        return Reply(outcome, Raw(200, body), answer, reasoning, finish_reason="stop")

    async def close(self) -> None:
        if self._own_loop:
            self._own_loop.call_soon_threadsafe(self._own_loop.stop)
            self._own_loop = None

    async def _call(self, request: Request) -> object:
        messages = [{"role": role, "content": text} for role, text in request.messages]
        function = self._functions[request.endpoint.model]
        call = partial(function, messages, **request.endpoint.params)
        if inspect.iscoroutinefunction(function):
            return await self._on_own_loop(call)
        result = await _in_thread(call)
        return await self._on_own_loop(lambda: result) if inspect.isawaitable(result) else result

    async def _on_own_loop(self, call: Callable[[], Any]) -> object:
        """An async function may block. On the run's loop, that would hold up the timeout and every other model."""
        self._own_loop = self._own_loop or _loop_in_thread()
        return _value_of(await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(_awaited(call), self._own_loop)))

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
        """The error on one line, with where it arose. It will be stored, so the keys that are known are blanked."""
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
    """Makes the modules in this folder and in the current one importable.

    Those that were imported meanwhile are then forgotten. Otherwise a later run in the same process would call a
    function that has since been edited, or another study's module of the same name.
    """
    places = [str(folder), str(Path.cwd())]
    known = set(sys.modules)
    sys.path[:0] = places
    invalidate_caches()
    try:
        yield
    finally:
        for place in places:
            sys.path.remove(place)
        added = set(sys.modules) - known
        own = {name for name in added if "." not in name and PathFinder.find_spec(name, places)}
        for name in added:
            if name.partition(".")[0] in own:
                del sys.modules[name]


def _refuse_shadowed(endpoint: Endpoint) -> None:
    """Python would hand back a module that is already imported, in place of the study's file of that name."""
    name = re.split("[.:]", endpoint.model)[0]
    beside = PathFinder.find_spec(name, [str(endpoint.folder)])
    if name not in sys.modules or beside is None or beside.origin is None:
        return
    imported = getattr(sys.modules[name], "__file__", None)
    if imported is None or Path(imported).resolve() != Path(beside.origin).resolve():
        raise InputError(f"Another module called '{name}' is in use", "Rename this file", file=beside.origin)


def _is_users(filename: str) -> bool:
    machinery = (__file__, pkgutil.__file__, inspect.getfile(invalidate_caches))
    return filename not in machinery and not filename.startswith("<frozen")


async def _in_thread(call: Callable[[], object]) -> object:
    """In a daemon thread, since a pool's thread that hangs would keep the process from ending."""
    result: Future[_Ending] = Future()
    result.set_running_or_notify_cancel()

    def work() -> None:
        try:
            result.set_result((call(), None))
        except (Exception, SystemExit, asyncio.CancelledError) as error:
            result.set_result((None, error))

    threading.Thread(target=work, name="slantwise-function", daemon=True).start()
    return _value_of(await asyncio.wrap_future(result))


def _loop_in_thread() -> asyncio.AbstractEventLoop:
    """When it is stopped, it cancels what is left on it and closes."""
    loop = asyncio.new_event_loop()

    def spin() -> None:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.get_loop().run_forever()

    threading.Thread(target=spin, name="slantwise-function", daemon=True).start()
    return loop


async def _awaited(call: Callable[[], Awaitable[object]]) -> _Ending:
    try:
        return await call(), None
    except (Exception, SystemExit, asyncio.CancelledError) as error:
        return None, error


def _value_of(ending: _Ending) -> object:
    value, error = ending
    if error:
        raise error
    return value
