"""Times the report of a study: writing it, drawing each chart, and opening it in Chromium.

    python benchmarks/report.py STUDY [COPIES]

COPIES repeats the study's questions, with their answers and ratings, to stand in for a larger study. Times are
CPU seconds, except in the browser. Everything is written to a temporary folder.
"""

import shutil
import sys
import tempfile
import threading
import time
from dataclasses import replace
from pathlib import Path

import pandas as pd
from playwright.sync_api import sync_playwright

import slantwise
from slantwise.analysis import tables
from slantwise.report.charts.drawing import draw
from slantwise.report.folder import Folder
from slantwise.report.write import write_report


def repeated(results, copies):
    data, parts = results.data, range(copies)
    size = len(data.answers)
    answers = pd.concat(
        (data.answers.assign(question_id=data.answers["question_id"].astype(str) + f"-{n}") for n in parts),
        ignore_index=True,
    ).astype({"question_id": "category"})
    first, second = data.ratings["first"], data.ratings["second"]
    ratings = [data.ratings.assign(first=first + n * size, second=second + n * size * (second >= 0)) for n in parts]
    questions = pd.concat(data.questions.set_axis(data.questions.index + f"-{n}") for n in parts)
    data = replace(data, answers=answers, ratings=pd.concat(ratings, ignore_index=True), questions=questions)
    larger = {"answers": tables.answers_table(data), "ratings": tables.ratings_table(data)}
    return replace(results, data=data, tables=results.tables | larger)


def resident_megabytes():
    """On Linux."""
    return int(Path("/proc/self/statm").read_text(encoding="ascii").split()[1]) * 4096 / 1e6


def time_writing(results):
    readings, done = [resident_megabytes()], threading.Event()

    def watch():
        while not done.wait(0.02):
            readings.append(resident_megabytes())

    threading.Thread(target=watch, daemon=True).start()
    start = time.process_time()
    path = write_report(results)
    done.set()
    print(f"{len(results.data.answers):,} answers, {len(results.data.ratings):,} ratings")
    print(f"write: {time.process_time() - start:.1f} s, {max(readings) - readings[0]:.0f} MB more memory")
    return path


def time_charts(results, folder):
    for chart in (chart for analysis in results.analyses.values() for chart in analysis.charts if len(chart.frame)):
        start = time.process_time()
        draw(chart, "chart", Folder(folder))
        print(f"chart {chart.name}: {time.process_time() - start:.2f} s")


def time_opening(path):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        page = browser.new_page()
        start = time.perf_counter()
        page.goto(path.as_uri())
        opened = time.perf_counter()
        page.evaluate("location.hash = 'explore?'")
        page.wait_for_selector(".case")
        print(f"open {path.stat().st_size / 1e6:.1f} MB: {opened - start:.2f} s", end="; ")
        print(f"first answers: {time.perf_counter() - opened:.2f} s")


if __name__ == "__main__":
    results = slantwise.load(sys.argv[1])._results()
    if len(sys.argv) > 2:
        results = repeated(results, int(sys.argv[2]))
    with tempfile.TemporaryDirectory() as scratch:
        results.audit.design.output = Path(scratch)
        page = time_writing(results)
        time_charts(results, Path(scratch) / "again")
        time_opening(page)
