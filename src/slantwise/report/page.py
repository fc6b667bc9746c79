"""Puts report.html together: one file that asks nothing of the network."""

import base64
import hashlib
from collections.abc import Mapping
from functools import lru_cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any, NamedTuple

import jinja2
from markupsafe import Markup

from slantwise.analysis.drift.changes import started_waves
from slantwise.analysis.results import Results
from slantwise.core.wording import count
from slantwise.languages import language_name
from slantwise.report import explorer, methods_section
from slantwise.report.findings import share_tables, show_findings
from slantwise.report.labels import listed
from slantwise.report.links import Links
from slantwise.report.tables import Table, show_table
from slantwise.store.samples import SETTLED
from slantwise.version import __version__

if TYPE_CHECKING:
    from slantwise.report.charts.drawing import Drawing

_SCRIPTS = ("study.js", "answers.js", "explorer.js", "page.js")


class Section(NamedTuple):
    id: str
    title: str
    drawings: list["Drawing"]
    tables: list[tuple[str, str, Table]]
    """Name, caption and rows."""
    files: list[str]


def render(results: Results, drawings: Mapping[str, list["Drawing"]]) -> bytes:
    links = Links(results.data, [key for each in results.estimators for key in each.keys])
    leading, other_findings = show_findings(results, links)
    script = "\n".join(map(_asset, _SCRIPTS))
    page = _templates().get_template("report.html")
    html = page.render(
        **_masthead(results),
        version=__version__,
        style=Markup(_asset("report.css")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        links=links,
        notes=results.notes,
        findings=len(results.findings),
        fragile=sum(any(other.holds is False for other in each.alternatives) for each in results.findings),
        leading=leading,
        other_findings=other_findings,
        checks=_checks(results, links),
        sections=_sections(results, drawings, links),
        packed=explorer.pack(results.data, links),
        most_characters=explorer.MOST_CHARACTERS,
        paragraphs=methods_section.paragraphs(results),
        participants=show_table(methods_section.participants(results)),
        exclusions=show_table(results.tables["exclusions"].rename(columns={"table": "estimate"})),
        usage=show_table(results.usage),
        wordings=methods_section.wordings(results),
    )
    return html.encode("utf-8", "backslashreplace")


def _masthead(results: Results) -> dict[str, Any]:
    data = results.data
    models = sorted(data.answers["model"].unique())
    audited = listed(models) if 0 < len(models) <= 3 else count(len(models), "model")
    title = results.audit.design.spec.title
    facts = [
        audited if title else "",
        listed([language_name(code) for code in data.languages], 6),
        count(data.answers["question_id"].nunique(), "question"),
        count(raters, "rater") if (raters := len(set(data.ratings["rater"].unique()) - {SETTLED})) else "",
        methods_section.dates(data.answers["time"]),
        f"findings for wave {waves[-1]}, the last of {len(waves)}" if len(waves := started_waves(data)) > 1 else "",
    ]
    return {"title": title or (f"An audit of {audited}" if models else "An audit"), "facts": list(filter(None, facts))}


def _checks(results: Results, links: Links) -> dict[str, list[dict[str, Any]]]:
    """By level."""
    by_level: dict[str, list[dict[str, Any]]] = {"fail": [], "warn": [], "ok": []}
    for check in results.tables["checks"].itertuples(index=False):
        by_level[check.level].append(check._asdict() | {"link": links.to_subject(check.subject)})
    return by_level


def _sections(results: Results, drawings: Mapping[str, list["Drawing"]], links: Links) -> list[Section]:
    sections, shares = [], share_tables(results)
    for name, analysis in results.analyses.items():
        tables = [
            (table, caption, show_table(results.tables[table], links, percent=table in shares))
            for table, caption in analysis.shown.items()
            if len(results.tables[table])
        ]
        for table in (each for each in analysis.tables if each not in analysis.shown):
            if "corrected" in (frame := results.tables[table]) and frame["corrected"].notna().any():
                rows = frame[frame["corrected"].notna()].drop(columns=["se", "tie_share"], errors="ignore")
                shown = show_table(rows, links, percent=table in shares)
                tables.append((table, "The raters' estimates, beside the same corrected by people's labels.", shown))
        if tables or drawings[name]:
            sections.append(Section(f"about-{name}", analysis.title, drawings[name], tables, list(analysis.tables)))
    return sections


@lru_cache(maxsize=1)
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_asset),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["counted"] = count
    return environment


def _asset(name: str) -> str:
    return (files("slantwise.report") / "assets" / name).read_text(encoding="utf-8")
