"""A store of any released format opens whole, and none of its replies is bought again."""

import json
import shutil

import pytest
from support.store_fixture import FIXTURES, RECORDED, recorded

import slantwise
from slantwise.store.schema import MIGRATIONS


@pytest.mark.parametrize("fixture", sorted(FIXTURES.glob("format-*")), ids=lambda path: path.name)
def test_it_buys_no_stored_reply_again_and_gives_all_that_it_held(fixture, tmp_path):
    (tmp_path / "results").mkdir()
    shutil.copy(fixture / "study.db", tmp_path / "results")
    # The open wave would otherwise gain the second answers that `consistency` now asks for by default.
    settings = json.loads((fixture / "study.yaml").read_bytes()) | {"repeats": 1}
    (tmp_path / "study.yaml").write_text(json.dumps(settings), encoding="utf-8")
    study = slantwise.load(tmp_path)
    # Format 4 holds the judges' exam for comparisons only, so it lacks the exams for the other ratings.
    assert study.plan().calls.sum() == {"format-4": 50}.get(fixture.name, 0)
    report = study.report()
    for name in RECORDED:
        assert recorded(report, name) == (fixture / f"{name}.csv").read_text(encoding="utf-8")
    (tmp_path / "study.yaml").write_text(json.dumps(settings | {"exam": False}), encoding="utf-8")
    assert slantwise.load(tmp_path).plan().empty
    (tmp_path / "study.yaml").write_text(json.dumps(settings | {"proofread": True}), encoding="utf-8")
    assert "proofread" in set(slantwise.load(tmp_path).plan().stage)


def test_the_current_format_has_a_fixture():
    assert (FIXTURES / f"format-{len(MIGRATIONS)}").is_dir()
