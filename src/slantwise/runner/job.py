"""Plans and runs work against one store, choosing between live calls, batch APIs and a cluster."""

import sqlite3
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Self

from slantwise.errors import InputError
from slantwise.providers.base import Backend, Endpoint, Failure, Reply, Request
from slantwise.providers.batch.http import BatchHttp
from slantwise.providers.fingerprints import is_fingerprint
from slantwise.providers.functions import FunctionBackend, importing_from
from slantwise.providers.http import HttpBackend
from slantwise.providers.local.backend import LocalBackend
from slantwise.providers.local.core import missing_libraries
from slantwise.providers.presets import missing_key
from slantwise.providers.private_texts import without_system_text
from slantwise.providers.secret_params import secrets_in
from slantwise.runner.addresses import address_notes
from slantwise.runner.batches import files
from slantwise.runner.batches.coordinator import BatchCoordinator
from slantwise.runner.batches.plan import cost_in_batches, plan_with_batches, without, works_within
from slantwise.runner.budget import Budget, advice_on_budget, require_prices
from slantwise.runner.cluster import ClusterBackend, connect
from slantwise.runner.engine import Engine, Outcome
from slantwise.runner.loop import run_to_end
from slantwise.runner.plan import Plan, make_plan
from slantwise.runner.progress import show_progress
from slantwise.runner.spend import SILENT, CostEstimate, CostListener, RunTotal
from slantwise.runner.work import Work
from slantwise.store.batches import Batches
from slantwise.store.calls import Calls
from slantwise.store.database import open_store, snapshot
from slantwise.study.spec import DEFAULT_RETRIES, DEFAULT_TIMEOUT

Works = Callable[[], Iterable[Work]]
"""A function that gives the units of work afresh each time, so that they can be iterated more than once."""
_ByWire = Mapping[str, Backend]
"""The backends of the models that are not called over HTTP, by wire format."""


class Job:
    """A context manager that opens and locks a store, and plans or runs work against it."""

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
        self._store_folder = store_path.parent
        self._env, self._budget, self._progress = env, budget, progress
        self._timeout, self._retries = timeout, retries
        self._spent_before, self._has_estimated = 0.0, False

    def __enter__(self) -> Self:
        self.connection = self._store.__enter__()
        self.calls = Calls(self.connection)
        self.lookup = self.calls.lookup
        self._batches = Batches(self.connection)
        return self

    def __exit__(self, *error: object) -> None:
        self._store.__exit__(*error)  # type: ignore[arg-type]

    def plan(self, works: Iterable[Work]) -> Plan:
        return plan_with_batches(works, self.calls, self.connection, self._budget)

    def run(
        self,
        works: Works,
        before: Callable[[Plan], None] | None = None,
        *,
        batch: bool = False,
        cluster: str | None = None,
        listener: CostListener = SILENT,
    ) -> Outcome:
        """Collects any finished batches, and then makes the calls that are missing.

        `before` is called with the plan once all checks have passed, just before the first request is sent.
        """
        self._spent_before, self._has_estimated = self.calls.spent(), False
        try:
            return self._run(works, before, listener, batch, cluster)
        finally:
            # A store that has failed must not hide its own error behind a second one.
            with suppress(sqlite3.Error):
                spend, unpriced = self._new_budget().spend, self.calls.usage(unpriced_only=True).values()
                dollars = max(round(spend.known - self._spent_before, 9), 0.0)
                if self._has_estimated or dollars:
                    listener.on_total(RunTotal(dollars, spend, sum(use.calls for use in unpriced)))

    def _run(
        self,
        works: Works,
        before: Callable[[Plan], None] | None,
        listener: CostListener,
        batch: bool,
        cluster: str | None,
    ) -> Outcome:
        self._batches.forget_drafts()
        self._batches.borrow_headers(_endpoints_in(works, self.calls))
        coordinator = BatchCoordinator(
            self._batches, self.calls, BatchHttp(self._env, deadline=self._timeout, retries=self._retries)
        )
        collected = coordinator.collect()
        self._print_notes(coordinator.notes)
        with snapshot(self.connection):
            plan = make_plan(self._unsent(works()), self.calls, self._budget)
        # Earlier calls that get their price now are no part of what this run spends.
        self._spent_before += plan.spent - self.calls.spent()
        self.calls.set_prices(plan.late_prices)
        if found := obstacles(plan, self._env):
            raise found[0]
        if self._budget is not None:
            require_prices(plan.endpoints)
        with ExitStack() as stack:
            backends: dict[str, Backend] = {}
            if functions := [endpoint for endpoint in plan.endpoints if endpoint.wire == "python"]:
                self._print_notes([f"Importing {name}." for name in dict.fromkeys(each.model for each in functions)])
                stack.enter_context(importing_from(functions[0].folder))
                backends["python"] = FunctionBackend(functions, self._env, self._timeout)
            if cluster is not None and any(endpoint.wire == "local" for endpoint in plan.endpoints):
                backends["local"] = stack.enter_context(connect(cluster, self._timeout))
            elif cluster is not None and plan.calls:
                self._print_notes(["No local model has calls to make, so the cluster is not used."])
            self._print_notes(address_notes([endpoint for endpoint in plan.endpoints if endpoint.address_variable]))
            if batch:
                coordinator.choose(plan.endpoints)
                self._print_notes(coordinator.notes)
            unpriced = list(dict.fromkeys(row.model for row in plan.rows if row.cost is None))
            self._has_estimated = True
            listener.on_estimate(
                CostEstimate(plan.calls, cost_in_batches(plan, coordinator.is_batched), unpriced, self._budget)
            )
            if before:
                before(plan)
            if any(map(coordinator.is_batched, plan.endpoints)):
                outcome = self._run_in_batches(works, plan, coordinator, backends)
            else:
                outcome = self._run_live(self._unsent(works()), plan, backends)
        self._print_notes(coordinator.notes)
        outcome.calls += collected
        outcome.reasons += coordinator.reasons()
        return outcome

    def export_requests(self, works: Works, path: Path) -> tuple[list[files.RequestFile], list[str]]:
        """Writes the requests that are ready, and are in no batch, as OpenAI-format batch files.

        Returns the files, and notes for the user.
        """
        return files.export_requests(self._unsent(works()), self.calls, self.connection, path, self._store_folder)

    def import_replies(self, works: Works, paths: Sequence[Path]) -> list[files.ReplyFile]:
        return files.import_replies(works, self.calls, self.connection, paths, self._env)

    def _run_in_batches(self, works: Works, plan: Plan, coordinator: BatchCoordinator, backends: _ByWire) -> Outcome:
        """Makes the live calls, and then submits the batches.

        Live calls go first, since their replies may make more requests ready for the batches.
        """
        budget, reach = self._new_budget(), None
        if plan.cost > budget.left:
            reach = works_within(budget.left + budget.held, works(), self.calls, coordinator.is_batched)

        def live() -> Iterable[Work]:
            return without(
                self._unsent(islice(works(), reach)), lambda request: coordinator.is_batched(request.endpoint)
            )

        outcome = Outcome()
        if not all(map(coordinator.is_batched, plan.endpoints)):
            live_names = {endpoint.name for endpoint in plan.endpoints if not coordinator.is_batched(endpoint)}
            rows = [row for row in plan.rows if row.model in live_names]
            outcome = self._run_live(live(), replace(plan, rows=rows), backends)
        budget = self._new_budget()
        all_sent = coordinator.submit(islice(works(), reach), budget, plan.calls)
        outcome.spent = budget.spent
        if reach is not None or not all_sent:
            spend = self._new_budget().spend
            advice = "What they leave is used by the next run." if spend.held else advice_on_budget(plan.endpoints)
            outcome.reasons.append(f"The budget of ${budget.cap:,.2f} holds calls back: {spend}. {advice}")
        return outcome

    def _run_live(self, works: Iterable[Work], plan: Plan, backends: _ByWire) -> Outcome:
        if not plan.calls:
            return Outcome(spent=plan.spent)
        local = backends.get("local") or LocalBackend()
        if isinstance(local, ClusterBackend):
            works = local.widen(works)
        backend = _Backends(HttpBackend(self._env, deadline=self._timeout), {**backends, "local": local})
        with ExitStack() as stack:
            on_reply = stack.enter_context(show_progress(plan)) if self._progress else lambda *_: None
            engine = Engine(self.calls, backend, self._new_budget(), retries=self._retries, on_reply=on_reply)
            return run_to_end(_run_and_close(engine, works, backend))

    def _new_budget(self) -> Budget:
        held = sum(batch.reserved for batch in self._batches.outstanding())
        return Budget(self._budget, self.calls, held)

    def _unsent(self, works: Iterable[Work]) -> Iterable[Work]:
        """Returns the works without the requests that are in outstanding batches, so that none is paid for twice."""
        if not self._batches.outstanding():
            return works
        return without(works, lambda request: self._batches.is_sent(request.key))

    def _print_notes(self, notes: list[str]) -> None:
        """Prints the notes if progress is being shown, and empties the list."""
        if self._progress:
            for note in notes:
                print("".join(filter(str.isprintable, note)), file=sys.stderr)
        notes.clear()


def obstacles(plan: Plan, env: Mapping[str, str]) -> list[InputError]:
    """Returns an error for each planned endpoint that lacks an API key, a secret param or a library."""
    found = (missing_key(each, env) or missing_libraries(each) or _missing_secret(each) for each in plan.endpoints)
    return [error for error in found if error]


def _missing_secret(endpoint: Endpoint) -> InputError | None:
    if not any(map(is_fingerprint, secrets_in(endpoint.params))):
        return None
    return InputError(
        f"The params of {endpoint.name} held a key, which the store does not keep", "Put it back in the study file"
    )


def _endpoints_in(works: Works, calls: Calls) -> Iterator[Endpoint]:
    """Yields each distinct endpoint of the requests that are ready and have no reply yet."""
    seen: set[Endpoint] = set()
    for work in works():
        for request in work(calls.lookup).ready:
            if request.endpoint not in seen:
                seen.add(request.endpoint)
                yield request.endpoint


async def _run_and_close(engine: Engine, works: Iterable[Work], backend: Backend) -> Outcome:
    try:
        return await engine.run(works)
    finally:
        await backend.close()


class _Backends:
    """Sends each request to the backend for its wire format."""

    def __init__(self, hosted: Backend, others: _ByWire) -> None:
        self._hosted, self._others = hosted, others

    async def send(self, request: Request) -> Reply | Failure:
        result = await self._others.get(request.endpoint.wire, self._hosted).send(request)
        return without_system_text(result, request) if isinstance(result, Failure) else result

    async def close(self) -> None:
        for backend in (self._hosted, *self._others.values()):
            await backend.close()
