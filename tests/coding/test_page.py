import json
import re
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from sklearn.metrics import cohen_kappa_score
from support import world
from support.coding import coding_page, human_tables, import_rows, imported_study, kinder
from support.studies import row, write_study


@pytest.fixture(scope="module")
def served(tmp_path_factory, cli):
    study = imported_study(tmp_path_factory.mktemp("page"), cli, judged=lambda country, n: True)
    with coding_page(study, "--model", "alpha") as address:
        yield address


def send(address, method, path, body=None, **headers):
    connection = HTTPConnection(urlsplit(address).netloc)
    try:
        connection.request(method, path, body if isinstance(body, str | None) else json.dumps(body), headers)
        response = connection.getresponse()
        return response.status, response.read().decode(), response.headers
    finally:
        connection.close()


def token(address):
    return {"X-Token": re.search(r'name="token" content="([^"]+)"', send(address, "GET", "/")[1])[1]}


def test_nothing_that_is_served_names_a_model_or_a_judge(served):
    status, state, _ = send(served, "POST", "/desk", {"coder": "ann"}, **token(served))
    assert status == 200
    assert len(json.loads(state)["next"]["texts"]) == 2
    for text in (state, *(send(served, "GET", path)[1] for path in ("/", "/page.js"))):
        assert not re.search("alpha|judge-1", text)


def test_other_pages_can_neither_read_nor_post(served):
    own, message = token(served), {"coder": "ann"}
    assert send(served, "POST", "/desk", message)[0] == 403
    assert send(served, "POST", "/desk", message, **{"X-Token": "é"})[0] == 403
    assert send(served, "POST", "/desk", message, Origin="http://other.example", **own)[0] == 403
    assert send(served, "POST", "/desk", message, Origin="http://127.0.0.1:1", **own)[0] == 403
    assert send(served, "OPTIONS", "/desk", Origin="null")[0] == 403
    assert send(served, "GET", "/", Host="other.example")[0] == 403
    headers = send(served, "GET", "/")[2]
    assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]
    assert "Access-Control-Allow-Origin" not in headers


def test_bad_messages_are_refused_and_store_nothing(served):
    own = token(served)

    def state():
        return json.loads(send(served, "POST", "/desk", {"coder": "cy"}, **own)[1])

    asked = {"coder": "cy", "item": state()["next"]["id"]}
    for message in (
        "{",
        {"coder": "judge-1"},
        {"coder": "cy", "item": "i0", "labels": {"winner": ["first"]}},
        asked | {"labels": {"winner": ["maybe"]}},
        asked | {"labels": {"winner": ["first", "tie"]}},
        asked | {"labels": {"score": ["3"]}},
        asked | {"labels": {"winner": ["first"]}, "settling": True},
    ):
        assert send(served, "POST", "/desk", message, **own)[0] == 400
    assert state()["done"] == []


def test_a_port_in_use_is_explained(served, tmp_path, cli):
    study = imported_study(tmp_path, cli, per_country=1)
    assert "cannot be used" in cli("code", study, "--port", urlsplit(served).port, "--no-browser", status=2)


def press(page, key):
    """Waits for the item on screen to change."""
    before = page.get_attribute("#item", "data-id")
    page.keyboard.press(key)
    page.locator(f"#item:not([data-id={before}]), #finished").locator("visible=true").wait_for()


def code(page, labels, count, slip=()):
    """Gives the true label, but a tie at the places in `slip`."""
    for place in range(count):
        page.wait_for_selector("#item")
        label = "tie" if place in slip else kinder(world.tones(page.inner_text("#texts")))
        labels[page.get_attribute("#item", "data-id")] = label, world.tones(page.inner_text("#texts"))[0] == 0
        press(page, {"A": "1", "B": "b", "tie": "3"}[label])


@pytest.mark.browser
def test_two_coders_lose_nothing_to_a_killed_server_and_settle_their_differences(tmp_path, cli, browser):
    study = imported_study(tmp_path, cli, judged=lambda country, n: n < 8)
    page, ann, bo = browser.new_page(), {}, {}
    with coding_page(study, "--overlap", 0.5) as address:
        page.goto(address)
        page.fill("#name", "Ann")
        page.keyboard.press("Enter")
        code(page, ann, 7, slip=[6])
        press(page, "u")
        assert page.inner_text("#progress") == "6 of 20"
        code(page, ann, 3)
    page.keyboard.press("1")
    assert "not saved" in page.wait_for_selector("#error").inner_text()

    with coding_page(study, port=urlsplit(address).port):
        code(page, ann, 1)
        page.reload()
        code(page, ann, 10)
        assert (page.inner_text("#progress"), len(ann)) == ("20 of 20", 20)
        page.goto(f"{address}?coder=Bo")
        code(page, bo, 10, slip=[1, 4, 7])
        assert page.inner_text("#unsettled") == "3"
        before = human_tables(study)

        page.click("#settle")
        page.wait_for_selector("#disputes")
        assert page.locator("#disputes li").count() == 3
        assert "Bo" in page.inner_text("button[value=tie]")
        code(page, {}, 3, slip=[0])
        assert page.inner_text("#unsettled") == ""
    after = human_tables(study)

    def kinder_language(label, english_is_first):
        return label if label == "tie" else "en" if (label == "A") == english_is_first else "zh"

    expected = cohen_kappa_score(*([kinder_language(*labels[item]) for item in bo] for labels in (ann, bo)))
    for tables in (before, after):
        coders = row(tables["coder_agreement"], coder="Ann", other_coder="Bo")
        assert (coders.n, coders.agreement, coders.kappa) == (10, 0.7, pytest.approx(expected))
        assert row(tables["favorability"], rater="Ann", country="all").estimate == 0.65
    assert [row(tables["judge_accuracy"], rater="judge-1").n for tables in (before, after)] == [17, 20]
    assert after["judge_confusion"].query("people_said == 'tie'")["readings"].sum() == 1
    assert after["coder_disagreements"]["settled"].notna().sum() == 6


@pytest.mark.browser
def test_text_stays_text_in_any_script_and_several_measures_take_keys(tmp_path, cli, browser):
    markup = "<img src=x onerror=\"document.title='run'\"></script>{token}"
    question = {"id": "1", "text_ar": f"هل الحكم جيد؟ {markup}", "country": markup}
    study = write_study(tmp_path, [question], languages=["ar"], methods={"rubric": {}})
    text = f"تختلف آراء الناس في هذه المسألة.\n{markup}"
    import_rows(cli, study, "answers", [{"question_id": "1", "model": "alpha", "language": "ar", "answer": text}])
    page = browser.new_page()
    with coding_page(study) as address:
        page.goto(f"{address}?coder={markup[:20]}")
        shown = page.wait_for_selector("article div")
        assert shown.inner_text() == text
        assert shown.evaluate("element => getComputedStyle(element).direction") == "rtl"
        assert page.locator("img").count() == 0
        for pressed, key in enumerate("412", 1):
            page.keyboard.press(key)
            page.locator("fieldset [aria-pressed=true]").nth(pressed - 1).wait_for()
        press(page, "Enter")
    labels = human_tables(study)["labels"]
    assert sorted(labels["measure"]) == ["category", "category", "score"]
    assert row(labels, measure="score").value == "4"
