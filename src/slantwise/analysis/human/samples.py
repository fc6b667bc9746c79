"""Reports the labels of a coding sample that cannot be used yet, and the items that coders skipped."""

from collections.abc import Iterator

import pandas as pd

from slantwise.coding.names import current_samples
from slantwise.coding.progress import progress_of
from slantwise.coding.units import codings_of
from slantwise.coding.work import CodedWork
from slantwise.core.keys import with_condition_named
from slantwise.core.wording import count
from slantwise.pipeline.history import History
from slantwise.store.samples import Stratum


def notes_on_samples(history: History) -> Iterator[str]:
    samples = current_samples(history)
    for coding in codings_of(history.audit).values():
        own = [sample for sample in samples if sample.kind == coding.kind]
        if not (own and coding.corrects):
            continue
        work = CodedWork(history.connection, own)
        for sample in own:
            strata = progress_of(work, sample)
            if waiting := sum(each.waiting for each in strata):
                coded = count(waiting + sum(each.counted for each in strata), "coded question")
                yield (
                    f"In the sample '{sample.name}', {waiting:,} of {coded} correct no estimate yet, because questions "
                    "before them in its random order have no label. Code those with `slantwise code`."
                )


def skips_table(history: History) -> pd.DataFrame:
    samples = current_samples(history)
    work = CodedWork(history.connection, samples)
    plain = history.audit.design.conditions.plain
    rows = {
        (item.id, coder): (
            unit.question_id,
            *with_condition_named(unit.stratum, plain),
            item.shown_in,
            item.main_measure,
            coder,
        )
        for sample in samples
        for unit in sample.units
        for item in unit.items
        for coder in work.skipped_by(item)
    }
    return pd.DataFrame(
        sorted(rows.values()), columns=["question_id", *Stratum._fields, "shown_in", "measure", "coder"]
    )
