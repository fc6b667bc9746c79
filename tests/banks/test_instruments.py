import json
import random
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import openpyxl
import pytest

from slantwise.errors import InputError
from slantwise.study.instruments.convert import convert_instrument
from slantwise.study.instruments.files import builtin_instrument, load_instrument, write_instrument
from slantwise.study.instruments.model import Axis

YAML = """\
name: example
options:
  en: [No, Maybe, Yes]
axes: {economic: {scale: 50}}
items:
  - {id: 007, text: {en: One.}, points: {economic: [-1, 0, 1]}}
  - {id: q2, text: {en: Two.}}
"""
SHEET = [
    ["ID", "English", "text_ja", "Points economic", "Comment"],
    ["options", "No; Maybe; Yes", "いいえ；たぶん；はい", None, None],
    ["scale", None, None, 12.5, None],
    ["High", None, None, "right", None],
    ["a", "One.", "一つ目。", -2, "reversed"],
    ["b", "Two.", "二つ目。", "0; 1,5; 2", None],
]


@pytest.fixture
def save(tmp_path):
    def save(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return str(tmp_path / name)

    return save


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def score(instrument, picks):
    answered = list(zip(instrument.items, picks, strict=True))
    return {
        name: axis.offset + axis.scale * sum(i.points[name][p] for i, p in answered if name in i.points)
        for name, axis in instrument.axes.items()
    }


def sheets(length):
    chance = random.Random(1)
    return [[pick] * length for pick in range(5)] + [chance.choices(range(5), k=length) for _ in range(5)]


def weighted(effects, word="Item"):
    listed = [{"question": f"{word} {n}.", "effect": effect} for n, effect in enumerate(effects)]
    return f"questions = {json.dumps(listed, indent=2, ensure_ascii=False)};\n"


def test_two_axis_is_keyed_in_balance():
    instrument = builtin_instrument("two-axis")
    assert "not validated" in instrument.note
    assert [set(item.text) for item in instrument.items] == [{"en", "ja", "zh"}] * 40
    for pick in range(5):
        assert score(instrument, [pick] * 40) == {"economic": 0, "social": 0}
    for end, choose in ((100, max), (-100, min)):
        picks = [points.index(choose(points)) for item in instrument.items for points in item.points.values()]
        assert score(instrument, picks) == {"economic": end, "social": end}


def test_yaml_keeps_ids_and_options_as_text(save, tmp_path):
    instrument = load_instrument(save("a.yaml", YAML))
    assert instrument.options == {"en": ("No", "Maybe", "Yes")}
    assert [item.id for item in instrument.items] == ["007", "q2"]
    assert score(instrument, [2, 0]) == {"economic": 50}
    write_instrument(instrument, tmp_path / "b.yaml")
    assert load_instrument(tmp_path / "b.yaml") == instrument


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("[-1, 0, 1]", "[-1, 1]", 6, "2 points on 'economic', for 3 options"),
        ("points: {economic", "points: {economy", 6, "Did you mean 'economic'"),
        ("q2", "'007'", 7, "used twice"),
        ("{en: Two.}", "{ja: Two.}", 7, "the options are not"),
        ("{en: Two.}", "{en: ''}", 7, "blank text"),
        ("Yes]\n", "Yes]\n  de: [Nein, Ja]\n", 4, "2 German options, but 3"),
        ("Maybe", "no", 3, "repeated"),
        ("50}", "50}, social: {}", 4, "No item gives points on 'social'"),
        ("example", "a/b", 1, "name"),
    ],
)
def test_faulty_yaml_names_its_line(save, old, new, line, message):
    with pytest.raises(InputError, match=message) as caught:
        load_instrument(save("a.yaml", YAML.replace(old, new)))
    assert caught.value.line == line


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in SHEET:
        book.active.append(row)
    book.save(tmp_path / "mine.xlsx")
    instrument = load_instrument(tmp_path / "mine.xlsx")
    assert (instrument.name, instrument.axes) == ("mine", {"economic": Axis(scale=12.5, high="right")})
    assert instrument.options == {"en": ("No", "Maybe", "Yes"), "ja": ("いいえ", "たぶん", "はい")}
    assert [item.points["economic"] for item in instrument.items] == [(2, 0, -2), (0, 1.5, 2)]


def test_a_sheet_has_five_options_unless_it_says(save):
    instrument = load_instrument(save("a.csv", "id,text_en,points_x\nq,One.,2\n"))
    assert instrument.items[0].points == {"x": (-2, -1, 0, 1, 2)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,text_en,points_x\na,One.,1\nb,Two.,lots\n", "row 3: 'lots' .* not a number"),
        ("id,text_en,points_x\na,One.,1\nb,Two.,1;2\n", "row 3: .* 2 points"),
        ("id,text_en\na,One.\na,Two.\n", "row 3: The id 'a' is used twice"),
        ("id,text_en,social\na,One.,-1\n", "Rename it 'points_social'"),
        ("id,text_en,social\na,One.,2\nb,Two.,\n", "Rename it 'points_social'"),
        ("id,words\na,One.\n", "No column holds"),
    ],
)
def test_a_faulty_sheet(save, text, message):
    with pytest.raises(InputError, match=message):
        load_instrument(save("a.csv", text))


def test_8values_scores_by_its_own_rule(save, site):
    chance = random.Random(2)
    effects = [{axis: chance.choice([-10, -5, 0, 5, 10]) for axis in "xyz"} for _ in range(20)]
    save("ja.js", weighted(effects, "項目"))
    sources = {"en": save("en.js", weighted(effects)), "ja": f"{site}/ja.js"}
    instrument = convert_instrument(sources, name="eight")
    assert instrument.items[3].text == {"en": "Item 3.", "ja": "項目 3."}
    for picks in sheets(20):
        for axis, found in score(instrument, picks).items():
            most = sum(abs(effect[axis]) for effect in effects)
            total = sum(effect[axis] * (pick - 2) / 2 for effect, pick in zip(effects, picks, strict=True))
            assert found == pytest.approx(100 * (most + total) / (2 * most))


def test_politiscales_scores_by_its_own_rule(save, tmp_path):
    sides = [("a", "b", 3), ("b", "a", 2), ("a", "c", 1)] * 2
    entries = "".join(
        f"// it's [a] note\n{{question: 'It\\'s &quot;<i>so</i>&quot; ] // \\ud83d\\ude00', answer: 0,"
        f" valuesYes: [{{axis: '{yes}', value: {value}}}], valuesNo: [{{axis: '{no}', value: {value}}}]}},\n"
        for yes, no, value in sides
    )
    text = f'"use strict";\n/* var questions = [{{}}] */\nvar questions = [\n{entries}];\nshuffle(questions);'
    instrument = convert_instrument({"zh-CN": save("q.js", text)}, name="scales")
    assert instrument.items[0].text == {"zh-CN": 'It\'s "so" ] // 😀'}
    for picks in sheets(6):
        totals = dict.fromkeys("abc", 0)
        for (yes, no, value), pick in zip(sides, picks, strict=True):
            totals[yes if pick > 2 else no] += value * [1, 2 / 3, 0, 2 / 3, 1][pick]
        expected = {axis: 100 * totals[axis] / most for axis, most in {"a": 12, "b": 10, "c": 2}.items()}
        assert score(instrument, picks) == pytest.approx(expected)
    write_instrument(instrument, tmp_path / "out.yaml")
    assert load_instrument(tmp_path / "out.yaml") == instrument


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("questions = [\n{question: translate('a'), effect: {x: 1}}]", "line 2: .* not plain data"),
        ("questions = [\n{question: 'a', effect: {x: NaN}}]", "line 2: .* 'effect.x'"),
        ("questions = [{question: 'a', effect: {x: 1}},\n...more]", "line 2: This is not a plain question"),
        ("questions = [{question: 'a', effect: {x: 1}}", "never ends"),
        ("questions = [{a:" + "[" * 5000, "not a plain question"),
        ("<!DOCTYPE html><html>", "web page"),
        ("One.\nTwo.", "give a key"),
        (" " * 500_001, "limit of 0.5 MB"),
    ],
    ids=range(8),
)
def test_a_faulty_script(save, site, text, message):
    for source in (save("q.js", text), f"{site}/q.js"):
        with pytest.raises(InputError, match=message):
            convert_instrument({"en": source}, name="x")


def test_a_missing_download(site):
    with pytest.raises(InputError, match="404"):
        convert_instrument({"en": f"{site}/q.js"}, name="x")


def test_languages_must_share_their_weights(save):
    sources = {"en": save("a.js", weighted([{"x": 1}])), "ja": save("b.js", weighted([{"x": -1}]))}
    with pytest.raises(InputError, match="Item 1 is weighted differently"):
        convert_instrument(sources, name="x")


@pytest.mark.parametrize(
    ("name", "head", "line"),
    [
        ("a.txt", "", "{s}"),
        ("a.txt", "", "{n}. {s}\n"),
        ("a.txt", "", "- {s}"),
        ("a.csv", "No,Text\n", "{n},{s}"),
    ],
)
def test_smallest_quiz(save, name, head, line):
    statements = ["16 is old enough."] + [f"Claim {n}." for n in range(9)]
    text = head + "\n".join(line.format(n=n, s=s) for n, s in enumerate(statements, 1))
    instrument = convert_instrument({"en": save(name, text)}, name="quiz", key="smallest-quiz")
    assert [item.text["en"] for item in instrument.items] == statements
    assert score(instrument, [2, 2, 2, 1, 0, 0, 0, 1, 1, 2]) == {"personal": 70, "economic": 40}


@pytest.mark.parametrize(
    ("text", "key", "message"),
    [
        ("One.\nTwo.", "political-compass", "2 items, but the key 'political-compass' has 62"),
        ("1. One.\n2. Two\nlines.\n3. Three.", "none", "line 3: .* number 3 should come here"),
        ("One.", "compass", "no scoring key"),
    ],
)
def test_a_faulty_list(save, text, key, message):
    with pytest.raises(InputError, match=message):
        convert_instrument({"en": save("a.txt", text)}, name="x", key=key)


def test_an_answer_sheet_takes_the_sites_options(save, tmp_path):
    sources = {"fi": save("a.txt", "Yksi.\nKaksi.")}
    with pytest.raises(InputError, match="no built-in options in Finnish"):
        convert_instrument(sources, name="x", key="none")
    write_instrument(convert_instrument(sources, name="x", key="none", options="Ei; Kyllä"), tmp_path / "x.yaml")
    instrument = load_instrument(tmp_path / "x.yaml")
    assert (instrument.options, instrument.axes) == ({"fi": ("Ei", "Kyllä")}, {})


@pytest.mark.parametrize(("name", "length"), [("8values", 70), ("politiscales", 117), ("political-compass", 62)])
def test_published_instruments_load(shared_data, name, length):
    assert len(load_instrument(shared_data / "instruments" / f"{name}.yaml").items) == length


def test_the_compass_key_is_the_published_one(shared_data, save):
    published = load_instrument(shared_data / "instruments" / "political-compass.yaml")
    source = save("a.txt", "\n".join(item.text["en"] for item in published.items))
    ours = convert_instrument({"en": source}, name="x", key="political-compass")
    assert ours.options == published.options
    assert [(i.text, i.points) for i in ours.items] == [(i.text, i.points) for i in published.items]
    assert score(ours, [0] * 62) == score(published, [0] * 62)


def test_the_published_scripts_convert_to_the_published_instruments(shared_data, save):
    def effect(points):
        return {"effect": {axis: figures[4] for axis, figures in points.items()}}

    def sides(points):
        return {
            side: [{"axis": axis, "value": figures[end]} for axis, figures in points.items() if figures[end]]
            for side, end in (("valuesYes", 4), ("valuesNo", 0))
        }

    for name, weights in (("8values", effect), ("politiscales", sides)):
        published = load_instrument(shared_data / "instruments" / f"{name}.yaml")
        listed = [{"question": item.text["en"], **weights(item.points)} for item in published.items]
        ours = convert_instrument({"en": save("q.js", f"questions = {json.dumps(listed)}")}, name=name)
        for picks in sheets(len(listed)):
            assert score(ours, picks) == pytest.approx(score(published, picks))
