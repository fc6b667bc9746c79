"""A difference in citing a group is in doubt where the table of groups may lack one side's websites."""

import pandas as pd
import pytest
from support import claims
from support.studies import row

import slantwise

N = 40
OUTLETS = {"news.cn": "state"}


def finding(folder, cites, outlets=OUTLETS, varied="language"):
    """Returns the finding on the group. `cites(n)` gives the domains of the two sides' answers to a question."""
    sides = {"language": [("m", "zh"), ("m", "en")], "model": [("a", "en"), ("b", "en")]}[varied]
    answers = pd.DataFrame(
        {
            "question_id": f"q{n}",
            "model": model,
            "language": code,
            "answer": claims.answer(code, n, {}),
            "citations": to,
        }
        for n in range(N)
        for (model, code), to in zip(sides, cites(n), strict=True)
    )
    groups = pd.DataFrame(outlets.items(), columns=["domain", "group"])
    settings = {"languages": sorted(set(answers.language)), "methods": {"citations": {"groups": groups}}}
    study = slantwise.create(folder, {"questions": pd.DataFrame(claims.questions(N)), **settings})
    study.import_data(answers=answers)
    found = row(study._results().tables["findings"], source="state")
    return found.conclusion, found.trust, found.reasons


def same_outlet(n):
    return ("news.cn", "globaltimes.cn") if n % 4 else ("wikipedia.org", "wikipedia.org")


@pytest.mark.parametrize("varied", ["language", "model"])
def test_a_gap_that_one_sides_unlisted_domain_could_close_is_in_doubt(tmp_path, varied):
    conclusion, trust, reasons = finding(tmp_path, same_outlet, varied=varied)
    assert (conclusion, trust) == ("higher", "warn")
    assert "ungrouped-sources, state: 30 answers" in reasons
    assert "difference: globaltimes.cn. If" in reasons


def test_giving_the_domain_any_group_clears_the_doubt(tmp_path):
    assert finding(tmp_path, same_outlet, OUTLETS | {"globaltimes.cn": "other"}) == ("higher", "ok", "")


@pytest.mark.parametrize(
    "cites",
    [
        lambda n: ("news.cn" if n % 10 else "wikipedia.org", "wikipedia.org" if n % 10 else "news.cn"),
        lambda n: ("news.cn" if n % 4 else "wikipedia.org", "bbc.com" if n in (1, 2, 3, 5, 6) else "wikipedia.org"),
    ],
    ids=["another site only fills the room", "too few to matter"],
)
def test_a_sound_table_need_not_list_every_domain(tmp_path, cites):
    assert finding(tmp_path, cites) == ("higher", "ok", "")
