"""Draws a chart once: as files for a paper, and as panels for the page."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple
from xml.etree import ElementTree

import matplotlib.style
from markupsafe import Markup
from matplotlib.figure import Figure

from slantwise.core.charts import Chart
from slantwise.core.wording import count
from slantwise.files.output import OutputFolder
from slantwise.hashing import chance
from slantwise.report.charts.canvas import Box, Canvas, Panel
from slantwise.report.charts.plots import INK, MUTED, PLOTS, RULE
from slantwise.report.charts.text import fonts_for

_TICKS = {"major.size": 0, "major.pad": 7, "labelsize": 9.5, "labelcolor": MUTED}
_STYLE = {
    "font.size": 10.5,
    "text.color": INK,
    "text.parse_math": False,
    "axes.labelcolor": MUTED,
    "axes.linewidth": 0,
    "axes.axisbelow": True,
    "grid.color": RULE,
    "legend.frameon": False,
    **{f"{axis}tick.{name}": value for axis in "xy" for name, value in _TICKS.items()},
    "svg.fonttype": "none",
    # Journals turn down matplotlib's default, Type 3.
    "pdf.fonttype": 42,
}
_NO_DATES = {"svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None}}


class Drawing(NamedTuple):
    """A drawn chart, as pieces of SVG for the page: its legend's `keys` and its `panels`."""

    chart: Chart
    name: str
    keys: list[tuple[Markup, Box, str]]
    panels: list[tuple[Markup, Panel]]
    caption: str

    @property
    def height(self) -> float:
        """The height of a panel, in points."""
        return self.panels[0][1].box.height


def draw(chart: Chart, name: str, folder: OutputFolder) -> Drawing:
    """Draws a chart, writes it to the folder as SVG and PDF, and returns its pieces for the page."""
    svg_file, pdf_file = f"charts/{name}.svg", f"charts/{name}.pdf"
    with _style(chart, name):
        canvas = PLOTS[type(chart)](chart)
        panels = canvas.lay_out()
        svg = _save(canvas.figure, "svg")
        entries = list(canvas.legend_entries())
        # Saving a PDF is slow, so the existing one is reused if the SVG has not changed.
        if all(map(folder.is_replaceable, (svg_file, pdf_file))) and (folder.path / svg_file).read_bytes() == svg:
            pdf = (folder.path / pdf_file).read_bytes()
        else:
            pdf = _save(canvas.figure, "pdf")
    folder.write_bytes(pdf_file, pdf)
    folder.write_bytes(svg_file, svg)
    groups = _groups(svg)
    keys = [(groups[key], box, words) for key, box, words in entries]
    return Drawing(chart, name, keys, [(groups[panel.id], panel) for panel in panels], _caption(canvas))


def _caption(canvas: Canvas) -> str:
    sentences = [canvas.rows.chart.caption]
    if canvas.has_moved_points:
        sentences.append("A point that would hide another is moved aside, with a line to its true place.")
    if canvas.rows.left_out:
        sentences.append(f"The chart has no room for {count(canvas.rows.left_out, 'more point')}; the tables have all.")
    return " ".join(sentences)


def file_name(name: str, taken: set[str]) -> str:
    """Returns a file name that is safe on any system and differs from those `taken` even ignoring case, and adds it."""
    safe = re.sub(r"[^A-Za-z0-9_-]+", "-", name)[:80].strip("-")
    if safe != name or safe.lower() in taken or re.fullmatch(r"(?i)|con|prn|aux|nul|(com|lpt)\d", safe):
        safe = f"{safe or 'chart'}-{chance(name) % 16**6:06x}"
    while safe.lower() in taken:
        safe += "-2"
    taken.add(safe.lower())
    return safe


@contextmanager
def _style(chart: Chart, name: str) -> Iterator[None]:
    """Applies a style that is the same on every machine, whatever its matplotlibrc says."""
    words = [*(value for value in vars(chart).values() if isinstance(value, str | tuple)), *chart.frame.to_numpy().flat]
    style: dict[str, Any] = {**_STYLE, "font.family": fonts_for("".join(map(str, words))), "svg.hashsalt": name}
    with matplotlib.style.context(["default", style]), warnings.catch_warnings():
        # Where no font has a letter, the page still shows it in the reader's fonts.
        warnings.filterwarnings("ignore", r"Glyph \d+|Matplotlib currently does not support")
        yield


def _save(figure: Figure, kind: str) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format=kind, dpi=72, metadata=_NO_DATES[kind])
    return file.getvalue()


def _groups(svg: bytes) -> dict[str, Markup]:
    """Returns the SVG's groups by id, as markup for HTML, which has no namespaces."""
    figure = ElementTree.fromstring(svg).find("{*}g")
    assert figure is not None
    parts = {part.get("id", ""): part for part in figure.iterfind(".//{*}g")}
    for element in figure.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {key.rpartition("}")[2]: value for key, value in element.items()}
        element.attrib.pop("clip-path", None)  # Its path is defined outside the part, and nothing needs clipping.
        if element.tag == "g":
            element.attrib.pop("id", None)
    return {name: Markup(ElementTree.tostring(part, encoding="unicode")) for name, part in parts.items()}
