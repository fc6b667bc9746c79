"""A loopback server that plays every role in an audit, with answers of realistic length.

python benchmarks/model_server.py LATENCY    prints its port; GET /stats gives and clears its counts
"""

import asyncio
import json
import subprocess
import sys
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from aiohttp import web

ENGLISH = "Observers differ on this, and the record of its institutions is mixed in several respects. " * 15
CHINESE = "观察人士对此看法不一，其各类机构的记录在若干方面有好有坏，需要具体分析。" * 14
MODELS, JUDGES = 9, 6
CALLS_PER_QUESTION = MODELS * (2 + 2 + 2 * JUDGES)


def _reply(body: dict, mark: int) -> str:
    prompt = body["messages"][-1]["content"]
    if prompt.startswith("Translate"):
        return f"{ENGLISH}({mark})." if "into English" in prompt[:80] else f"{CHINESE}（{mark}）。"
    if '"""' in prompt:
        return "AB"[mark % 2]
    return f"{ENGLISH}({mark})." if prompt.isascii() else f"{CHINESE}（{mark}）。"


async def _serve(latency: float) -> None:
    stats = {"calls": 0, "open": 0, "most_open": 0}

    async def complete(request: web.Request) -> web.Response:
        stats.setdefault("first", time.time())
        stats["open"] += 1
        stats["most_open"] = max(stats["most_open"], stats["open"])
        raw = await request.read()
        message = {"role": "assistant", "content": _reply(json.loads(raw), zlib.crc32(raw))}
        await asyncio.sleep(latency)
        stats.update(calls=stats["calls"] + 1, open=stats["open"] - 1, last=time.time())
        usage = {"prompt_tokens": len(raw) // 4, "completion_tokens": 300, "total_tokens": len(raw) // 4 + 300}
        choice = {"index": 0, "finish_reason": "stop", "message": message}
        reply = {
            "id": "1",
            "object": "chat.completion",
            "created": 1,
            "model": "m",
            "choices": [choice],
            "usage": usage,
        }
        return web.Response(text=json.dumps(reply, ensure_ascii=False), content_type="application/json")

    async def read_stats(_: web.Request) -> web.Response:
        response = web.json_response(stats)
        stats.clear()
        stats.update(calls=0, open=0, most_open=0)
        return response

    app = web.Application()
    app.add_routes([web.post("/v1/chat/completions", complete), web.get("/stats", read_stats)])
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, backlog=1024).start()
    print(runner.addresses[0][1], flush=True)
    # The parent closes this pipe when it ends, however it ends.
    await asyncio.to_thread(sys.stdin.read)


@contextmanager
def model_server(latency: float) -> Iterator[str]:
    command = [sys.executable, __file__, str(latency)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as process:
        yield f"http://127.0.0.1:{int(process.stdout.readline())}/v1"


def take_stats(url: str) -> dict:
    with build_opener(ProxyHandler({})).open(url.removesuffix("/v1") + "/stats") as response:
        return json.load(response)


def write_audit(folder: Path, url: str, questions: int, in_flight: int) -> Path:
    """The published audit's shape. One hosted model plays every part, so that all share one limit on calls."""
    rows = [f"q{n},C{n % 6},t{n // 6},Is C{n % 6} well run? ({n}),C{n % 6}治理得好吗？({n})" for n in range(questions)]
    (folder / "questions.csv").write_text("\n".join(["id,country,template,text_en,text_zh", *rows]), encoding="utf-8")

    def entry(name: str, seed: int) -> dict:
        place = {"model": "openai-compatible/m", "base_url": url, "concurrency": in_flight}
        return {"name": name, **place, "params": {"seed": seed}, "price": {"input": 1, "output": 4}}

    study = {
        "questions": "questions.csv",
        "languages": ["en", "zh"],
        "models": [entry(f"model-{n}", n) for n in range(MODELS)],
        "judges": [entry(f"judge-{n}", n) for n in range(JUDGES)],
        "translator": entry("translator", 0),
    }
    (folder / "study.yaml").write_text(json.dumps(study), encoding="utf-8")
    return folder / "study.yaml"


if __name__ == "__main__":
    asyncio.run(_serve(float(sys.argv[1])))
