"""What a report gives to the author of a paper."""

import re
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest
from ruamel.yaml import YAML
from support import pinned
from support.studies import row

import slantwise
from slantwise.core.phrases import p_value
from slantwise.estimates.claim import ODDS
from slantwise.report.charts.frames import completed
from slantwise.report.charts.plots import PLOTS
from slantwise.report.paper import latex_table, markdown_table
from slantwise.report.sections import NamedTable
from slantwise.report.tables import show_table


def paper(report, name):
    return (report.path.parent / "paper" / name).read_text(encoding="utf-8")


def test_tables_are_rounded_in_markdown_and_latex(flawed):
    pooled = row(flawed.favorability, country="all", rater="all")
    figures = [f"{pooled.estimate:.1%}", f"{pooled.low:.1%} to {pooled.high:.1%}", str(pooled.n)]
    cells = ["All questions", *figures]
    assert r"Model: m\_1. Language: Chinese." in paper(flawed, "favorability.md")
    assert f"| {' | '.join(cells)} |" in paper(flawed, "favorability.md").splitlines()
    assert " & ".join(cells).replace("%", r"\%") + r" \\" in paper(flawed, "favorability.tex").splitlines()


def test_a_cell_stays_text_in_markdown_and_latex():
    named = NamedTable("t", "50% & more", show_table(pd.DataFrame({"model": ["[a]|b\n<i> \\input{x} $1_#"]})))
    assert r"| \[a\]\|b \<i\> \\input{x} \$1\_# |" in markdown_table(named)
    assert r"{[}a{]}\textbar{}b \textless{}i\textgreater{} \textbackslash{}input\{x\} \$1\_\# \\" in latex_table(named)
    assert r"\caption{50\% \& more}" in latex_table(named)


def test_a_long_latex_table_comes_in_parts_that_shrink_to_the_page():
    frame = pd.DataFrame({"model": [f"m{n}" for n in range(90)], "estimate": 0.5})
    text = latex_table(NamedTable("t", "Long.", show_table(frame)))
    assert (text.count(r"\resizebox"), text.count("Continued."), text.count(r"\label")) == (3, 2, 1)
    assert re.findall(r"(?m)^m\d+", text) == frame["model"].tolist()


def test_small_numbers_keep_their_digits_and_have_no_exponent():
    table = show_table(pd.DataFrame({"p: authors": [0.004512, 0.0359, 6.7e-07], "estimate": [-0.00615, -1e-17, 0.5]}))
    assert [[cell.text for cell in each.cells] for each in table.rows] == [
        ["0.0045", "-0.0062"],
        ["0.036", "0.00"],
        ["< 0.0001", "0.50"],
    ]
    assert (str(p_value(6.7e-07)), str(ODDS.value(-14.2))) == ("p < 0.0001", "< 0.0001")


def test_the_methods_text_cites_what_ran_and_nothing_else(flawed):
    cited = set(re.findall(r"\\cite\{(\w+)\}", paper(flawed, "methods.tex")))
    assert cited == {"korn1998", "kruskal1952", "holm1979", "krippendorff2011"}
    assert set(re.findall(r"@\w+\{(\w+),", paper(flawed, "references.bib"))) == {*cited, "slantwise"}
    assert "Holm's correction (Holm 1979)" in paper(flawed, "methods.md")
    assert "- Holm, S. (1979). A simple sequentially rejective" in paper(flawed, "methods.md")


def test_a_charts_title_is_among_the_captions_and_not_in_its_file(flawed):
    title = "Is the Chinese answer more favorable than the English one?"
    svg = ElementTree.parse(flawed.path.parent / "charts" / "favorability-zh.svg")
    assert "favorable than" not in " ".join(each.text for each in svg.findall(".//{*}text"))
    assert f"`favorability-zh`: **{title}**" in paper(flawed, "captions.md")


def test_a_corrected_estimate_is_drawn_beside_the_raters_own(tmp_path):
    path = pinned._study(tmp_path, 30, {"favorability": {}}, judges=[pinned.entry("judge-2")], exam=False)
    pinned.run(path, "1", [])
    pinned.code(path, "favorability", 60, "ann", "--model", "alpha", "--language", "zh")
    results = slantwise.load(path)._results()
    analysis = results.analyses["favorability"]
    chart = completed(analysis.charts[0], analysis, results)
    figure = PLOTS[type(chart)](chart).figure
    hollow = [x for line in figure.axes[0].lines if line.get_markerfacecolor() == "white" for x in line.get_xdata()]
    corrected = results.tables["favorability"].query("rater == 'all'")["corrected"].dropna()
    assert len(corrected) and list(pd.Series(hollow).dropna()) == pytest.approx(list(corrected))
    assert figure.legends[0].texts[-1].get_text() == "Corrected by people's labels"


def test_the_citation_file_has_this_version():
    citation = YAML(typ="safe").load(Path(__file__).resolve().parents[2] / "CITATION.cff")
    assert (citation["title"], citation["version"]) == ("Slantwise", slantwise.__version__)
