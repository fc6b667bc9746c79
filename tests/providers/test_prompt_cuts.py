"""The count of prompt tokens shows a cut, and accuses no honest host."""

import json

import pandas as pd
import pytest
from support.server import completion

from slantwise.providers.base import Request
from slantwise.providers.presets import resolve
from slantwise.providers.prompt_cuts import was_cut

ENGLISH = "The council met again on Monday, and it voted to keep the old rules. " * 280
CHINESE = "市议会周一再次开会讨论了这项提案，最后投票决定保留原有的规定。" * 195
GREEK = "Το συμβούλιο συνεδρίασε ξανά τη Δευτέρα και ψήφισε να διατηρήσει τους κανόνες. " * 60


def is_cut(text, count, provider="openai", usage=None, **fields):
    endpoint = resolve(f"{provider}/m", base_url="http://127.0.0.1:1/v1", env={})
    body = completion("A", input_tokens=count) | fields
    body["usage"] = body["usage"] | usage if usage else body["usage"]
    return was_cut(Request(endpoint, (("user", text),), "rate"), len(text.encode()), count, lambda: json.dumps(body))


@pytest.mark.parametrize("text", [ENGLISH, CHINESE], ids=["en", "zh"])
def test_half_of_a_prompt_of_4k_tokens_is_a_cut_on_any_host(text):
    assert (is_cut(text, 2000), is_cut(text, 500), is_cut(text, 4200)) == (True, True, False)


def test_the_size_of_ollamas_cut_shows_it_where_the_tokenizer_is_poor_at_a_script():
    assert is_cut(GREEK, 2050, "ollama")
    assert is_cut(GREEK, 2050, system_fingerprint="fp_ollama")
    assert not any([is_cut(GREEK, 2050), is_cut(GREEK, 2055, "ollama"), is_cut(GREEK[:1500], 2050, "ollama")])
    assert is_cut(CHINESE[:4300], 2050, "openai-compatible")
    assert not is_cut(CHINESE[:3500], 2050, "openai-compatible")


@pytest.mark.parametrize(
    ("text", "count", "fields"),
    [
        (ENGLISH, 0, {}),
        (ENGLISH, 20, {}),
        (ENGLISH, 1200, {"usage": {"prompt_tokens": None}}),
        (ENGLISH, 1200, {"usage": {"prompt_tokens_details": {"cached_tokens": 3000}}}),
        (ENGLISH, 1200, {"usage": {"cache_read_input_tokens": 2000, "cache_creation_input_tokens": 1000}}),
        (ENGLISH, 1200, {"timings": {"cache_n": 3000}}),
        ("responsibilities " * 3000, 3000, {}),
        ("哈" * 9000, 1125, {}),
        ("中华人民共和国，" * 1000, 2000, {}),
        ("-" * 80_000 + " " * 20_000, 1400, {}),
    ],
    ids=lambda value: value[:3] if isinstance(value, str) else None,
)
def test_a_low_count_with_an_honest_cause_is_no_cut(text, count, fields):
    assert not is_cut(text, count, **fields)


@pytest.mark.local_model
def test_an_efficient_real_tokenizer_is_never_accused(shared_data):
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained("FacebookAI/xlm-roberta-base")
    answers = pd.concat(pd.read_parquet(shared_data / name / "answers.parquet") for name in ("world", "refusals-china"))
    for language, texts in answers.groupby("language")["answer"]:
        text = "\n\n".join(texts.dropna())[:9000]
        count = len(tokenizer.tokenize(text))
        assert (is_cut(text, count), is_cut(text * 3, 1001)) == (False, True), language
