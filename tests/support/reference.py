"""docs/commands.md, made from the commands' own help. Run this file to write it."""

from pathlib import Path

import click

from slantwise.cli import main

OPENING = """# Commands

`STUDY` is a study file, or a folder that holds `study.yaml`. This page is made from `--help`, by
`python tests/support/reference.py`.

| exit status | meaning |
|---|---|
| 0 | done, also where a check fails |
| 1 | `compare` found drift |
| 2 | bad input; nothing was sent |
| 3 | stopped with work left; safe to run again |
| 70 | an error that Slantwise did not foresee, with its traceback |
| 130 | interrupted |
"""


def leaves(command=main, name="slantwise", parent=None):
    context = click.Context(command, parent, name, terminal_width=110, **command.context_settings)
    if not isinstance(command, click.Group):
        yield context
    for child_name, child in getattr(command, "commands", {}).items():
        yield from leaves(child, child_name, context)


def command_reference():
    sections = (f"## {each.command_path.partition(' ')[2]}\n\n```text\n{each.get_help()}\n```\n" for each in leaves())
    return "\n".join([OPENING, *sections])


if __name__ == "__main__":
    (Path(__file__).resolve().parents[2] / "docs" / "commands.md").write_text(command_reference(), encoding="utf-8")
