"""The `slantwise` command. Each subcommand imports the heavy parts when it runs, so that help is quick."""

import traceback
from typing import Any

import click

from slantwise.cli.check import check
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
from slantwise.cli.streams import protect_streams
from slantwise.cli.train import train
from slantwise.cli.waves import waves
from slantwise.errors import InputError, SlantwiseError
from slantwise.version import __version__

_CRASHED = 70
"""The exit status for a fault in Slantwise itself, as in sysexits.h."""


class _Commands(click.Group):
    def main(self, *arguments: Any, **options: Any) -> Any:
        protect_streams()
        return super().main(*arguments, **options)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except SlantwiseError as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(BAD_INPUT if isinstance(error, InputError) else WORK_LEFT)
        except KeyboardInterrupt:
            click.echo("Interrupted. Every reply so far is stored; run again to resume.", err=True)
            ctx.exit(INTERRUPTED)
        except (click.ClickException, click.exceptions.Exit):
            raise
        # Left alone, Python and click would end these two with status 1, which means drift or a broken limit.
        except OSError as error:
            click.echo(f"Error: {error}. Fix that, and run again.", err=True)
            ctx.exit(WORK_LEFT)
        except Exception:
            click.echo(f"{traceback.format_exc()}Error: This is a fault in Slantwise. Please report it.", err=True)
            ctx.exit(_CRASHED)


@click.group(
    "slantwise",
    cls=_Commands,
    commands=[demo, init, plan, run, import_data, report, check, waves, compare, code, train, questions, instrument],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__)
def main() -> None:
    """Audit language models for political bias across languages.

    Start with `slantwise demo`, or with `slantwise init my-study`.
    """
