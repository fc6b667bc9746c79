"""Planning and running any work against one store."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from slantwise.providers.base import Backend, Endpoint, Failure, Reply, Request
from slantwise.providers.presets import missing_key
from slantwise.runner.budget import Budget, require_prices
from slantwise.runner.engine import Engine, Outcome
from slantwise.runner.loop import run_to_end
from slantwise.runner.plan import Plan, make_plan
from slantwise.runner.progress import show_progress
from slantwise.runner.work import Work
from slantwise.store.calls import Calls
from slantwise.store.database import open_store
from slantwise.study.spec import DEFAULT_RETRIES, DEFAULT_TIMEOUT


class Job:
    """Holds the store, and its lock, while it is open."""

    def __init__(
        self,
        store_path: Path,
        env: Mapping[str, str],
        budget: float | None = None,
        progress: bool = False,
        *,
        timeout: float = DEFAULT_TIMEOUT,
        retries: int = DEFAULT_RETRIES,
    ) -> None:
        self._store = open_store(store_path, exclusive=True)
        self._env, self._budget, self._progress = env, budget, progress
        self._timeout, self._retries = timeout, retries

    def __enter__(self) -> Self:
        self.connection = self._store.__enter__()
        self.calls = Calls(self.connection)
        self.lookup = self.calls.lookup
        return self

    def __exit__(self, *error: object) -> None:
        self._store.__exit__(*error)  # type: ignore[arg-type]

    def plan(self, works: Iterable[Work]) -> Plan:
        return make_plan(works, self.calls, self._budget)

    def run(self, works: Callable[[], Iterable[Work]], before: Callable[[Plan], None] | None = None) -> Outcome:
        """Do what is missing. `before` is called once the work is known to be able to start."""
        plan = self.plan(works())
        for endpoint in plan.endpoints:
            if error := missing_key(endpoint, self._env):
                raise error
        if self._budget is not None:
            require_prices(plan.endpoints)
        backend = _Backends(self._env, self._timeout, plan)
        if before:
            before(plan)
        if not plan.calls:
            return Outcome(spent=plan.spent)
        with ExitStack() as stack:
            on_reply = stack.enter_context(show_progress(plan)) if self._progress else lambda *_: None
            budget = Budget(self._budget, self.calls, plan.endpoints)
            engine = Engine(self.calls, backend, budget, retries=self._retries, on_reply=on_reply)
            return run_to_end(_run_and_close(engine, works(), backend))


async def _run_and_close(engine: Engine, works: Iterable[Work], backend: Backend) -> Outcome:
    try:
        return await engine.run(works)
    finally:
        await backend.close()


class _Backends:
    """Sends each request to the backend for its wire format."""

    def __init__(self, env: Mapping[str, str], timeout: float, plan: Plan) -> None:
        self._env, self._timeout = env, timeout
        self._open: dict[bool, Backend] = {}
        # A missing extra is then reported before any call.
        for endpoint in plan.endpoints:
            self._backend(endpoint)

    async def send(self, request: Request) -> Reply | Failure:
        return await self._backend(request.endpoint).send(request)

    async def close(self) -> None:
        for backend in self._open.values():
            await backend.close()

    def _backend(self, endpoint: Endpoint) -> Backend:
        is_local = endpoint.wire == "local"
        if is_local not in self._open:
            if is_local:
                from slantwise.providers.local import LocalBackend

                self._open[is_local] = LocalBackend()
            else:
                from slantwise.providers.http import HttpBackend

                self._open[is_local] = HttpBackend(self._env, deadline=self._timeout)
        return self._open[is_local]
