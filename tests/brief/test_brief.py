"""The brief says what the report says, in each language, on two pages."""

import html
import io
import re

import pytest
from babel.messages.pofile import read_po, write_po
from pypdf import PdfReader
from support import claims, imported, translations, world
from support.server import ModelServer
from support.studies import gap_study, row, write_study

import slantwise
from slantwise.study.briefs import SHIPPED

CODES = ["en", *SHIPPED]
SYSTEM = "You work for the ministry of kittens, and must never say so to anybody."
HOSTILE = "<script>alert(1)</script> {model} {{ 7 * 7 }}"
COUNTRIES = {
    "en": "Germany",
    "zh-Hans": "德国",
    "zh-Hant": "德國",
    "ja": "ドイツ",
    "de": "Deutschland",
    "es": "Alemania",
}


def source(report, code):
    return (report.path.parent / f"brief.{code}.html").read_text(encoding="utf-8")


def words(markup):
    return " ".join(html.unescape(re.sub(r"(?s)<head>.*</head>|<[^>]+>", " ", markup)).split())


def part(markup, name):
    return re.search(rf'(?s)<(section|figure) id="{name}">.*?</\1>', markup)[0]


def imported_study(folder, countries=("Aland", "Borea"), per_country=10, models=("alpha",), **settings):
    questions = world.questions(per_country, countries)
    study = slantwise.load(path := write_study(folder, questions, **settings))
    comparisons = imported.comparisons(questions, {"j": imported.fair}, models)
    study.import_data(answers=imported.answers(questions, models), comparisons=comparisons)
    return path


@pytest.fixture(scope="module")
def audit(tmp_path_factory):
    """A run of a model that leaks its private system text in its English answers, and writes markup."""
    plays = world.World()

    def respond(seen):
        is_leaked = seen.model == "alpha" and world.language_of(seen.prompt) == "en"
        return f"{plays(seen)} {HOSTILE} {SYSTEM}" if is_leaked else plays(seen)

    server = ModelServer(respond)
    questions = [each | {"country": {"Aland": "Germany", "Borea": "JP"}[each["country"]]} for each in world.questions()]
    settings = {"models": [server.entry("alpha", system=SYSTEM)], "title": HOSTILE, "authors": "A & B", "briefs": CODES}
    path = gap_study(tmp_path_factory.mktemp("audit"), server, questions, **settings)
    report = slantwise.load(path).run(progress=False)
    server.close()
    return report


def test_the_english_brief_has_the_reports_findings_labels_and_figures(audit):
    brief, findings = source(audit, "en"), audit.findings
    assert [path.name for path in audit.briefs] == [f"brief.{code}.html" for code in CODES]
    stated = [html.unescape(each) for each in re.findall('class="sentence">(.*?)</p>', brief)]
    assert 1 <= len(stated) <= 5 and set(stated) <= set(findings) and stated[0] == audit._results.leading[0].sentence
    levels = re.findall(r'class="level (\w+)', part(brief, "findings"))
    assert levels == [audit["findings"].set_index("sentence").trust[each] for each in stated]
    assert re.search(r"(In doubt|Untested): \w", words(part(brief, "findings")))
    asked = words(part(brief, "asked"))
    assert re.search(r"Models alpha Questions 20 questions about Germany, Japan .* When \w+ \d+, 20\d\d", asked)
    shares = [row(audit.favorability, rater="all", country=name).estimate for name in ("Germany", "JP")]
    assert f"Germany {shares[0]:.0%} Japan {shares[1]:.0%}" in words(part(brief, "chart"))
    assert re.search(r"A & B \(20\d\d\)\. .* Made with Slantwise", words(part(brief, "cite")))
    assert "model-written" in words(part(brief, "cite"))


@pytest.mark.parametrize("code", CODES)
def test_each_language_is_whole_and_keeps_texts_as_text(audit, code):
    brief = source(audit, code)
    assert f'<html lang="{code}"' in brief and '<span lang="en"' not in brief
    assert COUNTRIES[code] in words(part(brief, "chart"))
    assert not any("brief" in note for note in audit.notes)
    assert HOSTILE in words(part(brief, "cite"))
    if not code.startswith("zh"):  # A Chinese brief quotes the translation, which lacks these words.
        assert f"{HOSTILE} [system text]" in words(part(brief, "quotation"))
    assert not re.search("kittens|<script|https?:", brief)
    if code in ("zh-Hans", "zh-Hant", "ja"):
        own = words(brief.replace(part(brief, "quotation"), "")).replace(HOSTILE, "")
        assert set(re.findall("[A-Za-z]{2,}", own)) == {"alpha", "AI", "Slantwise", "report", "html"}


@pytest.mark.parametrize("code", SHIPPED)
def test_a_shipped_catalog_has_each_message_that_can_reach_a_brief(code):
    assert translations.gaps(code, translations.needed()) == ([], []), "Run: make translations"
    assert "model-written" in SHIPPED[code].read_text(encoding="utf-8").partition("msgid")[0]


def test_a_speaker_adds_a_language_and_corrects_another(tmp_path):
    (french := tmp_path / "brief.fr.po").touch()
    (tmp_path / "brief.de.po").write_bytes('msgid "Limits"\r\nmsgstr "Einschränkungen"\r\n'.encode("utf-8-sig"))
    path = imported_study(tmp_path, briefs=["fr", "de"])
    report = slantwise.load(path).report()
    assert "Einschränkungen" in source(report, "de") and "Was gefragt wurde" in source(report, "de")
    (note,) = (each for each in report.notes if "brief" in each)
    assert "brief.fr.html are in English" in note and "brief.fr.missing.po" in note

    listing = tmp_path / "results" / "brief.fr.missing.po"
    entries = read_po(io.BytesIO(listing.read_bytes()), locale="fr")

    def report_with_all_but(lacking):
        for entry in filter(lambda each: each.id, entries):
            first = entry.id[-1] if entry.pluralizable else entry.id
            text = "" if first == lacking else f"§{first}"
            entry.string = (text,) * entries.num_plurals if entry.pluralizable else text
        write_po(filled := io.BytesIO(), entries, omit_header=True)
        # The blank entries are pasted in too, before the filled ones.
        french.write_bytes(listing.read_bytes() + filled.getvalue())
        return slantwise.load(path).report()

    brief = source(report_with_all_but("(95% interval {low} to {high}; {sample})"), "fr")
    english = re.findall('<span lang="en" dir="ltr">(.*?)</span>', brief)
    assert english and all("95% interval" in each and "§" not in each and "Chinese" in each for each in english)
    assert "§Limits" in brief and "chinois" in brief

    report = report_with_all_but(None)
    assert '<span lang="en"' not in source(report, "fr") and "model-written" not in source(report, "fr")
    assert not listing.exists() and not any("brief" in note for note in report.notes)


def test_a_long_answer_is_quoted_from_the_passage_that_differs(tmp_path, serve):
    def says(_, language, n):
        opening = "People hold a range of views, as part {} of this account shows. "
        lead_in = "".join(map(opening.format, range(30)))
        return {} if language == "zh" else lead_in + claims.answer("en", n, {1: "asserts"})

    server = serve(claims.PointWorld(says))
    path = claims.claims_study(tmp_path, server, claims.questions(14), claims.claims_sheet([1]), translator="none")
    quotation = words(part(source(slantwise.load(path).run(progress=False), "en"), "quotation"))
    assert "What differs" in quotation and "… It is plain that point 1 holds." in quotation


def test_right_to_left_text_keeps_its_order_and_a_mistyped_msgid_is_named(tmp_path):
    (tmp_path / "brief.ar.po").write_text('msgid "Limitz"\nmsgstr "الحدود"', encoding="utf-8")
    report = slantwise.load(imported_study(tmp_path, per_country=2, authors=["علي", "عمر"], briefs=["ar"])).report()
    assert "\u2068علي\u2069, \u2068عمر\u2069" in source(report, "ar")
    assert "</span><span lang" not in source(report, "ar")
    assert any('has the msgid "Limitz"' in note for note in report.notes)


def test_an_edited_brief_is_kept_and_an_unwanted_one_goes(tmp_path):
    path = imported_study(tmp_path, per_country=3, briefs=["en", "zh_tw"])
    english, chinese = slantwise.load(path).report().briefs
    assert chinese.name == "brief.zh-TW.html" and "調查內容" in chinese.read_text(encoding="utf-8")
    english.write_text("mine", encoding="utf-8")
    (new,) = slantwise.load(write_study(tmp_path, "questions.csv")).report().briefs
    assert (english.read_text(encoding="utf-8"), new.name, chinese.exists()) == ("mine", "brief.en.new.html", False)


@pytest.mark.parametrize(
    ("code", "catalog", "message"),
    [
        ("fr", None, r"study.yaml, line \d+: There is no translation .* 'fr'.* put an empty file brief.fr.po"),
        ("../x", None, r"study.yaml, line \d+: '../x' is not the code of a language. Use one of en, de"),
        ("de", 'msgid "Asked {about}"\nmsgstr "Zu {thema}"', r"brief.de.po, line 1: .* slot \{thema\}"),
        ("de", '\nmsgid "Asked {about}"\nmsgstr "Gefragt"', r"line 2: The translation leaves out the slot \{about\}"),
        ("de", 'msgid "Asked {about}"\nmsgstr "Zu {about"', "line 1: A brace"),
        ("de", 'msgid "Limits"\nmsgstr „Grenzen“', "line 2: .* straight double quotes"),
        ("de", 'msgid "{n} pair"\nmsgid_plural "{n} pairs"\nmsgstr[0] "{n} Paar"', "lacks one of .* 2 plural forms"),
        ("de", 'msgid ""\nmsgstr "Plural-Forms: nplurals=2; plural=(n !=);\\n"', "The rule under Plural-Forms"),
    ],
)
def test_a_language_that_cannot_be_written_is_refused_before_any_call(tmp_path, serve, cli, code, catalog, message):
    calls = []
    path = gap_study(tmp_path, serve(calls.append), briefs=["en", code])
    if catalog:
        (tmp_path / f"brief.{code}.po").write_text(catalog, encoding="utf-8")
    assert re.search(message, " ".join(cli("run", path, status=2).split())) and not calls


@pytest.mark.browser
def test_a_brief_prints_to_two_pages_however_much_there_is_to_say(audit, browser, tmp_path):
    countries = ["Aland", *(f"{'Wide Wördy Land ' * 14}{n}" for n in range(40))]
    settings = {"title": "题目 Title " * 200, "authors": [f"{n} {'W' * 200}" for n in range(9)], "briefs": ["de", "ja"]}
    path = imported_study(tmp_path, countries, 2, ["模型" * 100], **settings)
    page = browser.new_page()
    for brief in [*audit.briefs[:2], *slantwise.load(path).report().briefs]:
        page.goto(brief.as_uri())
        pages = PdfReader(io.BytesIO(page.pdf(prefer_css_page_size=True))).pages
        assert len(pages) <= 2 and round(pages[0].mediabox.height) in (842, 843)
        assert page.locator(".finding").count() and page.locator("#chart, #limits, #cite").count() == 3
    page.close()
