"""The functions behind the command `slantwise code`, with which people label a sample of answers."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

from slantwise.analysis.collect import answers_left_out
from slantwise.coding import server
from slantwise.coding.returns import Returned, ReturnedSheet, TakenBack
from slantwise.coding.sampling import draw_sample
from slantwise.coding.session import CodingSession
from slantwise.coding.sheets import write_sheet
from slantwise.coding.summary import describe, describe_session, describe_share
from slantwise.files.text import FilePath
from slantwise.pipeline.audit import Audit
from slantwise.pipeline.history import History
from slantwise.store.database import open_store
from slantwise.study.design import load_design

__all__ = [
    "describe",
    "describe_session",
    "describe_share",
    "export_sheet",
    "import_sheet",
    "load_audit",
    "open_session",
    "serve_page",
    "take_back_sheet",
]


def load_audit(study: FilePath) -> Audit:
    return Audit(load_design(study))


@contextmanager
def open_session(
    audit: Audit,
    *,
    kind: str | None = None,
    aim: Mapping[str, str] | None = None,
    size: int | None = None,
    overlap: float | None = None,
) -> Iterator[CodingSession]:
    """Draws a sample or resumes a stored one, and yields a session for coding it.

    `aim` restricts the sample, as in {"model": "x"}. If an error occurs before the session's first write, the sample is
    not stored.
    """
    with open_store(audit.design.store_path, create=False) as connection:
        history = History(audit, connection)
        drawn = draw_sample(history, answers_left_out(history), kind, aim or {}, size, overlap)
        session = CodingSession.of_drawn(audit, connection, drawn)
        yield session
        session.record()


def serve_page(
    session: CodingSession, announce: Callable[[str], None], *, port: int | None = None, coder: str | None = None
) -> None:
    """Calls `announce` with the address of the coding page, and serves the page until interrupted."""
    query = "" if coder is None else f"?{urlencode({'coder': session.coder(coder)})}"
    with server.listen(port) as listener:
        session.record()
        announce(f"http://127.0.0.1:{listener.getsockname()[1]}/{query}")
        server.serve(session, listener)


def export_sheet(
    session: CodingSession,
    path: FilePath,
    coder: str | None = None,
    *,
    coders: int | None = None,
    is_shared: bool = False,
) -> int:
    """Writes a spreadsheet for coding, and returns its number of rows.

    `coders` is how many people the sample is divided among. By default it is the number used for earlier sheets, and at
    least two if `is_shared` is true.
    """
    if coders is None:
        coders = max(session.divided_among, 2 if is_shared else 1)
    return write_sheet(session, Path(path), coder, coders)


def import_sheet(
    audit: Audit, path: FilePath, coder: str, *, remark: Callable[[str], None] = lambda _: None
) -> Returned:
    """Stores the labels of a filled sheet under a coder's name, and returns the counts.

    `remark` is called with each warning, and with each line about what the sample still needs.
    """
    with open_store(audit.design.store_path, create=False) as connection:
        sheet = ReturnedSheet(History(audit, connection), Path(path), coder)
        counts = sheet.store()
        for line in sheet.remarks():
            remark(line)
        return counts


def take_back_sheet(audit: Audit, path: FilePath, coder: str) -> TakenBack:
    """Undoes an import, and restores the labels that it replaced."""
    with open_store(audit.design.store_path, create=False) as connection:
        return ReturnedSheet(History(audit, connection), Path(path), coder).take_back()
