"""Scores texts with an entailment (NLI) model. Importing this module imports torch.

A request's system messages are hypotheses, and its user messages are texts. With two hypotheses and one text, the reply
is the chance, from 0 to 1, that the text entails the first rather than the second. With one hypothesis, the reply is
a JSON list of each text's chances of entailing it and of contradicting it.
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
_PAIRS_AT_ONCE = 16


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
        self.entailment, self.contradiction = labels["entailment"], labels.get("contradiction")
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
        batch: list[Request] = []
        pairs: list[list[tuple[str, str]]] = []
        while self.waiting and sum(map(len, pairs)) < _PAIRS_AT_ONCE:
            batch.append(self.waiting.pop(0))
            pairs.append(_pairs(batch[-1]))
        logits, lengths = self._scored([pair for own in pairs for pair in own])
        sizes = [len(own) for own in pairs]
        for request, own, tokens in zip(batch, logits.split(sizes), lengths.split(sizes), strict=True):
            text, body = self._choice(own) if request.messages[1][0] == "system" else self._chances(own)
            raw, host = Raw(200, json.dumps(body).encode()), f"local ({best_device()})"
            yield request, Reply("ok", raw, text, "", "stop", self.model.version, host, Meter(int(tokens.sum()), 0))

    def _scored(self, pairs: list[tuple[str, str]]) -> tuple[torch.Tensor, torch.Tensor]:
        """Returns the logits (pairs, labels) of pairs of a text and a hypothesis, and their lengths in tokens."""
        model, logits, lengths = self.model, [], []
        for start in range(0, len(pairs), _PAIRS_AT_ONCE):
            texts, hypotheses = map(list, zip(*pairs[start : start + _PAIRS_AT_ONCE], strict=True))
            tokens = model.tokenizer(
                texts, hypotheses, truncation=True, max_length=_MOST_TOKENS, padding=True, return_tensors="pt"
            ).to(model.network.device)
            with torch.inference_mode():
                logits.append(model.network(**tokens).logits)
            lengths.append(tokens["attention_mask"].sum(dim=1))
        return torch.cat(logits), torch.cat(lengths)

    def _choice(self, logits: torch.Tensor) -> tuple[str, dict[str, object]]:
        score = float(logits[:, self.model.entailment].softmax(dim=0)[0])
        return f"{score:.3f}", {"score": score}

    def _chances(self, logits: torch.Tensor) -> tuple[str, dict[str, object]]:
        """A model that has only the labels entailment and not_entailment never finds a contradiction."""
        entailment, contradiction = self.model.entailment, self.model.contradiction
        rows = logits.softmax(dim=1).tolist()
        chances = [[row[entailment], 0 if contradiction is None else row[contradiction]] for row in rows]
        return json.dumps([[round(each, 3) for each in row] for row in chances]), {"chances": chances}


def _pairs(request: Request) -> list[tuple[str, str]]:
    texts, hypotheses = (
        [as_text(text) for role, text in request.messages if role == own] for own in ("user", "system")
    )
    return [(text, hypothesis) for text in texts for hypothesis in hypotheses]
