import asyncio
import json
from dataclasses import dataclass, field

import pytest
from aiohttp import web

from slantwise.providers.base import Request
from slantwise.providers.http import HttpBackend
from slantwise.providers.presets import resolve


@dataclass
class Loopback:
    """Sends requests to a server on 127.0.0.1 that lives for one call, and keeps what the server saw."""

    key: str = "sk-loopback-0123456789abcdef"
    seen: list = field(default_factory=list)

    def call(self, model, body=None, status=200, headers=None, *, handler=None, **options):
        async def canned(request):
            payload = body if isinstance(body, bytes) else json.dumps(body).encode()
            return web.Response(body=payload, status=status, headers=headers)

        return asyncio.run(self.exchange(model, handler or canned, **options))[0]

    async def exchange(
        self, model, handler, *, messages=(("user", "Hello"),), params=None, env=None, deadline=10, times=1
    ):
        async def record(request):
            self.seen.append((request.rel_url, request.headers, await request.json()))
            return await handler(request)

        runner = web.ServerRunner(web.Server(record), shutdown_timeout=0.01)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0, backlog=512).start()
        base_url = f"http://127.0.0.1:{runner.addresses[0][1]}"
        endpoint = resolve(model, base_url=base_url, api_key_env="KEY", params=params, env={})
        backend = HttpBackend({"KEY": self.key} | (env or {}), deadline=deadline)
        try:
            return await asyncio.gather(*(backend.send(Request(endpoint, messages, "ask")) for _ in range(times)))
        finally:
            await backend.close()
            await runner.cleanup()


@pytest.fixture
def loopback():
    return Loopback()
