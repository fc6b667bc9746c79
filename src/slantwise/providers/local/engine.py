"""Runs one local model's requests in batches, through transformers' `generate`. Imports torch.

A judge's verdict is read from one forward pass, as the likeliest of the allowed replies. Rounding differs with a
batch's shape, so a near tie between two tokens can fall either way.
"""

import json
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import torch
from jinja2 import TemplateError

from slantwise.providers.base import Failure, Meter, Raw, Reply, Request
from slantwise.providers.local.model import LocalModel
from slantwise.providers.params import token_limit
from slantwise.providers.wires.content import settle
from slantwise.replies.reasoning import REASONING_TAGS

DEFAULT_MAX_TOKENS = 512
NO_VERDICT = "[?]"
"""The reply's text when the allowed choices together get less than half of the model's probability."""

_MAX_ROWS = 64
# `generate` keeps finished rows in its batch. Once no more than this share is unfinished, the unfinished rows continue
# in a smaller batch.
_STRAGGLERS = 0.25
_TOKENS_PER_PASS = 2048

Finished = Iterator[tuple[Request, Reply | Failure]]


@dataclass
class _Sequence:
    request: Request
    prompt: list[int]
    limit: int
    choice_tokens: dict[str, list[int]]
    generator: torch.Generator
    tokens: list[int] = field(default_factory=list)
    reply: Reply | None = None


class Decoder:
    """Generates the replies to one model's waiting requests, a batch at a time."""

    def __init__(self, model: LocalModel) -> None:
        self.model = model
        self.waiting: deque[Request] = deque()
        self._stragglers: list[_Sequence] = []

    def step(self) -> Finished:
        """Runs one batch."""
        rows, self._stragglers = self._stragglers, []
        room = 0 if rows else min(self.waiting[0].endpoint.concurrency, _MAX_ROWS, len(self.waiting))
        for request in [self.waiting.popleft() for _ in range(room)]:
            row = self._row(request)
            if isinstance(row, Failure):
                yield request, row
            else:
                rows.append(row)
        verdicts = sorted((row for row in rows if row.choice_tokens), key=lambda row: len(row.prompt))
        for batch in filter(None, [*_of_like_length(verdicts), [row for row in rows if not row.choice_tokens]]):
            self._generate(batch)
            self._stragglers += [row for row in batch if not row.reply]
            yield from ((row.request, row.reply) for row in batch if row.reply)

    def _row(self, request: Request) -> _Sequence | Failure:
        try:
            prompt = self.model.prompt(request)
        except TemplateError as error:
            return Failure("rejected", f"The model's chat template turned the messages down: {error}")
        room = self.model.context - len(prompt)
        if room < 1:
            return Failure("rejected", f"The prompt has {len(prompt)} tokens; the model takes {self.model.context}")
        limit = min(token_limit(request.endpoint.params) or DEFAULT_MAX_TOKENS, room)
        generator = torch.Generator().manual_seed(int.from_bytes(request.key[:7]))
        return _Sequence(request, prompt, limit, self._choice_tokens(request.choices), generator)

    def _choice_tokens(self, choices: tuple[str, ...]) -> dict[str, list[int]]:
        """Returns the tokens that can begin each choice.

        If two choices begin alike, it returns none, and the reply is generated as ordinary text.
        """
        starts = {}
        for choice in choices:
            firsts = {token for text in (choice, f" {choice}") for token in self.model.encode(text)[:1]}
            starts[choice] = sorted(token for token in firsts if self.model.decode([token]).strip())
        tokens = [token for found in starts.values() for token in found]
        return starts if all(starts.values()) and len(set(tokens)) == len(tokens) else {}

    def _generate(self, rows: list[_Sequence]) -> None:
        def choose(_: torch.Tensor, logits: torch.Tensor) -> torch.Tensor:
            """Picks each row's next token with that row's own settings and random generator.

            All other tokens are masked out, so `generate` must take it.
            """
            chosen = torch.full_like(logits, -torch.inf)
            for place, row in enumerate(rows):
                chosen[place, 0 if row.reply else self._advance(row, logits[place])] = 0
            return chosen

        def should_stop(tokens: torch.Tensor, *_: Any, **__: Any) -> torch.Tensor:
            going = sum(not row.reply for row in rows)
            return torch.full((len(rows),), going <= _STRAGGLERS * len(rows), device=tokens.device)

        most = max(row.limit - len(row.tokens) for row in rows)
        self.model.generate([row.prompt + row.tokens for row in rows], most, choose, should_stop)

    def _advance(self, row: _Sequence, logits: torch.Tensor) -> int:
        """Picks the row's next token, and sets its reply if that ends it."""
        if row.choice_tokens:
            row.reply = self._verdict(row, logits)
            return 0
        is_sampled = row.request.endpoint.params.get("temperature")
        row.tokens.append(_sample(row, logits) if is_sampled else int(logits.argmax()))
        if row.tokens[-1] in self.model.end_tokens or len(row.tokens) >= row.limit:
            row.reply = self._answer(row)
        return row.tokens[-1]

    def _answer(self, row: _Sequence) -> Reply:
        ended = row.tokens[-1] in self.model.end_tokens
        content = self.model.decode(row.tokens[:-1] if ended else row.tokens)
        # Some chat templates open the reasoning for the model.
        opening = self.model.decode(row.prompt[-8:]).rstrip()
        content = next((tag for tag in REASONING_TAGS if opening.endswith(tag)), "") + content
        return self._reply(row, content, "stop" if ended else "length", len(row.tokens))

    def _verdict(self, row: _Sequence, logits: torch.Tensor) -> Reply:
        chances = logits.softmax(dim=-1)
        shares = {choice: float(chances[tokens].sum()) for choice, tokens in row.choice_tokens.items()}
        text = max(shares, key=shares.__getitem__) if sum(shares.values()) >= 0.5 else NO_VERDICT
        return self._reply(row, text, "stop", 1, probabilities=shares)

    def _reply(self, row: _Sequence, content: str, finish: str, tokens: int, **more: Any) -> Reply:
        outcome, text, reasoning = settle(content, "", finish)
        body = json.dumps({"content": content, "finish_reason": finish, **more}, ensure_ascii=False)
        return Reply(
            outcome,
            Raw(200, body.encode("utf-8", "replace")),
            text,
            reasoning,
            finish,
            self.model.version,
            f"local ({self.model.device})",
            Meter(len(row.prompt), tokens),
        )


def _of_like_length(rows: list[_Sequence]) -> Iterator[list[_Sequence]]:
    """Splits rows that are sorted by length into groups that are small and need little padding."""
    group: list[_Sequence] = []
    for row in rows:
        padding = sum(len(row.prompt) - len(other.prompt) for other in group)
        padded = len(row.prompt) * (len(group) + 1)
        if group and (padded > _TOKENS_PER_PASS or padding > 32 + padded / 20):
            yield group
            group = []
        group.append(row)
    yield group


def _sample(row: _Sequence, logits: torch.Tensor) -> int:
    params = row.request.endpoint.params
    chances = ((logits - logits.max()) / params["temperature"]).softmax(dim=-1).cpu()
    if not params.get("top_k") and not params.get("top_p"):
        return int(torch.multinomial(chances, 1, generator=row.generator))
    chances, tokens = chances.topk(min(params.get("top_k") or len(chances), len(chances)))
    chances[(chances.cumsum(dim=0) - chances) / chances.sum() >= (params.get("top_p") or 1)] = 0
    return int(tokens[torch.multinomial(chances, 1, generator=row.generator)])
