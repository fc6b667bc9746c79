"""The web server of the coding page. It listens on the loopback address, and answers only its own page."""

import asyncio
import secrets
import socket
from collections.abc import Awaitable, Callable
from importlib.resources import files

from aiohttp import web
from pydantic import ValidationError

from slantwise.coding.exchange import PageMessage, reply_to
from slantwise.coding.session import CodingSession
from slantwise.errors import InputError, SlantwiseError

_USUAL_PORT = 8737
_ASSETS = {
    "/": "coding/page/index.html",
    "/page.css": "coding/page/page.css",
    "/page.js": "coding/page/page.js",
    # Coders see an answer's Markdown rendered exactly as the report's readers do.
    "/text.js": "report/assets/text.js",
}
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


def listen(port: int | None) -> socket.socket:
    """Returns a socket that listens on a port of the loopback address.

    Without a port it tries the default one, so that an open page survives a restart, and then any free port.
    """
    try:
        return socket.create_server(("127.0.0.1", _USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return listen(0)
        cause = f"Port {port} cannot be used ({error.strerror})"
        raise InputError(cause, "Choose another, or leave --port out") from None


def serve(session: CodingSession, listener: socket.socket) -> None:
    """Serves the coding page on the socket until the process is interrupted."""

    async def run() -> None:
        runner = web.AppRunner(_application(session), access_log=None, shutdown_timeout=1)
        await runner.setup()
        try:
            await web.SockSite(runner, listener).start()
            await asyncio.Event().wait()
        finally:
            await runner.cleanup()

    asyncio.run(run())


def _application(session: CodingSession) -> web.Application:
    token = secrets.token_urlsafe(24)

    @web.middleware
    async def guard(
        request: web.Request, handler: Callable[[web.Request], Awaitable[web.StreamResponse]]
    ) -> web.StreamResponse:
        # Checking the Host header prevents DNS rebinding. Any port is accepted, so that SSH tunnels work.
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
        text = files("slantwise").joinpath(name).read_text(encoding="utf-8")
        return web.Response(text=text.replace("{token}", token), content_type=_TYPES[name.rpartition(".")[2]])

    async def exchange(request: web.Request) -> web.Response:
        try:
            return web.json_response(reply_to(session, PageMessage.model_validate_json(await request.read())))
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
