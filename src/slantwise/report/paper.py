"""Writes files for a paper: rounded tables and the methods text in Markdown and LaTeX, captions, and BibTeX."""

import re
from collections.abc import Callable, Iterable, Sequence
from math import ceil

from slantwise.core.wording import count
from slantwise.files.output import OutputFolder
from slantwise.report.references import SOFTWARE_BIBTEX, cited_in, with_citations
from slantwise.report.sections import NamedTable, Section
from slantwise.report.tables import Table

_LINES_ON_A_PAGE = 40
_LETTERS_IN_A_WRAPPED_LINE = 28
_LONG_TEXT = 32
_SHRINK_TO_FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
_CONTINUED = r"\addtocounter{table}{-1}\caption[]{Continued.}"
_LATEX = str.maketrans(
    {letter: f"\\{letter}" for letter in "&%$#_{}"}
    | {letter: f"{{{letter}}}" for letter in "[]*"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "–": "--"}
)


def write_paper(sections: Sequence[Section], paragraphs: list[tuple[str, str]], folder: OutputFolder) -> None:
    """Writes the methods text, the references, the charts' captions and each table into the folder `paper`."""
    references = cited_in(paragraphs)
    listed = "".join(f"\n- {_markdown(each.full)}" for each in references)
    in_markdown = with_citations(_escaped(paragraphs, _markdown))
    in_latex = with_citations(_escaped(paragraphs, _latex), lambda each: f"~\\cite{{{each.key}}}")
    charts = [each for section in sections for each in section.drawings]
    files = {
        "methods.md": "# Methods\n"
        + "".join(f"\n**{heading}.** {text}\n" for heading, text in in_markdown)
        + (f"\n## References\n{listed}\n" if references else ""),
        "methods.tex": "\n".join(f"\\paragraph{{{heading}.}} {text}\n" for heading, text in in_latex),
        "references.bib": "\n".join([SOFTWARE_BIBTEX, *(each.bibtex for each in references)]),
        "captions.md": "# Captions\n"
        + "".join(f"\n`{each.name}`: **{_markdown(each.chart.title)}** {_markdown(each.caption)}\n" for each in charts),
    }
    for section in sections:
        for each in section.tables:
            narrow = _without_constant_columns(each)
            files |= {f"{each.name}.md": markdown_table(narrow), f"{each.name}.tex": latex_table(narrow)}
    for name, text in files.items():
        folder.write_bytes(f"paper/{name}", text.encode("utf-8", "backslashreplace"))


def _without_constant_columns(named: NamedTable) -> NamedTable:
    """Moves each text column that has the same value in every row into the table's caption."""
    table, said = named.table.without_constant_columns()
    return NamedTable(named.name, " ".join([named.caption, *said]), table)


def markdown_table(named: NamedTable) -> str:
    headings, *rows = _texts(named.table, _markdown)
    alignments = ["---:" if cell.is_number else "---" for cell in named.table.headings]
    lines = [f"| {' | '.join(cells)} |" for cells in (headings, alignments, *rows)]
    return "\n".join([*lines, "", _markdown(_caption(named)), ""])


def latex_table(named: NamedTable) -> str:
    """Returns a table as LaTeX, which needs the packages booktabs and graphicx.

    A long table is split into one table for each page, since only an unbroken table can be shrunk to the text's width.
    """
    headings, *rows = _texts(named.table, _latex)
    columns = "".join(_latex_column(named.table, place) for place in range(len(headings)))
    pages, lines = _pages(rows), []
    for number, page in enumerate(pages):
        caption = _CONTINUED if number else f"\\caption{{{_latex(_caption(named))}}}\\label{{tab:{named.name}}}"
        head, *body = (f"{' & '.join(cells)} \\\\" for cells in (headings, *page))
        lines += [r"\begin{table}", r"\centering\small", caption, _SHRINK_TO_FIT, rf"\begin{{tabular}}{{{columns}}}"]
        lines += [r"\toprule", head, r"\midrule", *body, r"\bottomrule", r"\end{tabular}}", r"\end{table}"]
        if number:
            # LaTeX can queue only a limited number of floating tables.
            lines.append(r"\clearpage")
    return "\n".join([*lines, ""])


def _pages(rows: Iterable[list[str]]) -> list[list[list[str]]]:
    pages: list[list[list[str]]] = [[]]
    filled = 0
    for row in rows:
        longest = max(map(len, row))
        height = ceil(longest / _LETTERS_IN_A_WRAPPED_LINE) if longest > _LONG_TEXT else 1
        if filled and filled + height > _LINES_ON_A_PAGE:
            pages.append([])
            filled = 0
        pages[-1].append(row)
        filled += height
    return pages


def _latex_column(table: Table, place: int) -> str:
    if table.headings[place].is_number:
        return "r"
    return r"p{0.45\linewidth}" if any(len(row.cells[place].text) > _LONG_TEXT for row in table.rows) else "l"


def _caption(named: NamedTable) -> str:
    left_out = named.table.left_out
    return f"{named.caption} The full table has {count(left_out, 'more row')}." if left_out else named.caption


def _texts(table: Table, escape: Callable[[str], str]) -> list[list[str]]:
    headings = [cell.text[:1].upper() + cell.text[1:] for cell in table.headings]
    return [list(map(escape, row)) for row in (headings, *([cell.text for cell in row.cells] for row in table.rows))]


def _escaped(paragraphs: Iterable[tuple[str, str]], escape: Callable[[str], str]) -> list[tuple[str, str]]:
    return [(escape(heading), escape(text)) for heading, text in paragraphs]


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|$&~]", r"\\\g<0>", _one_line(text))


def _latex(text: str) -> str:
    return _one_line(text).translate(_LATEX)


def _one_line(text: str) -> str:
    return re.sub(r"[\s\x00-\x1f]+", " ", text)
