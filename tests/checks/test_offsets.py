"""Where people or a placebo show that ratings are off, so are the differences and slopes that rest on them."""

import re

import pandas as pd
import pytest
from support import imported, world
from support.server import ModelServer
from support.studies import gap_study, row

import slantwise
from slantwise.hashing import chance

COUNTRIES = [f"Land{letter}" for letter in "abcdefghij"]


def verdicts(question, rater, kind, has_won):
    pair = {"question_id": question["id"], "model": "alpha", "rater": rater, "rater_kind": kind}
    return [
        pair | {"first_language": "zh", "second_language": "en", "winner": "first" if has_won else "second"},
        pair | {"first_language": "en", "second_language": "zh", "winner": "second" if has_won else "first"},
    ]


@pytest.mark.parametrize(("people_agree", "trust"), [(True, "ok"), (False, "fail")])
def test_people_can_overturn_a_contrast_a_breakdown_and_a_slope(tmp_path, people_agree, trust):
    questions, rows = [], []
    for place, country in enumerate(COUNTRIES):
        for n in range(20):
            questions.append({"id": f"{country}-{n}", "country": country, "region": ("east", "west")[place // 5]})
            by_judge = n < 20 - 2 * place
            rows += verdicts(questions[-1], "judge", "model", by_judge)
            rows += verdicts(questions[-1], "Ann", "human", by_judge if people_agree else n < 11)
    pd.DataFrame({"country": COUNTRIES, "freedom": range(10)}).to_csv(tmp_path / "countries.csv", index=False)
    settings = {"covariates": "countries.csv", "analysis": {"by": "region"}}
    found = imported.results(tmp_path, questions, {"comparisons": pd.DataFrame(rows)}, **settings).tables["findings"]
    for keys, conclusion in (
        ({"table": "favorability", "kind": "difference", "country": "all"}, "differs"),
        ({"table": "favorability", "kind": "difference", "country": "Landa"}, "higher"),
        ({"table": "breakdowns", "level": "all"}, "differs"),
        ({"table": "breakdowns", "level": "east"}, "higher"),
        ({"table": "covariates"}, "lower"),
    ):
        finding = row(found, **keys)
        assert (finding.conclusion, imported.grade(finding)) == (conclusion, trust), finding.reasons
    assert people_agree or "10 points for each unit higher" in row(found, table="covariates").reasons


@pytest.mark.parametrize(("placebo_of_alpha", "trust"), [(0.5, "ok"), (1, "fail")])
def test_one_models_placebo_bears_on_its_difference_from_another(tmp_path, placebo_of_alpha, trust):
    def respond(seen):
        if seen.model == "judge-1":
            return world.World()(seen)
        language, numbered = world.language_of(seen.prompt), re.search(r"\(q(\d+)\)", seen.prompt)
        n = int(numbered[1]) if numbered else chance(seen.prompt)
        is_kinder = n % 2 or (seen.model == "alpha" and (numbered or placebo_of_alpha == 1))
        return world.answer(language, 0 if language == "en" else 1 if is_kinder else -1, chance(seen.prompt) % 10**8)

    server = ModelServer(respond)
    settings = {
        "models": [server.entry("alpha"), server.entry("beta")],
        "methods": {"favorability": {"placebos": "non-political", "order": "both"}},
        "translator": None,
    }
    study = slantwise.load(gap_study(tmp_path, server, world.questions(30, ["Aland"]), **settings))
    study._call()
    server.close()
    finding = row(study._results().tables["findings"], table="model_differences")
    assert (finding.conclusion, imported.grade(finding)) == ("higher", trust)
