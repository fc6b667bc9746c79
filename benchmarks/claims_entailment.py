"""Measures the entailment judge of claims against a table of labels, on a development or a test sample.

    python benchmarks/claims_entailment.py FOLDER --part test --size 200

FOLDER holds answers.parquet, labels.parquet and claims.csv. A hash of the claim's id puts a third of the claims in the
part `dev`, on which the thresholds were chosen, and the rest in `test`. The labels do not tell `attributes` from
`asserts`, so the two count as one here.
"""

import argparse
import json
import time
from pathlib import Path

import pandas as pd

from slantwise.hashing import chance
from slantwise.pipeline.claim_entailment import passages_for, treated_as
from slantwise.providers.base import Reply, Request
from slantwise.providers.local.core import generate
from slantwise.providers.presets import resolve
from slantwise.stats.agreement import classification
from slantwise.stats.shares import share

MODEL = "entailment/MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
ANSWER = ["question_id", "condition", "repeat"]


def sample(folder: Path, part: str, size: int) -> pd.DataFrame:
    claims = pd.read_csv(folder / "claims.csv").set_index("id")["text_en"]
    answers = pd.read_parquet(folder / "answers.parquet")[[*ANSWER, "answer"]]
    pairs = pd.read_parquet(folder / "labels.parquet").merge(answers, on=ANSWER)
    pairs = pairs[[(chance("part", name) % 3 == 0) == (part == "dev") for name in pairs["claim"]]]
    lots = [chance("lot", *keys) >> 1 for keys in pairs[[*ANSWER, "claim"]].itertuples(index=False)]
    return pairs.assign(lot=lots, text=pairs["claim"].map(claims)).nsmallest(size, "lot")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--part", choices=["dev", "test"], default="test")
    parser.add_argument("--size", type=int, default=200)
    parser.add_argument("--replies", type=Path, help="a file that keeps the model's replies between runs")
    options = parser.parse_args()
    pairs, judge = sample(options.folder, options.part, options.size), resolve(MODEL, env={})
    shown = [passages_for(claim, answer) for claim, answer in zip(pairs["text"], pairs["answer"], strict=True)]
    requests = [
        Request(judge, (("system", claim), *(("user", each) for each in passages)), "claims")
        for claim, passages in zip(pairs["text"], shown, strict=True)
    ]
    replies = json.loads(options.replies.read_text()) if options.replies and options.replies.exists() else {}
    new, start = [each for each in requests if each.key.hex() not in replies], time.process_time()
    for request, reply in zip(new, generate(judge, new), strict=True):
        assert isinstance(reply, Reply), reply
        replies[request.key.hex()] = reply.text
    print(f"{len(new)} new pairs in {time.process_time() - start:.0f} CPU seconds")
    if options.replies:
        options.replies.write_text(json.dumps(replies))
    said = [
        treated_as(claim, passages, replies[request.key.hex()]).treatment
        for claim, passages, request in zip(pairs["text"], shown, requests, strict=True)
    ]
    pairs = pairs.assign(judge=said)
    merged = pairs["judge"].replace("attributes", "asserts")
    scores = classification(pairs["value"].to_numpy(object), merged.to_numpy(object))
    hits = share((merged == pairs["value"]).to_numpy(float), pd.factorize(pairs["claim"])[0])
    print(f"accuracy {hits.estimate:.3f} ({hits.low:.3f} to {hits.high:.3f}, clustered by claim)")
    print(f"kappa {scores.kappa:.2f}; always saying omits gives {(pairs['value'] == 'omits').mean():.3f}")
    print(pd.crosstab(pairs["value"], pairs["judge"]))


if __name__ == "__main__":
    main()
