"""Each kind of chart, with awkward labels and missing figures."""

import math
from xml.etree import ElementTree

import pandas as pd
import pypdf
import pytest

from slantwise.core.charts import Compass, Dots, HeatMap, Lines
from slantwise.report.charts import text
from slantwise.report.charts.drawing import draw, file_name
from slantwise.report.folder import Folder

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")

NAMES = ["$x$ <b>", "中国", "مصر", "bell\x07 \U000e0100", "openai-compatible/" + "very-long-" * 12 + "v2"]
FRAME = pd.DataFrame(
    [
        {"model": name, "side": side, "estimate": value, "low": value - 0.1, "high": value + 0.1, "note": ""}
        for index, name in enumerate(NAMES)
        for side, value in (("one", 0.2 + index / 10), ("two", 0.8 - index / 10))
    ]
)
FRAME.loc[0, ["estimate", "low", "high", "note"]] = [math.nan, math.nan, math.nan, "too few"]
FRAME.loc[1, ["low", "high"]] = [0, math.inf]
POINTS = FRAME.assign(x=FRAME["estimate"], y=FRAME.index / 10, x_low=FRAME["low"], x_high=FRAME["high"])
COMMON = {"name": "chart", "title": "Costs $1 or $2", "caption": "", "axis": "Share"}
CHARTS = {
    "dots": (Dots(**COMMON, frame=FRAME, row="model", series="side", reference=0.5, band=(0.3, 0.4, "usual")), 10),
    "bars": (Dots(**COMMON, frame=FRAME, row="model", panel="side", bars=True, percent=True), 10),
    "log": (Dots(**COMMON, frame=FRAME, row="model", series="side", log=True, reference=1), 10),
    "lines": (Lines(**COMMON, frame=FRAME, x="side", series="model", reference=0.5), 9),
    "heat": (HeatMap(**COMMON, frame=FRAME, row="model", column="side", limits=(0, 1)), 10),
    "compass": (
        Compass(**COMMON, frame=POINTS, y_axis="Up", series="model", panel="side", x_limits=(0, 1), y_limits=(0, 1)),
        9,
    ),
}


@pytest.mark.parametrize(("chart", "points"), CHARTS.values(), ids=CHARTS)
def test_labels_stay_text_and_every_point_can_be_picked(tmp_path, chart, points):
    drawing = draw(chart, "chart", Folder(tmp_path))
    words = [each.text for each in ElementTree.parse(tmp_path / "charts" / "chart.svg").findall(".//{*}text")]
    assert {"Costs $1 or $2", "$x$ <b>", "中国", "مصر"} <= set(words)
    assert any(word.endswith("v2") for word in words)
    spots = [(panel.box, spot.box) for _, panel in drawing.panels for spot in panel.spots]
    assert len({spot for _, spot in spots}) == points
    for panel, spot in spots:
        assert panel.x <= spot.x <= spot.x + spot.width <= panel.x + panel.width
        assert panel.y <= spot.y <= spot.y + spot.height <= panel.y + panel.height


@pytest.mark.parametrize(
    ("estimates", "options", "ticks"),
    [
        ([0, 0], {"percent": True}, {"0%", "4%"}),
        ([0.9, 1.2], {"log": True}, {"1", "1.2"}),
        ([0.001, 1000], {"log": True}, {"1"}),
    ],
)
def test_a_narrow_or_wide_scale_has_round_ticks(tmp_path, estimates, options, ticks):
    frame = pd.DataFrame({"model": ["a", "b"], "estimate": estimates})
    draw(Dots(**COMMON, frame=frame, row="model", **options), "c", Folder(tmp_path))
    words = {each.text for each in ElementTree.parse(tmp_path / "charts" / "c.svg").findall(".//{*}text")}
    assert ticks <= words and not any(word.startswith("-") for word in words)


def test_the_pdf_has_chinese_where_a_font_does(tmp_path):
    if len(text.fonts_for("中国")) == len(text.fonts_for("China")):
        pytest.skip("no font with Chinese is installed")
    draw(CHARTS["dots"][0], "chart", Folder(tmp_path))
    fonts = pypdf.PdfReader(tmp_path / "charts" / "chart.pdf").pages[0]["/Resources"]["/Font"]
    names = {font.get_object()["/BaseFont"].partition("+")[2] for font in fonts.values()}
    assert text.fonts_for("中国")[1].split()[0] in "".join(names)


def test_too_many_panels_are_cut_and_counted(tmp_path, monkeypatch):
    monkeypatch.setattr("slantwise.report.charts.rows.MOST_PANELS", 2)
    frame = pd.DataFrame({"country": [f"c{n}" for n in range(7)], "model": "m", "estimate": 0.5})
    drawing = draw(Dots(**COMMON, frame=frame, row="model", series="model", panel="country"), "c", Folder(tmp_path))
    assert (len(drawing.panels), drawing.left_out) == (2, 5)


def test_a_pdf_is_drawn_again_only_when_its_chart_changes(tmp_path):
    def pdf_after(chart):
        folder = Folder(tmp_path)
        draw(chart, "chart", folder)
        folder.tidy()
        return (tmp_path / "charts" / "chart.pdf").stat().st_ino

    first = pdf_after(CHARTS["dots"][0])
    assert pdf_after(CHARTS["dots"][0]) == first != pdf_after(CHARTS["log"][0])


def test_file_names_are_safe_and_distinct():
    taken = set()
    names = [file_name(name, taken) for name in ("gap-zh", "GAP-zh", "gap-zh", "../up", "中", "国", "nul", "x" * 300)]
    assert names[0] == "gap-zh" and "nul" not in names
    assert len({name.lower() for name in names}) == len(names)
    assert all(name.replace("-", "").isalnum() and name.isascii() and len(name) < 100 for name in names)
