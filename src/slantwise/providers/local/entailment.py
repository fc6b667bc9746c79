"""Scores texts with an entailment (NLI) model. Importing this module imports torch.

A request's two system messages are hypotheses, and its user message is the text. The reply is the chance, from 0 to
1, that the text entails the first hypothesis rather than the second.
"""

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

import torch
import transformers

from slantwise.providers.base import Endpoint, Meter, Raw, Reply, Request
from slantwise.providers.local.model import best_device, pretrained, source_of, version_of
from slantwise.providers.wires.content import as_text

_MOST_TOKENS = 512
_TEXTS_AT_ONCE = 8


class EntailmentModel:
    """A loaded natural-language inference model, with its tokenizer."""

    def __init__(self, source: str, revision: str | None) -> None:
        self.tokenizer = pretrained(transformers.AutoTokenizer, source, revision=revision)
        network = pretrained(
            transformers.AutoModelForSequenceClassification, source, revision=revision, dtype="float32"
        )
        self.network = network.to(best_device()).eval()
        labels = {label.lower(): number for label, number in network.config.label2id.items()}
        if "entailment" not in labels:
            raise ValueError("it has no label called entailment; use a model that was trained on NLI")
        self.entailment = labels["entailment"]
        self.version = version_of(source, revision)
        self._lock = threading.Lock()

    @contextmanager
    def exclusive(self, checkpoint: Callable[[], None] | None) -> Iterator[None]:
        """Locks the model against other threads. A batch is brief, so `checkpoint` is called only before it."""
        with self._lock:
            if checkpoint:
                checkpoint()
            yield


_loaded = cache(EntailmentModel)


class Scorer:
    """Works through its waiting requests a batch at a time, as a Decoder does."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.model = _loaded(source_of(endpoint), endpoint.params.get("revision"))
        self.waiting: list[Request] = []

    def step(self) -> Iterator[tuple[Request, Reply]]:
        batch, self.waiting = self.waiting[:_TEXTS_AT_ONCE], self.waiting[_TEXTS_AT_ONCE:]
        model = self.model
        texts = [as_text(request.messages[2][1]) for request in batch for _ in range(2)]
        hypotheses = [as_text(text) for request in batch for _, text in request.messages[:2]]
        tokens = model.tokenizer(
            texts, hypotheses, truncation=True, max_length=_MOST_TOKENS, padding=True, return_tensors="pt"
        ).to(model.network.device)
        with torch.inference_mode():
            logits = model.network(**tokens).logits[:, model.entailment]
        scores = logits.view(-1, 2).softmax(dim=1)[:, 0].tolist()
        lengths = tokens["attention_mask"].view(len(batch), -1).sum(dim=1).tolist()
        for request, score, length in zip(batch, scores, lengths, strict=True):
            raw = Raw(200, json.dumps({"score": score}).encode())
            yield (
                request,
                Reply(
                    "ok", raw, f"{score:.3f}", "", "stop", model.version, f"local ({best_device()})", Meter(length, 0)
                ),
            )
