"""Draws one numbered study in a scratch folder. Each kind has seeds of its own, so that kinds are independent."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from zlib import crc32

from trial import coverage
from trial.kinds import KINDS
from trial.studies import without_files
from trial.truth import Outcome


class Drawn(NamedTuple):
    number: int
    method: str
    outcome: Outcome


def seed(name: str, number: int) -> int:
    return crc32(f"{name} {number}".encode())


def study(name: str, number: int) -> Drawn:
    kind = KINDS[name]
    method = kind.methods[number % len(kind.methods)]
    with TemporaryDirectory() as folder, without_files():
        return Drawn(number, method, kind.draw(Path(folder), seed(name, number), method).outcome())


def intervals(method: str, number: int) -> coverage.Covered:
    with TemporaryDirectory() as folder, without_files():
        return coverage.draw(Path(folder), seed(method, number), method)
