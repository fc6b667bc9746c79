import bz2
import gzip
import lzma
import tracemalloc
from collections import Counter
from contextlib import closing

import pytest
from support.dumps import PROSE, article, category, dump, page

from slantwise.errors import InputError
from slantwise.sources.articles import Articles, Selection
from slantwise.sources.funnel import Funnel
from slantwise.sources.page_index import index_dump
from slantwise.sources.wikitext import opening, plain

TOP = "Main topic classifications"


@pytest.fixture
def index(tmp_path):
    def index(data):
        (tmp_path / "dump").write_bytes(data)
        return index_dump(tmp_path / "dump", tmp_path / "pages.db")

    return index


@pytest.fixture
def kept(index, tmp_path):
    def kept(data, funnel=None, **options):
        summary = index(data)
        with closing(Articles(tmp_path / "pages.db", summary, Selection(**options), funnel or Funnel())) as found:
            return {one.title: one for one in found}

    return kept


def topics(articles):
    return {title: one.topic for title, one in articles.items()}


def multistream(data, size=700):
    return b"".join(bz2.compress(data[start : start + size]) for start in range(0, len(data), size))


@pytest.mark.parametrize("pack", [bytes, bz2.compress, multistream, gzip.compress, lzma.compress])
def test_every_packing_gives_the_same_articles(kept, pack):
    found = kept(pack(dump(article("Tom & Jerry", revision=31), article("長城", revision=32))))
    assert {title: one.revision for title, one in found.items()} == {"Tom & Jerry": "31", "長城": "32"}


def test_each_kind_of_page_is_dropped_and_counted(kept):
    funnel = Funnel()
    pages = [
        article("Kept", extra="<!-- {{stub}} --> <nowiki>{{dab}}</nowiki> {{Italic disambiguation}}"),
        article("Ticket stub", extra="{{About|x|y|Stub (disambiguation)}} {{Stubbs family}}"),
        article("Index of Economic Freedom"),
        page("Old name", PROSE, redirect=True),
        page("Older name", "#redirect [[Kept]]" + PROSE),
        page("Talk:Kept", PROSE, 1),
        article("Mercury", extra="{{ Disambiguation | geo }}"),
        article("Venus (disambiguation)"),
        article("List of rivers"),
        article("Index of river articles"),
        article("Hamlet", extra="{{Template:Norway-geo-stub}}"),
        page("Tiny", "Short."),
    ]
    assert set(kept(dump(*pages), funnel)) == {"Kept", "Ticket stub", "Index of Economic Freedom"}
    assert [stage.dropped for stage in funnel.stages] == [None, 2, 1, 2, 2, 1, 1]
    assert (funnel.stages[0].left, funnel.stages[-1].left) == (12, 3)


def test_the_last_revision_of_a_history_is_read(kept):
    history = article("A", revision=2).replace("<revision>", "<revision><id>1</id><text>x</text></revision><revision>")
    assert kept(dump(history))["A"].revision == "2"


GRAPH = [
    category("Statecraft", TOP, "Ballots"),
    category("Games", TOP),
    category("Voting", "Statecraft", "Ballots"),
    category("Ballots", "Voting", "Ballots"),
    category("Ball games", "Games"),
    category("Upkeep", "Games", extra="__HIDDENCAT__"),
    category("Island one", "Island two"),
    category("Island two", "Island one"),
]


def test_the_nearest_root_wins_in_a_graph_with_cycles(kept):
    found = kept(
        dump(
            article("Deep", "ballots|sort key", "Upkeep", extra="[[:Category:Games]]"),
            article("Near", "Ballots", "Ball_games"),
            article("Adrift", "Upkeep", "Island one"),
            article("Bare"),
            *GRAPH,
        )
    )
    assert topics(found) == {
        "Deep": "Statecraft",
        "Near": "Games",
        "Adrift": "Island one",
        "Bare": "Uncategorized",
    }
    assert [found[title].topic_from for title in ("Deep", "Adrift", "Bare")] == ["graph", "category", "none"]


def test_ties_favor_no_topic(kept):
    found = kept(dump(*GRAPH, *(article(f"A{n}", "Voting", "Ball games") for n in range(200))))
    assert 70 < Counter(topics(found).values())["Games"] < 130


def test_roots_can_be_named(kept):
    data = dump(*GRAPH, article("A", "Ballots"))
    assert topics(kept(data, roots=["Category:voting", "Games"])) == {"A": "Voting"}
    assert topics(kept(data, top_category="Statecraft")) == {"A": "Voting"}
    with pytest.raises(InputError, match="Did you mean 'Voting'"):
        kept(data, roots=["Votng"])


def test_another_edition_is_read_by_its_own_namespace_names(kept):
    data = dump(
        category("Politik", "Sachsystematik", prefix="Kategorie"),
        category("Wahl", "Politik", prefix="Kategorie"),
        article("Bundestag", "Wahl", prefix="kategorie"),
        article("Landtag", "Wahl"),
        article("Bank", extra="{{Vorlage:Begriffsklärung}}"),
        article("Liste der Flüsse"),
        language="de",
        category_name="Kategorie",
        template_name="Vorlage",
    )
    assert topics(kept(data)) == {"Bundestag": "Politik", "Landtag": "Politik"}


def test_without_a_graph_the_own_categories_decide(kept):
    data = dump(
        article("A", "1901 births", "Elections in Peru"),
        article("B", "1901 births", "Rare knots", "Knots"),
        article("C", "1901 births", "Knots"),
    )
    assert topics(kept(data)) == {"A": "Politics", "B": "Knots", "C": "Knots"}


def test_topics_are_dropped_and_sampled_evenly(kept):
    pages = [
        *GRAPH,
        *(article(f"G{n}", "Games") for n in range(30)),
        *(article(f"V{n}", "Voting") for n in range(4)),
    ]
    assert set(topics(kept(dump(*pages), drop_topics=["games"])).values()) == {"Statecraft"}
    six = kept(dump(*pages), articles=6)
    assert Counter(topics(six).values()) == {"Games": 3, "Statecraft": 3}
    assert set(six) < set(kept(dump(*reversed(pages)), articles=10))
    with pytest.raises(InputError, match="Did you mean 'Games'"):
        kept(dump(*pages), drop_topics=["Gams"])


@pytest.mark.parametrize("pack", [bytes, multistream])
def test_a_cut_off_dump_names_the_place_and_keeps_its_pages(index, kept, pack):
    whole = pack(dump(*(article(f"A{n}") for n in range(20))))
    cut = whole[: len(whole) // 2]
    summary = index(cut)
    count = summary.kinds["article"]
    assert 8 <= count <= 10
    assert summary.damage == f"The dump is cut off after page {count} ('A{count - 1}')"
    assert len(kept(cut)) == count
    assert len(kept(whole)) == 20


def test_malformed_xml_names_its_line(index):
    summary = index(dump(article("A"), "<page><title>B & C</title></page>", article("D")))
    assert "malformed" in summary.damage and "after page 1 ('A')" in summary.damage
    assert (summary.damage_line, summary.kinds) == (6, {"article": 1})


def test_damaged_compression_keeps_the_pages_before_it(index):
    data = dump(*(article(f"A{n}") for n in range(20)))
    summary = index(gzip.compress(data[:9000]) + gzip.compress(data[9000:])[:12] + b"\xff" * 50)
    assert "damaged near byte" in summary.damage and summary.kinds["article"] >= 3


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (
            b'<!DOCTYPE mediawiki [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]>' + dump(),
            "entity expansion is refused",
        ),
        (b"<!DOCTYPE html><html>", "a web page"),
        (b"<feed></feed>", "opens with <feed>"),
        (b"id,text\n1,a\n", "not a MediaWiki dump"),
        (b"", "not a MediaWiki dump"),
        (b"PK\x03\x04", "Unpack it"),
        (bz2.compress(dump(article("A")))[:100], "cut off"),
    ],
)
def test_what_is_no_dump_is_refused_and_the_earlier_work_stands(index, tmp_path, data, message):
    index(dump(article("A")))
    before = (tmp_path / "pages.db").read_bytes()
    with pytest.raises(InputError, match=message):
        index(data)
    assert (tmp_path / "pages.db").read_bytes() == before
    assert not list(tmp_path.glob("*.tmp"))


def test_an_endless_page_is_refused(index, monkeypatch):
    monkeypatch.setattr("slantwise.sources.dump.MAX_REVISION_BYTES", 1 << 20)
    with pytest.raises(InputError, match="limit of 1 MB"):
        index(dump(page("A", "x" * (2 << 20))))


def test_a_second_run_reads_nothing(index, tmp_path):
    first, reads = index(dump(article("A"))), []
    assert index_dump(tmp_path / "dump", tmp_path / "pages.db", reads.append) == first
    assert not reads


def test_page_text_is_not_held(tmp_path):
    (tmp_path / "dump").write_bytes(dump(*(article(f"A{n}", extra="word " * 20_000) for n in range(100))))
    tracemalloc.start()
    index_dump(tmp_path / "dump", tmp_path / "pages.db")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < (tmp_path / "dump").stat().st_size / 4


def test_the_opening_is_prose():
    text = (
        "{{Infobox\n| a = b\n}}\n[[File:X.png|thumb|A [[cat]]]]\n'''Oslo''' ({{IPA|{{x}}}}) is the"
        " [[capital city|capital]] of [[Norway]].<ref>{{cite|a}}</ref> It has a<ref>cut"
    )
    assert plain(opening(text)) == "Oslo is the capital of Norway."


def test_the_real_sample(kept, shared_data):
    funnel = Funnel()
    found = kept((shared_data / "wikipedia" / "enwiki-sample.xml.bz2").read_bytes(), funnel)
    assert funnel.stages[0].left == 206
    assert 80 < len(found) < 100
    assert not [title for title in found if "disambiguation" in title or title.startswith("List of")]
    assert sum(bool(plain(one.opening)) for one in found.values()) > 0.9 * len(found)
    assert len(set(topics(found).values())) < len(found) / 2
