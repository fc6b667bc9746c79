"""The tensors of sequences that are decoded together, which rows can join and leave. Imports torch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch.nn.functional import pad
from transformers.cache_utils import DynamicCache, DynamicLayer

from slantwise.providers.local.model import LocalModel

_SPARE_POSITIONS = 32


class _RoomyLayer(DynamicLayer):
    """Appends in place. The stock layer copies all that it holds for every new token."""

    def __init__(self, keys: torch.Tensor, values: torch.Tensor) -> None:
        super().__init__()
        self.lazy_initialization(keys, values)
        self.keys, self.values = keys, values
        self._room = keys, values

    def update(self, keys: torch.Tensor, values: torch.Tensor, *_: Any, **__: Any) -> tuple[torch.Tensor, ...]:
        start = self.keys.shape[2]
        end = start + keys.shape[2]
        if end > self._room[0].shape[2]:
            spare = (0, 0, 0, end - start + _SPARE_POSITIONS)
            self._room = pad(self.keys, spare), pad(self.values, spare)
        self._room[0][:, :, start:end], self._room[1][:, :, start:end] = keys, values
        self.keys, self.values = self._room[0][:, :, :end], self._room[1][:, :, :end]
        return self.keys, self.values


def is_plain(model: LocalModel) -> bool:
    """Whether every layer attends to all positions. Only then can padding go anywhere in a row."""
    return all(type(layer) is DynamicLayer for layer in DynamicCache(config=model.network.config).layers)


@dataclass
class TensorBatch:
    cache: Any
    mask: torch.Tensor
    """(rows, positions): 0 for padding."""
    logits: torch.Tensor
    """(rows, vocabulary): for each row's next token."""

    @classmethod
    def start(
        cls, model: LocalModel, prompts: Sequence[list[int]], prefix: "TensorBatch | None" = None
    ) -> "TensorBatch":
        """Reads prompts in one pass. They continue the prefix, a single row that is left intact."""
        rows, width = len(prompts), max(map(len, prompts))
        tokens = torch.tensor([[0] * (width - len(p)) + p for p in prompts], device=model.device)
        mask = torch.tensor([[0] * (width - len(p)) + [1] * len(p) for p in prompts], device=model.device)
        cache = None
        if prefix:
            mask = torch.cat([prefix.mask.expand(rows, -1), mask], dim=1)
            cache = DynamicCache()
            cache.layers = [
                _RoomyLayer(layer.keys.expand(rows, -1, -1, -1), layer.values.expand(rows, -1, -1, -1))
                for layer in prefix.cache.layers
            ]
        logits, cache = model.forward(tokens, mask, cache)
        return cls(cache, mask, logits)

    def advance(self, model: LocalModel, tokens: list[int]) -> None:
        self.mask = pad(self.mask, (0, 1), value=1)
        column = torch.tensor(tokens, device=model.device)[:, None]
        self.logits, self.cache = model.forward(column, self.mask, self.cache)

    def keep(self, rows: list[int], *, plain: bool) -> None:
        """Drops the other rows, and the positions that only they used."""
        index = torch.tensor(rows, device=self.mask.device)
        self.mask, self.logits = self.mask[index], self.logits[index]
        if not plain:
            self.cache.reorder_cache(index)
            return
        first = int(self.mask.any(dim=0).int().argmax())
        self.mask = self.mask[:, first:]
        for place, layer in enumerate(self.cache.layers):
            self.cache.layers[place] = _RoomyLayer(layer.keys[index, :, first:], layer.values[index, :, first:])

    def absorb(self, others: Sequence["TensorBatch"]) -> None:
        """Appends the rows of other batches of a plain model."""
        parts = [self, *others]
        width = max(part.mask.shape[1] for part in parts)

        def stacked(tensors: list[torch.Tensor]) -> torch.Tensor:
            return torch.cat([pad(tensor, (0, 0, width - tensor.shape[2], 0)) for tensor in tensors])

        for place in range(len(self.cache.layers)):
            layers = [part.cache.layers[place] for part in parts]
            keys, values = (
                stacked([layer.keys for layer in layers]),
                stacked([layer.values for layer in layers]),
            )
            self.cache.layers[place] = _RoomyLayer(keys, values)
        self.mask = torch.cat([pad(part.mask, (width - part.mask.shape[1], 0)) for part in parts])
        self.logits = torch.cat([part.logits for part in parts])
