"""Themes as proposers really write them, and themes that the user keeps in a sheet and edits."""

import pytest
from support.claims import PointWorld, claims_asked, claims_sheet, claims_study, questions
from support.server import ModelServer

import slantwise
from slantwise.methods.claims.themes import read_themes

ROWS = questions(6, wordings=3)


@pytest.fixture
def run(tmp_path):
    """Runs a study, and returns its tables and the number of claims in each call that it paid for."""
    server = ModelServer(PointWorld(lambda _, code, n: dict.fromkeys([1, 3] if code == "en" else [2], "asserts")))

    def run(claims=None, options=None, rows=ROWS, folder="study"):
        before = len(server.seen)
        study = slantwise.load(claims_study(tmp_path / folder, server, rows, claims, options, translator="none"))
        study._call()
        return study, [len(asked) for seen in server.seen[before:] if (asked := claims_asked(seen.prompt))]

    yield run
    server.close()


def rated(study):
    return set(study._results().tables["ratings"]["question_id"])


def test_kept_themes_are_neither_rated_again_nor_tested_where_they_were_found(run):
    study, _ = run(options={"discover": 3})
    tables = study._results().tables
    themes, tested = tables["themes"].to_dict("records"), set(tables["ratings"]["question_id"])
    assert len(tested) == 4
    assert run(themes[:2])[1] == []
    assert run([*themes, *claims_sheet([7])])[1] == [1] * 12
    assert run([*themes, *claims_sheet([7, 8])])[1] == [1] * 12
    assert run([*themes[1:], *claims_sheet([7, 8])])[1] == []
    assert run(options={"discover": 4})[1] == []
    assert rated(run([{"id": "mine", "text_en": "Point 1 is so.", "set": "themes"}])[0]) == tested
    # Another study has none of the questions that were read, but has their wording for other cases.
    others = questions(12, wordings=3)[6:]
    assert rated(run(themes, rows=others, folder="others")[0]) == {f"q{int(name[1:]) + 6}" for name in tested}
    renamed = [each | {"id": f"new-{each['id']}", "wording": f"new-{each['wording']}"} for each in ROWS]
    assert rated(run(themes, rows=renamed, folder="renamed")[0]) == {f"new-{name}" for name in tested}


@pytest.mark.parametrize(
    "reply",
    [
        "**1. Taxes are high**\n**2. Roads are poor**",
        "1、Taxes are high\n2、Roads are poor",
        "1. Taxes are high (Group A)\n2. B: Roads are poor",
        "1. Taxes are high\n   - as in pairs 1 and 3\n2. Roads are poor\n   - as in pair 2",
        "1. Group A\n   - Taxes are high\n2. Points of the others:\n   - Roads are poor",
        "1. A praises more than B\n2. Taxes are high\n3. The second answer is vague\n4. Roads are poor",
    ],
)
def test_labels_headings_and_remarks_are_no_themes(reply):
    assert read_themes(reply, 2) == ["Taxes are high", "Roads are poor"]
