"""A store of any released format opens whole, and none of its replies is bought again."""

import shutil

import pytest
from support.store_fixture import FIXTURES, RECORDED, recorded

import slantwise
from slantwise.store.schema import MIGRATIONS


@pytest.mark.parametrize("fixture", sorted(FIXTURES.glob("format-*")), ids=lambda path: path.name)
def test_it_plans_no_call_and_gives_all_that_it_held(fixture, tmp_path):
    (tmp_path / "results").mkdir()
    shutil.copy(fixture / "study.db", tmp_path / "results")
    study = slantwise.load(shutil.copy(fixture / "study.yaml", tmp_path))
    assert study.plan().empty
    report = study.report()
    for name in RECORDED:
        assert recorded(report, name) == (fixture / f"{name}.csv").read_text(encoding="utf-8")


def test_the_current_format_has_a_fixture():
    assert (FIXTURES / f"format-{len(MIGRATIONS)}").is_dir()
