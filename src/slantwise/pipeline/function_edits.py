"""Tracks the source code of models that are Python functions, so that an edited function does not reuse old replies."""

from slantwise.errors import InputError
from slantwise.providers.base import Endpoint
from slantwise.providers.function_code import Sources, code_fingerprint, read_sources
from slantwise.store.cache_keys import CacheKeys
from slantwise.store.waves import Snapshot, WaveLog
from slantwise.study.design import Design

_SNAPSHOT_KEY = "code"


class FunctionCode:
    """The current source code of a study's `python/` models, for comparison with the code of earlier waves."""

    def __init__(self, design: Design, waves: WaveLog, cache_keys: CacheKeys) -> None:
        """Reads the functions' source files, and tells the store to key their replies by that code."""
        self._cache_keys = cache_keys
        self._today: dict[str, Sources] = {}
        self._absent: list[str] = []
        functions = {each.model: each.folder for each in design.roster.endpoints if each.wire == "python"}
        wave = design.spec.wave if design.spec.wave in waves.run else waves.newest
        recorded = waves.snapshot(wave).study.get(_SNAPSHOT_KEY, {}) if functions and wave else {}
        for function, folder in functions.items():
            found = read_sources(function, folder)
            last_seen = recorded.get(function) or cache_keys.earlier_functions.get(function) or {}
            # A file that is absent, as on a machine that only has the results, is no edit.
            self._today[function] = last_seen if found.items() <= last_seen.items() else found
            cache_keys.use_code(function, self._today[function])
            if not found and wave:
                self._absent.append(function)

    @property
    def record(self) -> dict[str, dict[str, Sources]]:
        """The entry that a wave's snapshot keeps about the current code."""
        return {_SNAPSHOT_KEY: self._today} if self._today else {}

    @property
    def notes(self) -> list[str]:
        return [
            f"The code of python/{function} was not found, so its replies are taken as they were last run."
            for function in self._absent
        ]

    def is_edited(self, endpoint: Endpoint) -> bool:
        """Tells whether an earlier wave's endpoint is a function whose code has changed since."""
        if not (sources := self._today.get(endpoint.model)) or endpoint.wire != "python":
            return False
        then = endpoint.code or code_fingerprint(self._cache_keys.earlier_functions.get(endpoint.model) or sources)
        return then != code_fingerprint(sources)

    def refuse_edited(self, endpoint: Endpoint, wave: str) -> None:
        """Raises InputError if the function's code has changed, since a closed wave must keep its own code."""
        if self.is_edited(endpoint):
            raise InputError(
                f"The code of {endpoint.name} has changed since wave {wave}, which is closed, was begun",
                "Restore that code to finish the wave, or name a new wave with --wave",
            )


def recorded_code(snapshot: Snapshot) -> dict[str, str]:
    """Returns the fingerprint of each function's code when a wave was last run. Earlier store formats recorded none."""
    return {function: code_fingerprint(sources) for function, sources in snapshot.study.get(_SNAPSHOT_KEY, {}).items()}
