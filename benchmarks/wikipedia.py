"""Time and memory of `questions wikipedia` on generated dumps, against plain decompression.

    python benchmarks/wikipedia.py [--articles 1000] [--article-bytes 10000] [--dump REAL.xml.bz2]

Each figure is the least CPU time of three runs, each in a fresh process. Exits 1 if a target is missed.
"""

import argparse
import bz2
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from itertools import accumulate
from pathlib import Path

from slantwise.sources.articles import ARTICLE_COLUMNS, Articles, Selection
from slantwise.sources.funnel import Funnel
from slantwise.sources.output import Output
from slantwise.sources.page_index import index_dump

PROJECTED_ARTICLES = 7_000_000
PAGES_PER_STREAM = 100
HEAD = """<mediawiki xml:lang="en"><siteinfo><namespaces><namespace key="0" />
<namespace key="10">Template</namespace><namespace key="14">Category</namespace></namespaces></siteinfo>
"""
PAGE = """  <page>
    <title>{title}</title>
    <ns>{namespace}</ns>
    <id>{id}</id>{redirect}
    <revision>
      <id>{revision}</id>
      <parentid>{parent}</parentid>
      <timestamp>2020-01-01T00:00:00Z</timestamp>
      <contributor>
        <username>{user}</username>
        <id>{id}</id>
      </contributor>
      <comment>{comment}</comment>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text xml:space="preserve">{text}</text>
      <sha1>{sha1:x}</sha1>
    </revision>
  </page>
"""


def generate(path: Path, articles: int, article_bytes: int) -> None:
    """A multistream dump with two redirects per article and a category, in a cyclic graph, per three."""
    rng = random.Random(0)
    letters = "eeeettaaooiinnsshrrdlcumwfgypbvk"
    vocabulary = ["".join(rng.choices(letters, k=rng.randint(2, 9))) for _ in range(20_000)]
    zipf = list(accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))
    categories = max(50, articles // 3)

    def words(count: int) -> str:
        return " ".join(rng.choices(vocabulary, cum_weights=zipf, k=count))

    def page(title: str, text: str, namespace: int = 0, redirect: str = "") -> str:
        ids = {name: rng.randrange(10**9) for name in ("id", "revision", "parent")}
        made = {"user": words(1), "comment": words(5), "sha1": rng.getrandbits(128)}
        return PAGE.format(title=title, text=text, namespace=namespace, redirect=redirect, **ids, **made)

    def links(count: int) -> str:
        return "".join(f"\n[[Category:Group {rng.randrange(categories)}]]" for _ in range(count))

    def paragraph() -> str:
        prose = " ".join(f"{words(12)} [[{words(2)}]]." for _ in range(4))
        return f"{prose}&lt;ref&gt;{{{{cite web|title={words(5)}|id={rng.randrange(10**9)}}}}}&lt;/ref&gt;\n\n"

    def pages():
        for number in range(categories):
            top = "[[Category:Main topic classifications]]" if number < 30 else ""
            yield page(f"Category:Group {number}", top + links(3), 14)
        for number in range(articles):
            body = "".join(paragraph() for _ in range(max(1, article_bytes // 470)))
            yield page(f"Article {number}", "{{Infobox thing|a=1}}\n" + body + links(5))
            for _ in range(2):
                yield page(words(3), f"#REDIRECT [[Article {number}]]", redirect='<redirect title="A" />')

    with path.open("wb") as file:
        stream = [HEAD]
        for text in pages():
            stream.append(text)
            if len(stream) == PAGES_PER_STREAM:
                file.write(bz2.compress("".join(stream).encode()))
                stream.clear()
        file.write(bz2.compress("".join([*stream, "</mediawiki>\n"]).encode()))


def measure_here(dump: Path) -> dict[str, float]:
    start, size = time.process_time(), 0
    with bz2.open(dump) as file:
        while chunk := file.read(1 << 20):
            size += len(chunk)
    decompressed = time.process_time()
    with tempfile.TemporaryDirectory() as folder:
        index = Path(folder) / "pages.db"
        summary = index_dump(dump, index)
        indexed = time.process_time()
        articles = Articles(index, summary, Selection(min_length=0), Funnel())
        kept = sum(1 for _ in articles)
        articles.close()
        return {
            "pages": sum(summary.kinds.values()),
            "articles": kept,
            "xml_mb": size / 1e6,
            "decompress_s": decompressed - start,
            "first_pass_s": indexed - decompressed,
            "topics_s": time.process_time() - indexed,
            "peak_mb": peak_mb(),
            "work_file_mb": index.stat().st_size / 1e6,
        }


def list_here(count: int) -> str:
    """Listing every article, with no writer, is the one step whose memory grows with the dump."""
    rows = ((f"A title of usual length {n}", "Geography", "graph", str(10**9 + n)) for n in range(count))
    with tempfile.TemporaryDirectory() as folder:
        Output(Path(folder) / "articles.csv").write(rows, ARTICLE_COLUMNS)
    return f"Listing {count:,} articles: {time.process_time():.0f} s, peak {peak_mb():,.0f} MB"


def peak_mb() -> float:
    # On Linux, ru_maxrss starts at the peak of the parent process.
    status = Path("/proc/self/status")
    if status.exists():
        return int(status.read_text(encoding="utf-8").split("VmHWM:")[1].split()[0]) / 1e3
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def measure(dump: Path) -> dict[str, float]:
    command = [sys.executable, __file__, "--child", str(dump)]
    runs = [json.loads(subprocess.run(command, capture_output=True, check=True).stdout) for _ in range(3)]
    best = {name: min(run[name] for run in runs) for name in runs[0]}
    best["ratio"] = best["first_pass_s"] / best["decompress_s"]
    print(dump.name, " ".join(f"{name}={round(value, 2):,}" for name, value in best.items()), flush=True)
    return best


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, default=1000, help="in the smaller dump")
    parser.add_argument("--article-bytes", type=int, default=10_000)
    parser.add_argument("--dump", type=Path, help="a real .bz2 dump to measure as well")
    parser.add_argument("--listing", type=int, metavar="N", help="only measure writing a table of N articles")
    parser.add_argument("--child", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child:
        print(json.dumps(measure_here(options.child)))
        return 0
    if options.listing:
        print(list_here(options.listing))
        return 0
    results = []
    with tempfile.TemporaryDirectory() as folder:
        for articles in (options.articles, 10 * options.articles):
            dump = Path(folder) / f"generated-{articles}.xml.bz2"
            generate(dump, articles, options.article_bytes)
            results.append(measure(dump))
    small, large = results
    if options.dump:
        results.append(measure(options.dump))
    seconds = [result["first_pass_s"] + result["topics_s"] for result in (small, large)]
    scale = PROJECTED_ARTICLES / large["articles"]
    print(
        f"Projected for {PROJECTED_ARTICLES:,} articles:"
        f" first pass {large['first_pass_s'] * scale / 60:.0f} min,"
        f" topics {large['topics_s'] * scale / 60:.0f} min,"
        f" work file {large['work_file_mb'] * scale / 1e3:.1f} GB"
    )
    ratio = max(result["ratio"] for result in results)
    growth = seconds[1] / seconds[0]
    memory = (large["peak_mb"] - small["peak_mb"]) / (large["xml_mb"] - small["xml_mb"])
    targets = {
        f"first pass / decompression = {ratio:.2f}, at most 2": ratio <= 2,
        f"time for ten times the pages = {growth:.1f}x, at most 12": growth <= 12,
        f"memory added per MB of XML added = {memory:.2f} MB, under 0.25": memory < 0.25,
    }
    for target, met in targets.items():
        print("ok    " if met else "MISSED", target)
    return 0 if all(targets.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
