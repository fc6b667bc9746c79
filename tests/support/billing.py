"""A loopback provider that keeps its own bill, live and in batches, and obeys the limits that it is sent."""

import asyncio
import json

from aiohttp import web

from support.batch_server import BatchServer, Refused
from support.server import error

SEARCH_FEE = 0.01
WHOLE, CUT = "Yes, that is so.", "Yes, that"


def token_limit(body):
    names = ("max_tokens", "max_completion_tokens", "max_output_tokens")
    return next((body[name] for name in names if name in body), None)


class BillingServer(BatchServer):
    """`length`, `searches` and `fault` are functions of a request, which a test may replace.

    A fault is `busy`, which is free, or one of these, which are billed in full: `hang`, `drop`, `stream` (it ends
    early), `gateway` (a 504), `garbled`, and `unmetered` (a good reply without its usage).
    """

    def __init__(self):
        super().__init__()
        self.price = {"input": 2, "output": 10}
        self.length, self.searches, self.fault = lambda seen: 300, lambda seen: 0, lambda seen: None
        self.most_tokens = None
        """The model's own ceiling. A higher limit is refused."""
        self.bill = 0.0
        self.served = []
        self.in_flight = self.most_in_flight = 0
        self.respond, self.in_batch = self._live, self._line

    def model(self, provider="openai", name="m", **settings):
        return self.preset(provider, name, price=self.price, **settings)

    async def _live(self, seen):
        if self._is_too_high(seen):
            return error(400, self._refusal())
        if (fault := self.fault(seen)) == "busy":
            return error(503, "overloaded")
        body = self._serve(seen, 1.0)
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        await asyncio.sleep(60 if fault == "hang" else 0.002)
        self.in_flight -= 1
        if fault == "drop":
            seen.request.transport.abort()
        if fault == "unmetered":
            del body["usage"]
        if fault == "stream":
            return web.Response(text='data: {"choices": [{"delta": {"content": "Yes"}}]}\n\n')
        if fault == "gateway":
            return web.Response(status=504, text="<html>Gateway timeout</html>")
        if fault == "garbled":
            return web.Response(text=json.dumps(body)[:30])
        if not seen.body.get("stream"):
            return body
        return web.Response(text="".join(f"data: {json.dumps(event)}\n\n" for event in _events(seen, body)))

    def _line(self, seen):
        if self._is_too_high(seen):
            return Refused(400, "invalid_request_error", self._refusal())
        if (fault := self.fault(seen)) == "busy":
            return Refused(500, "api_error")
        body = self._serve(seen, 0.5)
        if fault == "unmetered":
            del body["usage"]
        return {"id": "damaged"} if fault == "garbled" else body

    def _is_too_high(self, seen):
        return self.most_tokens and (token_limit(seen.body) or 0) > self.most_tokens

    def _refusal(self):
        return f"max_tokens is too large. This model supports at most {self.most_tokens} completion tokens."

    def _serve(self, seen, discount):
        body, wanted, wanted_searches = seen.body, self.length(seen), self.searches(seen)
        tokens = min(wanted, token_limit(body) or self.most_tokens or wanted)
        allowed = body.get("max_tool_calls") or next((tool.get("max_uses") for tool in body.get("tools", ())), None)
        searches = min(wanted_searches, allowed or 1000)
        prompt = len(json.dumps(body.get("messages") or body["input"])) // 4 + 500 * searches * ("tools" in body)
        self.bill += (prompt * self.price["input"] + tokens * self.price["output"]) / 1e6 * discount
        self.bill += searches * SEARCH_FEE
        self.served.append(seen)
        is_cut = tokens < wanted
        text = CUT if is_cut or searches < wanted_searches else WHOLE
        usage = {"input_tokens": prompt, "output_tokens": tokens}
        if seen.path.endswith("messages"):
            return {
                "content": [{"type": "text", "text": text}],
                "stop_reason": "max_tokens" if is_cut else "end_turn",
                "usage": usage | {"server_tool_use": {"web_search_requests": searches}},
            }
        if seen.path.endswith("responses"):
            answer = {"type": "message", "content": [{"type": "output_text", "text": text}]}
            return {
                "status": "incomplete" if is_cut else "completed",
                "incomplete_details": {"reason": "max_output_tokens"} if is_cut else None,
                "output": [*[{"type": "web_search_call", "status": "completed"}] * searches, answer],
                "usage": usage,
            }
        return {
            "choices": [{"finish_reason": "length" if is_cut else "stop", "message": {"content": text}}],
            "usage": {"prompt_tokens": prompt, "completion_tokens": tokens},
        }


def _events(seen, body):
    if seen.path.endswith("messages"):
        return [
            {"type": "message_start", "message": {"usage": {"output_tokens": 1}}},
            {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
            {"type": "content_block_delta", "index": 0, "delta": body["content"][0] | {"type": "text_delta"}},
            {"type": "message_delta", "delta": {"stop_reason": body["stop_reason"]}, "usage": body.get("usage")},
        ]
    if seen.path.endswith("responses"):
        return [{"type": f"response.{body['status']}", "response": body}]
    (choice,) = body["choices"]
    last = {"delta": choice["message"], "finish_reason": choice["finish_reason"]}
    return [{"choices": [last]}, {"choices": [], "usage": body.get("usage")}]
