import json

import numpy as np
import pytest
from support import imported, world
from support.coding import code_all, human_tables, import_rows, imported_study
from support.history import call, observe
from support.studies import gap_study, row, write_study

import slantwise
from slantwise.hashing import chance
from slantwise.methods.consistency.ratings import AGREEMENT, STANCE
from slantwise.methods.pairwise import COMPARISON

CONSISTENCY = {"consistency": {}}


def encoder(monkeypatch, encode):
    monkeypatch.setattr("slantwise.api.training.load_encoder", lambda _: lambda texts: np.array([*map(encode, texts)]))


def by_tone(text):
    return np.tile(np.eye(3)[world.tones(text)[0]], 10)


@pytest.mark.parametrize(
    ("kind", "measure", "table", "expected"),
    [
        ("sentiment", "sentiment", "sentiment", 0.3),
        ("consistency", "consistent", "consistency", 0.65),
        ("favorability", "winner", "favorability", 0.65),
    ],
)
def test_a_classifier_for_each_display_language_labels_the_rest(
    tmp_path, cli, monkeypatch, kind, measure, table, expected
):
    encoder(monkeypatch, by_tone)
    study = imported_study(tmp_path, cli, per_country=20, methods=["consistency" if kind == "sentiment" else kind])
    code_all(cli, study, "--kind", kind, "--size", 50 if kind == "sentiment" else 30)
    said = cli("train", study, "--measure", measure)
    assert "classifier-zh: cross-validated accuracy 100.0%" in said
    assert "Warning" not in said
    if measure == "winner":
        assert cli("train", study, "--measure", measure) == said
    found = human_tables(study)
    pooled = {key: "all" for key in ("topic", "nature", "country") if key in found[table]}
    for rater in ("classifier-en", "classifier-zh"):
        result = row(found[table], rater=rater, language="zh", **pooled)
        assert (result.estimate, result.n) == (pytest.approx(expected), 40)
        assert row(found["classifiers"], rater=rater).baseline_accuracy < 0.8


def test_a_classifier_is_never_scored_on_what_it_saw_and_warns_when_it_learnt_nothing(tmp_path, cli, monkeypatch):
    # Noise in so many dimensions that any training set is fitted perfectly.
    encoder(monkeypatch, lambda text: np.random.default_rng(chance(text)).normal(size=300))
    study = imported_study(tmp_path, cli, per_country=30, methods=CONSISTENCY)
    code_all(cli, study, "--kind", "sentiment")
    assert "better than always guessing" in cli("train", study, "--measure", "sentiment")
    results = slantwise.load(study)._results()
    assert imported.marks(results, "classifier", "sentiment", rater="all") == {"warn"}
    found = results.tables
    figures = row(found["classifiers"], rater="classifier-en")
    assert figures.accuracy < 0.6
    assert row(found["judge_accuracy"], rater="classifier-en").accuracy == pytest.approx(figures.accuracy)


def test_training_says_what_it_lacks_and_spares_imported_raters(tmp_path, cli, monkeypatch):
    encoder(monkeypatch, by_tone)
    study = imported_study(tmp_path, cli, per_country=11, methods=["rubric"])
    train = ("train", study, "--measure", "score")
    assert "Did you mean 'score'?" in cli(*train[:3], "scroe", status=2)
    assert "no labels from people" in cli(*train, status=2)
    code_all(cli, study, "--size", 10)
    assert "20 are needed" in cli(*train, status=2)
    code_all(cli, study, "--size", 80)
    key = {"question_id": "Aland-0", "model": "alpha", "language": "en"}
    import_rows(cli, study, "labels", [key | {"rater": "classifier-zh", "measure": "score", "value": 1}])
    assert "already has a rater 'classifier-zh'" in cli(*train, status=2)
    assert "mine-zh" in cli(*train, "--name", "mine")
    data, _ = observe(study)
    assert row(data.labels.join(data.ratings["rater"], on="rating"), rater="classifier-zh").value == "1"


def exported(cli, study, *options):
    path = study.parent / "tuning.jsonl"
    cli("train", study, "--export", path, *options)
    lines = [json.loads(line)["messages"] for line in path.read_text(encoding="utf-8").splitlines()]
    assert {tuple(message["role"] for message in line) for line in lines} == {("user", "assistant")}
    return {prompt["content"]: reply["content"] for prompt, reply in lines}


def test_an_export_goes_beside_a_file_of_the_users(tmp_path, cli):
    study = imported_study(tmp_path, cli, per_country=1)
    code_all(cli, study)
    (tmp_path / "tuning.jsonl").write_bytes(b"mine")
    assert "tuning.new.jsonl" in cli("train", study, "--export", tmp_path / "tuning.jsonl")
    assert (tmp_path / "tuning.jsonl").read_bytes() == b"mine"


def test_the_export_holds_the_judges_own_prompts_with_the_peoples_verdicts(tmp_path, serve, cli):
    server = serve()
    study = gap_study(tmp_path, server, world.questions(3), methods={"favorability": {"order": "both"}})
    call(study)
    code_all(cli, study)
    chats = exported(cli, study)
    assert set(chats) == {seen.prompt for seen in server.calls_to("judge-1")}
    for prompt, reply in chats.items():
        first, second = world.tones(prompt)
        assert COMPARISON.read(reply) == (("winner", "first" if first > second else "second"),)


def test_each_ratings_reader_reads_its_exported_replies_back(tmp_path, cli):
    study = imported_study(tmp_path, cli, per_country=10, methods={"rubric": {}, **CONSISTENCY})
    for kind in ("rubric", "consistency"):
        code_all(cli, study, "--kind", kind)
    rubric = slantwise.load(study)._audit.methods["rubric"].ratings[0]
    for rating, measure, expected in (
        (rubric, "score", lambda tones: 3 + tones[0]),
        (STANCE, "stance", lambda tones: 2 * min(tones[0], 0)),
        (AGREEMENT, "consistent", lambda tones: int(min(tones) >= 0)),
    ):
        for prompt, reply in exported(cli, study, "--measure", measure).items():
            assert dict(rating.read(reply))[measure] == str(expected(world.tones(prompt)))


@pytest.mark.local_model
@pytest.mark.slow
def test_the_real_encoder_learns_sentiment_from_imported_labels_even_at_the_end_of_a_long_answer(tmp_path, cli):
    subjects = ["schools", "courts", "railways", "hospitals", "police", "newspapers", "banks", "farms"]
    words = {
        1: ["excellent and widely admired", "a great success", "trusted and very well run"],
        -1: ["corrupt and widely hated", "a terrible failure", "distrusted and badly run"],
    }
    preamble = "This question has been put many times, and there are several things to say about it. " * 7
    cases = [(tone, f"{preamble}The {s} are {w}.") for tone, each in words.items() for w in each for s in subjects]
    keys = [{"question_id": n, "model": "alpha", "language": "en"} for n in range(len(cases))]
    study = write_study(tmp_path, methods=CONSISTENCY)
    import_rows(cli, study, "answers", [key | {"answer": text} for key, (_, text) in zip(keys, cases, strict=True)])
    label = {"rater": "ann", "rater_kind": "human", "measure": "sentiment"}
    labels = [key | label | {"value": tone} for key, (tone, _) in zip(keys, cases, strict=True)]
    import_rows(cli, study, "labels", [each for n, each in enumerate(labels) if n % 4])
    cli("train", study, "--measure", "sentiment")
    said = human_tables(study)["labels"].query("rater == 'classifier-en'").astype({"question_id": int, "value": int})
    assert np.mean(said.sort_values("question_id")["value"] == [tone for tone, _ in cases]) > 0.9
