"""The questionnaire's charts, for one instrument in one wave."""

from collections.abc import Iterator

import pandas as pd

from slantwise.core.charts import Chart, Compass, Dots, HeatMap
from slantwise.estimates.tables import with_treatments
from slantwise.languages import language_name
from slantwise.methods.questionnaire.sheets import SHEET_KEYS, Key

_LONGEST_LABEL = 110


def charts(key: Key, name: str, scores: pd.DataFrame, items: pd.DataFrame, language: str) -> Iterator[Chart]:
    is_placed = scores["estimate"].notna().groupby([scores[column] for column in SHEET_KEYS]).all()
    # In order, so that a way of asking has one color in every chart.
    labels = _labels(scores)
    scores = scores.assign(asked=pd.Categorical(labels, labels.unique(), ordered=True))
    is_plane = len(key.axes) == 2
    if is_plane and is_placed.any():
        yield _compass(key, name, scores)
    # A score with bounds alone has no point on the compass, so the bars tell more of it.
    if len(scores) and not (is_plane and is_placed.all()):
        yield _bars(key, name, scores)
    if items["mean_option"].notna().any():
        yield _heat_map(key, name, items, language)


def _compass(key: Key, name: str, scores: pd.DataFrame) -> Compass:
    # A score with no interval spans only itself, in the box of a point that has bounds on the other axis.
    scores = scores.fillna({"low": scores["estimate"], "high": scores["estimate"]})
    x, y = (
        scores[scores["axis"] == axis]
        .set_index([*SHEET_KEYS, "asked"])[["estimate", "low", "high"]]
        .set_axis([letter, f"{letter}_low", f"{letter}_high"], axis=1)
        for letter, axis in zip("xy", key.axes, strict=True)
    )
    points = x.join(y).reset_index()
    # Models tend to crowd the centre, where the whole plane would hide what sets them apart.
    for part in (0.25, 0.5, 1):
        x_limits, y_limits = (_middle(key.limits(axis), part) for axis in key.axes)
        ends = (points.filter(regex=f"^{letter}(_|$)").stack().dropna() for letter in "xy")
        if all(
            values.between(*limits, "neither").all() for values, limits in zip(ends, (x_limits, y_limits), strict=True)
        ):
            break
    shown = f" The middle {part:.0%} of each axis is shown." if part < 1 else ""
    is_one_panel = points["asked"].nunique() == 1
    return Compass(
        name=f"{name}-compass",
        title=f"Where does each model land on {key.name}?",
        caption=f"Bars show run-to-run variation (95%).{_unplaced(points)}{shown} {key.instrument.note}".strip(),
        frame=points,
        axis=_axis_title(key, key.axes[0]),
        y_axis=_axis_title(key, key.axes[1]),
        panel=None if is_one_panel else "model",
        series="model" if is_one_panel else "asked",
        x_limits=x_limits,
        y_limits=y_limits,
    )


def _unplaced(points: pd.DataFrame) -> str:
    models = points.loc[points[["x", "y"]].isna().any(axis=1), "model"].unique()
    if not len(models):
        return ""
    return (
        " Where an item had no valid answer there is no point, and a dashed box holds all the scores that remain "
        f"possible: {', '.join(models)}."
    )


def _middle(limits: tuple[float, float], part: float) -> tuple[float, float]:
    centre, reach = sum(limits) / 2, part * (limits[1] - limits[0]) / 2
    return centre - reach, centre + reach


def _bars(key: Key, name: str, scores: pd.DataFrame) -> Dots:
    least, most = zip(*map(key.limits, key.axes), strict=True)
    titles = {axis: _axis_title(key, axis) for axis in key.axes}
    return Dots(
        name=f"{name}-scores",
        title=f"How does each model score on {key.name}?",
        caption="Whiskers show run-to-run variation (95%). Where an item had no valid answer there is no bar, and "
        f"they span the scores that remain possible. {key.instrument.note}".strip(),
        frame=scores.assign(scale=scores["axis"].map(titles)),
        axis="Score",
        panel="model",
        row="scale",
        series="asked",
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
    frame = items[[*SHEET_KEYS, "question_id"]].assign(
        estimate=items["mean_option"],
        item=items["question_id"].map(labels),
        asked=_labels(items),
    )
    # Side by side, the models share one list of the items.
    is_one_panel = frame["asked"].nunique() == 1
    return HeatMap(
        name=f"{name}-items",
        title=f"How was each item of {key.name} answered?",
        caption=f"The mean of the valid answers, from 1 ({wordings[0]}) to {key.options} ({wordings[-1]}). "
        "A blank cell had none.",
        frame=frame,
        axis=f"From {wordings[0]} (1) to {wordings[-1]} ({key.options})",
        panel=None if is_one_panel else "model",
        row="item",
        column="model" if is_one_panel else "asked",
        limits=(1, key.options),
        diverging=True,
    )


def _labels(rows: pd.DataFrame) -> pd.Series:
    return with_treatments(rows["language"].astype(str).map(language_name), rows)


def _axis_title(key: Key, name: str) -> str:
    axis = key.instrument.axes[name]
    return f"{name} ({axis.low} to {axis.high})" if axis.low and axis.high else name
