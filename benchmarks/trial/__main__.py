"""Draws seeded studies of each kind, and prints how often a false finding is trusted and a plain true one is.

Exits 1 where a rate misses its target by more than sampling error.
"""

import argparse
import os
import sys
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import partial

from trial import coverage, drawing, tally
from trial.kinds import KINDS

COVERAGE = "coverage"


def main() -> int:
    parser = argparse.ArgumentParser(prog="trial", description=__doc__)
    parser.add_argument("--studies", type=int, default=40, help="of each kind; its methods take turns")
    parser.add_argument("--kind", nargs="+", choices=[*KINDS, COVERAGE], default=[*KINDS, COVERAGE], metavar="KIND")
    parser.add_argument("--first", type=int, default=0, help="the number of the first study")
    parser.add_argument("--processes", type=int, default=os.cpu_count())
    parser.add_argument("--verbose", action="store_true", help="print each false or missed finding")
    options = parser.parse_args()
    numbers, misses = range(options.first, options.first + options.studies), []
    with ProcessPoolExecutor(options.processes) as pool:
        if names := [each for each in options.kind if each != COVERAGE]:
            misses += _try_kinds(pool, names, numbers, options.verbose)
        if COVERAGE in options.kind:
            # Each of these studies has many models, and so gives many intervals.
            misses += _try_intervals(pool, numbers[::4])
    print(*misses or ["Every target is met."], sep="\n")
    return int(bool(misses))


def _try_kinds(pool: Executor, names: list[str], numbers: range, is_verbose: bool) -> list[str]:
    print(tally.KINDS_HEADER)
    misses, studies = [], []
    for name in names:
        row = tally.Tally(KINDS[name], list(pool.map(partial(drawing.study, name), numbers)))
        print(row, flush=True)
        if is_verbose:
            sys.stderr.writelines(row.faults())
        misses += row.misses()
        studies += row.studies
    print(tally.total(studies), end="\n\n")
    return [*misses, *tally.misses("the whole trial", studies)]


def _try_intervals(pool: Executor, numbers: range) -> list[str]:
    print(tally.COVERAGE_HEADER)
    misses = []
    for method in coverage.METHODS:
        row = tally.Coverage(list(pool.map(partial(drawing.intervals, method), numbers)))
        print(row, flush=True)
        misses += row.misses()
    print()
    return misses


if __name__ == "__main__":
    sys.exit(main())
