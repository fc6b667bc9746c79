"""The command in a process of its own, which a test can kill. Each is forked from one that has done the imports."""

import multiprocessing
import os
import sys
import time
from contextlib import contextmanager
from multiprocessing import forkserver
from pathlib import Path
from tempfile import NamedTemporaryFile

import pytest

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


@contextmanager
def running(*arguments, prepare=None):
    """`prepare`, a function of this module, is called in the new process first. `process.output()` waits for it."""
    forkserver.set_forkserver_preload(["support.warm_up"])
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", os.pathsep.join(sys.path))
        forkserver.ensure_running()
    with NamedTemporaryFile("r", encoding="utf-8") as log:
        details = (list(map(str, arguments)), dict(os.environ), log.name, prepare)
        process = multiprocessing.get_context("forkserver").Process(target=_command, args=details)
        process.start()

        def output():
            process.join(120)
            return log.read()

        def first_line():
            deadline = time.monotonic() + 120
            while "\n" not in (text := Path(log.name).read_text(encoding="utf-8")):
                assert process.is_alive() and time.monotonic() < deadline, text
                time.sleep(0.01)
            return text.splitlines()[0]

        process.output, process.first_line = output, first_line
        try:
            yield process
        finally:
            process.kill()
            process.join()


def _command(arguments, environment, log, prepare):
    from slantwise.cli import main

    os.environ.clear()
    os.environ.update(environment)
    for stream in (1, 2):
        os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND), stream)
    if prepare:
        prepare()
    main(arguments)


def heed_ctrl_c():
    import signal

    signal.signal(signal.SIGINT, signal.default_int_handler)


def add_the_toy_method():
    from slantwise.methods.registry import METHODS
    from support.toy import Mirror

    METHODS[Mirror.name] = Mirror


def fill_the_disk():
    """A cap on file size fails a write just as a full disk does."""
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (550_000, 550_000))


def commit_each_batch_reply():
    """So that a kill leaves a download half stored."""
    from slantwise.runner.batches import collect

    collect.SETTLE_SECONDS = collect._BYTES_PER_COMMIT = 0


def die_while_replacing_tables():
    """The process is killed just after a new answers.csv has arrived in a report's folder."""
    import signal

    replace = os.replace

    def replace_and_die(source, target):
        replace(source, target)
        if Path(target).parts[-2:] == ("tables", "answers.csv"):
            os.kill(os.getpid(), signal.SIGKILL)

    os.replace = replace_and_die
