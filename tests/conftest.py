import gc
import os
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest
from click.testing import CliRunner
from support.server import ModelServer
from support.world import World

from slantwise.analysis.advice import width_advice
from slantwise.cli import main

READ_BRIEFS = ("test_docs", "test_tutorial", "test_secrets", "test_pinned", "test_odd_studies", "test_plugins")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Marks two of every three cases of a sweep as slow, so that `make test` runs only a sample of them."""
    seen = Counter()
    for item in (each for each in items if each.get_closest_marker("sweep")):
        if seen[item.function] % 3:
            item.add_marker(pytest.mark.slow)
        seen[item.function] += 1


def pytest_collection_finish():
    """The garbage collector would otherwise scan the many libraries that the tests import, again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(autouse=True)
def no_real_keys(monkeypatch):
    for name in os.environ:
        if re.search(r"_(API|AUTH)_KEY$|^(OPENAI|ANTHROPIC)_BASE_URL$|^AZURE_OPENAI_ENDPOINT$", name):
            monkeypatch.delenv(name)


@pytest.fixture(autouse=True, scope="module")
def plain_reports(request):
    """Charts, workbooks and briefs take most of a small report's time, so only the tests that read them get them."""
    with pytest.MonkeyPatch.context() as patch:
        if request.path.parent.name != "report":
            patch.setattr("slantwise.report.write.draw_charts", lambda results, _: dict.fromkeys(results.analyses, ()))
            patch.setattr("slantwise.report.exports._sheets", lambda *_: {})
            patch.setattr("slantwise.report.exports.write_workbook", lambda _, path: path.touch())
            patch.setattr("slantwise.report.exports.write_parquet", lambda _, path: path.touch())
        if request.path.parent.name not in ("report", "brief") and request.path.stem not in READ_BRIEFS:
            patch.setattr("slantwise.report.brief.write.chart_of", lambda *_: None)
            patch.setattr("slantwise.report.brief.write.pick_examples", lambda *_: None)
            patch.setattr("slantwise.report.brief.write.render", lambda *_: b"")
        yield


@pytest.fixture(autouse=True)
def plain_plans(request, monkeypatch):
    """A plan analyses the whole study to advise on interval widths, so most tests get that only by giving a width."""
    if request.path.stem not in (*READ_BRIEFS, "test_paying", "test_stored_secrets"):
        monkeypatch.setattr(
            "slantwise.api.planning.width_advice",
            lambda history, width: () if width is None else width_advice(history, width),
        )


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("other people's data is not shipped, and ../shared/data is absent")
    return folder


@pytest.fixture
def serve():
    """Starts loopback model servers: `serve(respond)`, or `serve()` for models with a planted bias."""
    servers = []

    def start(respond=None):
        servers.append(ModelServer(respond or World()))
        return servers[-1]

    yield start
    for server in servers:
        server.close()


@pytest.fixture(scope="session")
def cli():
    """Runs the command, checks its exit status, and gives what it printed."""

    def run(*arguments, status=0):
        result = CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    return run


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    with sync_playwright() as playwright:
        path = path or playwright.chromium.executable_path
        if not Path(path).exists():
            pytest.skip("no Chromium was found on PATH, in $CHROMIUM or among Playwright's browsers")
        chromium = playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])
        yield chromium
        chromium.close()
