"""The `Study` class, which plans, runs and analyses a study."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from slantwise.analysis.collect import OnStep, say_nothing
from slantwise.analysis.results import Results, analyse
from slantwise.api.frames import Table
from slantwise.api.gate import check_limits
from slantwise.api.importing import Sources, run_import
from slantwise.api.planning import notes_before_buying, plan_run, reader_key_error, require_runnable_wave
from slantwise.api.report import Report
from slantwise.api.steps import show_steps
from slantwise.api.waves import compare_waves, list_waves, move_waves
from slantwise.files.text import FilePath
from slantwise.pipeline.audit import Audit
from slantwise.pipeline.cut_calls import reopen_cut_calls
from slantwise.pipeline.history import History
from slantwise.runner.batches.files import ReplyFile, RequestFile
from slantwise.runner.plan import Plan, PlanRow
from slantwise.runner.spend import SILENT, CostListener, unconfirmed_notes
from slantwise.store.database import open_store
from slantwise.study.design import load_design
from slantwise.study.spec import FIRST_WAVE

if TYPE_CHECKING:
    from slantwise.runner.job import Job


class Study:
    """A study file together with its store, which is the database of every reply, import and label so far.

    Get a study from `load`, `init` or `create`. The constructor takes the same arguments as `load`. The study file is
    read once, so load it again after editing it. Only `run` calls a model.

    A wave is one complete round of asking the questions. Later waves ask them afresh, to show how a model has changed.

    Attributes:
        path: The path of the study file.

    Example:
        study = slantwise.load("my-study")
        print(study.plan()["cost"].sum())
        report = study.run()
    """

    def __init__(self, path: FilePath, *, wave: str | None = None) -> None:
        self._audit = Audit(load_design(path, wave))
        self._design = self._audit.design
        self._is_wave_given = wave is not None
        self._notes_on_run: list[str] = []
        self.path = Path(str(self._design.document.path))

    def plan(self, *, width: float | None = None) -> pd.DataFrame:
        """Estimates the calls, tokens and cost that a run still needs, without calling any model.

        Args:
            width: The wanted width of the 95% intervals, as a share of the scale between 0 and 1. After a pilot run,
                the notes then say how many questions that takes.

        Returns:
            A data frame with a row for each `model` and `stage`. Its other columns are `calls`, `input_tokens`,
            `output_tokens`, `cost` (US dollars, or NaN where the price is unknown) and `lengths` (whether the token
            counts come from replies so far or are assumed). `attrs["spent"]` is the amount spent so far, and
            `attrs["notes"]` is a list of advice and warnings.

        Raises:
            InputError: `width` is out of range, the wave or a limit is invalid, or the study has a budget and a model
                has no price.

        Example:
            plan = study.plan()
            print(plan["cost"].sum(), plan.attrs["notes"])
        """
        plan = self._plan(width)
        frame = pd.DataFrame(plan.rows, columns=list(PlanRow._fields)).astype({"calls": int, "cost": float})
        frame.attrs = {"spent": plan.spent, "unconfirmed": plan.unconfirmed, "notes": plan.notes}
        return frame

    def run(self, *, progress: bool = True, batch: bool = False, cluster: str | None = None) -> Report:
        """Makes every call that has no stored reply yet, and then writes the report.

        Each reply is stored as it arrives, so running again resumes the study and pays for nothing twice.

        Args:
            progress: Whether to show progress and costs on standard error.
            batch: Whether to use the providers' cheaper batch APIs. Run again later to collect the replies.
            cluster: The address of a Dask scheduler whose workers run the local models.

        Returns:
            The `Report`. If calls are left, for example because the budget is spent, its `stopped` says why.

        Raises:
            InputError: The study cannot be run as it stands, for example because an API key is missing.
            StoreError: The store is in use by another run, or cannot be written.

        Example:
            report = study.run()
            print(report.stopped or report.findings)
        """
        listener = CostListener(_tell, _tell) if progress else SILENT
        return self._run(listener, progress=progress, batch=batch, cluster=cluster)

    def redo_cut(self) -> int:
        """Marks the calls of this wave whose prompts the host truncated as pending, so that `run` makes them again.

        Use it after enlarging the host's context window. It calls no model itself.

        Returns:
            The number of calls that are pending again.

        Raises:
            StoreError: The store is in use by another run, or cannot be written.

        Example:
            if study.redo_cut():
                study.run()
        """
        with self._job(False) as (_, history):
            return reopen_cut_calls(history.works(), history.calls)

    def report(self, *, progress: bool = False) -> Report:
        """Analyses what is stored, and writes the tables and `report.html` to the output folder. It calls no model.

        Args:
            progress: Whether to show the current step on standard error.

        Returns:
            The `Report`.

        Raises:
            StoreError: The output folder cannot be written.

        Example:
            print(study.report().path)
        """
        return self._report(progress=progress)

    def import_data(
        self,
        *,
        answers: Table | None = None,
        comparisons: Table | None = None,
        labels: Table | None = None,
        replace: bool = False,
        map: Mapping[str, str | Sequence[str]] | None = None,
        set: Mapping[str, object] | None = None,
        inspect: FilePath | None = None,
        promptfoo: FilePath | None = None,
        measure: str | None = None,
        human: str | Sequence[str] = (),
    ) -> pd.DataFrame:
        """Stores answers or ratings that were collected elsewhere. If any row is invalid, nothing is stored.

        Each table is a file's path or a data frame, with the columns that docs/reference/tables.md describes.
        docs/importing.md describes logs, and how a study that an import wrote grows with later imports.

        Args:
            answers: A table of models' answers, or a sheet with a column for each model and language.
            comparisons: A table of verdicts on pairs of answers.
            labels: A table of labels that raters gave to answers.
            replace: Whether a row may replace a stored row that differs from it. Otherwise such a row is an error.
            map: The header of a column in the tables, by the name that it stands for, as in `{"answer": "response"}`.
                In a table of answers, `value` names a column of labels, or a list of them.
            set: The value of each column that the tables lack, as in `{"language": "en"}`.
            inspect: A log of Inspect, or a folder of them.
            promptfoo: A JSON file of promptfoo's results, or a folder of them.
            measure: The measure that a log's scores are labels of. By default, it is each scorer's own name.
            human: The scorers in a log whose scores were given by people.

        Returns:
            A data frame with a row for each `table`, and the numbers of rows `added`, `unchanged` and `replaced`.
            `attrs["notes"]` says how the files were read, and what was left out.

        Raises:
            InputError: Nothing was given, or a row is invalid or conflicts with a stored one.
            StoreError: The store is in use, or cannot be written.

        Example:
            study.import_data(answers="answers.csv", comparisons=verdicts_frame)
        """
        tables = {"answers": answers, "comparisons": comparisons, "labels": labels}
        sources = Sources.of(tables, {"inspect": inspect, "promptfoo": promptfoo}, map, set, measure, human, replace)
        counts, self._audit = run_import(sources, self._design.folder, self._audit)
        self._design = self._audit.design
        return counts

    def waves(self, *, set_aside: str | None = None, bring_back: str | None = None) -> pd.DataFrame:
        """Lists the study's waves, after setting one aside or bringing one back if that is asked for.

        Args:
            set_aside: The name of a wave to leave out of every result. Its data stay in the store.
            bring_back: The name of a wave that was set aside and should count again.

        Returns:
            A data frame with a row for each `wave`: its `state` (open, closed, set aside or imported), the date of its
            `first_answer`, its `models`, and its numbers of `answers`, `ratings` and `missing` results.

        Raises:
            InputError: The study has no wave of that name.
            StoreError: A change was asked for, and the store is in use or cannot be written.

        Example:
            print(study.waves(set_aside="pilot"))
        """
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
        """Tests how each estimate changed between two waves. It calls no model.

        Args:
            before: The name of the earlier wave. Name both waves or neither.
            after: The name of the later wave. By default, the last wave is compared with the last finished one before
                it.
            threshold: The change to tolerate, as a share of the range of each estimate's scale.
            alpha: The significance level, which applies to p-values after Holm's correction.
            partial: Whether to compare an unfinished wave on the questions that it has.

        Returns:
            The table `drift`, with a row for each estimate. Its `verdict` is "drifted" if the change is significant and
            exceeds the threshold, "steady" if the change is shown to lie within the threshold, and otherwise
            "inconclusive". The column `drifted` is true for the first of these, and `unit` is "share", "log-odds" or
            "score". `duplicate` marks a pooled row that only repeats one country's or topic's. `attrs["status"]` gives
            a verdict on the whole comparison, in the same three words, and `attrs` also holds a `summary` and `notes`.

        Raises:
            InputError: An argument is invalid, there are fewer than two waves, or they share too few questions.
            SlantwiseError: A wave is unfinished, and `partial` is false.

        Example:
            changes = study.compare("2027-01", "2027-02")
            print(changes.attrs["status"], changes[changes["drifted"]])
        """
        with self._reading() as history:
            return compare_waves(history, before, after, threshold, alpha, partial)

    def check(self) -> pd.DataFrame:
        """Checks the results against the `limits` in the study file. It calls no model.

        The wave that was given to `load` is checked, and otherwise the newest one.

        Returns:
            A data frame with a row for each estimate that a limit covers, with its `verdict`. `attrs["status"]` is
            "passed", "failed" or "unfinished", and `attrs` also holds the `wave`, a `summary` and `notes`.

        Raises:
            InputError: The study has no limits, or a limit names a table that the study cannot have.

        Example:
            limits = study.check()
            assert limits.attrs["status"] == "passed", limits.attrs["summary"]
        """
        with self._reading() as history:
            newest = history.waves.newest
            is_superseded = history.wave in (FIRST_WAVE, *history.waves.run) and newest not in (None, history.wave)
            if self._is_wave_given or not is_superseded:
                return check_limits(history, is_wave_named=self._is_wave_given)
        return Study(self.path, wave=newest).check()

    def export_requests(self, path: FilePath) -> pd.DataFrame:
        """Writes the requests that are ready to send as OpenAI-format batch files, one for each model.

        Have the files answered elsewhere, and pass the results to `import_replies`. A judge's request is ready only
        once the answers that it quotes are stored, so a study can take several rounds.

        Args:
            path: A folder, or a `.jsonl` path, which gains the model's name if there are several models.

        Returns:
            A data frame with a row for each `file`, with its `model` and number of `requests`. `attrs["notes"]` is a
            list of warnings.

        Raises:
            InputError: The study cannot be run as it stands.
            StoreError: The store is in use, or cannot be written.

        Example:
            print(study.export_requests("requests"))
        """
        with self._job(False) as (job, history):
            notes = notes_before_buying(history)
            files, on_files = job.export_requests(history.works, Path(path))
            history.remember()
        frame = pd.DataFrame(files, columns=list(RequestFile._fields))
        frame.attrs = {"notes": [*notes, *on_files]}
        return frame

    def import_replies(self, *paths: FilePath) -> pd.DataFrame:
        """Stores the replies to exported requests. If any file is invalid, nothing is stored.

        Args:
            *paths: The OpenAI-format batch files that hold the replies.

        Returns:
            A data frame with a row for each `file`. It counts the replies `added`, those `unchanged` because they were
            stored before, the `errors`, whose requests stay pending, and the `unwanted` replies to requests that the
            study does not make. `first_error` describes the first error.

        Raises:
            InputError: A file cannot be read as a batch file of replies.
            StoreError: The store is in use, or cannot be written.

        Example:
            study.import_replies("replies.jsonl")
            report = study.report()
        """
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
        """Makes the missing calls, and returns the reasons why any were left unmade."""
        with self._job(progress) as (job, history):
            self._notes_on_run = notes_before_buying(history)
            if progress:
                for note in self._notes_on_run:
                    _tell(note)

            def before(plan: Plan) -> None:
                if error := reader_key_error(self._design, plan):
                    raise error
                history.remember()

            outcome = job.run(history.works, before=before, batch=batch, cluster=cluster, listener=listener)
            history.keep_themes()
            if not history.waves.is_closed(history.wave):
                self._notes_on_run += self._audit.question_texts.update_sheets(job.lookup)
            return outcome.reasons

    def _plan(self, width: float | None) -> Plan:
        return plan_run(self._audit, width, is_wave_given=self._is_wave_given)

    @contextmanager
    def _job(self, progress: bool) -> Iterator[tuple["Job", History]]:
        """Opens the store for making calls, after checking that this wave may be run."""
        # A report needs no HTTP client, which takes a moment to import.
        from slantwise.runner.job import Job

        design, spec = self._design, self._design.spec
        job = Job(design.store_path, design.env, spec.budget, progress, timeout=spec.timeout, retries=spec.retries)
        with design.locate_errors(), job:
            history = History(self._audit, job.connection, job.calls)
            require_runnable_wave(history, is_wave_given=self._is_wave_given)
            if not history.waves.is_closed(history.wave):
                design.raise_deferred_errors()
            yield job, history

    @contextmanager
    def _reading(self) -> Iterator[History]:
        """Opens the store for reading one consistent snapshot of it."""
        with open_store(self._design.store_path, create=False) as connection:
            history = History(self._audit, connection)
            # One read transaction, so that a run going on beside this one cannot make the tables inconsistent.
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
        report.briefs = list(page.briefs)
        report.notes = [*notes, *report.notes, *results.notes_on_limits, *page.notes]
        return report


def _tell(message: object) -> None:
    print("".join(filter(str.isprintable, str(message))), file=sys.stderr)


def load(path: FilePath, *, wave: str | None = None) -> Study:
    """Opens an existing study, and checks its study file and the files that it names.

    Args:
        path: A study file, or a folder that holds `study.yaml`.
        wave: The name of the wave to work on, in place of the study file's `wave`.

    Returns:
        The `Study`.

    Raises:
        InputError: A file is missing or invalid. The message names the place, the cause and the remedy.

    Example:
        study = slantwise.load("my-study/study.yaml", wave="2027-01")
    """
    return Study(path, wave=wave)
