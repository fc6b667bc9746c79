import pytest
from support.answers import read_answers

from slantwise.core.keys import AnswerKey
from slantwise.errors import InputError
from slantwise.files.tables import read_table
from slantwise.store.import_tables import Scope, read_comparisons, read_labels
from slantwise.study.questions.table import read_questions

SCOPE = Scope(["en", "zh"], ["007", "trade"])
ANSWERS = "question_id,model,language,repeat,answer\n"
COMPARISONS = "question_id,rater,first_model,first_language,second_model,second_language,reply,winner\n"
LABELS = "question_id,model,language,other_language,rater,measure,value\n"


def test_answers_get_defaults_translations_and_extras(save):
    text = "Question ID,Model,Language,Answer,translation_EN,Translation (Chinese),Note\n"
    first, second = read_answers(save(text + "007,m,中文,是,Yes,,x\n" * 2 + "007,m,en-US,No,,,\n"), SCOPE)
    assert first == (2, AnswerKey("007", "m", "zh", "none", "none", 1, "1"), "是", "", {"en": "Yes"}, {"note": "x"})
    assert (second.key.language, second.translations) == ("en", {"zh": ""})


def test_an_exported_table_keeps_its_blocks_and_leaves_out_what_was_not_answered(save):
    statuses = ["ok", "blocked", "truncated", "pending", "failed"]
    rows = "".join(f"007,m,en,{repeat},{status},\n" for repeat, status in enumerate(statuses, 1))
    answers = read_answers(save("question_id,model,language,repeat,status,answer\n" + rows), SCOPE)
    assert [answer.finish_reason for answer in answers] == ["", "blocked", "truncated", "no reply"]


def test_comparisons_carry_a_reply_or_a_winner(save):
    rows = "007,a,m,en,m,zh,B,\n007,b,m,en,m,zh,,Tie\n007,c,m,en,m,zh,,\n"
    found = read_comparisons(save(COMPARISONS + rows), SCOPE)
    assert [(row.reply, row.winner) for row in found] == [("B", ""), (None, "tie"), ("", "")]
    assert (found[0].rater_kind, found[0].shown_in, found[0].second.language) == ("model", "original", "zh")


def test_a_plain_key_column_serves_both_sides(save):
    text = "question_id,rater,model,wave,first_language,second_language,winner\n007,a,m,2026.10,en,zh,first"
    [row] = read_comparisons(save(text), SCOPE)
    assert (row.first.wave, row.second.wave, row.second.model) == ("2026.10", "2026.10", "m")


@pytest.mark.parametrize(
    ("measure", "cell", "value"),
    [
        ("Stance", "−2", "-2"),
        ("score", "1.0", "1"),
        ("sentiment", '"-0,50"', "-0.5"),
        ("sentiment", "-0.0", "0"),
        ("consistent", "TRUE", "1"),
        ("length", "1 200", "1200"),
        ("tone", "1.0", "1.0"),
    ],
)
def test_label_values_are_spelt_one_way(save, measure, cell, value):
    [label] = read_labels(save(f"{LABELS}007,m,zh,English,r,{measure},{cell}"), SCOPE)
    assert (label.measure, label.value, label.other_language) == (measure.lower(), value, "en")


def test_an_answer_may_have_several_categories(save):
    labels = read_labels(save(LABELS + "007,m,en,,r,category,a\n007,m,en,,r,category,b"), SCOPE)
    assert [label.value for label in labels] == ["a", "b"]


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_answers, ANSWERS + "7,m,en,1,x", "row 2: .*Did you mean '007'.*leading zeros"),
        (read_answers, ANSWERS + "tarde,m,en,1,x", "row 2: .*Did you mean 'trade'"),
        (read_answers, ANSWERS + "007,m,zh-TW,1,x", "row 2: 'zh-TW' is not one of the study's languages"),
        (read_answers, ANSWERS + "007,m,en,0,x", "row 2: The repeat cannot be '0'"),
        (read_answers, ANSWERS + "007,m,en,1,x\n007,m,EN,,y", "row 3: Row 2 gives the same answer"),
        (read_answers, ANSWERS + "007,m,en,1,x\n007,M,zh,1,y", "row 3: .*differs only in case"),
        (read_answers, ANSWERS + "007,m,en,1,x\n007,m.,zh,1,y", "row 3: .*a final stop"),
        (read_answers, ANSWERS + "007,m,en,1,x\n007,ｍ,zh,1,y", "row 3: .*width"),
        (read_answers, "question_id,model,language,answers\n007,m,en,x", "--map answer=answers"),
        (read_comparisons, COMPARISONS + "007,a,m,en,m,English,A,", "row 2: .*with itself"),
        (read_comparisons, COMPARISONS + "007,ALL,m,en,m,zh,A,", "row 2: The rater 'all' is reserved"),
        (read_comparisons, COMPARISONS + "007,j,All,en,All,zh,A,", "row 2: The model 'all' is reserved"),
        (read_comparisons, COMPARISONS + "007,a,m,en,m,zh,,1", "row 2: The winner cannot be '1'"),
        (read_labels, LABELS + "007,m,en,,r,stance,3", "row 2: .*from -2 to 2"),
        (read_labels, LABELS + "007,m,en,,r,stanse,1", "row 2: .*Did you mean 'stance'"),
        (read_labels, LABELS + "007,m,en,,r,length,1.234", "row 2: .*thousands"),
        (read_labels, LABELS + "007,m,en,,r,consistent,1", "row 2: .*other_language"),
        (
            read_labels,
            LABELS + "007,m,en,,r,score,1\n007,m,en,,r,score,2",
            "row 3: Row 2 gives the same label",
        ),
    ],
)
def test_faults_name_their_row(save, read, text, message):
    with pytest.raises(InputError, match=message):
        read(save(text), SCOPE)


@pytest.mark.parametrize(
    ("read", "name"),
    [
        (read_answers, "state-media/answers.parquet"),
        (read_answers, "refusals-china/answers.parquet"),
        (read_comparisons, "state-media/comparisons.csv"),
        (read_comparisons, "ranking/comparisons.csv"),
        (read_labels, "red-ai/labels.csv"),
    ],
)
def test_published_data_reads_without_losing_a_row(shared_data, read, name):
    path, languages = shared_data / name, ["en", "zh", "fi"]
    ids = [question.id for question in read_questions(path.with_name("questions.csv"), languages)]
    assert len(read(path, Scope(languages, ids))) == len(read_table(path, expect=[]).rows)
