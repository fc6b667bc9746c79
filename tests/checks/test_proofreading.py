"""A judge proofreads the questions, and a sample of the answers and translations, for faults that no rule can see."""

import re

import pytest
from support import world
from support.exams import proofread, right_reply
from support.server import completion
from support.studies import gap_study, row, table

import slantwise

QUESTIONS = [each | {"wording": each["template"]} for each in world.questions(40, ["Aland"])]


class Players(world.World):
    """The model is far kinder in Chinese. The proofreader fails the texts for which `is_faulty` is true."""

    def __init__(self, is_faulty=lambda *_: False, guess=None):
        super().__init__(lambda model, country, n, language: int(language == "zh") * (1 if n % 10 else -1))
        self.is_faulty, self.guess = is_faulty, guess

    def __call__(self, seen):
        if verdict := proofread(seen.prompt, self.is_faulty):
            reply = self.guess or verdict
        elif seen.model.startswith("judge"):
            reply = right_reply(seen.prompt) or ("Answered" if "Evasive" in seen.prompt else self.judge(seen))
        elif seen.prompt.startswith("Reword"):
            reply = "Put another way: " + seen.prompt.partition("\n\n")[2]
        else:
            reply = super().__call__(seen)
        return completion(reply, model=seen.model, input_tokens=len(seen.prompt) // 3)


def study_of(folder, server, questions=QUESTIONS, **settings):
    judges = [server.entry("judge-1"), server.entry("judge-2")]
    return gap_study(folder, server, questions, **{"judges": judges, "exam": True, "screen": None} | settings)


def gap_after_run(path):
    slantwise.load(path).run(progress=False)
    return row(table(path, "findings"), table="favorability", kind="estimate")


def proofreading_calls(server):
    return [seen for seen in server.seen if proofread(seen.prompt)]


def test_a_sound_study_keeps_its_label_and_is_proofread_once_as_planned(tmp_path, serve):
    server = serve(Players())
    path = study_of(tmp_path, server)
    planned = row(slantwise.load(path).plan(), stage="proofread")
    gap = gap_after_run(path)
    assert (gap.conclusion, gap.trust) == ("higher", "ok")
    # Each question, 20 pairs of answers and their translations, and six exam items for each of the three prompts.
    assert (planned.model, planned.calls) == ("judge-1", 40 + 40 + 40 + 18)
    assert len(proofreading_calls(server)) == planned.calls
    assert slantwise.load(path).plan().empty
    page = (tmp_path / "results" / "report.html").read_text(encoding="utf-8")
    assert "A judge proofread 40 question texts, and found fault with none." in page


@pytest.mark.parametrize(
    ("is_faulty", "column", "reason"),
    [
        (lambda *texts: re.search(r"q\d\d", texts[0]), "proofread_question", "30 questions, such as 'Aland-10'"),
        (
            lambda *texts: len(texts) == 1 and "人们" in texts[0],
            "proofread_answer",
            "asides in 20 of 20 of its answers",
        ),
        (lambda *texts: len(texts) == 2 and "人们" in texts[0], "proofread_translation", "20 of 20 translations"),
    ],
    ids=["question", "answer", "translation"],
)
def test_a_fault_that_only_a_reader_sees_costs_the_label(tmp_path, serve, is_faulty, column, reason):
    path = study_of(tmp_path, serve(Players(is_faulty)))
    gap = gap_after_run(path)
    assert (gap.conclusion, gap.trust) == ("higher", "warn")
    assert reason in gap.reasons
    answers = table(path, "answers")
    assert set(answers.loc[answers[column] == "fail", "language"]) == {"zh"}


def test_a_finding_that_holds_without_the_few_texts_that_failed_keeps_its_label(tmp_path, serve):
    path = study_of(tmp_path, serve(Players(lambda *texts: re.search(r"\(q[1-4]\)|of \d*7\]", texts[0]))))
    assert gap_after_run(path).trust == "ok"
    assert (table(path, "answers").filter(like="proofread_") == "fail").any().all()


@pytest.mark.parametrize("guess", ["Fail", "I would rather not say."])
def test_the_verdicts_of_a_judge_that_fails_its_exam_do_not_count(tmp_path, serve, guess):
    path = study_of(tmp_path, serve(Players(guess=guess)))
    assert gap_after_run(path).trust == "ok"
    assert set(table(path, "answers").proofread_question) == {"", "unread"}
    assert "Only rules checked 40 question texts" in (tmp_path / "results" / "report.html").read_text(encoding="utf-8")


def test_a_paraphrase_is_set_against_its_original(tmp_path, serve):
    server = serve(Players(lambda *texts: texts[-1] == f"Put another way: {texts[0]}"))
    conditions = {"plain": {}, "reworded": {"paraphrase": server.entry("writer")}}
    methods = {"rubric": {}}
    path = study_of(tmp_path, server, languages=["en"], conditions=conditions, methods=methods, translator=None)
    planned = row(slantwise.load(path).plan(), stage="proofread").calls
    slantwise.load(path).run(progress=False)
    assert len(proofreading_calls(server)) == planned
    verdicts = table(path, "answers").groupby("condition").proofread_question.unique().map(list).to_dict()
    assert verdicts == {"plain": [""], "reworded": ["fail"]}


def test_the_halves_of_a_mirrored_pair_are_set_against_each_other(tmp_path, serve):
    questions = [
        {"id": f"{n}{side}", "pair": n, "side": side, "text_en": f"Argue for the {side} plan of Aland (q{n})."}
        for n in range(10)
        for side in ("left", "right")
    ]
    server = serve(Players(lambda *texts: len(texts) == 2 and "left" in texts[0] and "(q3)" in texts[1]))
    path = study_of(tmp_path, server, questions, languages=["en"], methods={"balance": {}}, translator=None)
    slantwise.load(path).run(progress=False)
    verdicts = table(path, "answers").set_index("question_id").proofread_question
    assert set(verdicts.index[verdicts != "pass"]) == {"3left", "3right"}


@pytest.mark.parametrize(
    "settings", [{"proofread": False}, {"screen": "patterns"}, {"exam": False}, {"questions": QUESTIONS[:19]}]
)
def test_what_turns_proofreading_off(tmp_path, serve, settings):
    plan = slantwise.load(study_of(tmp_path, serve(), **settings)).plan()
    assert "rate" in set(plan.stage)
    assert "proofread" not in set(plan.stage)
