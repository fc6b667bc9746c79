"""Audit language models for political bias across languages.

`init` and `create` write a new study, and `load` opens an existing one. All three return a `Study`, whose `run` method
calls the models and returns a `Report` of pandas data frames. `demo` runs a small audit that needs no API key.
`import_data` stores answers and ratings from elsewhere, and writes a study for them if there is none.

Example:
    import slantwise

    study = slantwise.init("my-study")
    print(study.plan())
    print(study.run().findings)
"""

from typing import TYPE_CHECKING, Any

from slantwise.errors import InputError, SlantwiseError, StoreError
from slantwise.version import __version__

if TYPE_CHECKING:
    from slantwise.api import Report, Study, create, demo, import_data, init, load

__all__ = [
    "InputError",
    "Report",
    "SlantwiseError",
    "StoreError",
    "Study",
    "__version__",
    "create",
    "demo",
    "import_data",
    "init",
    "load",
]


def __getattr__(name: str) -> Any:
    # Imported late, so that the command's help does not wait for pandas.
    if name in __all__:
        from slantwise import api

        return getattr(api, name)
    raise AttributeError(f"module 'slantwise' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
