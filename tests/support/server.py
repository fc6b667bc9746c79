"""A model server on loopback, speaking OpenAI's format, whose replies a test decides."""

import asyncio
import inspect
import threading
from dataclasses import dataclass

from aiohttp import web


@dataclass
class Seen:
    """A request that reached the server."""

    body: dict
    headers: dict
    path: str
    request: web.Request

    @property
    def model(self):
        return self.body["model"]

    @property
    def prompt(self):
        return self.body["messages"][-1]["content"]

    @property
    def system(self):
        return next((m["content"] for m in self.body["messages"] if m["role"] == "system"), "")


def completion(text, finish_reason="stop", *, model="fake-1", input_tokens=20, output_tokens=10):
    return {
        "model": model,
        "choices": [{"index": 0, "finish_reason": finish_reason, "message": {"role": "assistant", "content": text}}],
        "usage": {"prompt_tokens": input_tokens, "completion_tokens": output_tokens},
    }


def error(status, message="failed", headers=None, **fields):
    return web.json_response({"error": {"message": message, **fields}}, status=status, headers=headers)


class ModelServer:
    """`respond(seen)`, which may be async, gives text, a JSON body or an aiohttp response."""

    def __init__(self, respond, tls=None):
        self.respond, self._tls = respond, tls
        self.seen = []
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self.url = self._wait_for(self._start())

    def entry(self, model, **settings):
        """A study file's entry for a model of this server."""
        return {"name": model, "model": f"openai-compatible/{model}", "base_url": self.url, **settings}

    def calls_to(self, model):
        return [seen for seen in self.seen if seen.model == model]

    def close(self):
        self._wait_for(self._runner.cleanup())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _wait_for(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(30)

    async def _start(self):
        app = web.Application(client_max_size=2**26)
        app.router.add_post("/{path:.*}", self._handle)
        self._runner = web.AppRunner(app, shutdown_timeout=0.1, access_log=None, handler_cancellation=True)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, ssl_context=self._tls).start()
        return f"{'https' if self._tls else 'http'}://127.0.0.1:{self._runner.addresses[0][1]}/v1"

    async def _handle(self, request):
        seen = Seen(await request.json(), dict(request.headers), request.path, request)
        self.seen.append(seen)
        reply = self.respond(seen)
        if inspect.isawaitable(reply):
            reply = await reply
        if isinstance(reply, str):
            reply = completion(reply, model=f"{seen.model}-v1")
        return web.json_response(reply) if isinstance(reply, dict) else reply
