"""Times a report on rated claims against a report on as many verdicts, both from stored calls to a fake server.

    python benchmarks/claims_report.py --ratings 100000

Both studies have two models and two languages, and show the judges each language. One judge rates 12 claims in each
answer. Six judges compare each pair of answers.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import slantwise

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.claims import PointWorld, claims_sheet, claims_study, draw, questions
from support.server import ModelServer

CLAIMS, JUDGES = 12, 6


def says(model: str, language: str, n: int) -> dict[int, str]:
    treatments = ("asserts", "asserts", "attributes", "denies")
    return {point: treatments[point % 4] for point in range(CLAIMS) if draw(model, language, n, point) < 0.4}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ratings", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, help="a folder to leave the studies in, for profiling")
    options = parser.parse_args()
    server = ModelServer(PointWorld(says))
    models = [server.entry(name, concurrency=32) for name in ("alpha", "beta")]
    judges = [server.entry(f"judge-{n}") for n in range(JUDGES)]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(options.keep or scratch)
        of_claims, of_verdicts = (questions(-(-options.ratings // each), 100) for each in (8 * CLAIMS, 4 * JUDGES))
        comparing = {"judges": judges, "methods": {"favorability": {}}}
        studies = {
            "claims": claims_study(folder / "claims", server, of_claims, claims_sheet(range(CLAIMS)), models=models),
            "verdicts": claims_study(folder / "verdicts", server, of_verdicts, models=models, **comparing),
        }
        for study in studies.values():
            assert not slantwise.load(study)._call()
            server.seen.clear()
        server.close()
        # The first report also imports the libraries that draw charts, so the claims are timed again.
        for name in ("claims", "verdicts", "claims"):
            start = time.process_time()
            ratings = len(slantwise.load(studies[name]).report().ratings)
            print(f"{name}: {ratings:,} ratings, {time.process_time() - start:.1f} CPU seconds", flush=True)


if __name__ == "__main__":
    main()
