"""Runs one local model's requests, a token at a time. Imports torch."""

import json
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

import torch
from jinja2 import TemplateError

from slantwise.providers.base import Failure, Raw, Reply, Request
from slantwise.providers.local.decoding import TensorBatch, is_plain
from slantwise.providers.local.model import LocalModel
from slantwise.providers.params import token_limit
from slantwise.providers.wires.content import REASONING_TAGS, settle

DEFAULT_MAX_TOKENS = 512
NO_VERDICT = "[?]"
"""The text of a reply whose choices together hold under half of the probability."""

_MAX_ROWS = 64
# Reading prompts holds up the rows being decoded, so newcomers wait a few steps and are read together.
_STEPS_BETWEEN_ADMISSIONS = 8
_TOKENS_PER_PASS = 2048
_SHARED_OPENING = 48

Finished = Iterator[tuple[Request, Reply | Failure]]


@dataclass
class _Sequence:
    request: Request
    prompt: list[int]
    limit: int
    choice_tokens: dict[str, list[int]]
    generator: torch.Generator
    tokens: list[int] = field(default_factory=list)


class Decoder:
    """Finished rows leave the batch at once. Where the cache allows, waiting ones take their place."""

    def __init__(self, model: LocalModel) -> None:
        self.model = model
        self.waiting: deque[Request] = deque()
        self._plain = is_plain(model)
        self._rows: list[_Sequence] = []
        self._batch: TensorBatch | None = None
        self._steps = 0

    @torch.inference_mode()
    def step(self) -> Finished:
        self._steps += 1
        if not self._rows or (self._plain and self._steps % _STEPS_BETWEEN_ADMISSIONS == 0):
            yield from self._admit()
        if self._batch:
            yield from self._decode(self._batch)

    def _admit(self) -> Finished:
        admitted: list[_Sequence] = []
        while self.waiting:
            if len(self._rows) + len(admitted) >= min(self.waiting[0].endpoint.concurrency, _MAX_ROWS):
                break
            request = self.waiting.popleft()
            row = self._row(request)
            if isinstance(row, Failure):
                yield request, row
            else:
                admitted.append(row)

        for rows, batch in self._read([row for row in admitted if row.choice_tokens]):
            for row, logits in zip(rows, batch.logits, strict=True):
                yield row.request, self._verdict(row, logits)

        writers = [row for row in admitted if not row.choice_tokens]
        if writers and self._plain:
            read = list(self._read(writers))
            self._rows += [row for rows, _ in read for row in rows]
            self._batch, *others = ([self._batch] if self._batch else []) + [batch for _, batch in read]
            self._batch.absorb(others)
        elif writers:
            self._rows, self._batch = writers, TensorBatch.start(self.model, [row.prompt for row in writers])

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
        """The tokens that begin each choice. Empty if two begin alike: the reply is then written out."""
        starts = {}
        for choice in choices:
            firsts = {token for text in (choice, f" {choice}") for token in self.model.encode(text)[:1]}
            starts[choice] = sorted(token for token in firsts if self.model.decode([token]).strip())
        tokens = [token for found in starts.values() for token in found]
        return starts if all(starts.values()) and len(set(tokens)) == len(tokens) else {}

    def _read(self, rows: list[_Sequence]) -> Iterator[tuple[list[_Sequence], TensorBatch]]:
        """Reads prompts in passes of like length. Instructions that they share are read once."""
        families = defaultdict(list)
        for row in sorted(rows, key=lambda row: len(row.prompt)):
            long = len(row.prompt) > 2 * _SHARED_OPENING
            families[tuple(row.prompt[:_SHARED_OPENING]) if long else ()].append(row)
        for family in families.values():
            shared = _common_start(family) if self._plain and len(family) > 1 else []
            prefix = TensorBatch.start(self.model, [shared]) if shared else None
            for group in _of_like_length(family, len(shared)):
                yield group, TensorBatch.start(self.model, [row.prompt[len(shared) :] for row in group], prefix)

    def _decode(self, batch: TensorBatch) -> Finished:
        likeliest = batch.logits.argmax(dim=-1).tolist()
        going = []
        for place, row in enumerate(self._rows):
            sampled = row.request.endpoint.params.get("temperature")
            row.tokens.append(_sample(row, batch.logits[place]) if sampled else likeliest[place])
            if row.tokens[-1] in self.model.end_tokens or len(row.tokens) >= row.limit:
                yield row.request, self._answer(row)
            else:
                going.append(place)
        if not going:
            self._rows, self._batch = [], None
            return
        if len(going) < len(self._rows):
            self._rows = [self._rows[place] for place in going]
            batch.keep(going, plain=self._plain)
        batch.advance(self.model, [row.tokens[-1] for row in self._rows])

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
            input_tokens=len(row.prompt),
            output_tokens=tokens,
        )


def _common_start(rows: list[_Sequence]) -> list[int]:
    """The tokens that all prompts begin with. Each prompt's last token is left out, since its logits are needed."""
    columns = zip(*(row.prompt[:-1] for row in rows), strict=False)
    return [column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns)]


def _of_like_length(rows: list[_Sequence], skipped: int) -> Iterator[list[_Sequence]]:
    """Cuts rows, sorted by length, into groups that are small and need little padding."""
    group: list[_Sequence] = []
    for row in rows:
        width = len(row.prompt) - skipped
        padding = sum(len(row.prompt) - len(other.prompt) for other in group)
        padded = width * (len(group) + 1)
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
