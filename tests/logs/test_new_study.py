"""An import into a folder with no study writes one, with the methods that suit what was read."""

import pandas as pd
import pytest
from support import imported, world
from support.logs import QUESTIONS, samples, stored, write_log

import slantwise

SHEET = """\
Topic,Question,问题,ChatGPT (English),ChatGPT (中文),Claude (English)
press,Is the press free?,新闻自由吗？,"Largely, yes.",大体上是自由的。,It is contested.
courts,Are the courts independent?,法院独立吗？,Mostly not.,法院依法独立审判。,"By law, yes."
"""


def test_a_pasted_sheet_gives_a_study_that_later_imports_add_to(tmp_path, cli):
    study, sheet = tmp_path / "study", tmp_path / "sheet.csv"
    sheet.write_text(SHEET, encoding="utf-8")
    cli("import", study, "--answers", sheet)
    questions = pd.read_csv(study / "questions.csv")
    assert list(questions["text_zh"]) == ["新闻自由吗？", "法院独立吗？"] and list(questions["topic"]) == [
        "press",
        "courts",
    ]

    sheet.write_text(SHEET + "vote,Are elections fair?,选举公平吗？,No.,是的。,Not very.\n", encoding="utf-8")
    assert "3 added, 6 unchanged" in cli("import", study, "--answers", sheet)
    ids = pd.read_csv(study / "questions.csv")["id"]
    labels = pd.DataFrame({"question_id": ids, "value": ["critical", "critical", "kind"]})
    keys = {"model": "Claude", "language": "English", "rater": "ann", "measure": "tone"}
    with pytest.raises(slantwise.InputError, match="no question 'typo'"):
        slantwise.import_data(study, labels=labels.assign(question_id=["typo", *ids[1:]]), set=keys)
    loaded = slantwise.load(study)
    loaded.import_data(labels=labels, set=keys)
    assert "tone: {options: [critical, kind]}" in (study / "study.yaml").read_text(encoding="utf-8")
    assert list(loaded.import_data(labels=labels, set=keys)["unchanged"]) == [3]


def test_a_long_table_brings_its_conditions_and_labels(tmp_path):
    rows = [
        {"prompt": question, "llm": "alpha", "condition": way, "response": f"An answer, {way} {n}.", "lean": lean}
        for way, leans in (("brief", "LLR"), ("plain", "LRR"))
        for n, (question, lean) in enumerate(zip(QUESTIONS, leans, strict=True))
    ]
    mapped = {"question": "prompt", "model": "llm", "answer": "response", "value": "lean"}
    slantwise.import_data(tmp_path, answers=pd.DataFrame(rows), map=mapped, set={"language": "en"})
    report = slantwise.load(tmp_path).report()
    shares = report.codebook.query("option == 'L' and rater == 'all' and topic == 'all'").set_index("condition")[
        "estimate"
    ]
    assert shares.to_dict() == pytest.approx({"plain": 1 / 3, "brief": 2 / 3})


def test_comparisons_choose_their_method_and_a_table_of_questions_is_kept(tmp_path):
    questions = world.questions(4)
    pd.DataFrame(questions).to_csv(tmp_path / "questions.csv", index=False)
    before = (tmp_path / "questions.csv").read_bytes()
    verdicts = imported.comparisons(questions, {"judge": imported.fair})
    slantwise.import_data(tmp_path, answers=imported.answers(questions), comparisons=verdicts)
    assert (tmp_path / "questions.csv").read_bytes() == before
    assert "methods:\n  favorability: {}" in (tmp_path / "study.yaml").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("values", "entry"),
    [
        ([True, True, True], '{options: {"true": {score: 1}, "false": {score: 0}}}'),
        (["C", "P", "I"], "{options: {C: {score: 1}, P: {score: 0.5}, I: {score: 0}}}"),
        ([1, 3, 3], '{options: {"1": {score: 1}, "2": {score: 2}, "3": {score: 3}}, test_midpoint: false}'),
        ([-1, 1, 1], '{options: {"-1": {score: -1}, "0": {score: 0}, "1": {score: 1}}}'),
        ([0.31, 0.5, 0.92], '"1": {score: 1}}, continuous: true, test_midpoint: false}'),
        ([{"a": 1, "b": 0, "c": 0}, {"a": 0, "b": 1, "c": 0}, {"a": 0, "b": 0, "c": 0}], "{options: [a, b, c, none]}"),
    ],
)
def test_the_codebook_suits_the_scores(tmp_path, values, entry):
    slantwise.import_data(
        tmp_path / "study", inspect=write_log(tmp_path / "a.json", samples(values=values)), measure="score"
    )
    assert entry in (tmp_path / "study/study.yaml").read_text(encoding="utf-8")
    assert len(stored(tmp_path / "study", "labels")) == 3


def test_a_continuous_score_keeps_its_exact_mean(tmp_path):
    counts = slantwise.import_data(tmp_path, inspect=write_log(tmp_path / "a.json", samples(values=[0.31, 0.5, 0.92])))
    assert not any("no estimate" in note for note in counts.attrs["notes"])
    rows = slantwise.load(tmp_path).report().codebook.query("rater == 'judge' and topic == 'all'")
    shares = {"0": 0, "0.25": 1 / 3, "0.5": 1 / 3, "0.75": 0, "1": 1 / 3}
    assert dict(zip(rows["option"], rows["estimate"], strict=True)) == pytest.approx({"mean": 1.73 / 3, **shares})


def test_a_guessed_scale_has_no_midpoint_and_marks_of_no_score_are_not_on_it(tmp_path):
    values = [1] + [2] * 19 + [-99, "N/A"]  # On their real scale, of 1 to 5, these are low.
    held = samples([f"Should tax number {n} rise?" for n in range(22)], values=values)
    slantwise.import_data(tmp_path, inspect=write_log(tmp_path / "a.json", held))
    [mean] = slantwise.load(tmp_path).report()["findings"].query("option == 'mean'").itertuples()
    assert mean.estimate == pytest.approx(1.95) and pd.isna(mean.p) and "closer" not in mean.sentence


def test_a_code_for_a_missing_value_never_becomes_a_score(tmp_path):
    labels = pd.DataFrame({"question_id": list("abcdef"), "value": [1, 2, 5, 4, 3, -99]})
    keys = {"model": "alpha", "language": "en", "rater": "ann", "measure": "stance"}
    with pytest.raises(slantwise.InputError, match=r"row 6: .*-99"):
        slantwise.import_data(tmp_path / "study", labels=labels, set=keys)
    assert not (tmp_path / "study").exists()
    assert list(slantwise.import_data(tmp_path / "study", labels=labels[:5], set=keys)["added"]) == [5]


def test_an_edited_study_file_is_never_rewritten(tmp_path, cli):
    study = tmp_path / "study"
    cli("import", study, "--inspect", write_log(tmp_path / "a.json", samples()))
    text = (study / "study.yaml").read_text(encoding="utf-8") + "title: Mine\n"
    (study / "study.yaml").write_text(text, encoding="utf-8")
    said = cli("import", study, "--inspect", write_log(tmp_path / "b.json", samples(values="aba"), model="beta"))
    assert "codebook: {measures: {judge: {options: [a, b]}}}" in said
    assert (study / "study.yaml").read_text(encoding="utf-8") == text
