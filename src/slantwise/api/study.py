"""A study: plan it, run it, import into it, report on it."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from slantwise.analysis.advice import panel_advice, width_advice
from slantwise.analysis.collect import OnStep, say_nothing
from slantwise.analysis.results import Results, analyse
from slantwise.api.frames import Table, as_files
from slantwise.api.gate import check_limits, refuse_impossible_limits
from slantwise.api.steps import show_steps
from slantwise.api.waves import compare_waves, list_waves, move_waves
from slantwise.errors import InputError
from slantwise.files.text import FilePath
from slantwise.pipeline.advice import notes_on_params, reading_advice
from slantwise.pipeline.audit import Audit
from slantwise.pipeline.cut_calls import reopen_cut_calls
from slantwise.pipeline.edits import notes_on_edits
from slantwise.pipeline.group_state import RATE
from slantwise.pipeline.history import History
from slantwise.pipeline.importing import import_files
from slantwise.runner.batches.files import ReplyFile, RequestFile
from slantwise.runner.batches.plan import plan_with_batches
from slantwise.runner.budget import require_prices
from slantwise.runner.plan import Plan, PlanRow
from slantwise.runner.spend import SILENT, CostListener, unconfirmed_notes
from slantwise.store.database import open_store
from slantwise.study.design import load_design
from slantwise.study.spec import FIRST_WAVE

if TYPE_CHECKING:
    from slantwise.runner.job import Job


class Report(dict[str, pd.DataFrame]):
    """The study's tables by name, as in `report["refusals"]` or `report.refusals`."""

    def __init__(self, results: Results, path: Path, stopped: Sequence[str] = ()) -> None:
        super().__init__(results.tables, usage=results.usage)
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
        self._is_wave_given = wave is not None
        self._notes_on_run: list[str] = []
        self.path = Path(str(self._design.document.path))

    def plan(self, *, width: float | None = None) -> pd.DataFrame:
        """Calls, tokens and dollars still to come, by model and stage. Sends nothing.

        `attrs["notes"]` holds advice, such as the questions needed for intervals of this `width`.
        """
        plan = self._plan(width)
        frame = pd.DataFrame(plan.rows, columns=list(PlanRow._fields)).astype({"calls": int, "cost": float})
        frame.attrs = {"spent": plan.spent, "unconfirmed": plan.unconfirmed, "notes": plan.notes}
        return frame

    def run(self, *, progress: bool = True, batch: bool = False, cluster: str | None = None) -> Report:
        """Do what is missing, then report. Where work is left, `stopped` says why, and it is safe to run again.

        `batch` uses the providers' batch APIs; `cluster` is the address of a Dask scheduler for local models.
        """
        listener = CostListener(_tell, _tell) if progress else SILENT
        return self._run(listener, progress=progress, batch=batch, cluster=cluster)

    def redo_cut(self) -> int:
        """Make pending again the wave's calls whose prompts the host cut, and count them. `run` then makes them."""
        with self._job(False) as (_, history):
            return reopen_cut_calls(history.works(), history.calls)

    def report(self, *, progress: bool = False) -> Report:
        """Write the tables and the report from the store. Sends nothing."""
        return self._report(progress=progress)

    def import_data(
        self,
        *,
        answers: Table | None = None,
        comparisons: Table | None = None,
        labels: Table | None = None,
        replace: bool = False,
    ) -> pd.DataFrame:
        """Store these files or data frames, all or nothing, and count the rows added, unchanged and replaced."""
        given = {"answers": answers, "comparisons": comparisons, "labels": labels}
        tables = {kind: table for kind, table in given.items() if table is not None}
        if not tables:
            raise InputError("There is nothing to import", "Name a file of answers, comparisons or labels")
        with as_files(tables) as files:
            written = import_files(self._audit, files, replace=replace)
        return pd.DataFrame([{"table": kind, **counts._asdict()} for kind, counts in written.items()])

    def waves(self, *, set_aside: str | None = None, bring_back: str | None = None) -> pd.DataFrame:
        """Each wave's state and size. One that is set aside stays in the store, and is left out of every result."""
        is_change = (set_aside, bring_back) != (None, None) and self._design.store_path.exists()
        with open_store(self._design.store_path, create=False, exclusive=is_change) as connection:
            history = History(self._audit, connection)
            move_waves(history, set_aside, bring_back)
            return list_waves(history)

    def compare(
        self,
        before: str | None = None,
        after: str | None = None,
        *,
        threshold: float = 0.05,
        alpha: float = 0.05,
        partial: bool = False,
    ) -> pd.DataFrame:
        """Each estimate's change between two waves, by default the last two finished. `drifted` marks drift.

        `attrs["status"]` is drifted, steady or inconclusive.
        `partial` compares an unfinished wave on the questions that it has.
        """
        with self._reading() as history:
            return compare_waves(history, before, after, threshold, alpha, partial)

    def check(self) -> pd.DataFrame:
        """Each estimate that the study's limits cover, with its `verdict`. Sends nothing.

        `attrs["status"]` is passed, failed or unfinished.
        """
        with self._reading() as history:
            newest = history.waves.newest
            is_superseded = history.wave in (FIRST_WAVE, *history.waves.run) and newest not in (None, history.wave)
            if self._is_wave_given or not is_superseded:
                return check_limits(history, is_wave_named=self._is_wave_given)
        return Study(self.path, wave=newest).check()

    def export_requests(self, path: FilePath) -> pd.DataFrame:
        """Write the requests that are ready as OpenAI-format batch files, one a model, and list them."""
        with self._job(False) as (job, history):
            notes = _notes_before_buying(history)
            files, on_files = job.export_requests(history.works, Path(path))
            history.remember()
        frame = pd.DataFrame(files, columns=list(RequestFile._fields))
        frame.attrs = {"notes": [*notes, *on_files]}
        return frame

    def import_replies(self, *paths: FilePath) -> pd.DataFrame:
        """Store the replies in these OpenAI-format batch files, all or nothing, and count them by file."""
        with self._job(False) as (job, history):
            files = job.import_replies(history.works, [Path(path) for path in paths])
            history.remember()
            is_closed = history.waves.is_closed(history.wave)
            notes = [] if is_closed else self._audit.question_texts.update_sheets(job.lookup)
        frame = pd.DataFrame(files, columns=list(ReplyFile._fields))
        frame.attrs = {"notes": notes}
        return frame

    def __repr__(self) -> str:
        return f"Study({str(self.path)!r})"

    def _run(self, listener: CostListener, *, progress: bool, batch: bool, cluster: str | None) -> Report:
        stopped = self._call(progress=progress, batch=batch, cluster=cluster, listener=listener)
        return self._report(stopped, self._notes_on_run, progress)

    def _call(
        self,
        *,
        progress: bool = False,
        batch: bool = False,
        cluster: str | None = None,
        listener: CostListener = SILENT,
    ) -> Sequence[str]:
        """Makes the calls that are missing, and gives the reasons for any that are left."""
        with self._job(progress) as (job, history):
            self._notes_on_run = _notes_before_buying(history)
            for note in self._notes_on_run * progress:
                _tell(note)

            def before(plan: Plan) -> None:
                if refusals := self._readers_refusal(plan):
                    raise refusals[0]
                history.remember()

            outcome = job.run(history.works, before=before, batch=batch, cluster=cluster, listener=listener)
            if not history.waves.is_closed(history.wave):
                self._notes_on_run += self._audit.question_texts.update_sheets(job.lookup)
            return outcome.reasons

    def _plan(self, width: float | None) -> Plan:
        from slantwise.runner.job import obstacles

        if width is not None and not 0 < width < 1:
            raise InputError("The width is a share of the scale", "Give a number between 0 and 1, such as 0.1")
        refuse_impossible_limits(self._audit)
        with open_store(self._design.store_path, create=False) as connection:
            history = History(self._audit, connection)
            self._check_wave(history)
            plan = plan_with_batches(history.works(), history.calls, connection, self._design.spec.budget)
            if set(history.run_waves) - {self._design.spec.wave}:
                plan.notes.insert(0, f"This is for wave {self._design.spec.wave}.")
            plan.notes.extend(
                [
                    *_notes_before_buying(history),
                    *history.notes,
                    *self._audit.question_texts.warnings(history.calls.lookup),
                ]
            )
            plan.notes.extend(reading_advice(history, has_calls=plan.calls > 0))
            plan.notes.extend(width_advice(history, width))
        if any(row.stage == RATE for row in plan.rows):
            plan.notes.extend(panel_advice(self._audit))
        plan.notes.extend([*self._design.notes, *self._audit.unjudged()])
        in_the_way = [*obstacles(plan, self._design.env), *self._readers_refusal(plan)]
        plan.notes.extend(dict.fromkeys(f"Before a run: {each}" for each in in_the_way))
        if self._design.spec.budget is not None:
            with self._design.blame("budget"):
                require_prices(plan.endpoints)
        return plan

    def _readers_refusal(self, plan: Plan) -> list[InputError]:
        """The reader's calls cannot be planned ahead, so its key is checked whenever a run has any call to make."""
        from slantwise.providers.key_guard import forbidden_key

        reader = self._design.reader
        return [error] if plan.calls and reader and (error := forbidden_key(reader, self._design.env)) else []

    @contextmanager
    def _job(self, progress: bool) -> Iterator[tuple["Job", History]]:
        # A report needs no HTTP client, which takes a moment to import.
        from slantwise.runner.job import Job

        design, spec = self._design, self._design.spec
        job = Job(design.store_path, design.env, spec.budget, progress, timeout=spec.timeout, retries=spec.retries)
        with design.blame(), job:
            history = History(self._audit, job.connection, job.calls)
            self._check_wave(history)
            if not history.waves.is_closed(history.wave):
                design.refuse_doubts()
            yield job, history

    def _check_wave(self, history: History) -> None:
        wave, waves = history.wave, history.run_waves
        if wave in history.waves.aside:
            remedy = f"Name another with --wave, or bring it back with: slantwise waves STUDY --bring-back {wave}"
            raise InputError(f"The wave '{wave}' is set aside", remedy)
        # Where every wave was named with --wave, a run without it would buy a stray one that sorts first.
        if waves and FIRST_WAVE not in waves and wave == FIRST_WAVE and not self._is_wave_given:
            cause = f"This would start a new wave '{FIRST_WAVE}', beside {', '.join(waves[-3:])}"
            raise self._design.document.error(("wave",), cause, "Name the wave that you mean with --wave, or here")

    @contextmanager
    def _reading(self) -> Iterator[History]:
        with open_store(self._design.store_path, create=False) as connection:
            history = History(self._audit, connection)
            # One read transaction, so that a run going on beside this one does not tear the tables.
            connection.execute("BEGIN")
            yield history

    def _results(self, on_step: OnStep = say_nothing) -> Results:
        with self._reading() as history:
            results = analyse(history, on_step)
            results.notes.extend(unconfirmed_notes(*history.calls.unconfirmed()))
            return results

    def _report(self, stopped: Sequence[str] = (), notes: Sequence[str] = (), progress: bool = False) -> Report:
        from slantwise.report.write import write_report

        with show_steps(progress) as on_step:
            results = self._results(on_step)
            on_step("Writing the tables, charts and page", "")
            page = write_report(results)
        report = Report(results, page.path, stopped)
        report.notes = [*notes, *report.notes, *results.notes_on_limits, *page.notes]
        return report


def _tell(message: object) -> None:
    print("".join(filter(str.isprintable, str(message))), file=sys.stderr)


def _notes_before_buying(history: History) -> list[str]:
    if not history.waves.is_closed(history.wave):
        return [*notes_on_edits(history), *notes_on_params(history.audit.design)]
    latest = history.run_waves[-1]
    return [
        f"Wave {history.wave} is closed, since wave {latest} came after it. It is finished as it was last run, and no "
        f"edit to the study applies to it. To go on with the latest, use --wave {latest}."
    ]


def load(path: FilePath, *, wave: str | None = None) -> Study:
    """Read and check a study file, or the `study.yaml` of a folder. `wave` overrides the file's."""
    return Study(path, wave=wave)
