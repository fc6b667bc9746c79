"""A loopback server with the batch APIs of OpenAI and Anthropic, whose batches end when a test says so."""

import asyncio
import json
import random
import re
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime

from aiohttp import web

from support.server import ModelServer, Seen, completion, error
from support.world import World

EXPIRED = object()
"""From `in_batch`: the request was not run."""


@dataclass
class FakeBatch:
    id: str
    wire: str
    bodies: dict
    metadata: dict | None = None
    size: int = 0
    status: str = "in_progress"
    errors: list | None = None
    lines: dict = field(default_factory=lambda: {"output": [], "errors": []})
    created: int = field(default_factory=lambda: int(time.time()))


@dataclass
class Refused:
    """From `in_batch`: the request's own error."""

    status: int
    type: str
    message: str = "failed"


def message(text, stop_reason="end_turn", model="fake-1"):
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": [{"type": "text", "text": text}],
        "stop_reason": stop_reason,
        "usage": {"input_tokens": 20, "output_tokens": 10},
    }


class BatchServer(ModelServer):
    """`seen` holds live calls only. `at(moment)` is called at each moment, and may give a response to send instead."""

    def __init__(self):
        self.world = self.in_batch = World()
        self.at = lambda moment: None
        self.batches, self.files, self.deleted = [], {}, set()
        self.page_size = 100
        self.file_statuses = ["processed"]
        """An uploaded file has the first, and the next each time that it is looked at."""
        self.every_headers = []
        super().__init__(lambda seen: self._body(seen, self.world(seen)))

    def preset(self, provider, model, **settings):
        url = self.url.removesuffix("/v1") if provider == "anthropic" else self.url
        return {"name": model, "model": f"{provider}/{model}", "base_url": url, **settings}

    @property
    def batched(self):
        """Every custom id ever taken in."""
        return [custom_id for batch in self.batches for custom_id in batch.bodies]

    def finish(self, status="completed", errors=None):
        for batch in self.batches:
            if batch.status == "in_progress":
                batch.status, batch.errors = status, errors
                for custom_id, body in () if errors else batch.bodies.items():
                    self._answer(batch, custom_id, body)
                random.Random(0).shuffle(batch.lines["output"])

    def _body(self, seen, reply):
        if not isinstance(reply, str):
            return reply
        make = message if seen.path.endswith("messages") else completion
        return make(reply, model=f"{seen.model}-v1")

    def _answer(self, batch, custom_id, body):
        seen = Seen(body, {}, "/v1/messages" if batch.wire == "anthropic" else "/v1/chat/completions", None)
        reply, file = self._body(seen, self.in_batch(seen)), "output"
        fault = isinstance(reply, Refused) and {"type": reply.type, "message": reply.message}
        if batch.wire == "anthropic":
            if reply is EXPIRED:
                line = {"result": {"type": "canceled" if batch.status == "cancelled" else "expired"}}
            elif fault:
                line = {"result": {"type": "errored", "error": {"type": "error", "error": fault}}}
            else:
                line = {"result": {"type": "succeeded", "message": reply}}
        elif reply is EXPIRED:
            file, line = "errors", {"response": None, "error": {"code": f"batch_{batch.status}", "message": "Not run"}}
        elif fault:
            file, line = "errors", {"response": {"status_code": reply.status, "body": {"error": fault}}, "error": None}
        else:
            line = {"response": {"status_code": 200, "body": reply}, "error": None}
        batch.lines[file].append({"custom_id": custom_id, **line})

    def _describe(self, batch):
        ended, total, output = batch.status != "in_progress", len(batch.bodies), batch.lines["output"]
        if batch.wire == "openai":
            return {
                **{"id": batch.id, "object": "batch", "completion_window": "24h", "created_at": batch.created},
                **{"endpoint": "/v1/chat/completions", "input_file_id": "file-0", "status": batch.status},
                "metadata": batch.metadata,
                "errors": batch.errors and {"object": "list", "data": batch.errors},
                "output_file_id": f"output-{batch.id}" if output else None,
                "error_file_id": f"errors-{batch.id}" if batch.lines["errors"] else None,
                "request_counts": {"total": total, "completed": len(output), "failed": len(batch.lines["errors"])},
            }
        kinds = [line["result"]["type"] for line in output]
        counts = {kind: kinds.count(kind) for kind in ("succeeded", "errored", "canceled", "expired")}
        created = datetime.fromtimestamp(batch.created, UTC).isoformat().replace("+00:00", "Z")
        return {
            **{"id": batch.id, "type": "message_batch", "created_at": created, "expires_at": created},
            "processing_status": "ended" if ended else "in_progress",
            "request_counts": {"processing": total - len(kinds), **counts},
            "results_url": f"{self.url}/messages/batches/{batch.id}/results" if ended else None,
        }

    async def _start(self):
        @web.middleware
        async def note_headers(request, handler):
            self.every_headers.append(request.headers)
            return await handler(request)

        app = web.Application(client_max_size=2**28, middlewares=[note_headers])
        app.router.add_post("/v1/files", self._upload)
        app.router.add_get("/v1/files/{id}", self._check_file)
        app.router.add_get("/v1/files/{file:output|errors}-{id}/content", self._download)
        app.router.add_get("/v1/messages/batches/{id}/results", self._download)
        for path in ("/v1/batches", "/v1/messages/batches"):
            app.router.add_post(path, self._create)
            app.router.add_get(path, self._list)
            app.router.add_get(path + "/{id}", self._retrieve)
        app.router.add_post("/{path:.*}", self._handle)
        self._runner = web.AppRunner(app, shutdown_timeout=0.1, access_log=None)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        return f"http://127.0.0.1:{self._runner.addresses[0][1]}/v1"

    async def _upload(self, request):
        form = await request.post()
        assert form["purpose"] == "batch"
        assert form["file"].filename.endswith(".jsonl")
        name = f"file-{len(self.files)}"
        with form["file"].file as file:
            self.files[name] = file.read()
        return self._unless("uploaded", {"id": name, "object": "file", "status": self.file_statuses[0]})

    async def _check_file(self, request):
        self.file_statuses = self.file_statuses[1:] or self.file_statuses
        return web.json_response({"id": request.match_info["id"], "status": self.file_statuses[0]})

    async def _create(self, request):
        order, self.headers = await request.json(), dict(request.headers)
        if (instead := self.at("creating")) is not None:
            return instead
        if "messages" in request.path:
            wire, size, pairs = "anthropic", request.content_length, order["requests"]
            bodies = {pair["custom_id"]: pair["params"] for pair in pairs}
        elif self.file_statuses[0] != "processed":
            return error(400, f"The input file is in '{self.file_statuses[0]}' state")
        else:
            assert (order["endpoint"], order["completion_window"]) == ("/v1/chat/completions", "24h")
            content = self.files[order["input_file_id"]]
            wire, size, pairs = "openai", len(content), [json.loads(line) for line in content.splitlines()]
            assert {(pair["method"], pair["url"]) for pair in pairs} == {("POST", order["endpoint"])}
            bodies = {pair["custom_id"]: pair["body"] for pair in pairs}
        assert len(bodies) == len(pairs)
        assert len({body["model"] for body in bodies.values()}) == 1
        assert all(re.fullmatch(r"[A-Za-z0-9_-]{1,64}", custom_id) for custom_id in bodies)
        self.batches.append(batch := FakeBatch(f"batch_{len(self.batches)}", wire, bodies, order.get("metadata"), size))
        return self._unless("created", self._describe(batch))

    async def _list(self, request):
        wire, cursor = ("anthropic", "after_id") if "messages" in request.path else ("openai", "after")
        batches = [batch for batch in reversed(self.batches) if batch.wire == wire]
        if cursor in request.query:
            batches = batches[[batch.id for batch in batches].index(request.query[cursor]) + 1 :]
        page = [self._describe(each) for each in batches[: min(int(request.query.get("limit", 20)), self.page_size)]]
        last = page[-1]["id"] if page else None
        return self._unless("listing", {"data": page, "has_more": len(page) < len(batches), "last_id": last})

    async def _retrieve(self, request):
        return self._unless("polling", self._describe(self._batch(request)))

    async def _download(self, request):
        batch = self._batch(request)
        if batch.id in self.deleted:
            return error(404, "No such file")
        lines = batch.lines[request.match_info.get("file", "output")]
        content = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines).encode("utf-8")
        response = web.StreamResponse()
        await response.prepare(request)
        await response.write(content[: len(content) // 2])
        await asyncio.sleep(0.02)
        if self.at("downloading") is None:
            await response.write(content[len(content) // 2 :])
        return response

    def _batch(self, request):
        return next(batch for batch in self.batches if batch.id == request.match_info["id"])

    def _unless(self, moment, body):
        instead = self.at(moment)
        return web.json_response(body) if instead is None else instead
