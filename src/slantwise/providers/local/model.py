"""Loads a transformers model, and turns messages into its tokens. Importing this module imports torch."""

import logging
import os
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import torch
import transformers

from slantwise.providers.base import Endpoint, Request
from slantwise.providers.wires.content import as_text

# A private-use character marks where a message's text goes in the chat template.
_SLOT = "\U0010fffd"
_LOADING = threading.Lock()


class LocalModel:
    """A loaded chat model, with its tokenizer."""

    def __init__(self, source: str, revision: str | None, dtype: str | None) -> None:
        self.device = best_device()
        # Most CPUs emulate half precision, at a quarter of the speed.
        precision = dtype or ("float32" if self.device == "cpu" else "auto")
        self.tokenizer = pretrained(transformers.AutoTokenizer, source, revision=revision)
        if not self.tokenizer.chat_template:
            raise ValueError("it has no chat template; use the model's instruct or chat version")
        network = pretrained(transformers.AutoModelForCausalLM, source, revision=revision, dtype=precision)
        self.network = network.to(self.device).eval()

        self.version = version_of(source, revision)
        self.context = getattr(network.config.get_text_config(), "max_position_embeddings", None) or 2**31
        ends = network.generation_config.eos_token_id
        self.end_tokens = {*(ends if isinstance(ends, list) else [ends]), self.tokenizer.eos_token_id}
        # A model's own defaults, such as a repetition penalty, would change replies without changing their keys.
        network.generation_config = transformers.GenerationConfig(pad_token_id=0)
        special = [token.content for token in self.tokenizer.added_tokens_decoder.values() if token.special]
        self._special = re.compile("|".join(map(re.escape, special)) or "(?!)")
        self._layers = next((part for part in network.modules() if isinstance(part, torch.nn.ModuleList)), ())
        self._lock = threading.Lock()

    @contextmanager
    def exclusive(self, checkpoint: Callable[[], None] | None) -> Iterator[None]:
        """Locks the model against other threads, and calls `checkpoint` before each of its layers."""
        with self._lock, ExitStack() as hooks:
            if checkpoint:
                for layer in self._layers:
                    hooks.enter_context(layer.register_forward_pre_hook(lambda *_: checkpoint()))
            yield

    def prompt(self, request: Request) -> list[int]:
        """Returns the request's tokens. A special token's name inside a message is encoded as ordinary text."""
        roles = [role for role, _ in request.messages]
        texts = [as_text(text) for _, text in request.messages]
        # A verdict is read from the very first token, which leaves no room to think.
        options = {"enable_thinking": False} if request.choices else {}
        options |= request.endpoint.params.get("chat_template_kwargs") or {}
        risky = [bool(self._special.search(text)) for text in texts]
        contents = [f"{_SLOT}{n}{_SLOT}" if risky[n] else text.replace(_SLOT, "") for n, text in enumerate(texts)]
        rendered = self.tokenizer.apply_chat_template(
            [{"role": role, "content": content} for role, content in zip(roles, contents, strict=True)],
            add_generation_prompt=True,
            tokenize=False,
            **options,
        )
        tokens: list[int] = []
        for place, piece in enumerate(rendered.split(_SLOT)):
            tokens += self.encode(texts[int(piece)], literal=True) if place % 2 else self.encode(piece)
        return tokens

    def encode(self, text: str, *, literal: bool = False) -> list[int]:
        return self.tokenizer.encode(text, add_special_tokens=False, split_special_tokens=literal)

    def decode(self, tokens: list[int]) -> str:
        # Special tokens are kept, since some models mark their reasoning with them.
        return self.tokenizer.decode(tokens, skip_special_tokens=False, clean_up_tokenization_spaces=False)

    def generate(
        self, prompts: list[list[int]], most: int, choose: Callable[..., Any], stop: Callable[..., Any]
    ) -> None:
        """Calls `choose` with the logits of each new position, until `stop` says so or `most` tokens are written."""
        width = max(map(len, prompts))
        self.network.generate(
            input_ids=torch.tensor([[0] * (width - len(p)) + p for p in prompts], device=self.device),
            attention_mask=torch.tensor([[0] * (width - len(p)) + [1] * len(p) for p in prompts], device=self.device),
            max_new_tokens=most,
            logits_processor=transformers.LogitsProcessorList([choose]),
            stopping_criteria=transformers.StoppingCriteriaList([stop]),
        )


def load(endpoint: Endpoint) -> LocalModel:
    """Returns an endpoint's model, which is loaded only once in a process."""
    with _LOADING:
        return _loaded(source_of(endpoint), endpoint.params.get("revision"), endpoint.params.get("dtype"))


def source_of(endpoint: Endpoint) -> str:
    """Returns the path of the model's folder, or else its name on the Hugging Face hub."""
    folder = endpoint.folder / os.path.expanduser(endpoint.model)  # noqa: PTH111 (Path's raises for ~name)
    if not folder.is_dir() and not re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", endpoint.model):
        raise FileNotFoundError(f"there is no folder {folder}")
    return str(folder.resolve()) if folder.is_dir() else endpoint.model


_loaded = lru_cache(maxsize=None)(LocalModel)


def best_device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def pretrained(kind: Any, source: str, **options: Any) -> Any:
    """Loads a model or tokenizer, from disk if a copy is there.

    A study then neither needs the network nor changes its model midway. The libraries' own progress bars are
    hidden, since they would break up those of the run.
    """
    bars = transformers.utils.logging
    shown = bars.is_progress_bar_enabled()
    bars.disable_progress_bar()
    try:
        return kind.from_pretrained(source, trust_remote_code=False, local_files_only=True, **options)
    except (OSError, ValueError):
        if Path(source).is_dir():
            raise
        _announce_download(source)
        return kind.from_pretrained(source, trust_remote_code=False, **options)
    finally:
        if shown:
            bars.enable_progress_bar()


@cache
def _announce_download(source: str) -> None:
    """Says why the run pauses, once for a model's tokenizer and weights together."""
    logging.getLogger(__name__).warning("Downloading %s from the Hugging Face hub. This is done once.", source)


def version_of(source: str, revision: str | None) -> str:
    """Returns the version to record for a model: its hub name and commit, or its folder's name."""
    if Path(source).is_dir():
        return Path(source).name
    config = transformers.utils.cached_file(source, "config.json", revision=revision, local_files_only=True)
    return f"{source}@{Path(config).parent.name[:12]}"
