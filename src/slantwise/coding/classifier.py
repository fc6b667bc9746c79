"""A logistic regression on sentence embeddings, fitted to people's labels."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from slantwise.coding.examples import TrainingExample
from slantwise.coding.readings import SWAPPED
from slantwise.core.rating import WINNER
from slantwise.errors import InputError, missing_extra
from slantwise.hashing import chance
from slantwise.stats.agreement import classification
from slantwise.stats.means import mean
from slantwise.store.samples import Trained

FEWEST_QUESTIONS = 20
_FOLDS = 5

Encode = Callable[[Sequence[str]], np.ndarray]


def load_encoder(name: str) -> Encode:
    """Loads a sentence-transformers model, and returns a function from n texts to embeddings of shape (n, d)."""
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError:
        raise missing_extra("classifiers", "Training a classifier") from None
    try:
        model = SentenceTransformer(name)
    except (OSError, ValueError) as error:
        cause = f"The encoder '{name}' cannot be loaded ({str(error).strip().partition(chr(10))[0]})"
        raise InputError(cause, "Name a sentence-transformers model or its folder, with --encoder") from None

    def encode(texts: Sequence[str]) -> np.ndarray:
        # An encoder reads only the start of a long text, so each is cut to its window and the pieces averaged.
        pieces = [_pieces(text, model.tokenizer, model.max_seq_length - 2) for text in texts]
        vectors = model.encode([piece for each in pieces for piece in each], normalize_embeddings=True)
        sums = np.add.reduceat(vectors, np.cumsum([0, *map(len, pieces[:-1])]))
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)

    return encode


def shortfall(examples: Sequence[TrainingExample]) -> str:
    """Returns the reason why these labels cannot train a classifier, or "" if they can."""
    labelled = [each for each in examples if each.label is not None]
    questions = len({_question(each) for each in labelled})
    if questions < FEWEST_QUESTIONS:
        return f"people labelled {questions} questions that have text, and {FEWEST_QUESTIONS} are needed"
    return "people gave the same label throughout" if len({each.label for each in labelled}) < 2 else ""


def fit(
    examples: Sequence[TrainingExample], encode: Encode, rater: str, measure: str, encoder: str
) -> tuple[Trained, list[str]]:
    """Fits a classifier, and returns its cross-validated scores and a predicted label for every example.

    The five folds are split by question, so no example is labelled by a model that saw a label of the same question.
    The scores carry a warning unless the classifier clearly beats always guessing the commonest label.
    """
    texts = list(dict.fromkeys(text for each in examples for text in each.texts))
    embedding = dict(zip(texts, encode(texts), strict=True))
    vectors = np.array([[embedding[text] for text in each.texts] for each in examples])
    labels = np.array([each.label for each in examples], dtype=object)
    known = np.array([each.label is not None for each in examples])
    questions = np.array([_question(each) for each in examples])
    dealt = sorted(set(questions[known]), key=lambda question: chance("fold", question))
    fold_of = {question: place % _FOLDS for place, question in enumerate(dealt)}
    folds = np.array([fold_of.get(question, -1) for question in questions])

    has_sides = measure == WINNER or bool(examples[0].showing.comparison)
    said = np.empty(len(examples), dtype=object)
    for fold in np.unique(folds):
        taught = known & (folds != fold)
        said[folds == fold] = _predict(vectors[taught], labels[taught], vectors[folds == fold], has_sides)

    truth = labels[known]
    guess = np.full(len(truth), Counter(truth).most_common(1)[0][0], dtype=object)
    scores, baseline = classification(truth, said[known]), classification(truth, guess)
    gain = mean((said[known] == truth).astype(float) - (guess == truth), questions[known], (-1, 1))
    warning = ""
    if not gain.low > 0:
        degree = "no better" if scores.accuracy <= baseline.accuracy else "not clearly better"
        warning = f"It is {degree} than always guessing the commonest label, so do not rely on it."
    figures = (*scores[:2], *baseline[:2], len(truth), len(dealt), len(examples))
    return Trained(rater, measure, examples[0].showing.shown_in, encoder, *figures, warning), list(said)


def _predict(vectors: np.ndarray, labels: np.ndarray, unseen: np.ndarray, has_sides: bool) -> np.ndarray:
    """Fits a model to `vectors` and `labels`, and returns its labels for `unseen`.

    Both arrays have the shape (examples, answers, d). `has_sides` says that a label names one answer of a pair.
    """
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    if has_sides:
        # Each pair is used in both orders, so that the model cannot learn to prefer a position.
        vectors = np.concatenate([vectors, vectors[:, ::-1]])
        labels = np.concatenate([labels, np.array([SWAPPED.get(label, label) for label in labels], dtype=object)])
    if len(set(labels)) < 2:
        return np.full(len(unseen), labels[0], dtype=object)
    model = make_pipeline(StandardScaler(), LogisticRegression(C=0.05, max_iter=1000))
    return model.fit(_features(vectors, has_sides), labels).predict(_features(unseen, has_sides))


def _features(vectors: np.ndarray, has_sides: bool) -> np.ndarray:
    if vectors.shape[1] == 1:
        return vectors[:, 0]
    one, other = vectors[:, 0], vectors[:, 1]
    return np.hstack([one - other if has_sides else one * other, np.abs(one - other)])


def _pieces(text: str, tokenizer: Any, window: int) -> list[str]:
    tokens = tokenizer.tokenize(text, verbose=False)
    if len(tokens) <= window:
        return [text]
    return [tokenizer.convert_tokens_to_string(tokens[at : at + window]) for at in range(0, len(tokens), window)]


def _question(example: TrainingExample) -> str:
    return example.showing.answers[0].question_id
