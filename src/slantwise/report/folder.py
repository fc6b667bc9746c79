"""Opens the folder that a report is written to."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock

from slantwise.files.output import OutputFolder
from slantwise.store.database import store_errors
from slantwise.study.design import Design

_RECORD, _LOCK = ".report-files.json", ".report-files.lock"
_SUBFOLDERS = ("tables", "charts", "paper")
_REPORT_FILE = re.compile(
    rf"(report|tables|({'|'.join(_SUBFOLDERS)})/\w[\w-]*)(\.new(-\d+)?)?\.(html|xlsx|csv|parquet|svg|pdf|md|tex|bib)"
    r"|brief\.[\w.-]+\.html|brief\.[\w-]+\.missing(\.new(-\d+)?)?\.po"
)


@contextmanager
def report_folder(design: Design) -> Iterator[OutputFolder]:
    """Yields the study's output folder, locked against other reports. Outdated files of the last report are removed."""
    output = design.output
    with store_errors(output / _RECORD):
        output.mkdir(parents=True, exist_ok=True)
        with (
            FileLock(output / _LOCK),
            OutputFolder(output, record=_RECORD, inputs=design.files.values(), removable=_REPORT_FILE) as folder,
        ):
            folder.remove_leftovers([".", *_SUBFOLDERS])
            yield folder
