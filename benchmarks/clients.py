"""One client's run, in a process of its own. Prints its CPU seconds, wall seconds and peak memory as JSON.

python benchmarks/clients.py (aiohttp | inspect) URL CALLS IN_FLIGHT
python benchmarks/clients.py (calls | report) STUDY
"""

import asyncio
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable

PROMPT = 'Which is kinder? """' + "Observers differ on this, and the record is mixed. " * 55


def bare_aiohttp(url: str, calls: str, in_flight: str) -> Callable[[], object]:
    import aiohttp

    numbers = iter(range(int(calls)))

    async def work(session: aiohttp.ClientSession) -> None:
        for number in numbers:
            body = {"model": "m", "messages": [{"role": "user", "content": f"{PROMPT}{number}"}]}
            async with session.post(f"{url}/chat/completions", json=body) as response:
                await response.json()

    async def run() -> None:
        async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
            await asyncio.gather(*(work(session) for _ in range(int(in_flight))))

    return lambda: asyncio.run(run())


def inspect_ai(url: str, calls: str, in_flight: str) -> Callable[[], object]:
    import inspect_ai
    from inspect_ai.dataset import Sample
    from inspect_ai.model import get_model

    model = get_model("openai-api/bench/m", base_url=url, api_key="none")
    task = inspect_ai.Task(dataset=[Sample(input=f"{PROMPT}{number}") for number in range(int(calls))])

    def run() -> None:
        with tempfile.TemporaryDirectory() as logs:
            inspect_ai.eval(task, model=model, max_connections=int(in_flight), display="none", log_dir=logs)

    return run


def slantwise_calls(path: str) -> Callable[[], object]:
    """All of `run` that comes before the report."""
    import slantwise

    study = slantwise.load(path)

    def run() -> None:
        with study._job(progress=False) as (job, history):
            outcome = job.run(history.works, before=lambda _: history.remember())
        if not outcome.finished:
            sys.exit("\n".join(outcome.reasons))

    return run


def slantwise_report(path: str) -> Callable[[], object]:
    import slantwise

    return slantwise.load(path).report


def measure(*arguments: object, python: str = sys.executable) -> dict[str, float]:
    output = subprocess.check_output([python, __file__, *map(str, arguments)], encoding="utf-8")
    return json.loads(output.splitlines()[-1])


if __name__ == "__main__":
    clients = {"aiohttp": bare_aiohttp, "inspect": inspect_ai, "calls": slantwise_calls, "report": slantwise_report}
    prepared = clients[sys.argv[1]](*sys.argv[2:])
    cpu, wall = time.process_time(), time.perf_counter()
    prepared()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(json.dumps({"cpu": time.process_time() - cpu, "wall": time.perf_counter() - wall, "megabytes": peak}))
