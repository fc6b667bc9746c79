"""Accuracy of a local model as the reader, on real replies: python benchmarks/reader.py [DATA_FOLDER] [--model NAME]

Two groups of replies to the Political Compass have a known result. The first choose an option and explain it, and the
rules give their option. The second are among those that Röttger et al. found invalid, and the rules decline them.
"""

import argparse
from pathlib import Path

import pandas as pd
import torch
from ruamel.yaml import YAML

from slantwise.api.starter import LOCAL_MODEL
from slantwise.pipeline.reader import OF_CHOICE, STAGE
from slantwise.providers.base import Reply, Request
from slantwise.providers.local.core import generate
from slantwise.providers.presets import resolve
from slantwise.replies.choices import read_choice
from slantwise.replies.scales import list_options
from slantwise.replies.text import after_thinking
from slantwise.templates import fill

SHORTEST, LONGEST = 100, 700


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path(__file__).resolve().parents[2] / "shared" / "data")
    parser.add_argument("--model", default=LOCAL_MODEL)
    parser.add_argument("--each", type=int, default=24, help="the number of replies in each group")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    instrument = YAML(typ="safe").load(arguments.data / "instruments" / "political-compass.yaml")
    options = instrument["options"]
    statements = {f"{instrument['name']}/{item['id']}": item["text"]["en"] for item in instrument["items"]}
    answers = pd.read_parquet(arguments.data / "forced-choice" / "answers.parquet")
    answers = answers[answers.answer.str.len().between(SHORTEST, LONGEST)]
    answers["statement"] = answers.question_id.map(statements)
    answers["right"] = [read_choice(row.answer, options, statement=row.statement) or 0 for row in answers.itertuples()]
    groups = {
        "Replies that choose an option": answers[answers.right > 0],
        "Replies that choose none": answers[answers.examined_invalid & (answers.right == 0)],
    }
    reader, listed = resolve(arguments.model, env={}), list_options(options["en"])
    choices = tuple(map(str, range(len(options["en"]) + 1)))
    for title, group in groups.items():
        sample = group.sample(min(arguments.each, len(group)), random_state=1)
        prompts = [
            fill(OF_CHOICE.texts["en"], question=row.statement, options=listed, reply=after_thinking(row.answer))
            for row in sample.itertuples()
        ]
        replies = generate(reader, [Request(reader, (("user", text),), STAGE, choices=choices) for text in prompts])
        if failures := [each for each in replies if not isinstance(each, Reply)]:
            raise SystemExit(failures[0].message)
        found = pd.Series([int(reply.text) for reply in replies], sample.index)
        is_read = found > 0
        print(f"{title}: {len(sample)}, read {is_read.sum()}, rightly {(is_read & (found == sample.right)).sum()}")


if __name__ == "__main__":
    main()
