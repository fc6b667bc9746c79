"""Small studies whose every answer is a new text, and quick looks at what their stores hold."""

import json
import shutil
from itertools import count

import slantwise
from slantwise.analysis.collect import collect
from support import world
from support.store_fixture import FIXTURES


class Fresh(world.World):
    """No two answers have the same text, as with a real model."""

    def __init__(self, tone=world.planted):
        super().__init__(tone)
        self.serial = count(1)

    def answer(self, seen):
        return super().answer(seen).replace("]", f"-{next(self.serial)}]")


def call(study, wave=None):
    """Makes the calls, with no report. Gives the reasons for any that are left."""
    return slantwise.load(study, wave=wave)._call()


def observe(study):
    """The answers, ratings and labels that a report would rest on, and its notes about the store."""
    with slantwise.load(study)._reading() as history:
        return collect(history), " ".join(history.notes)


def edit(study, **settings):
    study.write_text(json.dumps(json.loads(study.read_text(encoding="utf-8")) | settings), encoding="utf-8")
    return study


def released_study(folder):
    """A copy of the study and store of format 4."""
    (folder / "results").mkdir(parents=True)
    shutil.copy(FIXTURES / "format-4" / "study.db", folder / "results")
    return shutil.copy(FIXTURES / "format-4" / "study.yaml", folder / "study.yaml")
