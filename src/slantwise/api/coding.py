"""Human coding and trained classifiers, as the commands `code` and `train` use them."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

from slantwise.coding import server
from slantwise.coding.desk import Desk
from slantwise.coding.sampling import describe, open_sample
from slantwise.coding.sheets import Returned, read_sheet, write_sheet
from slantwise.files.text import FilePath
from slantwise.pipeline.audit import Audit
from slantwise.store.database import open_store
from slantwise.study.design import load_design

__all__ = ["describe", "export_sheet", "import_sheet", "load_audit", "open_desk", "serve_page"]


def load_audit(study: FilePath) -> Audit:
    return Audit(load_design(study))


@contextmanager
def open_desk(
    audit: Audit,
    *,
    kind: str | None = None,
    aim: Mapping[str, str] | None = None,
    size: int | None = None,
    overlap: float | None = None,
) -> Iterator[Desk]:
    """Draws a sample, or carries on with a recorded one."""
    with open_store(audit.design.store_path, create=False) as connection:
        yield Desk(audit, connection, open_sample(audit, connection, kind, aim or {}, size, overlap))


def serve_page(
    desk: Desk, announce: Callable[[str], None], *, port: int | None = None, coder: str | None = None
) -> None:
    """Gives `announce` the page's address, and serves it until interrupted."""
    query = "" if coder is None else f"?{urlencode({'coder': desk.coder(coder)})}"
    with server.listen(port) as listener:
        announce(f"http://127.0.0.1:{listener.getsockname()[1]}/{query}")
        server.serve(desk, listener)


def export_sheet(desk: Desk, path: FilePath, coder: str | None = None) -> int:
    return write_sheet(desk, Path(path), coder)


def import_sheet(audit: Audit, path: FilePath, coder: str) -> Returned:
    with open_store(audit.design.store_path, create=False) as connection:
        return read_sheet(audit, connection, Path(path), coder)
