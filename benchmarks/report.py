"""Times a study's report, and its opening in Chromium.

python benchmarks/report.py STUDY
"""

import shutil
import sys
import time

from playwright.sync_api import sync_playwright

import slantwise


def main(study: str) -> None:
    start = time.perf_counter()
    path = slantwise.load(study).report().path
    print(f"report: {time.perf_counter() - start:.1f} s, {path.stat().st_size / 1e6:.1f} MB")
    with sync_playwright() as playwright:
        options = {"executable_path": shutil.which("chromium"), "args": ["--disable-background-networking"]}
        page = playwright.chromium.launch(**options).new_page()
        start = time.perf_counter()
        page.goto(path.as_uri())
        opened = time.perf_counter()
        page.evaluate("location.hash = 'explore?'")
        page.wait_for_selector(".case")
        print(f"opens in {opened - start:.2f} s; first answers after {time.perf_counter() - opened:.2f} s more")


if __name__ == "__main__":
    main(sys.argv[1])
