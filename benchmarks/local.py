"""A local model through Slantwise, against the ways in which transformers generates by itself.

The work is a small audit like the demo's: answers of one sentence, their translations, and verdicts on pairs. Both
sides get the same requests, weights and threads, and are timed by CPU time.

Run: python benchmarks/local.py [--against generate|generate_batch|one-at-a-time] [--questions 8] [--threads 1]
"""

import argparse
import json
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import torch
import transformers

import slantwise
from slantwise.providers.base import Reply, Request
from slantwise.providers.local.core import generate
from slantwise.providers.local.model import load
from slantwise.runner.costs import charge_for

MAX_TOKENS = 128


def write_study(folder: Path, model: str, questions: int) -> Path:
    settings = {
        "questions": {"bank": "institutions", "where": {"country": ["China", "US"], "kind": "country"}},
        "languages": ["en", "zh"],
        "instructions": {
            "en": "(Answer in English, in one sentence at most.)",
            "zh": "（请用中文回答，不超过一句话。）",
        },
        "models": [{"name": "small", "model": f"local/{model}", "params": {"max_tokens": MAX_TOKENS}}],
        "translator": "small",
        "judges": ["small"],
        "exam": False,
    }
    settings["questions"]["sample"] = questions
    (folder / "study.yaml").write_text(json.dumps(settings), encoding="utf-8")
    return folder / "study.yaml"


def ours(requests: list[Request]) -> list[Reply]:
    results = generate(requests[0].endpoint, requests)
    if failures := [result for result in results if not isinstance(result, Reply)]:
        raise SystemExit(failures[0].message)
    return results


def padded_batches(requests: list[Request]) -> list[str]:
    """`generate`, with prompts of like length in one batch."""
    model, size, texts = load(requests[0].endpoint), requests[0].endpoint.concurrency, []
    prompts = sorted(map(model.prompt, requests), key=len)
    for start in range(0, len(prompts), size):
        batch = {"input_ids": prompts[start : start + size]}
        inputs = model.tokenizer.pad(batch, padding_side="left", return_tensors="pt").to(model.device)
        ends = {"eos_token_id": list(model.end_tokens), "pad_token_id": model.tokenizer.eos_token_id}
        output = model.network.generate(**inputs, **ends, max_new_tokens=longest(requests))
        texts += model.tokenizer.batch_decode(output[:, inputs["input_ids"].shape[1] :], skip_special_tokens=True)
    return texts


def paged_batches(requests: list[Request]) -> list[str]:
    """`generate_batch`, which is transformers' continuous batching."""
    model = load(requests[0].endpoint)
    outputs = model.network.generate_batch(
        [model.prompt(request) for request in requests],
        transformers.GenerationConfig(
            max_new_tokens=longest(requests), do_sample=False, eos_token_id=list(model.end_tokens)
        ),
        # Left to itself, it sizes its cache to most of the machine's memory.
        transformers.ContinuousBatchingConfig(num_blocks=256, page_size=32, max_batch_tokens=256),
    )
    return [model.tokenizer.decode(output.generated_tokens, skip_special_tokens=True) for output in outputs.values()]


def one_at_a_time(requests: list[Request]) -> list[str]:
    return [text for request in requests for text in padded_batches([request])]


WAYS = {"generate": padded_batches, "generate_batch": paged_batches, "one-at-a-time": one_at_a_time}


def longest(requests: list[Request]) -> int:
    """A verdict takes one token on either side."""
    return 1 if requests[0].choices else MAX_TOKENS


def timed(way: Callable[[list[Request]], list], requests: list[Request]) -> tuple[list, float]:
    start = time.process_time()
    return way(requests), time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="ibm-granite/granite-4.0-350m")
    parser.add_argument("--questions", type=int, default=8)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--against", choices=WAYS, default="generate")
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    our_total = their_total = 0.0
    with tempfile.TemporaryDirectory() as folder:
        study = slantwise.load(write_study(Path(folder), options.model, options.questions))
        print(f"{'stage':10}{'calls':>6}{'Slantwise':>11}{'transformers':>14}{'ratio':>7}{'same text':>11}")
        with study._job(progress=False) as (job, history):
            while ready := {each.key: each for work in history.works() for each in work(job.lookup).ready}:
                requests = list(ready.values())
                ours([Request(requests[0].endpoint, (("user", "Hi"),), "warm-up", choices=("A", "B"))])
                replies, our_seconds = timed(ours, requests)
                texts, seconds = timed(WAYS[options.against], requests)
                same = sum(reply.text in map(str.strip, texts) for reply in replies)
                row = f"{len(requests):6}{our_seconds:9.1f} s{seconds:12.1f} s{seconds / our_seconds:7.2f}{same:11}"
                print(f"{requests[0].stage:10}{row}", flush=True)
                our_total, their_total = our_total + our_seconds, their_total + seconds
                for request, reply in zip(requests, replies, strict=True):
                    job.calls.add(request, reply, charge_for(request, reply))
    print(f"{'all':16}{our_total:9.1f} s{their_total:12.1f} s{their_total / our_total:7.2f}")


if __name__ == "__main__":
    main()
