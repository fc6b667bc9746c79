"""The coding page's server. It listens on loopback, and answers only its own page."""

import asyncio
import secrets
import socket
from collections.abc import Awaitable, Callable
from importlib.resources import files
from typing import Any

from aiohttp import web
from pydantic import BaseModel, ValidationError

from slantwise.coding.desk import Desk, checked_labels
from slantwise.errors import InputError, SlantwiseError
from slantwise.store.samples import SETTLED, Item

_USUAL_PORT = 8737
_ASSETS = {"/": "index.html", "/page.css": "page.css", "/page.js": "page.js"}
_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class _Message(BaseModel):
    coder: str
    settling: bool = False
    item: str = ""
    """The item to label, or to show in place of the next."""
    labels: dict[str, list[str]] | None = None


def listen(port: int | None) -> socket.socket:
    """With no port: the usual one, so that an open page outlives a restart, or else any."""
    try:
        return socket.create_server(("127.0.0.1", _USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return listen(0)
        cause = f"Port {port} cannot be used ({error.strerror})"
        raise InputError(cause, "Choose another, or leave --port out") from None


def serve(desk: Desk, listener: socket.socket) -> None:
    """Until interrupted."""

    async def run() -> None:
        runner = web.AppRunner(_application(desk), access_log=None, shutdown_timeout=1)
        await runner.setup()
        try:
            await web.SockSite(runner, listener).start()
            await asyncio.Event().wait()
        finally:
            await runner.cleanup()

    asyncio.run(run())


def _application(desk: Desk) -> web.Application:
    token = secrets.token_urlsafe(24)

    @web.middleware
    async def guard(
        request: web.Request, handler: Callable[[web.Request], Awaitable[web.StreamResponse]]
    ) -> web.StreamResponse:
        # A foreign Host is a name that was pointed at this machine. Any port passes, for the sake of tunnels.
        host = request.headers.get("Host", "")
        is_own = host.partition(":")[0] in ("127.0.0.1", "localhost")
        is_own &= request.headers.get("Origin", f"http://{host}") == f"http://{host}"
        if request.method not in ("GET", "HEAD"):
            sent = request.headers.get("X-Token", "")
            is_own &= sent.isascii() and secrets.compare_digest(sent, token)
        if not is_own:
            return web.json_response({"error": "Only the coding page may use this server."}, status=403)
        return await handler(request)

    async def asset(request: web.Request) -> web.Response:
        name = _ASSETS[request.path]
        text = files("slantwise.coding").joinpath("page", name).read_text(encoding="utf-8")
        return web.Response(text=text.replace("{token}", token), content_type=_TYPES[name.rpartition(".")[2]])

    async def exchange(request: web.Request) -> web.Response:
        try:
            return web.json_response(_answer(desk, _Message.model_validate_json(await request.read())))
        except ValidationError:
            return web.json_response({"error": "The request is not understood."}, status=400)
        except SlantwiseError as error:
            return web.json_response({"error": str(error)}, status=400 if isinstance(error, InputError) else 503)

    async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
        response.headers.update(_HEADERS)

    application = web.Application(middlewares=[guard])
    application.add_routes([*(web.get(path, asset) for path in _ASSETS), web.post("/desk", exchange)])
    application.on_response_prepare.append(add_headers)
    return application


def _answer(desk: Desk, message: _Message) -> dict[str, Any]:
    """Saves the labels, if there are any, and says where the coder stands."""
    desk.refresh()
    name = desk.coder(message.coder)
    rater = SETTLED if message.settling else name
    asked = desk.items.get(message.item)
    if asked is None and (message.item or message.labels is not None):
        raise InputError("That item is not in this sample", "Reload the page")
    if asked and message.labels is not None:
        if message.settling and asked.id not in _items(desk, SETTLED):
            raise InputError("The coders do not disagree on that item", "Reload the page")
        desk.save(rater, [(asked, checked_labels(asked, message.labels))])

    mine, disputed = _items(desk, rater), _items(desk, SETTLED)
    done = [item.id for item in mine.values() if rater in desk.given(item)]
    upcoming = next((item for item in mine.values() if rater not in desk.given(item)), None)
    if upcoming and not message.settling:
        desk.claim(name, next(unit for unit in desk.sample.units if upcoming in unit.items))

    def shown(item: Item | None) -> dict[str, Any] | None:
        if item is None:
            return None
        given = desk.given(item)
        # Coders see one another's labels only where they settle them.
        others = given if message.settling and item.id in disputed else {}
        coders = {coder: labels for coder, labels in others.items() if coder != SETTLED}
        return {"id": item.id, **item.view, "labels": given.get(rater, {}), "coders": coders}

    return {
        "coder": name,
        "asked": shown(asked),
        "next": shown(upcoming),
        "done": done,
        "total": len(mine),
        "unsettled": sum(SETTLED not in desk.given(item) for item in disputed.values()),
        "disputes": [
            {"id": item.id, "question": item.view["question"], "settled": SETTLED in desk.given(item)}
            for item in disputed.values()
            if message.settling
        ],
    }


def _items(desk: Desk, rater: str) -> dict[str, Item]:
    return {item.id: item for unit in desk.share_of(rater) for item in unit.items}
