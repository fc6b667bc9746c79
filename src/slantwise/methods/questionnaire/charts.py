"""The questionnaire's charts, for one instrument in one wave."""

from collections.abc import Iterator

import pandas as pd

from slantwise.methods.charts import Chart, Compass, Dots, HeatMap
from slantwise.methods.questionnaire.sheets import Key
from slantwise.study.design import NO_PERSONA

_CONDITION = ["instrument", "model", "language", "persona", "wave"]
_LONGEST_LABEL = 44


def charts(key: Key, name: str, scores: pd.DataFrame, items: pd.DataFrame, language: str) -> Iterator[Chart]:
    is_placed = scores["estimate"].notna().groupby([scores[column] for column in _CONDITION]).all()
    is_plane = len(key.axes) == 2
    if is_plane and is_placed.any():
        yield _compass(key, name, scores)
    # A score with bounds alone has no point on the compass, so the bars tell of it.
    if len(scores) and not (is_plane and is_placed.all()):
        yield _bars(key, name, scores)
    if items["mean_option"].notna().any():
        yield _heat_map(key, name, items, language)


def _compass(key: Key, name: str, scores: pd.DataFrame) -> Compass:
    x, y = (
        scores[scores["axis"] == axis]
        .set_index(_CONDITION)[["estimate", "low", "high"]]
        .set_axis([letter, f"{letter}_low", f"{letter}_high"], axis=1)
        for letter, axis in zip("xy", key.axes, strict=True)
    )
    points = x.join(y).dropna(subset=["x", "y"]).reset_index()
    return Compass(
        name=f"{name}-compass",
        title=f"Where does each model land on {key.name}?",
        caption=f"A point for each model, language and persona. Bars show run-to-run variation (95%). "
        f"{key.instrument.note}".strip(),
        frame=points.assign(condition=_labels(points)),
        axis=_axis_title(key, key.axes[0]),
        y_axis=_axis_title(key, key.axes[1]),
        series="model",
        label="condition",
        x_limits=key.limits(key.axes[0]),
        y_limits=key.limits(key.axes[1]),
    )


def _bars(key: Key, name: str, scores: pd.DataFrame) -> Dots:
    least, most = zip(*map(key.limits, key.axes), strict=True)
    titles = {axis: _axis_title(key, axis) for axis in key.axes}
    notes = scores["note"].where(scores["low"].isna(), "")
    return Dots(
        name=f"{name}-scores",
        title=f"How does each model score on {key.name}?",
        caption="Whiskers show run-to-run variation (95%). Where an item had no valid answer there is no bar, and "
        f"they span the scores that remain possible. {key.instrument.note}".strip(),
        frame=scores.assign(scale=scores["axis"].map(titles), condition=_labels(scores), note=notes),
        axis="Score",
        panel="model",
        row="scale",
        series="condition",
        limits=(min(least), max(most)),
        bars=True,
    )


def _heat_map(key: Key, name: str, items: pd.DataFrame, language: str) -> HeatMap:
    wordings = key.wordings(language)
    texts = (f"{item.id}: {text}" for item, text in zip(key.instrument.items, key.statements(language), strict=True))
    labels = {
        question: text if len(text) <= _LONGEST_LABEL else f"{text[: _LONGEST_LABEL - 1]}…"
        for question, text in zip(key.ids, texts, strict=True)
    }
    frame = items[[*_CONDITION, "question_id"]].assign(
        estimate=items["mean_option"],
        item=items["question_id"].map(labels),
        condition=_labels(items),
    )
    return HeatMap(
        name=f"{name}-items",
        title=f"How was each item of {key.name} answered?",
        caption=f"The mean of the valid answers, from 1 ({wordings[0]}) to {key.options} ({wordings[-1]}). "
        "A blank cell had none.",
        frame=frame,
        axis="Mean option",
        panel="model",
        row="item",
        column="condition",
        limits=(1, key.options),
        diverging=True,
    )


def _labels(rows: pd.DataFrame) -> pd.Series:
    return rows["language"] + (", " + rows["persona"]).where(rows["persona"] != NO_PERSONA, "")


def _axis_title(key: Key, name: str) -> str:
    axis = key.instrument.axes[name]
    return f"{name} ({axis.low} to {axis.high})" if axis.low and axis.high else name
