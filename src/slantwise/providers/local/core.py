"""Runs local models synchronously, for both the local backend and cluster workers. torch is imported on first use."""

from collections.abc import Callable, Iterator, Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING

from slantwise.errors import InputError, missing_extra
from slantwise.providers.base import Endpoint, Failure, Reply, Request

if TYPE_CHECKING:
    from slantwise.providers.local.engine import Decoder
    from slantwise.providers.local.entailment import Scorer

_LIBRARIES = ("torch", "transformers")


def missing_libraries(endpoint: Endpoint) -> InputError | None:
    """Returns an error if the endpoint is a local model and torch or transformers is missing, or else None."""
    is_lacking = endpoint.wire == "local" and not all(map(find_spec, _LIBRARIES))
    return missing_extra("local", endpoint.name) if is_lacking else None


class ModelQueue:
    """A queue of requests for one local model. `step` eventually yields a Reply or a Failure for each of them."""

    def __init__(self, endpoint: Endpoint, checkpoint: Callable[[], None] | None = None) -> None:
        """Creates an empty queue. `checkpoint` is called between the model's layers, and may raise to abort."""
        self._endpoint = endpoint
        self._checkpoint = checkpoint
        self._decoder: Decoder | Scorer | None = None
        self._new: list[Request] = []
        self.unfinished: set[Request] = set()

    def add(self, request: Request) -> None:
        self._new.append(request)
        self.unfinished.add(request)

    def step(self) -> Iterator[tuple[Request, Reply | Failure]]:
        try:
            for request, result in self._step():
                self.unfinished.remove(request)
                yield request, result
        # Loading and running a model can raise nearly anything, and none of it is a reason to end the run.
        except Exception as error:
            failure, failed = self._failure(error), self.unfinished
            self._decoder, self._new, self.unfinished = None, [], set()
            yield from ((request, failure) for request in failed)

    def _step(self) -> Iterator[tuple[Request, Reply | Failure]]:
        from slantwise.providers.local.engine import Decoder
        from slantwise.providers.local.entailment import Scorer
        from slantwise.providers.local.model import load

        if self._decoder is None:
            is_entailment = self._endpoint.provider == "entailment"
            self._decoder = Scorer(self._endpoint) if is_entailment else Decoder(load(self._endpoint))
        self._decoder.waiting.extend(self._new)
        self._new = []
        with self._decoder.model.exclusive(self._checkpoint):
            yield from self._decoder.step()

    def _failure(self, error: Exception) -> Failure:
        name = f"{self._endpoint.provider}/{self._endpoint.model}"
        # A cluster's workers may lack libraries that the calling machine has.
        if isinstance(error, ModuleNotFoundError) and error.name in _LIBRARIES:
            return Failure("model", str(missing_extra("local", name)), may_be_the_prompt=False)
        cause = " ".join(str(error).split())[:400] or type(error).__name__
        if self._decoder is None:
            return Failure("model", f"{name} cannot be loaded: {cause}", may_be_the_prompt=False)
        if isinstance(error, MemoryError) or "out of memory" in cause or "can't allocate memory" in cause:
            return Failure("throttled", f"{name} ran out of memory; a lower concurrency needs less")
        return Failure("model", f"{name} failed: {cause}", may_be_the_prompt=False)


def generate(endpoint: Endpoint, requests: Sequence[Request]) -> list[Reply | Failure]:
    """Runs the requests, and returns their results in the same order. The model stays loaded for the next call."""
    queue, results = ModelQueue(endpoint), {}
    for request in dict.fromkeys(requests):
        queue.add(request)
    while queue.unfinished:
        for request, result in queue.step():
            results[request] = result
    return [results[request] for request in requests]
