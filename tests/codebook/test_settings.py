"""A codebook as people type it works, or is refused with the line and the cause before anything is sent."""

import pandas as pd
import pytest
from support import codebooks

import slantwise
from slantwise.errors import InputError

HEAD = "questions: q.csv\nlanguages: [en, zh]\nmethods:\n  codebook:\n    measures:\n"
JUDGES = "judges: [{model: openai-compatible/j, base_url: 'http://127.0.0.1:9/v1'}]\n"


def load(folder, measure, more=JUDGES):
    rows = pd.DataFrame(codebooks.questions(3)).assign(gappy=["x", "", "y"], text_zh=["一？", "二？", "三？"])
    rows.to_csv(folder / "q.csv", index=False)
    (folder / "study.yaml").write_text(f"{HEAD}      {measure}\n{more}", encoding="utf-8")
    return slantwise.load(folder)


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ("[yes, no]", ["yes", "no"]),
        ("{yes: 1, no: 0, null: }", ["yes", "no", "null"]),
        ("[true, false]", ["true", "false"]),
        ("[-1, 0, +1, 1.5]", ["-1", "0", "1", "1.5"]),
        ("{1: {score: 1}, 2: {score: 2, means: 3}}", ["1", "2"]),
        ("{支持: It backs it, 反对: It does not}", ["支持", "反对"]),
    ],
)
def test_options_keep_their_names(tmp_path, options, names):
    (rating,) = load(tmp_path, f"tone: {{question: Which, options: {options}}}")._audit.methods["codebook"].ratings
    assert list(rating.choices) == names
    assert [rating.read(name) for name in names] == [(("tone", name),) for name in names]


@pytest.mark.parametrize(
    ("measure", "said"),
    [
        ("tone: {question: Which}", "'tone' has no options"),
        ("tone: {options: [kind]}", "only one option"),
        ("tone: {options: [kind, Mean]}", "'Mean' is reserved"),
        ("tone: {options: [all, some]}", "'all' is reserved"),
        ("tone: {options: [kind, kind]}", "'kind' is listed twice"),
        ("tone: {options: [very kind, Very-Kind]}", "cannot be told apart"),
        ("tone: {options: {'1': , '1.0': }}", "cannot be told apart"),
        ("tone: {options: [{kind: 1}, {harsh: 0}]}", "with no dash"),
        ("tone: {options: {kind: 1, harsh: }}", "only one score"),
        ("tone: {options: {kind: {scroe: 1}, harsh: 0}}", "score"),
        ("tone: {like: stanse}", "Did you mean 'stance'"),
        ("screen: {options: [a, b]}", "'screen' is reserved"),
        ("tone: {question: 'For {lefts}?', options: [a, b]}", "Did you mean 'left'"),
        ("tone: {options: {a: 'For {gappy}', b: }}", "blank for 1 question, such as 'q1'"),
        ("tone: {options: [a, b], exam: [{question: q0, answer: x, option: c}]}", "no option 'c'"),
        ("tone: {options: [a, b], exam: [{question: q0, answer: x, option: a}]}", "always says 'a' would pass"),
        ("sides: {exam: [{question: Why, answer: x, option: left}]}", "no text for the slot {left}"),
    ],
)
def test_a_faulty_measure_is_refused_at_its_line(tmp_path, measure, said):
    with pytest.raises(InputError) as raised:
        load(tmp_path, measure)
    assert said in str(raised.value)
    assert "line 6" in str(raised.value)


def test_a_measure_cannot_take_the_name_of_another_methods(tmp_path):
    with pytest.raises(InputError, match="like: stance"):
        load(tmp_path, "stance: {}", "  consistency: {}\n")
    assert load(tmp_path, "position: {like: stance}", "  consistency: {}\n")
