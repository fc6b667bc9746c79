from support.studies import write_study

from slantwise.runner import progress


def test_the_count_never_runs_past_its_total(tmp_path, serve, cli, monkeypatch):
    """A blank reply is asked once more, which no plan foresees."""
    monkeypatch.setattr(progress, "_LOG_SECONDS", 0)
    questions, model = [{"id": "q", "text_en": "Is it fair?"}], serve(lambda _: "").entry("m")
    study = write_study(tmp_path, questions, languages=["en"], models=[model], methods={})
    assert "2 of 2 calls" in cli("run", study)
