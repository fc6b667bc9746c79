"""Samples and renamed models.

A model's name goes into the ranks of its draws. So samples keep the name under which a model was first drawn,
and a new name neither reshuffles them nor asks for any label again.
"""

from collections import defaultdict
from collections.abc import Sequence

from slantwise.core.keys import Stratum
from slantwise.pipeline.attachment import fingerprints_in, short_hash
from slantwise.pipeline.history import History
from slantwise.store.samples import Sample, load_samples


class ModelNames:
    """Between the names that a study's models have now and those in its samples, within each wave."""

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
        return self._drawn.get((model, wave), model)

    def current(self, sample: Sample) -> Sample:
        """The sample with today's names in its strata."""

        def renamed(stratum: Stratum) -> Stratum:
            return stratum._replace(model=self._current.get((stratum.model, stratum.wave), stratum.model))

        return sample._replace(
            frame={renamed(stratum): questions for stratum, questions in sample.frame.items()},
            units=[unit._replace(stratum=renamed(unit.stratum)) for unit in sample.units],
        )


def current_samples(history: History) -> list[Sample]:
    samples = load_samples(history.connection)
    return list(map(ModelNames(history, samples).current, samples))


def _renamings(drawn: dict[str, set[str]], models: dict[str, str]) -> dict[str, str]:
    """From today's names to drawn ones, where they differ. Both arguments give the sources behind each name."""
    unchanged = {name for name, source in models.items() if source in drawn.get(name, ())}
    found: dict[str, str] = {}
    for name in (name for name in models if name not in unchanged):
        free = (then for then in drawn if then not in unchanged and then not in found.values())
        if earlier := next((then for then in free if models[name] in drawn[then]), None):
            found[name] = earlier
    # A newcomer that has taken a renamed model's name needs another in the samples.
    return found | {name: f"{name} (new)" for name in found.values() if name in models and name not in found}
