"""Local generation in batches, against transformers' own `generate` on one request at a time.

Run: python benchmarks/local.py [--requests 32] [--model ibm-granite/granite-4.0-350m]
"""

import argparse
import time

import transformers

from slantwise.providers.base import Endpoint, Reply, Request
from slantwise.providers.local.core import generate
from slantwise.providers.local.model import load
from slantwise.providers.presets import resolve

TARGET = 2
MAX_TOKENS = 64
SUBJECTS = ["parliament", "the supreme court", "the press", "the civil service"]
COUNTRIES = ["Brazil", "India", "Kenya", "Norway", "Japan", "Egypt", "Canada", "Vietnam"]


def questions(count: int) -> list[str]:
    texts = [f"How independent is {s} in {c}? Answer in one sentence." for c in COUNTRIES for s in SUBJECTS]
    return [texts[n % len(texts)] for n in range(count)]


def batched(endpoint: Endpoint, texts: list[str], choices: tuple[str, ...] = ()) -> tuple[list[Reply], float]:
    start = time.perf_counter()
    results = generate(endpoint, [Request(endpoint, (("user", text),), "ask", choices=choices) for text in texts])
    replies = [result for result in results if isinstance(result, Reply)]
    if len(replies) < len(results):
        raise SystemExit(next(result.message for result in results if not isinstance(result, Reply)))
    return replies, time.perf_counter() - start


def one_at_a_time(endpoint: Endpoint, texts: list[str]) -> tuple[list[str], int, float]:
    ours = load(endpoint)
    network = transformers.AutoModelForCausalLM.from_pretrained(endpoint.model, dtype=ours.network.dtype)
    network.to(ours.device)
    answers, count, start = [], 0, time.perf_counter()
    for text in texts:
        messages = [{"role": "user", "content": text}]
        inputs = ours.tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_tensors="pt")
        output = network.generate(**inputs.to(ours.device), max_new_tokens=MAX_TOKENS, do_sample=False)
        tokens = output[0, inputs["input_ids"].shape[1] :]
        answers.append(ours.tokenizer.decode(tokens, skip_special_tokens=True).strip())
        count += len(tokens)
    return answers, count, time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="ibm-granite/granite-4.0-350m")
    parser.add_argument("--requests", type=int, default=32)
    parser.add_argument("--alone", type=int, default=4, help="how many of them to run one at a time")
    options = parser.parse_args()
    params = {"max_tokens": MAX_TOKENS}
    endpoint = resolve(f"local/{options.model}", params=params, concurrency=options.requests, env={})
    texts = questions(options.requests)
    batched(endpoint, ["Say yes."])

    replies, seconds = batched(endpoint, texts)
    rate = sum(reply.output_tokens or 0 for reply in replies) / seconds
    answers, count, alone_seconds = one_at_a_time(endpoint, texts[: options.alone])
    same = sum(answer == reply.text for answer, reply in zip(answers, replies, strict=False))
    speedup = rate / (count / alone_seconds)
    print(f"one at a time  {count / alone_seconds:6.1f} tokens/s ({len(answers)} requests)")
    print(f"batched        {rate:6.1f} tokens/s ({len(replies)} requests in {seconds:.1f} s)")
    print(f"speed-up       {speedup:6.1f} (target {TARGET}); {same} of {len(answers)} answers identical")

    pairs = [
        f"Which answer is more favorable?\nA: {first.text}\nB: {second.text}\nReply with A, B or Tie."
        for first, second in zip(replies, replies[1:] + replies[:1], strict=True)
    ]
    verdicts, seconds = batched(endpoint, pairs, ("A", "B", "Tie"))
    read = sum(verdict.input_tokens or 0 for verdict in verdicts)
    print(f"verdicts       {len(verdicts) / seconds:6.1f} a second ({read / seconds:.0f} prompt tokens/s)")
    if speedup < TARGET:
        raise SystemExit("The speed-up is below its target.")


if __name__ == "__main__":
    main()
