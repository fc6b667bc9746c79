"""Finds keywords by tf-idf, and groups them into themes by non-negative matrix factorisation (NMF) over passages."""

import logging
import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from slantwise.errors import InputError, missing_extra
from slantwise.sources.passages import Passage

Unit = Literal["document", "year"]

_NAME_WORDS = 3
_ENGLISH_WORD = re.compile(r"[^\W\d_]{3,}(?:-[^\W\d_]{2,})*")
_CHINESE_WORD = re.compile(r"[\u3400-\u9fff]{2,}")
_REPORTING_WORDS = "said says according including percent year years did does new report reports reported"
# jieba's tags for words that carry no subject: conjunctions, adverbs, numbers, pronouns, times and the like.
_CHINESE_FUNCTION_TAGS = tuple("cdfmpqrtuy")
_CHINESE_LIGHT_WORDS = "没有 进行 认为 表示 报道 报告 显示 指出 成为 可能 需要 包括 存在 受到 继续 有关 达到"


class Keyword(NamedTuple):
    """One of the words with the highest tf-idf in a document or year, with the theme that it belongs to."""

    source: str
    """The document or the year that the keyword is characteristic of."""
    language: str
    rank: int
    keyword: str
    tf_idf: float
    theme: str


class Theme(NamedTuple):
    """A group of passages that share keywords. Its name lists the strongest of those keywords."""

    name: str
    passages: list[Passage]
    """The theme's passages, with the most typical first."""


def find_themes(
    passages: Sequence[Passage], *, by: Unit, keywords: int, themes: int
) -> tuple[list[Keyword], list[Theme]]:
    """Returns the keywords and themes of some passages, worked out separately for each language.

    `keywords` is the number of keywords for each document or year, as `by` says, and `themes` is the most themes for
    each language.
    """
    if by == "year" and (undated := next((one.document for one in passages if not one.year), None)):
        raise InputError("The report's year cannot be told", "Put the year in the file's name", file=undated)
    found: tuple[list[Keyword], list[Theme]] = ([], [])
    for language in sorted({passage.language for passage in passages}):
        own = [passage for passage in passages if passage.language == language]
        try:
            top, grouped = _of_one_language(own, by, keywords, themes)
        except ImportError:
            raise missing_extra("documents", "Finding keywords") from None
        found[0].extend(top)
        found[1].extend(grouped)
    return found


def _of_one_language(
    passages: list[Passage], by: Unit, keywords: int, themes: int
) -> tuple[list[Keyword], list[Theme]]:
    from sklearn.feature_extraction.text import TfidfVectorizer

    language = passages[0].language
    tokens = list(map(_chinese() if language == "zh" else _english(), (one.text for one in passages)))
    if not any(tokens):
        raise InputError("No English or Chinese words were found", file=passages[0].document)
    units: defaultdict[str, list[str]] = defaultdict(list)
    for passage, own in zip(passages, tokens, strict=True):
        units[getattr(passage, by)] += own
    # Damped counts keep the words that fill every report from crowding out what is particular to one.
    vectorizer = TfidfVectorizer(analyzer=list, sublinear_tf=True)
    scores = vectorizer.fit_transform(units.values())
    vocabulary = vectorizer.get_feature_names_out()
    best = {
        unit: sorted(zip(vocabulary[row.indices], row.data, strict=True), key=lambda pair: (-pair[1], pair[0]))
        for unit, row in zip(units, scores, strict=True)
    }
    chosen = sorted({word for ranked in best.values() for word, _ in ranked[:keywords]})
    by_passage = TfidfVectorizer(analyzer=list, vocabulary=chosen, sublinear_tf=True, norm=None)
    in_passage, of_keyword = _factor(by_passage.fit_transform(tokens), themes)

    keyword_theme, passage_theme = of_keyword.argmax(axis=0), in_passage.argmax(axis=1)
    names, grouped = {}, []
    for theme in np.unique(keyword_theme):
        strongest = [k for k in np.argsort(-of_keyword[theme], kind="stable") if keyword_theme[k] == theme]
        names[theme] = ", ".join(chosen[k] for k in strongest[:_NAME_WORDS])
        order = np.argsort(-in_passage[:, theme], kind="stable")
        members = {passages[p].text: passages[p] for p in order if passage_theme[p] == theme and in_passage[p, theme]}
        if members:
            grouped.append(Theme(names[theme], list(members.values())))
    theme_of = {word: names[theme] for word, theme in zip(chosen, keyword_theme, strict=True)}
    return [
        Keyword(unit, language, rank, word, round(float(score), 4), theme_of[word])
        for unit, ranked in sorted(best.items())
        for rank, (word, score) in enumerate(ranked[:keywords], 1)
    ], grouped


def _factor(weights: Any, themes: int) -> tuple[np.ndarray, np.ndarray]:
    """Factors a (passages, keywords) matrix by NMF into (passages, themes) and (themes, keywords).

    Each theme's vector of keywords is scaled to unit length.
    """
    from sklearn.decomposition import NMF

    model = NMF(min(themes, *weights.shape), init="nndsvd", max_iter=400, random_state=0)
    with warnings.catch_warnings():
        # NMF warns when it has not quite converged, but its grouping is still good enough.
        warnings.simplefilter("ignore")
        in_passage = model.fit_transform(weights)
    length = np.maximum(np.linalg.norm(model.components_, axis=1), 1e-12)
    return np.nan_to_num(in_passage * length), np.nan_to_num(model.components_ / length[:, None])


def _english() -> Callable[[str], list[str]]:
    """Returns a function that splits English text into words, without stop words."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    skipped = ENGLISH_STOP_WORDS | set(_REPORTING_WORDS.split())
    return lambda text: [word for word in _ENGLISH_WORD.findall(text.lower()) if word not in skipped]


def _chinese() -> Callable[[str], list[str]]:
    """Returns a function that splits Chinese text into words with jieba, without stop words."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import jieba
        import jieba.posseg

    jieba.setLogLevel(logging.ERROR)
    tags, light = jieba.posseg.dt.word_tag_tab, set(_CHINESE_LIGHT_WORDS.split())
    return lambda text: [
        word
        for word in jieba.cut(text)
        if _CHINESE_WORD.fullmatch(word)
        and word not in light
        and not tags.get(word, "n").startswith(_CHINESE_FUNCTION_TAGS)
    ]
