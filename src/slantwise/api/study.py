"""A study: plan it, run it, import into it, report on it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

import pandas as pd

from slantwise.analysis.results import Results, analyse
from slantwise.errors import InputError
from slantwise.pipeline.audit import Audit
from slantwise.pipeline.history import History
from slantwise.pipeline.importing import import_files
from slantwise.runner.job import Job
from slantwise.runner.plan import Plan, PlanRow, make_plan
from slantwise.store.database import open_store
from slantwise.study.design import load_design

FilePath = str | PathLike[str]


class Report(dict[str, pd.DataFrame]):
    """The study's tables by name, as in `report["favorability"]` or `report.favorability`."""

    def __init__(self, results: Results, path: Path, stopped: Sequence[str] = ()) -> None:
        super().__init__(results.tables)
        self.path = path
        """Of report.html."""
        self.findings = [finding.sentence for finding in results.findings if finding.headline]
        self.notes = results.notes
        self.stopped = list(stopped)
        """Why a run left work undone. Empty where it finished."""
        self._results = results

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name in self:
            return self[name]
        raise AttributeError(f"This report has no table '{name}'. It has: {', '.join(self)}")

    def __repr__(self) -> str:
        return "\n".join([f"Report at {self.path}", *self.stopped, *self.notes, *self.findings])


class Study:
    def __init__(self, path: FilePath, *, wave: str | None = None) -> None:
        self._audit = Audit(load_design(path, wave))
        self._design = self._audit.design
        self.path = Path(str(self._design.document.path))

    def plan(self) -> pd.DataFrame:
        """Calls, tokens and dollars still to come, by model and stage. Sends nothing."""
        plan = self._plan()
        frame = pd.DataFrame(plan.rows, columns=list(PlanRow._fields)).astype({"calls": int, "cost": float})
        frame.attrs = {"spent": plan.spent, "notes": plan.notes}
        return frame

    def run(self, *, progress: bool = True) -> Report:
        """Do what is missing, then report. Where work is left, `stopped` says why, and it is safe to run again."""
        with self._job(progress) as (job, history):
            outcome = job.run(history.works, before=lambda _: history.remember())
        return self._report(outcome.reasons)

    def report(self) -> Report:
        """Write the tables and the report from the store. Sends nothing."""
        return self._report(())

    def import_data(
        self,
        *,
        answers: FilePath | None = None,
        comparisons: FilePath | None = None,
        labels: FilePath | None = None,
        replace: bool = False,
    ) -> pd.DataFrame:
        """Store these tables, all or nothing, and count the rows that were added, unchanged and replaced."""
        given = {"answers": answers, "comparisons": comparisons, "labels": labels}
        files = {kind: Path(path) for kind, path in given.items() if path is not None}
        if not files:
            raise InputError("There is nothing to import", "Name a file of answers, comparisons or labels")
        written = import_files(self._audit, files, replace=replace)
        return pd.DataFrame([{"table": kind, **counts._asdict()} for kind, counts in written.items()])

    def __repr__(self) -> str:
        return f"Study({str(self.path)!r})"

    def _plan(self) -> Plan:
        with open_store(self._design.store_path, create=False) as connection:
            history = History(self._audit, connection)
            return make_plan(history.works(), history.calls, self._design.spec.budget)

    @contextmanager
    def _job(self, progress: bool) -> Iterator[tuple[Job, History]]:
        design, spec = self._design, self._design.spec
        job = Job(design.store_path, design.env, spec.budget, progress, timeout=spec.timeout, retries=spec.retries)
        with design.blame(), job:
            yield job, History(self._audit, job.connection)

    def _results(self) -> Results:
        with open_store(self._design.store_path, create=False) as connection:
            # One read transaction, so that a run going on beside this one does not tear the tables.
            connection.execute("BEGIN")
            return analyse(History(self._audit, connection))

    def _report(self, stopped: Sequence[str]) -> Report:
        from slantwise.report.write import write_report

        results = self._results()
        return Report(results, write_report(results), stopped)


def load(path: FilePath, *, wave: str | None = None) -> Study:
    """Read and check a study file, or the `study.yaml` of a folder. `wave` overrides the file's."""
    return Study(path, wave=wave)
