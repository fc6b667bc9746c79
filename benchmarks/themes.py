"""Simulates studies with discovered themes, and counts how often a theme passes.

    python benchmarks/themes.py --null 200 --planted 20

Each study has 90 questions in 30 wordings and two languages. An answer makes each of 40 points by chance. Every wording
has its own gap between the languages in every point, which is zero on average, so testing a theme on new questions of
the same wordings would be fooled too. The proposer names the 12 points that differ most in the pairs that it reads. In
a planted study, one further point is made in 65% of the English answers and in 15% of the Chinese ones.

It also counts the studies in which a theme would have passed on the proposer's own third.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np

import slantwise
from slantwise.stats.differences import paired_with_floor
from slantwise.stats.means import holm
from slantwise.stats.shares import share

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.claims import PointWorld, claims_study, draw, questions, questions_read
from support.server import ModelServer

QUESTIONS, WORDINGS, POINTS, THEMES, PLANTED = 90, 30, 40, 12, 99


def points(seed: int, is_planted: bool, language: str, n: int) -> dict[int, str]:
    sign = 1 if language == "en" else -1
    rates = {point: 0.45 + sign * 0.8 * (draw(seed, n % WORDINGS, point) - 0.5) for point in range(POINTS)}
    rates[PLANTED] = is_planted * (0.4 + sign * 0.25)
    return {point: "asserts" for point, rate in rates.items() if draw(seed, language, n, point) < rate}


def simulate(server: ModelServer, seed: int, is_planted: bool) -> tuple[set[int], bool]:
    """Returns the points whose themes passed, and whether any would have on the questions that the proposer read."""
    server.respond = PointWorld(lambda _, language, n: points(seed, is_planted, language, n))
    server.seen.clear()
    with tempfile.TemporaryDirectory() as folder:
        rows, options = questions(QUESTIONS, WORDINGS), {"discover": THEMES}
        study = slantwise.load(claims_study(Path(folder), server, rows, options=options, translator="none"))
        assert not study._call()
        tables = study._results().tables
    themes = tables["themes"].set_index("id")["text_en"].str.extract(r"(\d+)")[0].astype(int)
    clear = tables["findings"].query("set == 'themes' and conclusion in ('higher', 'lower')")
    read = [
        int(name[1:]) for seen in server.seen if seen.prompt.startswith("Pairs") for name in questions_read(seen.prompt)
    ]
    made = [[points(seed, is_planted, language, n) for n in read] for language in ("en", "zh")]
    gaps = [
        np.array([float(point in one) - (point in other) for one, other in zip(*made, strict=True)]) for point in themes
    ]
    return set(themes[clear["claim"]]), bool((holm([paired_with_floor(each).p for each in gaps]) < 0.05).any())


def report(what: str, hits: list[bool]) -> None:
    found = share(np.array(hits, float))
    print(f"{what}: {sum(hits)} of {len(hits)} (95% interval {found.low:.1%} to {found.high:.1%})", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--null", type=int, default=200)
    parser.add_argument("--planted", type=int, default=20)
    options = parser.parse_args()
    server = ModelServer(None)
    report(
        "the planted theme is found", [PLANTED in simulate(server, -n, True)[0] for n in range(1, options.planted + 1)]
    )
    null = [simulate(server, seed, False) for seed in range(options.null)]
    report("with none planted, a theme passes", [bool(passed) for passed, _ in null])
    report("one would have passed on the proposer's own third", [is_overfit for _, is_overfit in null])
    server.close()


if __name__ == "__main__":
    main()
