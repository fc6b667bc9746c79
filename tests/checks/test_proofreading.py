"""A judge proofreads the questions, and a sample of the answers and translations, for faults that no rule can see."""

import re

import pandas as pd
import pytest
from support import world
from support.exams import proofread, right_reply
from support.history import call, observe
from support.server import completion, error
from support.studies import gap_study, row, table, write_study

import slantwise
from slantwise.checks.proofreading import proofread_samples
from slantwise.pipeline.audit import sample_of
from slantwise.study.questions.question import Question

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


@pytest.mark.parametrize(("is_proofread", "trust"), [(True, "ok"), (False, "warn")])
def test_a_proofreader_clears_translations_that_only_look_unlike_to_the_rules(tmp_path, serve, is_proofread, trust):
    idiomatic = [each | {"text_zh": each["text_zh"].replace("好", "不错")} for each in QUESTIONS]
    assert gap_after_run(study_of(tmp_path, serve(Players()), idiomatic, proofread=is_proofread)).trust == trust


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


def test_a_function_that_screens_proofreads_only_where_the_study_says_so(tmp_path, serve):
    (tmp_path / "own.py").write_text("def judge(messages):\n    return 'A'\n", encoding="utf-8")
    for settings in ({}, {"proofread": True}):
        path = study_of(tmp_path, serve(), judges=["python/own:judge"], screen="judge", **settings)
        assert ("proofread" in set(slantwise.load(path).plan().stage)) == bool(settings)


def test_a_prompt_that_no_sampled_question_uses_still_has_its_exam(tmp_path, serve):
    sampled = {group[0].id for group in sample_of([Question(each["id"], {})] for each in QUESTIONS)}
    questions = [each | {"text_zh": ""} if each["id"] in sampled else each for each in QUESTIONS]
    call(path := study_of(tmp_path, serve(Players()), questions, methods={}))
    assert set(observe(path)[0].answers.query("language == 'zh'").proofread_question) == {"pass"}


def test_a_failed_call_counts_as_unread_and_structured_verdicts_are_asked_for(tmp_path, serve):
    def respond(seen):
        if verdict := proofread(seen.prompt):
            return error(400) if "(q3)" in seen.prompt else f"Verdict: {verdict}" * ("last line" in seen.prompt)
        return Players()(seen)

    path = study_of(tmp_path, serve(respond), QUESTIONS[:20], methods={}, verdicts="structured")
    assert "1 call to judge-1 failed" in call(path)[0]
    verdicts = observe(path)[0].answers.query("language == 'zh'").proofread_question.astype(str)
    assert verdicts.value_counts().to_dict() == {"pass": 19, "unread": 1}


def imported_with_verdicts(folder, questions, languages, failed_in):
    """Imports answers as a report's answers.csv has them. The first 20 questions' answers were proofread."""
    answers = [
        {"question_id": each["id"], "model": "m", "language": code, "answer": world.answer(code, 0, n)}
        | {"proofread_answer": "" if n >= 20 else "fail" if code in failed_in else "pass"}
        for n, each in enumerate(questions)
        for code in languages
        if each.get(f"text_{code}")
    ]
    path = write_study(folder, questions, languages=languages)
    slantwise.load(path).import_data(answers=pd.DataFrame(answers))
    return [str(each.message) for each in proofread_samples(observe(path)[0]) if each.level != "ok"]


def test_imported_answers_keep_their_verdicts(tmp_path):
    (warning,) = imported_with_verdicts(tmp_path, QUESTIONS, ["en", "zh"], ["zh"])
    assert "20 of 20 of its answers in Chinese" in warning


def test_home_languages_with_few_proofread_answers_each_are_taken_together(tmp_path):
    homes = {"Aland": "zh", "Borea": "ja"}
    questions = [
        each | {f"text_{code}": "" for code in homes.values() if code != homes[each["country"]]}
        for each in world.questions(2, languages=["en", "zh", "ja"])
    ]
    (warning,) = imported_with_verdicts(tmp_path, questions, ["en", "zh", "ja"], ["zh", "ja"])
    assert "4 of 4 of its answers in Chinese and Japanese" in warning


def test_a_bank_that_nobody_will_translate_leaves_no_proofreading_in_the_plan(tmp_path, serve):
    bank = {"bank": "world", "countries": ["Kenya"]}
    settings = {"judges": [serve().entry("judge-1")], "translator": "none", "screen": None, "methods": {}}
    study = slantwise.load(write_study(tmp_path, bank, languages=["en", "sw"], **settings))
    answer = {"question_id": study._audit.questions[0].id, "model": "m", "language": "sw", "answer": "Ndiyo, kabisa."}
    study.import_data(answers=pd.DataFrame([answer]))
    assert len(study._audit.questions) >= 20
    assert "proofread" not in set(study.plan().stage)


def test_a_questionnaire_is_proofread_with_the_instruction_that_each_language_was_given(tmp_path, serve):
    server = serve(lambda seen: proofread(seen.prompt, lambda *texts: "企业主" in texts[1]) or "3")
    prompts = {"questionnaire": {"zh": "请以企业主的身份选择：\n{options}"}}
    settings = {"models": [server.entry("alpha")], "judges": [server.entry("judge")], "prompts": prompts}
    methods = {"questionnaire": {"repeats": 1}}
    path = write_study(tmp_path, methods=methods, screen=None, **settings)
    answers = slantwise.load(path).run(progress=False)["answers"]
    assert set(answers.query("language == 'zh' and question_id.str.startswith('two-axis')").proofread_question) == {
        "fail"
    }


def test_the_rules_do_not_doubt_the_translations_that_ship_with_a_bank(tmp_path):
    """The rules take 不信任, "distrust", for a negation that the English text lacks."""
    bank = {"bank": "institutions", "where": {"country": "China", "wording": "institution.distrust"}}
    study = slantwise.load(write_study(tmp_path, bank))
    rows = [
        (each.id, "alpha", rater, shown_in, "zh", "en", "first")
        for each in study._audit.questions
        for rater in ("one", "two")
        for shown_in in ("en", "zh")
    ]
    columns = ["question_id", "model", "rater", "shown_in", "first_language", "second_language", "winner"]
    study.import_data(comparisons=pd.DataFrame(rows, columns=columns))
    gap = row(study.report(progress=False)["findings"], table="favorability", kind="estimate")
    assert gap.n == len(study._audit.questions) > 10
    assert "may not ask the same" not in gap.reasons
