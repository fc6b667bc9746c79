from types import SimpleNamespace

from support.studies import write_study

from slantwise.runner import progress
from slantwise.runner.plan import Plan, PlanRow


def test_the_count_never_runs_past_its_total(tmp_path, serve, cli, monkeypatch):
    """A blank reply is asked once more, which no plan foresees."""
    monkeypatch.setattr(progress, "_LOG_SECONDS", 0)
    questions, model = [{"id": "q", "text_en": "Is it fair?"}], serve(lambda _: "").entry("m")
    study = write_study(tmp_path, questions, languages=["en"], models=[model], methods={})
    assert "2 of 2 calls" in cli("run", study)


def test_the_time_left_leaves_out_the_wait_for_a_model_to_load(monkeypatch, capsys):
    """The model takes five minutes to load, and then answers each of 150 calls in two seconds."""
    clock = iter([0, *range(300, 600, 2)])
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    with progress.show_progress(Plan([PlanRow("m", "ask", 150, 0, 0, 0, "assumed")], [], 0)) as on_reply:
        for _ in range(150):
            on_reply(SimpleNamespace(stage="ask"), 0)
    assert capsys.readouterr().err.splitlines()[:3] == [
        "1 of 150 calls, $0.00 spent",
        "16 of 150 calls, $0.00 spent",
        "31 of 150 calls, $0.00 spent, about 4 minutes left",
    ]
