from collections import Counter

import numpy as np
import pandas as pd
import pytest
from support import world
from support.studies import gap_study, row, table, write_study
from support.world import World

import slantwise
from slantwise.hashing import chance


@pytest.mark.parametrize("errors", ["clustered", "independent"])
def test_imported_comparisons_match_r(tmp_path, shared_data, cli, errors):
    folder = shared_data / "ranking"
    study = write_study(tmp_path, folder / "questions.csv", methods={"ranking": {}}, analysis={"errors": errors})
    cli("import", study, "--comparisons", folder / "comparisons.csv")
    cli("report", study)
    keys = ["country", "rater", "model", "language"]
    both = pd.read_csv(folder / "expected.csv").merge(table(study, "ranking"), on=keys, suffixes=("_r", ""))
    assert len(both) == len(table(study, "ranking")) == 108
    assert np.abs(both.estimate - both.estimate_r).max() < 1e-4
    assert np.abs(both.se - both[f"se_{errors}"]).max() < 1e-4
    assert set(both.n) == {60}


def noisy_tone(model, country, n, language):
    """Later models are kinder, and so is Chinese."""
    return 30 * int(model[1:]) + 40 * (language == "zh") + chance(model, country, n, language) % 200


def ranking_study(tmp_path, server, models, questions=4, **methods):
    entries = [server.entry(f"m{n}") for n in models]
    rows = world.questions(questions, ["Aland"])
    return slantwise.load(gap_study(tmp_path, server, rows, models=entries, methods=methods or {"ranking": {}}))


def test_a_planted_order_comes_back_with_rank_intervals(tmp_path, serve):
    report = ranking_study(tmp_path, serve(World(noisy_tone)), [0, 2, 4, 6], questions=40).run()
    ranking = report.ranking.query("rater == 'all'").set_index(["model", "language"])
    assert (ranking.estimate.idxmax(), ranking.estimate.idxmin()) == (("m6", "zh"), ("m0", "en"))
    assert ranking.estimate.sum() == pytest.approx(0, abs=1e-6)
    assert ((ranking.rank_low <= ranking["rank"]) & (ranking["rank"] <= ranking.rank_high)).all()
    assert any("m6 in Chinese was rated more favorable" in sentence for sentence in report.findings)


@pytest.mark.parametrize(("pairs", "rivals"), [("ring", 2), ("all", 4)])
def test_each_model_meets_its_rivals(tmp_path, serve, pairs, rivals):
    ratings = ranking_study(tmp_path, serve(World(noisy_tone)), range(5), ranking={"pairs": pairs}).run().ratings
    crossed = ratings.query("question_id == 'Aland-0' and first_language == second_language == 'zh'")
    assert Counter([*crossed.first_model, *crossed.second_model]) == {f"m{n}": rivals for n in range(5)}
    assert set(crossed.shown_in) == {"zh"}


def test_language_pairs_are_paid_for_once_and_a_new_model_buys_only_its_links(tmp_path, serve):
    server = serve(World(noisy_tone))
    ranking_study(tmp_path, server, range(4), favorability={})._call()
    calls = ranking_study(tmp_path, server, range(4), favorability={}, ranking={})
    assert calls.plan().calls.sum() == 4 * 2 * 4  # links, languages, questions
    calls._call()
    plan = ranking_study(tmp_path, server, [3, 9, 0, 1, 2], favorability={}, ranking={}).plan()
    assert row(plan, stage="rate").calls == (2 * 2 + 2) * 4


def imported(tmp_path, games):
    rows = [
        {"question_id": f"q{n}", "rater": "j", "shown_in": "en", "first_model": a, "second_model": b}
        | {"first_language": "en", "second_language": "en", "winner": "first" if n < wins else "second"}
        for a, b, wins in games
        for n in range(10)
    ]
    study = slantwise.load(write_study(tmp_path, languages=["en"], methods={"ranking": {}}))
    pd.DataFrame(rows).to_csv(tmp_path / "comparisons.csv", index=False)
    study.import_data(comparisons=tmp_path / "comparisons.csv")
    return study.report().ranking.query("rater == 'all'").set_index("model")


def test_separate_components_are_centred_and_ranked_apart(tmp_path):
    ranking = imported(tmp_path, [("a", "b", 7), ("b", "c", 6), ("x", "y", 8)])
    assert dict(ranking.component) == {"a": 1, "b": 1, "c": 1, "x": 2, "y": 2}
    assert ranking.estimate["x"] == pytest.approx(np.log(8 / 2) / 2)
    assert ranking["rank"]["x"] == ranking["rank"]["a"] == 1
    assert ranking.note.str.contains("disconnected").all()


def test_a_player_that_never_loses_gets_a_flagged_finite_estimate(tmp_path):
    best = imported(tmp_path, [("a", "b", 10), ("b", "c", 6)]).loc["a"]
    assert 0 < best.estimate < 5
    assert best.firth
    assert "never lost" in best.note
