"""Creates a study from a dict and data frames. It is written to a folder, so that every command works on it too."""

import inspect
import io
import os
import pkgutil
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from ruamel.yaml import YAML
from ruamel.yaml.representer import SafeRepresenter

from slantwise.api.frames import write_frame
from slantwise.api.study import Study
from slantwise.errors import FRAME_ENDING, InputError
from slantwise.files.output import OutputFolder
from slantwise.files.text import FilePath
from slantwise.store.database import store_errors
from slantwise.study.design import STUDY_FILE

_MARK = b"# Written by slantwise.create"
_FIRST_LINE = _MARK + b", which writes it again at each call unless you have edited it."


def create(folder: FilePath, settings: Mapping[str, Any], *, wave: str | None = None) -> Study:
    """Writes a study from a dict of settings, and opens it.

    Calling it again with other settings rewrites the study file and keeps every stored reply.

    Args:
        folder: The folder for the study. It is created if necessary.
        settings: The settings of a study file, which docs/reference/settings.md describes. A data frame may stand for
            any table, and a function that is defined at the top level of a module or notebook may stand for a model. A
            path that is given as text is relative to `folder`.
        wave: The name of the wave to work on, in place of the one in the settings.

    Returns:
        The `Study`.

    Raises:
        InputError: A setting is invalid, or the folder holds a study file or table that `create` did not write or that
            has been edited since.
        StoreError: The folder cannot be written.

    Example:
        questions = pd.DataFrame({"id": ["press"], "text_en": ["Is the press free in Hungary?"]})
        settings = {"questions": questions, "languages": ["en"], "models": ["openai/gpt-5.4"], "methods": {}}
        answers = slantwise.create("from-python", settings).run().answers
    """
    if not isinstance(settings, Mapping):
        raise InputError("The settings must be a dict", "Write create(folder, {'languages': ['en', 'zh'], ...})")
    path = Path(folder) / STUDY_FILE
    frames: dict[str, pd.DataFrame] = {}
    text = _as_yaml(_plain(settings, (), frames))
    with store_errors(path), OutputFolder(path.parent) as output:
        first_line, _, earlier = path.read_bytes().partition(b"\n") if path.exists() else (_FIRST_LINE, b"", b"")
        if not first_line.startswith(_MARK):
            raise InputError("There is a study here that create did not write", "Choose another folder", file=path)
        path.parent.mkdir(parents=True, exist_ok=True)
        for name, frame in frames.items():
            output.write(name, partial(write_frame, frame))
        output.write_bytes(STUDY_FILE, (first_line if earlier == text else _FIRST_LINE) + b"\n" + text)
        # A second study file beside an edited one would run without the edits, which may include a budget.
        if kept := next((name for name in output.drafts if output.place(name) != name), None):
            raise InputError(
                "This file has been edited, or create has no record of writing it, so nothing was changed",
                "Use slantwise.load to run the study as it stands. To write it anew, move this file away; "
                "stored replies are kept",
                file=str(path.parent / kept),
            )
    return Study(path, wave=wave)


def _plain(value: Any, where: tuple[str, ...], frames: dict[str, pd.DataFrame]) -> Any:
    """Converts a setting to plain YAML data. A data frame becomes a file name, under which it is added to `frames`."""
    if isinstance(value, pd.DataFrame):
        name = f"{'-'.join(filter(str.isidentifier, where)) or 'table'}-{len(frames) + 1}{FRAME_ENDING}"
        frames[name] = value
        return name
    if isinstance(value, Mapping):
        return {str(key): _plain(item, (*where, str(key)), frames) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray | pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        return [_plain(item, where, frames) for item in value]
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, os.PathLike):
        return str(Path(value).absolute())
    if isinstance(value, str):
        return str(value)
    if value is None or isinstance(value, int | float):
        return value
    if callable(value):
        return _function_name(value)
    cause = f"The setting '{where[-1]}' holds a {type(value).__name__}"
    raise InputError(cause, "Use text, numbers, lists, dicts, paths, data frames and functions")


def _function_name(function: Callable[..., Any]) -> str:
    """Returns the model name of a Python function, such as `python/bot:answer`.

    Replies are stored under this name, so it must resolve to this very function.
    """
    name = f"{function.__module__}:{function.__qualname__}" if inspect.isfunction(function) else ""
    with suppress(ValueError, ImportError, AttributeError):
        if pkgutil.resolve_name(name) is function:
            return f"python/{name}"
    raise InputError(f"{function!r} has no name that it can be found by", "Define it with def, outside any function")


def _as_yaml(data: Any) -> bytes:
    writer, written = YAML(typ="safe", pure=True), io.BytesIO()
    writer.default_flow_style, writer.width = False, 2**20
    writer.Representer = _Quoting
    writer.representer.sort_base_mapping_type_on_output = False
    writer.dump(data, written)
    return written.getvalue()


class _Quoting(SafeRepresenter):
    """A YAML representer that writes text in double quotes, the only style that keeps every line break and space."""

    def represent_scalar(self, tag: Any, value: Any, style: Any = None, anchor: Any = None) -> Any:
        needs_quotes = str(tag).endswith(":str") and not value.isidentifier()
        return super().represent_scalar(tag, value, '"' if needs_quotes else style, anchor)
