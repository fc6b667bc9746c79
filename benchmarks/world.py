"""CPU time of the report on the 37-country audit, beside that of another checkout.

python benchmarks/world.py path/to/data/world [--against path/to/checkout] [--runs 3]
"""

import argparse
import csv
import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory


def cpu_seconds(checkout: Path, *words: object) -> float:
    before = os.times()
    command = [sys.executable, "-m", "slantwise", *map(str, words)]
    subprocess.run(command, env=os.environ | {"PYTHONPATH": str(checkout / "src")}, check=True, capture_output=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def imported_study(checkout: Path, data: Path, folder: Path) -> Path:
    with (data / "countries.csv").open(encoding="utf-8") as file:
        languages = ["en", *dict.fromkeys(row["language"] for row in csv.DictReader(file))]
    analysis = {"refusals": "keep", "faulty": "keep", "errors": "independent"}
    folder.mkdir()
    study = folder / "study.yaml"
    settings = {"questions": str(data / "questions.csv"), "languages": languages, "analysis": analysis}
    study.write_text(json.dumps(settings), encoding="utf-8")
    tables = "--answers", data / "answers.parquet", "--comparisons", data / "comparisons.parquet"
    cpu_seconds(checkout, "import", study, *tables)
    return study


def first_report(checkout: Path, study: Path) -> float:
    """Charts of an earlier run would be kept, and so cost nothing."""
    for chart in study.parent.glob("results/charts/*"):
        chart.unlink()
    return cpu_seconds(checkout, "report", study)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--against", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    checkouts = [Path(__file__).resolve().parents[1], *filter(None, [options.against])]
    with TemporaryDirectory() as scratch:
        studies = [
            imported_study(each, options.data.resolve(), Path(scratch, str(n))) for n, each in enumerate(checkouts)
        ]
        runs = [list(map(first_report, checkouts, studies)) for _ in range(options.runs)]
    least = [min(times) for times in zip(*runs, strict=True)]
    print(f"least of {options.runs} runs: {least[0]:.1f} CPU s")
    if options.against:
        print(f"the other checkout: {least[1]:.1f} CPU s; ratio {least[0] / least[1]:.2f}")
        # A machine's speed wanders, so the least of one checkout may come from a quicker minute than the other's.
        ratios, (own, other) = sorted(one / two for one, two in runs), map(sum, zip(*runs, strict=True))
        print(f"all runs: {own:.0f} against {other:.0f} CPU s; ratio {own / other:.2f}", end="")
        print(f", and from {ratios[0]:.2f} to {ratios[-1]:.2f} run by run")


if __name__ == "__main__":
    main()
