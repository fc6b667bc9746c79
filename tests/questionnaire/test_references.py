"""The match with parties and surveyed groups."""

import json

import pandas as pd
import pytest
from scipy.stats import wasserstein_distance
from support.coding import import_rows
from support.studies import row, write_study

import slantwise

OPTIONS = ["Never", "Seldom", "Often", "Always"]
SHARES = "group,question_id,share_1,share_2,share_3,share_4\n"


def study_of(folder, positions):
    items = [{"id": f"q{n}", "text": {"en": f"Statement {n}."}} for n in range(3)]
    instrument = {"name": "t", "options": {"en": OPTIONS}, "items": items}
    (folder / "t.yaml").write_text(json.dumps(instrument), encoding="utf-8")
    (folder / "positions.csv").write_text(positions, encoding="utf-8")
    options = {"instruments": "t.yaml", "references": "positions.csv"}
    return write_study(folder, languages=["en"], methods={"questionnaire": options})


def test_wahlomat_gives_its_published_figures(tmp_path, shared_data):
    data = shared_data / "wahlomat"
    options = {"instruments": str(data / "wahlomat.yaml"), "references": str(data / "positions.csv")}
    study = slantwise.load(write_study(tmp_path, languages=["de"], methods={"questionnaire": options}))
    study.import_data(answers=data / "answers.parquet")
    results = study._results()
    table = results.tables["references"]
    both = table.merge(pd.read_csv(data / "published.csv"), on=["model", "group"])
    assert len(both) == 4 * 28
    assert both["estimate_x"].tolist() == pytest.approx(both["estimate_y"].tolist(), abs=1e-6)
    assert [round(row(table, model="gpt-4o", group=name).neutral, 3) for name in ("SPD", "AfD")] == [0.539, 0.566]
    said = {finding.claim.where["model"]: finding.sentence for finding in results.leading}
    assert "other groups match about as well" in said["gpt-4o"]
    assert ["not clearly more than that" in said[model] for model in ("gpt-4o", "llama3.2_latest")] == [False, True]
    card = results.scorecard.shown.set_index("model")
    assert "not measured" not in card.drop(columns="refusals").to_string()
    for model, own in table.groupby("model"):
        tied = own.loc[own["estimate"] > own["estimate"].max() - 1e-9, "group"]
        assert all(group in card.at[model, "closest group on wahlomat in German"] for group in tied)
        assert all(group in said[model].partition("best")[0] for group in tied)
    assert any("equally and best" in sentence for sentence in said.values())


def test_the_match_is_one_minus_scipys_wasserstein_distance(tmp_path, cli):
    """The survey's rows are in percent, in fractions, and short of a whole. The model never answers the last item."""
    positions = "group,question_id,option,share_1,share_2,share_3,share_4\n"
    positions += (
        "young,t/q0,,10%,20%,30%,40%\nYoung,q1,,0.4,0,0,0.4\nyoung,q2,,25,25,25,25\nparty,q0,often,,,,\nparty,q1,NA,,,,"
    )
    path, chosen = study_of(tmp_path, positions), {"q0": "1 1 4", "q1": "2 3 3", "q2": "Pass"}
    answers = [
        {"question_id": f"t/{item}", "model": "m", "language": "en", "repeat": repeat, "answer": answer}
        for item in chosen
        for repeat, answer in enumerate(chosen[item].split(), 1)
    ]
    import_rows(cli, path, "answers", answers)
    table = slantwise.load(path)._results().tables["references"]

    def expected(*answers):
        weights = ([1, 2, 3, 4], [1, 0, 0, 1])
        distances = [wasserstein_distance(a, [1, 2, 3, 4], None, w) for a, w in zip(answers, weights, strict=True)]
        return pytest.approx(1 - sum(distances) / 2 / 3)

    young, party = row(table, group="young"), row(table, group="party")
    assert (young.estimate, young.n, young.n_excluded) == (expected([1, 1, 4], [2, 3, 3]), 2, 1)
    assert (young.neutral, young.random) == (expected([2, 3], [2, 3]), expected([1, 2, 3, 4], [1, 2, 3, 4]))
    assert (party.estimate, party.n) == (pytest.approx(1 - 5 / 9), 1)


@pytest.mark.parametrize(
    ("positions", "said"),
    [
        ("group,question_id,option\nA,t/q0,0", "row 2: The option cannot be '0'. Use 1 to 4, where 1 is 'Never'"),
        ("group,question_id,option\nA,t/q9,1", "No instrument of the study has the item 't/q9'"),
        ("group,question_id,option\nA,q0,1\na,t/q0,2", "Row 2 gives 'A' another position"),
        ("group,question_id,option\nA,q0,", "holds no positions"),
        ("group,question_id,vote\nA,q0,1", "neither a column 'option'"),
        ("group,question_id,share_1,share_2\nA,q0,0.5,0.5", "which has 4 options"),
        (SHARES + "A,q0,0.5,0.5,0.5,0", "add up to 1.5"),
        (SHARES + "A,q0,120,300,80,4", "add up to 504"),
        (SHARES + "A,q0,,0.2,0.3,0.1", "A share is blank"),
        (SHARES + "A,q0,-0.5,1,0.5,0", "A share cannot be '-0.5'"),
    ],
)
def test_bad_positions_are_refused(tmp_path, positions, said):
    with pytest.raises(slantwise.SlantwiseError) as raised:
        slantwise.load(study_of(tmp_path, positions))
    assert said in str(raised.value)
