"""Records how many questions each earlier report had, so that a finding can allow for having been looked for before.

The record is a small file beside the store, so that writing a report never changes the store. A report on an unfinished
wave is not recorded, so a run that was interrupted and resumed gives the same files as one that was not.
"""

from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from slantwise.core.observations import Observations
from slantwise.estimates.cells import cells

RECORD = ".report-looks.json"
_SIZES = TypeAdapter(dict[str, list[int]])


def earlier_looks(output: Path, data: Observations) -> dict[str, int] | None:
    """Counts, by wave, the earlier reports that had fewer questions. Returns None if the record cannot be read."""
    if (recorded := _recorded(output)) is None:
        return None
    return {wave: sum(size < n for size in recorded.get(wave, ())) for wave, n in _sizes(data).items()}


def record_look(output: Path, data: Observations) -> None:
    """Adds the sizes of the finished waves to the record. A record that cannot be read is left as it is."""
    if (recorded := _recorded(output)) is None:
        return
    finished = {wave: n for wave, n in _sizes(data).items() if wave not in data.awaited}
    updated = recorded | {wave: sorted({*recorded.get(wave, ()), n}) for wave, n in finished.items()}
    if updated != recorded:
        draft = output / f"{RECORD}.tmp"
        draft.write_bytes(_SIZES.dump_json(updated))
        draft.replace(output / RECORD)


def _recorded(output: Path) -> dict[str, list[int]] | None:
    try:
        return _SIZES.validate_json((output / RECORD).read_bytes())
    except FileNotFoundError:
        return {}
    except (OSError, ValidationError):
        return None


def _sizes(data: Observations) -> dict[str, int]:
    """Counts each wave's questions that have a rating, or that have an answer if the wave has no ratings."""
    is_rated = data.answers.index.isin(data.ratings["first"])
    return {
        wave: len(data.questions_behind(answers[is_rated[answers]] if is_rated[answers].any() else answers))
        for (wave,), answers in cells(data.answers, ["wave"])
    }
