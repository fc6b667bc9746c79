"""The functions behind the command `slantwise train`, which fits classifiers to people's labels."""

from collections import defaultdict
from pathlib import Path

import pandas as pd

from slantwise.analysis.collect import collect
from slantwise.coding.classifier import fit, load_encoder, shortfall
from slantwise.coding.examples import TrainingExample, Truth, chats, examples, trainable, truth_by_answers
from slantwise.coding.readings import readings
from slantwise.errors import InputError, did_you_mean
from slantwise.files.export import write_table
from slantwise.files.output import Written, write_output
from slantwise.files.text import FilePath
from slantwise.pipeline.audit import Audit
from slantwise.pipeline.history import History
from slantwise.store.database import open_store, transaction
from slantwise.store.samples import Trained, is_imported_rater, save_trained

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_GET_LABELS = "Code a sample with `slantwise code`, or import labels whose rater_kind is human"


def train(audit: Audit, measure: str, *, encoder: str = ENCODER, name: str = "classifier") -> pd.DataFrame:
    """Fits a classifier for each language that answers are shown in, and stores its labels as those of a new rater.

    Returns a data frame with each classifier's cross-validated accuracy. `attrs["notes"]` names the languages that had
    too few labels.
    """
    if measure not in (known := trainable(audit)):
        raise InputError(f"No classifier can rate '{measure}' in this study", did_you_mean(measure, known))
    with open_store(audit.design.store_path, create=False) as connection:
        history = History(audit, connection)
        by_language: defaultdict[str, list[TrainingExample]] = defaultdict(list)
        for example in examples(history, _truth(history), measure):
            by_language[example.showing.shown_in].append(example)
        if not by_language:
            raise InputError(f"No answer has text to rate for '{measure}'", "Run the study, or import the answers")
        notes = {code: f"Shown in {code}, {why}" for code, each in by_language.items() if (why := shortfall(each))}
        raters = {code: f"{name.strip()}-{code}" for code in sorted(by_language) if code not in notes}
        if not raters:
            raise InputError(f"'{measure}' has too few labels. {'. '.join(notes.values())}", _GET_LABELS)
        for rater in raters.values():
            if rater in audit.judges or is_imported_rater(connection, rater):
                raise InputError(f"The study already has a rater '{rater}'", "Choose another name, with --name")
        encode = load_encoder(encoder)
        fitted = [fit(by_language[code], encode, rater, measure, encoder) for code, rater in raters.items()]
        with transaction(connection):
            for trained, labels in fitted:
                showings = (example.showing for example in by_language[trained.shown_in])
                save_trained(connection, trained, list(zip(showings, labels, strict=True)))
    frame = pd.DataFrame([trained for trained, _ in fitted], columns=list(Trained._fields))
    frame.attrs = {"notes": [f"{note}: no classifier." for note in notes.values()]}
    return frame


def export_chats(audit: Audit, path: FilePath, measure: str | None = None) -> tuple[int, Written]:
    """Writes people's labels as JSON Lines for chat fine-tuning, and returns the number of lines and the file."""
    if Path(path).suffix.lower() != ".jsonl":
        raise InputError("Fine-tuning data is written as JSON Lines", "End the name with .jsonl", file=path)
    with open_store(audit.design.store_path, create=False) as connection:
        history = History(audit, connection)
        truth = _truth(history)
        if measure is not None and measure not in (known := sorted({m for each in truth.values() for m in each})):
            raise InputError(f"People have labelled no '{measure}'", did_you_mean(measure, known))
        lines = [{"messages": messages} for messages in chats(history, truth, measure)]
    if not lines:
        cause = "None of the people's labels answers a judge's prompt about an answer that has text"
        raise InputError(cause, "Import the answers, or code a sample with `slantwise code`")
    return len(lines), write_output(Path(path), lambda draft: write_table(pd.DataFrame(lines), draft))


def _truth(history: History) -> Truth:
    data = collect(history)
    if not (data.ratings["rater_kind"] == "human").any():
        raise InputError("This study has no labels from people", _GET_LABELS)
    deriving = (method for method in history.audit.methods.values() if method.imported_measures)
    estimators = [each for method in deriving for each in method.analyse(data).estimators]
    return truth_by_answers(data, readings(data, estimators))
