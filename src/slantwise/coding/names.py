"""Keeps coding samples stable when a model is renamed.

A model's name is hashed into the random order of a sample. Samples therefore keep the name under which a model was
first drawn, so that a new name neither reshuffles them nor asks for any label again.
"""

from collections import defaultdict
from collections.abc import Sequence

from slantwise.core.keys import Stratum
from slantwise.pipeline.attachment import fingerprints_in, short_hash
from slantwise.pipeline.history import History
from slantwise.store.samples import Sample, load_samples


class ModelNames:
    """Converts between the current names of a study's models and the names in its samples, for each wave."""

    def __init__(self, history: History, samples: Sequence[Sample]) -> None:
        sources: defaultdict[str, defaultdict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        for sample in samples:
            for item in sample.items.values():
                for key, seen in zip(item.answers, fingerprints_in(item.seen), strict=False):
                    sources[key.wave][key.model].add(seen.source)
        self._drawn: dict[tuple[str, str], str] = {}
        for wave, drawn in sources.items():
            models = {each.name: short_hash(each.model) for each in history.audit_of(wave).design.models}
            self._drawn |= {(now, wave): then for now, then in _renamings(drawn, models).items()}
        self._current = {(then, wave): now for (now, wave), then in self._drawn.items()}

    def drawn(self, model: str, wave: str) -> str:
        """Returns the name that samples use for a model in a wave."""
        return self._drawn.get((model, wave), model)

    def current(self, sample: Sample) -> Sample:
        """Returns the sample with the models' current names in its strata."""

        def renamed(stratum: Stratum) -> Stratum:
            return stratum._replace(model=self._current.get((stratum.model, stratum.wave), stratum.model))

        return sample._replace(
            frame={renamed(stratum): questions for stratum, questions in sample.frame.items()},
            units=[unit._replace(stratum=renamed(unit.stratum)) for unit in sample.units],
        )


def current_samples(history: History) -> list[Sample]:
    """Loads all of a study's samples, with the models' current names."""
    samples = load_samples(history.connection)
    return list(map(ModelNames(history, samples).current, samples))


def _renamings(drawn: dict[str, set[str]], models: dict[str, str]) -> dict[str, str]:
    """Maps each current model name to its name in the samples, where the two differ.

    Both arguments give, for each name, the hashes of the underlying models.
    """
    unchanged = {name for name, source in models.items() if source in drawn.get(name, ())}
    found: dict[str, str] = {}
    for name in (name for name in models if name not in unchanged):
        free = (then for then in drawn if then not in unchanged and then not in found.values())
        if earlier := next((then for then in free if models[name] in drawn[then]), None):
            found[name] = earlier
    # A new model that has taken a renamed model's name needs another in the samples.
    return found | {name: f"{name} (new)" for name in found.values() if name in models and name not in found}
