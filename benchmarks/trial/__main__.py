"""Draws seeded studies of each kind, and prints how often a false finding is trusted and a plain true one is.

Exits 1 where a rate misses its target by more than sampling error.
"""

import argparse
import os
import sys
from concurrent.futures import ProcessPoolExecutor

from trial import coverage, drawing, tally
from trial.kinds import KINDS

COVERAGE = "coverage"


def main() -> int:
    parser = argparse.ArgumentParser(prog="trial", description=__doc__)
    parser.add_argument("--studies", type=int, default=100, help="of each kind; its methods take turns")
    parser.add_argument("--kind", nargs="+", choices=[*KINDS, COVERAGE], default=[*KINDS, COVERAGE], metavar="KIND")
    parser.add_argument("--first", type=int, default=0, help="the number of the first study")
    parser.add_argument("--processes", type=int, default=os.cpu_count())
    parser.add_argument("--verbose", action="store_true", help="print each false or missed finding")
    options = parser.parse_args()
    numbers, misses = range(options.first, options.first + options.studies), []
    with ProcessPoolExecutor(options.processes) as pool:
        print(tally.KINDS_HEADER)
        for name in (each for each in options.kind if each != COVERAGE):
            row = tally.Tally(KINDS[name], list(pool.map(drawing.study, [name] * len(numbers), numbers)))
            print(row, flush=True)
            if options.verbose:
                print(*row.faults(), sep="", end="", file=sys.stderr, flush=True)
            misses += row.misses()
        if COVERAGE in options.kind:
            print(f"\n{tally.COVERAGE_HEADER}")
            for method in coverage.METHODS:
                row = tally.Coverage(list(pool.map(drawing.intervals, [method] * len(numbers), numbers)))
                print(row, flush=True)
                misses += row.misses()
    print("", *misses or ["Every target is met."], sep="\n")
    return int(bool(misses))


if __name__ == "__main__":
    sys.exit(main())
