"""`run` shows its estimate before and its total after, and asks before a large run that has no budget."""

import os
import re
import sys
from functools import partial

import pytest
from support.buying import asking_study, sql
from support.processes import posix_only, running
from support.terminal import attach_terminal, read_until

import slantwise

# Four answers are estimated at $40, and are billed $30.
DEAR = {"input": 0, "output": 25_000}


def ends(output):
    """The estimate, and the last line on a total."""
    return re.search("Estimate: .*", output)[0], re.findall("Total: .*", output)[-1]


@pytest.fixture
def dear(tmp_path, server):
    server.price = DEAR
    return lambda questions=4, **settings: asking_study(tmp_path, [server.model()], questions, **settings)


def test_without_a_terminal_a_run_shows_both_and_never_asks(dear, cli):
    output = cli("run", dear())
    assert ends(output) == (
        "Estimate: about $40.00 for 4 calls. There is no budget.",
        "Total: $30.00 spent in this run, and $30.00 in all.",
    )
    assert output.index("Estimate:") < output.index("Report:") < output.index("Total:")
    assert ends(cli("run", dear())) == (
        "Estimate: $0.00, since there are no new calls to make.",
        "Total: $0.00 spent in this run, and $30.00 in all.",
    )
    assert ends(cli("run", dear(8, budget=40), status=3)) == (
        "Estimate: about $30.00 for 4 calls. The budget is $40.00.",
        "Total: $7.50 spent in this run, and $37.50 in all, of a budget of $40.00.",
    )


def test_batches_are_estimated_at_their_price_and_counted_when_collected(dear, server, cli):
    estimate, total = ends(cli("run", dear(), "--batch", status=3))
    assert "$20.00 for 4 calls" in estimate
    assert "still out" in total
    server.finish()
    assert "$15.00 spent in this run" in ends(cli("run", dear(), "--batch"))[1]


def test_an_unknown_price_is_not_shown_as_free(tmp_path, server, cli):
    estimate, total = ends(cli("run", asking_study(tmp_path, [server.preset("openai", "m")])))
    assert "more for m, whose price is unknown" in estimate
    assert "leaves out 4 calls" in total


def test_the_python_api_shows_both_and_never_asks(dear, monkeypatch, capsys):
    for stream in (sys.stdin, sys.stdout):
        monkeypatch.setattr(stream, "isatty", lambda: True)
    assert not slantwise.load(dear()).run().stopped
    estimate, total = ends(capsys.readouterr().err)
    assert "$40.00" in estimate
    assert "$30.00" in total


ON_A_TERMINAL = {
    "agreed": ({}, (), b"y\n", True, 4),
    "declined": ({}, (), b"\n", True, 0),
    "no answer": ({}, (), b"\x04", True, 0),
    "--yes": ({}, ("--yes",), b"n\n", False, 4),
    "a budget": ({"budget": 100}, (), b"n\n", False, 4),
    "$20 exactly": ({"questions": 2}, (), b"n\n", False, 2),
}


@posix_only
@pytest.mark.parametrize("case", ON_A_TERMINAL)
def test_on_a_terminal_a_large_run_without_a_budget_asks_first(dear, server, case):
    settings, options, typed, is_asked, calls = ON_A_TERMINAL[case]
    study = dear(**settings)
    keyboard, terminal = os.openpty()
    try:
        os.write(keyboard, typed)
        with running("run", study, *options, prepare=partial(attach_terminal, os.ttyname(terminal))) as process:
            errors = process.output()
            assert process.exitcode == (0 if calls else 3), errors
        shown = read_until(keyboard, b"Total:")
    finally:
        os.close(keyboard)
        os.close(terminal)
    assert (b"Spend about $40.00" in shown, len(server.served)) == (is_asked, calls)
    assert bool(sql(study, "SELECT * FROM waves")) == bool(calls)
