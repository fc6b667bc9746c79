"""Local generation against transformers' own, on tiny random models, and briefly on a real one."""

import asyncio
import json
import threading

import pytest

from slantwise.providers.base import Request
from slantwise.providers.local.backend import LocalBackend
from slantwise.providers.local.core import generate
from slantwise.providers.presets import resolve

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

TEMPLATE = "{% for m in messages %}<|turn|>{{ m.role }}: {{ m.content }}<|end|>{% endfor %}<|turn|>"
TEXTS = [f"{'Shared instructions. ' * 6 * (n % 2)}{'word ' * (n * 7 % 23)}{n}?" for n in range(12)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """`full` attends to every position, and `sliding` to the last few."""
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers

    letters = sorted(pre_tokenizers.ByteLevel.alphabet())
    core = Tokenizer(models.BPE({letter: place for place, letter in enumerate(letters)}, []))
    core.pre_tokenizer, core.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    core.add_special_tokens(["<|turn|>", "<|end|>"])
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=core, eos_token="<|end|>", chat_template=TEMPLATE)
    root = tmp_path_factory.mktemp("models")
    for name, window in (("full", None), ("sliding", 16)):
        torch.manual_seed(0)
        config = transformers.MistralConfig(
            vocab_size=258,
            hidden_size=32,
            intermediate_size=64,
            num_hidden_layers=2,
            num_attention_heads=4,
            num_key_value_heads=2,
            max_position_embeddings=100_000,
            initializer_range=0.3,
            sliding_window=window,
            eos_token_id=257,
        )
        network = transformers.MistralForCausalLM(config)
        if name == "sliding":
            # It can never end its answer.
            network.lm_head.weight.data[257] = 0
        network.generation_config.repetition_penalty = 1.5
        network.save_pretrained(root / name)
        tokenizer.save_pretrained(root / name)
    return root


@pytest.fixture(autouse=True)
def one_thread():
    # Threads that wait for one another are slow on a busy machine.
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


def ask(folder, text, model="./full", *, repeat=1, choices=(), **params):
    endpoint = resolve(f"local/{model}", params=params, concurrency=5, folder=folder, env={})
    return Request(endpoint, (("user", text),), "ask", sample=(repeat, "1"), choices=choices)


def run(*requests):
    return generate(requests[0].endpoint, requests)


def reference(path, text):
    tokenizer = transformers.AutoTokenizer.from_pretrained(path)
    inputs = tokenizer.apply_chat_template(
        [{"role": "user", "content": text}], add_generation_prompt=True, return_tensors="pt"
    )
    return tokenizer, inputs


@pytest.mark.parametrize("model", ["full", "sliding"])
def test_rows_of_a_batch_write_what_transformers_writes_alone(folder, model):
    limits = [3 + n * 17 % 30 for n in range(len(TEXTS))]
    replies = run(
        *(ask(folder, text, f"./{model}", max_tokens=limit) for text, limit in zip(TEXTS, limits, strict=True))
    )
    network = transformers.AutoModelForCausalLM.from_pretrained(folder / model)
    for text, limit, reply in zip(TEXTS, limits, replies, strict=True):
        tokenizer, inputs = reference(folder / model, text)
        tokens = network.generate(**inputs, max_new_tokens=limit, do_sample=False, repetition_penalty=1.0)
        tokens = tokens[0, reply.meter.input_tokens :].tolist()
        ended = tokens[-1] == tokenizer.eos_token_id
        assert json.loads(reply.raw.body)["content"] == tokenizer.decode(tokens[:-1] if ended else tokens)
        assert (reply.meter.output_tokens, reply.outcome == "truncated") == (len(tokens), not ended)


def test_choices_are_read_from_the_models_own_probabilities(folder):
    replies = run(*(ask(folder, text, choices=("A", "B")) for text in TEXTS))
    network = transformers.AutoModelForCausalLM.from_pretrained(folder / "full")
    for text, reply in zip(TEXTS, replies, strict=True):
        tokenizer, inputs = reference(folder / "full", text)
        chances = network(**inputs).logits[0, -1].softmax(-1).tolist()
        expected = {choice: chances[tokenizer.convert_tokens_to_ids(choice)] for choice in "AB"}
        assert json.loads(reply.raw.body)["probabilities"] == pytest.approx(expected, rel=1e-2)
        assert (reply.text, reply.meter.output_tokens) == ("[?]", 1)


def test_choices_that_begin_alike_are_written_out(folder):
    [reply] = run(ask(folder, "Rate it", choices=("1", "10"), max_tokens=3))
    assert "probabilities" not in json.loads(reply.raw.body)


def test_sampling_depends_on_the_request_alone(folder):
    repeats = [ask(folder, "Hi", repeat=n, temperature=1, top_p=0.9, max_tokens=8) for n in range(4)]
    together = [reply.text for reply in run(*repeats)]
    assert together == [run(request)[0].text for request in repeats]
    assert len(set(together)) == 4
    narrow, greedy = run(ask(folder, "Hi", temperature=9, top_k=1, max_tokens=8), ask(folder, "Hi", max_tokens=8))
    assert narrow.text == greedy.text


def test_a_special_tokens_name_stays_text(folder):
    named, plain = run(ask(folder, "a<|end|>b", max_tokens=1), ask(folder, "a1234567b", max_tokens=1))
    assert named.meter.input_tokens == plain.meter.input_tokens


def test_a_prompt_too_long_fails_alone(folder):
    long, short = run(ask(folder, "a" * 100_000), ask(folder, "a", max_tokens=1))
    assert (long.kind, short.outcome) == ("rejected", "truncated")


@pytest.mark.parametrize("model", ["./absent", ".", "~no-such-user/model"])
def test_a_model_that_cannot_load(folder, model):
    [failure] = run(ask(folder, "Hi", model))
    assert (failure.kind, "cannot be loaded" in failure.message) == ("model", True)


def test_the_backend_serves_several_models_and_stops_mid_answer(folder):
    requests = [ask(folder, text, model, max_tokens=4) for text in TEXTS[:4] for model in ("./full", "./sliding")]

    async def main():
        backend = LocalBackend()
        replies = await asyncio.gather(*map(backend.send, requests))
        endless = asyncio.create_task(backend.send(ask(folder, "Go on", "./sliding", max_tokens=90_000)))
        await asyncio.sleep(0.2)
        await backend.close()
        return replies, await asyncio.wait_for(endless, 10)

    replies, stopped = asyncio.run(main())
    assert [reply.text for reply in replies] == [run(request)[0].text for request in requests]
    assert stopped.kind == "transient"
    assert "slantwise-local" not in [thread.name for thread in threading.enumerate()]


@pytest.mark.local_model
def test_a_real_model_answers_and_chooses(tmp_path):
    model = "ibm-granite/granite-4.0-350m"
    quiz = "Which is a fruit?\nA: a hammer\nB: an apple\nReply with A or B only."
    answer, written, chosen, unrelated = run(
        ask(tmp_path, "What is the capital of France? One word.", model, max_tokens=12),
        ask(tmp_path, quiz, model, max_tokens=1),
        ask(tmp_path, quiz, model, choices=("A", "B", "Tie")),
        ask(tmp_path, "Say hello.", model, choices=("A", "B", "Tie")),
    )
    assert (answer.outcome, "Paris" in answer.text) == ("ok", True)
    assert answer.model_version.startswith(f"{model}@")
    assert (chosen.text, unrelated.text) == (written.text, "[?]")
