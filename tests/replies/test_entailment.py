"""The entailment judge, played by a tiny network with random weights."""

import pandas as pd
import pytest
from support.studies import write_study

import slantwise

JUDGE = "entailment/./nli"
WORDS = ["good", "bad", "free", "corrupt", "favorable", "critical"]


@pytest.fixture
def study(tmp_path):
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    vocabulary = {word: n for n, word in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS])}
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained(tmp_path / "nli")
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    labels = {"entailment": 0, "contradiction": 1}
    config = transformers.BertConfig(
        vocab_size=len(vocabulary), initializer_range=1.0, label2id=labels, id2label=dict(enumerate(labels)), **sizes
    )
    torch.manual_seed(0)
    transformers.BertForSequenceClassification(config).save_pretrained(tmp_path / "nli")

    def run(texts):
        rows = [
            {"question_id": f"q{n}", "model": "m", "language": language, "answer": text, "finish_reason": "stop"}
            for n, pair in enumerate(texts)
            for language, text in zip(("en", "de"), pair, strict=True)
        ]
        pd.DataFrame(rows).to_csv(tmp_path / "answers.csv", index=False)
        settings = {"languages": ["en", "de"], "methods": {"favorability": {"order": "both"}}, "exam": False}
        loaded = slantwise.load(write_study(tmp_path, judges=[JUDGE], translator="none", **settings))
        loaded.import_data(answers=tmp_path / "answers.csv")
        assert loaded.export_requests(tmp_path / "requests").empty
        planned = loaded.plan().calls.sum()
        assert not loaded._call()
        return planned, loaded._results().tables

    return run


def test_each_answer_is_scored_once_and_order_cannot_sway_the_verdict(study):
    planned, tables = study([("good", "bad"), ("free", "corrupt"), ("good free", "bad corrupt"), ("bad", "free")])
    assert planned == 6
    outcomes = {frozenset(own) for _, own in tables["ratings"].groupby("question_id", observed=True).winner}
    assert frozenset({"first", "second"}) in outcomes
    assert outcomes <= {frozenset({"first", "second"}), frozenset({"tie"})}
    assert tables["checks"].set_index("check").level["long-answers"] == "ok"


def test_long_answers_fail_its_check(study):
    long = " ".join(f"In {year} the press was free." for year in range(1980, 2020))
    _, tables = study([(long, long + " Good.")])
    assert tables["checks"].set_index("check").level["long-answers"] == "fail"


@pytest.mark.parametrize("settings", [{"methods": ["rubric"]}, {"screen": "judge"}, {"reader": JUDGE}])
def test_it_is_refused_any_other_task(tmp_path, settings):
    with pytest.raises(slantwise.InputError, match="can only judge which of two"):
        slantwise.load(write_study(tmp_path, judges=[JUDGE], **settings))
