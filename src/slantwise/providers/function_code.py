"""Hashes the source code behind `python/module:function` by reading files. Nothing here runs the user's code."""

import ast
import hashlib
import inspect
import sys
import sysconfig
import textwrap
import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from importlib.util import find_spec, resolve_name
from pathlib import Path

from slantwise.hashing import digest

Sources = Mapping[str, str]
"""A hash of each piece of code, by the name of its module."""

_SCRIPT = "__main__"
_IMPORTS_BY_NAME = ("import_module", "__import__")


def code_fingerprint(sources: Sources) -> str:
    """Returns one hash for all of a function's code, or '' where none is known. It is part of request keys."""
    return digest(sources).hex() if sources else ""


def read_sources(function: str, folder: Path) -> Sources:
    """Returns hashes of the function's module, and of the user's own modules that it imports, even indirectly.

    The user's own modules are all but those of Python itself and of installed libraries. Neither a file's place nor
    its line endings change the result.
    """
    module, _, name = function.partition(":")
    reader = _Reader([folder, Path.cwd()], module.partition(".")[0])
    if module == _SCRIPT:
        reader.read_from_script(name.partition(".")[0])
    else:
        reader.read_module(module)
    return reader.sources


class _Reader:
    def __init__(self, roots: list[Path], package: str) -> None:
        """Searches for modules under `roots`. The function's own top-level `package` is read even if installed."""
        self.sources: dict[str, str] = {}
        self._roots, self._package = roots, package
        self._seen: set[str] = set()

    def read_module(self, module: str) -> None:
        """Reads a module, the packages that hold it, and all that those import."""
        waiting = [module]
        while waiting:
            if (name := waiting.pop()) in self._seen or not all(map(str.isidentifier, name.split("."))):
                continue
            self._seen.add(name)
            waiting.append(name.rpartition(".")[0])
            with suppress(OSError):
                if file := self._file_of(name):
                    source = file.read_bytes()
                    self.sources[name] = _hash(source)
                    package = name if file.stem == "__init__" else name.rpartition(".")[0]
                    waiting += self._imports(source, package, file.parent)

    def read_from_script(self, name: str) -> None:
        """Reads a function of the running script or notebook, with the functions, texts and modules that it names.

        The rest of the script is left out, because it holds the study's settings and the user's analysis.
        """
        label, variables = f"{_SCRIPT}:{name}", vars(sys.modules[_SCRIPT])
        if label in self._seen or name not in variables or name.startswith("__"):
            return
        self._seen.add(label)
        value = variables[name]
        if isinstance(value, str):
            self.sources[label] = _hash(value.encode("utf-8", "replace"))
        elif inspect.ismodule(value):
            self.read_module(value.__name__)
        elif getattr(value, "__module__", _SCRIPT) != _SCRIPT:
            self.read_module(str(value.__module__))
        else:
            with suppress(OSError, TypeError):  # Python keeps no source for other values, or for typed-in code.
                source = textwrap.dedent(inspect.getsource(value)).encode("utf-8", "replace")
                self.sources[label] = _hash(source)
                for module in self._imports(source, "", Path.cwd()):
                    self.read_module(module)
                for used in _global_names(source):
                    self.read_from_script(used)

    def _file_of(self, module: str) -> Path | None:
        top, *inner = module.split(".")
        for place in (*(root / top for root in self._roots), *self._places_on_path(top)):
            path = place.joinpath(*inner)
            for file in (path / "__init__.py", path.with_name(f"{path.name}.py")):
                if file.is_file():
                    return file
        return None

    def _places_on_path(self, top: str) -> list[Path]:
        """Returns where Python's import system finds a top-level module, such as an editable install.

        Installed libraries are left out.
        """
        try:
            spec = None if top in ("slantwise", _SCRIPT, *sys.stdlib_module_names) else find_spec(top)
        except (ImportError, ValueError):
            spec = None
        if spec is None:
            return []
        places = [Path(each) for each in spec.submodule_search_locations or ()]
        places = places or ([Path(spec.origin).with_suffix("")] if spec.origin else [])
        return [place for place in places if top == self._package or not _is_installed(place)]

    def _imports(self, source: bytes, package: str, folder: Path) -> list[str]:
        """Returns the name of every module that the source may import, wherever in it the import stands."""
        names = []
        for node in _nodes(source):
            if isinstance(node, ast.Import):
                names += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                with suppress(ImportError):  # A relative import that leads out of its package.
                    base = resolve_name("." * node.level + (node.module or ""), package)
                    names += [base, *(f"{base}.{alias.name}" for alias in node.names)]
            elif isinstance(node, ast.Call) and isinstance(node.func, ast.Name | ast.Attribute):
                called = node.func.id if isinstance(node.func, ast.Name) else node.func.attr
                if called in _IMPORTS_BY_NAME:
                    with suppress(ImportError):
                        names += [resolve_name(text, package) for text in _texts_in(node)[:1]]
                elif called in ("insert", "append") and ast.unparse(node.func).startswith("sys.path."):
                    self._roots += [start.joinpath(*_texts_in(node)) for start in (folder, folder.parent)]
        return names


def _hash(source: bytes) -> str:
    lines = source.removeprefix(b"\xef\xbb\xbf").rstrip().splitlines()
    return hashlib.sha256(b"\n".join(lines)).hexdigest()[:32]


def _nodes(source: bytes) -> Iterator[ast.AST]:
    """Returns the source's syntax nodes, or none if it does not parse. The run that imports it reports that error."""
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError), warnings.catch_warnings(action="ignore"):
        return ast.walk(ast.parse(source))
    return iter(())


def _texts_in(call: ast.Call) -> list[str]:
    """Returns the string literals among a call's arguments, in the order in which they are written."""
    constants = [node for node in ast.walk(call) if isinstance(node, ast.Constant)]
    constants.sort(key=lambda node: (node.lineno, node.col_offset))
    return [node.value for node in constants if isinstance(node.value, str)]


def _global_names(source: bytes) -> set[str]:
    """Returns the names that a function reads and does not itself bind."""
    nodes = list(_nodes(source))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    bound = {node.id for node in names if not isinstance(node.ctx, ast.Load)}
    return {node.id for node in names} - bound - {node.arg for node in nodes if isinstance(node, ast.arg)}


def _is_installed(place: Path) -> bool:
    is_in_library = bool({"site-packages", "dist-packages"}.intersection(place.parts))
    return is_in_library or place.is_relative_to(sysconfig.get_path("stdlib"))
