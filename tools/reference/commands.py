"""Makes docs/reference/commands.md from the commands' own help."""

import inspect
from collections.abc import Iterator

import click

from reference import markdown
from reference.docstrings import descriptions
from slantwise.cli import main, status


def leaves(command: click.Command = main, name: str = "slantwise", parent=None) -> Iterator[click.Context]:
    """Yields the context of each command that is not a group of others."""
    context = click.Context(command, parent, name, **command.context_settings)
    if not isinstance(command, click.Group):
        yield context
    for child_name, child in getattr(command, "commands", {}).items():
        yield from leaves(child, child_name, context)


def page() -> str:
    statuses = sorted((getattr(status, name), each.text) for name, each in descriptions(status).items())
    blocks = [
        "`STUDY` is a study file, or a folder that holds `study.yaml`. Every command takes `--help`. The exit "
        "status is 0 where a command has done its work, even if a check in its report failed.",
        markdown.table(("exit status", "meaning"), ((str(number), text) for number, text in statuses)),
    ]
    for context in leaves():
        command = context.command
        arguments = [piece for piece in command.collect_usage_pieces(context) if piece != command.options_metavar]
        options = [each.get_help_record(context) for each in command.params if isinstance(each, click.Option)]
        blocks += [
            f"## {context.command_path.partition(' ')[2]}",
            f"`{' '.join([context.command_path, *arguments])}`",
            inspect.cleandoc(command.help),
            "\n".join(f"- `{option}` {' '.join(meaning.split())}" for option, meaning in filter(None, options)),
        ]
    return markdown.page("Commands", *blocks)
