"""Time and memory of an audit at 100,000 and a million calls. Needs about 3 GB of disk."""

import argparse
import tempfile
from pathlib import Path

from clients import measure
from model_server import CALLS_PER_QUESTION, model_server, take_stats, write_audit


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--keep", type=Path, help="a folder to leave the studies in, for profiling")
    options = parser.parse_args()
    print(f"{'calls':>10}  {'step':24}{'seconds':>8}{'peak MB':>9}")
    with model_server(latency=0) as url, tempfile.TemporaryDirectory() as scratch:
        for size in options.calls:
            folder = Path(options.keep or scratch, str(size))
            folder.mkdir(parents=True)
            study, calls = write_audit(folder, url, -(-size // CALLS_PER_QUESTION), in_flight=256), 0
            for step, client in (("calling", "calls"), ("recognised as finished", "calls"), ("report", "report")):
                result = measure(client, study)
                calls += take_stats(url)["calls"]
                print(f"{calls:10,}  {step:24}{result['wall']:8.1f}{result['megabytes']:9,.0f}", flush=True)


if __name__ == "__main__":
    main()
