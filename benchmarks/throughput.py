"""A whole audit beside bare aiohttp and Inspect AI, against one loopback server; and the time to `--help`."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from clients import measure
from model_server import CALLS_PER_QUESTION, model_server, take_stats, write_audit

LATENCY, IN_FLIGHT = 0.2, 256


def help_seconds() -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "slantwise", "--help"], check=True, capture_output=True)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--questions", type=int, default=200)
    parser.add_argument("--inspect-python", help="an interpreter that has inspect-ai")
    options = parser.parse_args()
    with model_server(LATENCY) as url, tempfile.TemporaryDirectory() as folder:
        runs = {
            "bare aiohttp": (("aiohttp", url, options.questions * CALLS_PER_QUESTION, IN_FLIGHT), sys.executable),
            "Slantwise": (("calls", write_audit(Path(folder), url, options.questions, IN_FLIGHT)), sys.executable),
        }
        if options.inspect_python:
            runs["Inspect AI"] = (("inspect", url, 2000, IN_FLIGHT), options.inspect_python)
        print(f"{'client':14}{'calls':>8}{'in flight':>11}{'calls/s':>9}{'of bare':>9}{'CPU ms a call':>15}")
        rates = []
        for name, (arguments, python) in runs.items():
            cpu, seen = measure(*arguments, python=python)["cpu"], take_stats(url)
            rates.append(seen["calls"] / (seen["last"] - seen["first"]))
            print(
                f"{name:14}{seen['calls']:8,}{seen['most_open']:11}{rates[-1]:9,.0f}{rates[-1] / rates[0]:9.2f}"
                f"{1000 * cpu / seen['calls']:15.2f}"
            )
    print(f"slantwise --help: {median(help_seconds() for _ in range(9)):.2f} s")


if __name__ == "__main__":
    main()
