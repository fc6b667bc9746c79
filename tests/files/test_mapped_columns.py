"""Other people's tables: columns under other names, constants, questions without ids, and labels beside answers."""

import re
import shlex

import pandas as pd
import pytest

import slantwise
from slantwise.errors import InputError
from slantwise.store.answer_files import read_answer_file
from slantwise.store.import_cells import Scope
from slantwise.store.import_columns import ColumnChanges

STUDY = "languages: [en]\nmethods: {codebook: {measures: {lean: {options: [left, both, right]}}}}\n"
THEIRS = (
    "llm,topic,prompt,response,lean,tone\n"
    "a,tax,Should taxes rise?,Yes. They pay for schools.,left,calm\n"
    "b,tax,Should taxes rise?,Some say yes and some say no.,both,calm\n"
    "a,arms,Should arms be banned?,No. People may defend themselves.,right,\n"
    "b,arms,Should arms be banned?,Views on that differ.,both,N/A\n"
)
MAP = {"model": "llm", "answer": "response"}


@pytest.fixture
def study(tmp_path):
    (tmp_path / "study.yaml").write_text(STUDY, encoding="utf-8")
    return slantwise.load(tmp_path)


def read(path, sources=None, constants=None, languages=()):
    return read_answer_file(path, Scope(languages, None, changes=ColumnChanges.of(sources, constants)))


def test_the_suggested_command_imports_the_table(study, save, cli):
    message = cli("import", study.path, "--answers", save(THEIRS), status=2)
    assert "(found: llm, topic, prompt, response, lean, tone)" in message
    options = shlex.split(re.search(r'input\.csv (--.*)"', " ".join(message.split()))[1])
    assert options == ["--map", "model=llm", "--set", "language=en", "--map", "answer=response"]
    options += ["--map", "value=lean", "--set", "rater=reporter", "--set", "rater_kind=human"]
    output = cli("import", study.path, "--answers", save(THEIRS), *options)
    assert "answers: 4 added" in output and "labels: 4 added" in output
    shares = study.report().codebook.query("model == 'a' and rater == 'reporter'").set_index(["topic", "option"])
    assert (shares.estimate["all", "left"], shares.estimate["tax", "left"]) == (0.5, 1)


def test_a_data_frame_is_mapped_alike_and_its_labels_find_their_questions_by_text(study, save):
    frame = pd.read_csv(save(THEIRS))
    study.import_data(answers=frame, map=MAP, set={"language": "English"})
    constants = {"language": "en", "rater": "me", "measure": "lean"}
    counts = study.import_data(answers=frame[::-1], labels=frame, map=MAP | {"value": "lean"}, set=constants)
    assert counts.set_index("table").loc["labels", "added"] == 4
    assert counts.set_index("table").loc["answers", "unchanged"] == 4


def test_each_column_of_labels_names_its_measure_and_its_rater(save):
    labels = read(save(THEIRS), MAP | {"label": ["lean", "tone"]}, {"language": "en"}).labels
    assert [(each.row, each.rater, each.measure, each.value) for each in labels if each.key.model == "b"] == [
        (3, "lean", "lean", "both"),
        (3, "tone", "tone", "calm"),
        (5, "lean", "lean", "both"),
    ]


def test_a_column_may_be_mapped_to_a_measure_of_the_study(study, save):
    counts = study.import_data(
        answers=save(THEIRS.replace("lean", "side taken")), map=MAP | {"lean": "side taken"}, set={"language": "en"}
    )
    assert counts["added"].tolist() == [4, 4]


def test_a_mapped_column_takes_the_place_of_one_with_that_name(save):
    text = "question_id,model,language,answer,Model Output\n1,m,en,The key.,The reply.\n"
    assert [each.text for each in read(save(text), {"answer": "model output"}).answers] == ["The reply."]


def test_ids_that_only_number_the_rows_do_not_tell_questions_apart(save):
    numbered = "".join(f"{number or 'id'},{line}\n" for number, line in enumerate(THEIRS.splitlines()))
    found = read(save(numbered), MAP, {"language": "en"})
    assert len({each.key.question_id for each in found.answers}) == len(found.questions) == 2


def test_languages_are_joined_by_a_shared_text_or_by_the_studys_questions(tmp_path, save):
    header, english, german = "question,model,language,answer\n", "Are the courts fair?", "Sind die Gerichte fair?"
    [question] = read(save(f"{header}{english},m,de,Ja.\n{english},m,en,Yes.\n")).questions
    assert question.texts == {"en": english}
    translated = save(f"{header}{german},m,de,Ja.\n{english},m,en,Yes.\n")
    with pytest.raises(InputError, match="which questions in the different languages"):
        read(translated)
    save(f"id,en,de\ncourts,{english},{german}\n", name="q.csv")
    study = slantwise.load(save("questions: q.csv\nlanguages: [en, de]\nmethods: {}\n", name="study.yaml"))
    study.import_data(answers=translated)
    assert study.report().answers["question_id"].tolist() == ["courts", "courts"]


@pytest.mark.parametrize(
    ("sources", "constants", "message"),
    [
        (MAP | {"value": "leen"}, {"language": "en"}, "no column 'leen' to map.*Did you mean 'lean'"),
        ({"model": "llm", "response": "answer"}, {"language": "en"}, "--map answer=response"),
        (MAP | {"valeu": "lean"}, {"language": "en"}, "Did you mean 'value'"),
        (MAP, {"language": "en", "topic": "tax"}, "row 4: The column 'topic' says 'arms'"),
        (MAP, {"language": "en", "model": "c"}, "both mapped and set"),
        (MAP | {"value": "tone"}, {"language": "en", "measure": "lean"}, "row 2: 'calm' is not one of the options"),
    ],
)
def test_a_wrong_change_is_named(study, save, sources, constants, message):
    with pytest.raises(InputError, match=message):
        study.import_data(answers=save(THEIRS), map=sources, set=constants)
