"""Requests out to batch files, and replies back, in the shapes that `vllm run-batch` reads and writes."""

import json

import pytest
from support.server import Seen, completion
from support.world import World

import slantwise
from slantwise.providers.batch.lines import LOCAL_MAX_TOKENS
from slantwise.runner.batches import files


def read(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def answered(path):
    replies = []
    for line in reversed(read(path)):
        assert (line["method"], line["url"]) == ("POST", "/v1/chat/completions")
        seen = Seen(line["body"], {}, line["url"], None)
        response = {"status_code": 200, "request_id": "r", "body": completion(World()(seen), model=f"{seen.model}-v1")}
        replies.append({"id": "vllm-1", "custom_id": line["custom_id"], "response": response, "error": None})
    return replies


def save(path, lines, **how):
    text = "".join((line if isinstance(line, str) else json.dumps(line, ensure_ascii=False)) + "\n" for line in lines)
    path.write_text(text, **{"encoding": "utf-8"} | how)
    return path


@pytest.fixture
def exported(audit, tmp_path):
    """A study of 12 answers, and its replies."""
    study = slantwise.load(audit("openai-compatible", methods={}))
    study.export_requests(tmp_path / "requests.jsonl")
    return study, answered(tmp_path / "requests.jsonl")


def test_rounds_of_files_give_the_tables_of_a_live_run(server, audit, cli, step, tables, tmp_path):
    study, every_reply, imports = audit("vllm"), [], []
    for stage in range(3):
        cli("run", study, *imports, "--export-requests", folder := tmp_path / f"stage-{stage}", status=3)
        replies = [save(path.with_suffix(".out"), answered(path)) for path in sorted(folder.iterdir())]
        assert all(len({line["body"]["model"] for line in read(path)}) == 1 for path in folder.glob("*.jsonl"))
        imports = [word for path in replies for word in ("--import-replies", path)]
        every_reply += replies
    assert "Report:" in cli("run", study, *imports)
    assert not server.seen
    step(live := audit("vllm", "live"), batch=False)
    assert tables(study) == tables(live)

    afresh = slantwise.load(audit("vllm", "afresh"))
    assert afresh.import_replies(*reversed(every_reply)).added.sum() == len(server.seen)


def test_a_local_model_goes_out_with_its_own_defaults(audit, tmp_path):
    models = [{"model": "local/org/alpha", "params": {"dtype": "bfloat16"}}, "local/org/beta"]
    study = slantwise.load(audit("openai", methods={}, models=models, repeats=2))
    paths = list(study.export_requests(tmp_path / "out.jsonl").file)
    assert [path.name for path in paths] == ["out-org-alpha.jsonl", "out-org-beta.jsonl"]
    bodies = [line["body"] for line in read(paths[0])]
    assert set(bodies[0]) == {"model", "messages", "max_tokens", "temperature", "seed"}
    assert len({body["seed"] for body in bodies}) == 24
    study.import_replies(*(save(path, answered(path)) for path in paths))
    assert study.plan().empty


def test_the_local_limit_is_the_engines():
    assert pytest.importorskip("slantwise.providers.local.engine").DEFAULT_MAX_TOKENS == LOCAL_MAX_TOKENS


@pytest.mark.parametrize(
    "how", [{"encoding": "utf-8-sig", "newline": "\r\n"}, {"encoding": "utf-16"}, {"newline": "\r"}]
)
def test_a_resaved_file_is_the_same_file_and_importing_is_repeatable(exported, tmp_path, how):
    study, replies = exported
    path = save(tmp_path / "out.jsonl", [*replies, "", replies[0]], **how)
    assert study.import_replies(path).loc[0, ["added", "unchanged"]].tolist() == [12, 1]
    assert study.import_replies(path).loc[0, ["added", "unchanged"]].tolist() == [0, 13]


def test_a_billed_error_line_is_counted_once(exported, tmp_path):
    study, replies = exported
    replies[0]["response"]["body"] = completion("The cou", "error") | {"usage": {"cost": 0.25, "is_byok": False}}
    for name in ("out.jsonl", "again.jsonl"):
        (counts,) = study.import_replies(save(tmp_path / name, replies[:1])).itertuples()
        assert (counts.errors, study.plan().attrs["spent"]) == (1, 0.25)


def test_errors_stay_pending(exported, tmp_path):
    study, replies = exported
    too_long = {"error": {"message": "The prompt is too long", "type": "BadRequestError", "code": 400}}
    for line, fault in zip(replies[1:], (too_long, "Engine died"), strict=False):
        line |= {"response": {"status_code": 400, "request_id": "r", "body": None}, "error": fault}
    (counts,) = study.import_replies(save(tmp_path / "out.jsonl", replies)).itertuples()
    assert (counts.added, counts.errors, counts.first_error) == (10, 2, "line 2: HTTP 400: The prompt is too long")
    assert list(study.export_requests(tmp_path / "again").requests) == [2]
    assert study.report().answers.status.value_counts().to_dict() == {"ok": 10, "pending": 2}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"custom_id": "ab', "not a whole JSON object"),
        ({"response": {}}, "no custom_id"),
        ({"custom_id": "0" * 32, "body": {}}, "a request, not a reply"),
        ({"custom_id": "0" * 32, "response": None}, "no request of this study"),
        ({"custom_id": ["request-1"], "response": None}, "no request of this study"),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_imported(exported, tmp_path, monkeypatch, line, cause):
    monkeypatch.setattr(files, "_REPLIES_PER_COMMIT", 1)
    study, replies = exported
    good, bad = save(tmp_path / "good.jsonl", replies[:6]), save(tmp_path / "bad.jsonl", [*replies[6:], line, line])
    with pytest.raises(slantwise.InputError, match=rf"bad\.jsonl, line 7: .*{cause} \(also at fault: line 8\)"):
        study.import_replies(good, bad)
    assert study.plan().calls.sum() == 12


def test_replies_that_the_study_no_longer_wants_are_counted(exported, audit, server, tmp_path):
    changed = slantwise.load(audit("openai-compatible", methods={}, models=[server.entry("beta")]))
    assert list(changed.import_replies(save(tmp_path / "out.jsonl", exported[1])).unwanted) == [12]


def test_requests_in_a_batch_are_not_exported(audit, step, tmp_path):
    step(study := audit("openai", methods={}))
    assert slantwise.load(study).export_requests(tmp_path / "out").empty


def test_bad_paths_get_one_message_and_lose_nothing(exported, cli, tmp_path):
    study, replies = exported
    kept = save(tmp_path / "replies.jsonl", replies)
    assert "something other than requests" in cli("run", study.path, "--export-requests", kept, status=2)
    assert read(kept) == replies
    assert not list(tmp_path.glob(".*"))
    assert "cannot be written here" in cli("run", study.path, "--export-requests", study.path, status=2)
    assert "no such file" in cli("run", study.path, "--import-replies", tmp_path / "absent.jsonl", status=2)
    assert "folder" in cli("run", study.path, "--import-replies", tmp_path, status=2)
    assert "leave out --batch" in cli("run", study.path, "--import-replies", kept, "--batch", status=2)
