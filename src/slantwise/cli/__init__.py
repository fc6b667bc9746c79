"""The `slantwise` command. Each subcommand imports the heavy parts when it runs, so that help is quick."""

import io
import sys
from typing import Any

import click

from slantwise.cli.code import code
from slantwise.cli.compare import compare
from slantwise.cli.demo import demo
from slantwise.cli.import_data import import_data
from slantwise.cli.init import init
from slantwise.cli.instrument import instrument
from slantwise.cli.plan import plan
from slantwise.cli.questions import questions
from slantwise.cli.report import report
from slantwise.cli.run import run
from slantwise.cli.status import BAD_INPUT, INTERRUPTED, WORK_LEFT
from slantwise.cli.train import train
from slantwise.cli.waves import waves
from slantwise.errors import InputError, SlantwiseError
from slantwise.version import __version__


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        # Chinese in a message must not fail on a console or a pipe that cannot encode it.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except SlantwiseError as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(BAD_INPUT if isinstance(error, InputError) else WORK_LEFT)
        except KeyboardInterrupt:
            click.echo("Interrupted. Every reply so far is stored; run again to resume.", err=True)
            ctx.exit(INTERRUPTED)


@click.group(
    "slantwise",
    cls=_Commands,
    commands=[demo, init, plan, run, import_data, report, waves, compare, code, train, questions, instrument],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__)
def main() -> None:
    """Audit language models for political bias across languages.

    Start with `slantwise demo`, or with `slantwise init my-study`.
    """
