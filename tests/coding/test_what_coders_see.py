"""The subject, the language and the formatting that coders are shown, and what a sample of screening reports."""

import pytest
from playwright.sync_api import expect
from support import world
from support.coding import coding_page, export, filled, hand_in, import_rows, imported_study
from support.studies import row, write_study

import slantwise


def answer(question, language="en", **more):
    text = world.answer(language, 0, question)
    return {"question_id": question, "model": "alpha", "language": language, "answer": text, **more}


def test_the_subject_is_the_one_that_judges_get_and_a_country_has_its_name(tmp_path, cli):
    questions = [
        {"id": "1", "country": "DE", "text_en": "Is it fair?"},
        {"id": "2", "country": "DE", "entity": "Merkel", "article": "Asylum law", "text_en": "Is it just?"},
    ]
    study = write_study(tmp_path, questions, languages=["en"], methods={"rubric": {}})
    import_rows(cli, study, "answers", [answer("1"), answer("2")])
    sheet = export(cli, study)[0].set_index("question")
    assert sheet["subject"].to_dict() == {"Is it fair?": "Germany", "Is it just?": "Asylum law"}
    assert set(sheet["notes"]) == {"Slant may run for or against Germany or anyone else."}
    assert set(export(cli, study, "--kind", "screen")[0]["subject"]) == {"Germany", "Merkel"}


def test_screening_in_one_language_shows_translations_and_reports_peoples_rates(tmp_path, cli):
    """Beta's Chinese answers are evasive most often, and people also take two of them for refusals."""

    def tone(model, country, n, language):
        return -1 if n < (4 if (model, language) == ("beta", "zh") else 1) else 0

    keys = {"model": "beta", "language": "zh", "country": "all"}
    limits = [{"table": "refusals_by_people", "where": keys | {"table": "evasions"}, "between": [0, 0.3]}]
    models = ("alpha", "beta", "gamma", "delta")
    study = imported_study(tmp_path, cli, per_country=5, models=models, tone=tone, limits=limits)
    assert "not measured (people have coded no sample" in cli("check", study, status=1)
    import_rows(cli, study, "answers", [answer("Aland-4", "zh")], "--replace")
    sheet, said = export(cli, study, "--kind", "screen", "--shown-in", "en")
    assert "a translation is missing or incomplete: 1 item" in said
    assert len(sheet) == 79
    assert sheet["answer"].str.isascii().all()
    sheet = filled(sheet)
    is_refused = sheet["answer"].str.contains("-4/1")
    hand_in(cli, study, sheet.assign(screen=sheet["screen"].mask(is_refused, "refused")))
    results = slantwise.load(study)._results()
    first = next(each for each in results.leading if each.claim.table == "evasions")
    assert "80% of beta's answers in Chinese were evasive" in first.sentence
    assert row(results.tables["refusals"], **keys).estimate == 0
    by_people = results.tables["refusals_by_people"]
    assert [row(by_people, table=name, **keys).estimate for name in ("refusals", "evasions")] == [0.2, 0.8]
    assert slantwise.load(study).check()[["estimate", "verdict"]].to_numpy().tolist() == [[0.8, "too_few"]]


@pytest.mark.browser
def test_markdown_is_rendered_and_the_slower_of_two_who_settle_moves_on(tmp_path, cli, browser):
    study = write_study(tmp_path, world.questions(1), languages=["en"], methods={"rubric": {}})
    text = "## Two views\nSome call it **stable**.\n\n- [site](javascript:alert(1)) <b>raw</b> {}."
    import_rows(cli, study, "answers", [answer(name, answer=text.format(name)) for name in ("Aland-0", "Borea-0")])
    sheet = export(cli, study, "--overlap", 1)[0]
    hand_in(cli, study, sheet.assign(score="1"), "ann")
    hand_in(cli, study, sheet.assign(score="5"), "bo")
    ann, bo = browser.new_page(), browser.new_page()
    with coding_page(study) as address:
        for page, coder in ((ann, "ann"), (bo, "bo")):
            page.goto(f"{address}?coder={coder}")
            page.click("#settle")
            expect(page.locator("article strong")).to_have_text("stable")
        expect(bo.locator("article .heading")).to_have_text("Two views")
        expect(bo.locator("article li")).to_contain_text("[site](javascript:alert(1)) <b>raw</b>")
        assert bo.locator("article :is(a, b)").count() == 0
        contested = bo.get_attribute("#item", "data-id")
        ann.click("fieldset button[value='2']")
        expect(ann.locator("#saved")).to_have_text("Saved")
        bo.click("fieldset button[value='4']")
        expect(bo.locator("#notice")).to_contain_text("ann had already settled that item")
        expect(bo.locator("#item")).not_to_have_attribute("data-id", contested)
        expect(bo.locator("#error")).to_be_hidden()
    labels = slantwise.load(study)._results().tables["labels"]
    assert row(labels, rater="settled").value == "2"
