"""The `slantwise` command. Each subcommand imports the heavy parts when it runs, so that help is quick."""

import gc
import json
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
from slantwise.cli.status import BAD_INPUT, CRASHED, INTERRUPTED, WORK_LEFT
from slantwise.cli.streams import protect_streams
from slantwise.cli.train import train
from slantwise.cli.waves import waves
from slantwise.errors import InputError, SlantwiseError
from slantwise.version import __version__

_OBJECTS_PER_COLLECTION = 20_000
"""With Python's default threshold, a large report spends 6% of its time on looking for garbage among live objects."""


class _Commands(click.Group):
    def main(self, *arguments: Any, **options: Any) -> Any:
        protect_streams()
        gc.set_threshold(_OBJECTS_PER_COLLECTION)
        return super().main(*arguments, **options)

    def invoke(self, ctx: click.Context) -> Any:
        wants_json = "--json" in ctx.args
        try:
            return super().invoke(ctx)
        except click.exceptions.Exit:
            raise
        except click.ClickException as error:
            if wants_json:
                _print_error_as_json(error.format_message())
            raise
        except SlantwiseError as error:
            message, status = f"Error: {error}", BAD_INPUT if isinstance(error, InputError) else WORK_LEFT
        except KeyboardInterrupt:
            message, status = "Interrupted. Every reply so far is stored; run again to resume.", INTERRUPTED
        # Left alone, Python and click would end these two with status 1, which means drift or a broken limit.
        except OSError as error:
            message, status = f"Error: {error}. Fix that, and run again.", WORK_LEFT
        except Exception:
            traceback.print_exc()
            message, status = "Error: This is a fault in Slantwise. Please report it.", CRASHED
        click.echo(message, err=True)
        if wants_json:
            _print_error_as_json(message.removeprefix("Error: "))
        raise click.exceptions.Exit(status)


def _print_error_as_json(message: str) -> None:
    """Prints an object with the keys of a result, so that a script that reads the output never meets an empty one."""
    click.echo(json.dumps({"status": "error", "summary": message, "notes": [], "limits": [], "changes": []}, indent=2))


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
