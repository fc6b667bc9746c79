"""Human coding, as the command `code` uses it."""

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
    """Draws a sample, or carries on with a recorded one. An error before the desk's first write records nothing."""
    with open_store(audit.design.store_path, create=False) as connection:
        history = History(audit, connection)
        drawn = draw_sample(history, answers_left_out(history), kind, aim or {}, size, overlap)
        session = CodingSession.of_drawn(audit, connection, drawn)
        yield session
        session.record()


def serve_page(
    session: CodingSession, announce: Callable[[str], None], *, port: int | None = None, coder: str | None = None
) -> None:
    """Gives `announce` the page's address, and serves it until interrupted."""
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
    """Gives the number of rows. `coders` is how many people the sample is divided among: by default as many as
    before, and at least two if it `is_shared`."""
    if coders is None:
        coders = max(session.divided_among, 2 if is_shared else 1)
    return write_sheet(session, Path(path), coder, coders)


def import_sheet(
    audit: Audit, path: FilePath, coder: str, *, remark: Callable[[str], None] = lambda _: None
) -> Returned:
    """`remark` is given each warning, and each line on what the sample still needs."""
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
