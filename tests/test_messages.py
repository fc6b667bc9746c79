"""Messages are rendered from the catalog, with each locale's plurals and number formats."""

from gettext import NullTranslations

import pytest
from support import catalog, imported, world

from slantwise.core.phrases import Unit
from slantwise.estimates.variant_names import variant_name
from slantwise.estimates.variants import Variant, VariantKind
from slantwise.messages import Message, Renderer, fixed, percent, sentences, significant
from slantwise.report.findings import caveat

GERMAN = r"""
msgid ""
msgstr ""
"Content-Type: text/plain; charset=utf-8\n"
"Plural-Forms: nplurals=2; plural=(n != 1);\n"

msgid "{share} of {answers} were {state} {evidence}."
msgstr "Als {state} gelten {share} der {answers} {evidence}."

msgid "{model}'s answers in {language}{under}"
msgstr "Antworten von {model} auf {language}{under}"

msgid "refused or blocked"
msgstr "verweigert"

msgid "(95% interval {low} to {high}; {sample})"
msgstr "(95-%-Intervall {low} bis {high}; {sample})"

msgid "{n} question"
msgid_plural "{n} questions"
msgstr[0] "{n} Frage"
msgstr[1] "{n} Fragen"

msgid "{n} rating"
msgid_plural "{n} ratings"
msgstr[0] "{n} Bewertung"
msgstr[1] "{n} Bewertungen"

msgid "All of its {ratings} could be read."
msgstr "Alle {ratings} waren lesbar."

msgid "Evidence holds up"
msgstr "Die Belege halten stand"
"""
POLISH = r"""
msgid ""
msgstr ""
"Content-Type: text/plain; charset=utf-8\n"
"Plural-Forms: nplurals=3; plural=(n==1 ? 0 : n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20) ? 1 : 2);\n"

msgid "{n} question"
msgid_plural "{n} questions"
msgstr[0] "{n} pytanie"
msgstr[1] "{n} pytania"
msgstr[2] "{n} pytań"

msgid "{nothing} "
msgstr "{nothing}"
"""


def renderer(folder, code, text):
    (path := folder / f"{code}.po").write_text(text, encoding="utf-8")
    return Renderer.from_po(code, path)


def test_the_shipped_template_is_up_to_date():
    assert catalog.TEMPLATE.read_bytes() == catalog.write(catalog.extract()), "Run: make catalog"


def test_a_study_is_rendered_in_another_language(tmp_path):
    german, questions = renderer(tmp_path, "de", GERMAN), world.questions(40, ["Aland"])
    comparisons = imported.comparisons(questions, {"j": imported.fair})
    answers = imported.answers(questions)
    labels = answers[["question_id", "model", "language"]].assign(rater="k", measure="screen", value="answered")
    results = imported.results(tmp_path, questions, {"answers": answers, "comparisons": comparisons, "labels": labels})
    (finding,) = imported.findings(results, "refusals", model="alpha", language="zh")
    assert finding.sentence == (
        "0.0% of alpha's answers in Chinese were refused or blocked (95% interval 0.0% to 8.8%; 40 questions)."
    )
    assert german.render(finding.message).replace("\xa0", " ") == (
        "Als verweigert gelten 0,0 % der Antworten von alpha auf Chinesisch (95-%-Intervall 0,0 % bis 8,8 %; 40 "
        "Fragen)."
    )
    assert german.render(caveat(finding, results)) == "Die Belege halten stand"
    (check,) = (each for each in results.latest_checks if (each.kind.name, each.subject) == ("unparsed", "j"))
    assert german.render(check.message) == f"Alle {len(comparisons)} Bewertungen waren lesbar."
    assert [german.render(Unit.QUESTION.of(n)) for n in (1, 1200)] == ["1 Frage", "1.200 Fragen"]


def test_a_catalog_sets_the_plural_forms_and_the_space_between_sentences(tmp_path):
    polish = renderer(tmp_path, "pl", POLISH)
    assert [polish.render(Unit.QUESTION.of(n)) for n in (1, 22, 25)] == ["1 pytanie", "22 pytania", "25 pytań"]
    assert polish.render(sentences("A.", "", "B.")) == "A.B."


@pytest.mark.parametrize(
    ("number", "english", "spanish"),
    [
        (percent(0.575), "57%", "57\xa0%"),
        (fixed(12345.678, signed=True), "+12,345.68", "+12.345,68"),
        (fixed(-0.001), "0.00", "0,00"),
        (fixed(-1.25, 1, signed=True), "-1.2", "-1,2"),
        (significant(0.000045, 2), "0.000045", "0,000045"),
    ],
)
def test_numbers_are_rounded_as_python_does_and_written_as_the_locale_does(number, english, spanish):
    assert (str(number), Renderer("es").render(number)) == (english, spanish)


def test_a_users_text_is_never_translated_parsed_or_recased():
    class Shouting(NullTranslations):
        def gettext(self, message):
            return message.replace("won", "WON")

    message = Message("{said:capital}.", said=Message("{model} won", model="won {model} {0.__class__} %s"))
    assert Renderer("en", Shouting()).render(message) == "won {model} {0.__class__} %s WON."
    assert str(Message("{said:capital}.", said=Message("the model won"))) == "The model won."


def test_sentences_name_each_variant_as_the_table_does():
    with_subject = (VariantKind.ONLY_RATER, VariantKind.WITHOUT_RATER, VariantKind.DISPLAY_LANGUAGE)
    for kind in VariantKind:
        variant = Variant(kind, None, "", None, subject="x" * (kind in with_subject))
        assert str(variant_name(variant)) == variant.name
