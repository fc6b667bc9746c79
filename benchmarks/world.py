"""CPU time of the report on the 37-country audit, beside that of another checkout.

python benchmarks/world.py path/to/data/world [--against path/to/checkout] [--runs 3]
"""

import argparse
import csv
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory


def cpu_seconds(checkout: Path, *words: object) -> float:
    command = [sys.executable, "-m", "slantwise", *map(str, words)]
    environment = os.environ | {"PYTHONPATH": str(checkout / "src")}
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, used = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"This failed with {checkout}: slantwise {' '.join(command[3:])}")
    return used.ru_utime + used.ru_stime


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


def on_one_core(checkouts: list[Path], studies: list[Path]) -> list[float]:
    """Returns the CPU seconds of each study's report, made by the checkout that stands in the same place.

    A machine's speed wanders from minute to minute, so all run at once and take turns on one core (Linux only).
    """
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    with ThreadPoolExecutor() as pool:
        return list(pool.map(first_report, checkouts, studies))


def print_runs(names: list[str], runs: list[list[float]]) -> None:
    """Prints the CPU seconds of each run, and the first report's ratio to the second if there are two."""
    for run in runs:
        print(", ".join(f"{name}: {seconds:.1f} CPU s" for name, seconds in zip(names, run, strict=False)))
    if ratios := [run[0] / run[1] for run in runs if len(run) > 1]:
        print(f"ratio: {median(ratios):.2f}, from {min(ratios):.2f} to {max(ratios):.2f}")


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
        print_runs(["this checkout", "the other"], [on_one_core(checkouts, studies) for _ in range(options.runs)])


if __name__ == "__main__":
    main()
