"""Resolves file paths that users have typed."""

import os
from pathlib import Path

from slantwise.errors import InputError


def typed_path(name: str | os.PathLike[str], folder: Path = Path()) -> Path:
    """Returns the path that a user's file name refers to, relative to `folder`.

    A leading `~` or `~user` is a home folder. If there is no such user, it may be the name of an existing file or
    folder.
    """
    typed = os.fspath(name)
    if "\0" in typed or any(len(part) > 255 for part in Path(typed).parts):
        raise InputError(f"{typed[:60]!r} cannot be the name of a file", "Check it")
    try:
        return folder / Path(typed).expanduser()
    except RuntimeError:
        first = Path(typed).parts[0]
        if os.path.lexists(folder / first):
            return folder / typed
        cause = f"'{first}' is neither a file or folder here nor a user's home folder"
        raise InputError(cause, f"Did you mean '~/{typed[1:]}'?" if first != "~" else "Give the whole path") from None
