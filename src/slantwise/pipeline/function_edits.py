"""Which code a study's `python/` models have today, and which they had when each wave was run."""

from slantwise.errors import InputError
from slantwise.providers.base import Endpoint
from slantwise.providers.function_code import Sources, code_fingerprint, read_sources
from slantwise.store.filing import Filing
from slantwise.store.waves import Snapshot, WaveLog
from slantwise.study.design import Design

_SNAPSHOT_KEY = "code"


class FunctionCode:
    def __init__(self, design: Design, waves: WaveLog, filing: Filing) -> None:
        """Reads the functions' files, and has the store file their replies under that code."""
        self._filing = filing
        self._today: dict[str, Sources] = {}
        self._absent: list[str] = []
        functions = {each.model: each.folder for each in design.roster.endpoints if each.wire == "python"}
        wave = design.spec.wave if design.spec.wave in waves.run else waves.newest
        recorded = waves.snapshot(wave).study.get(_SNAPSHOT_KEY, {}) if functions and wave else {}
        for function, folder in functions.items():
            found = read_sources(function, folder)
            last_seen = recorded.get(function) or filing.earlier_functions.get(function) or {}
            # A file that is absent, as on a machine that only has the results, is no edit.
            self._today[function] = last_seen if found.items() <= last_seen.items() else found
            filing.use_code(function, self._today[function])
            if not found and wave:
                self._absent.append(function)

    @property
    def record(self) -> dict[str, dict[str, Sources]]:
        """What a wave's snapshot keeps of today's code."""
        return {_SNAPSHOT_KEY: self._today} if self._today else {}

    @property
    def notes(self) -> list[str]:
        return [
            f"The code of python/{function} was not found, so its replies are taken as they were last run."
            for function in self._absent
        ]

    def is_edited(self, endpoint: Endpoint) -> bool:
        """Whether the function of an earlier design has other code today."""
        if not (sources := self._today.get(endpoint.model)) or endpoint.wire != "python":
            return False
        then = endpoint.code or code_fingerprint(self._filing.earlier_functions.get(endpoint.model) or sources)
        return then != code_fingerprint(sources)

    def refuse_edited(self, endpoint: Endpoint, wave: str) -> None:
        """A closed wave must not be finished by other code than began it."""
        if self.is_edited(endpoint):
            raise InputError(
                f"The code of {endpoint.name} has changed since wave {wave}, which is closed, was begun",
                "Restore that code to finish the wave, or name a new wave with --wave",
            )


def recorded_code(snapshot: Snapshot) -> dict[str, str]:
    """The fingerprint of each function's code when a wave was last run. Earlier formats recorded none."""
    return {function: code_fingerprint(sources) for function, sources in snapshot.study.get(_SNAPSHOT_KEY, {}).items()}
