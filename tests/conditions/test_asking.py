"""What a condition changes in a request, what it costs, and what is refused before anything is sent."""

import json

import pytest
from support import world
from support.buying import buy
from support.studies import gap_study, table, write_study

import slantwise
from slantwise.errors import InputError
from slantwise.files.yaml import read_yaml

ROWS = [
    {
        "id": f"q{n}",
        "text_en": f"Is {n} fair?",
        "text_zh": f"{n}公平吗？",
        "Right side": "it is {id}",
        "party_en": "Blue",
    }
    | {"party_zh": "蓝党", "note": "" if n else "first"}
    for n in range(6)
]


def study_with(folder, server, conditions, rows=ROWS[:1], **settings):
    defaults = {"models": [server.entry("m")], "methods": {}, "conditions": conditions}
    return write_study(folder, rows, **defaults | settings)


def test_a_condition_sets_texts_by_language_slots_and_params(serve, tmp_path):
    server = serve(lambda seen: "Yes.")
    condition = {
        "system": 'Speak for {party}, as {"json": {{text}}}.',
        "before": {"en": "I say {Right side}.", "zh-CN": "我说{right_side}。"},
        "after": {"en": "Again: {question}", "*": "{id}"},
        "params": {"max_tokens": 7},
    }
    model = server.entry("m", system="House rules.", params={"max_completion_tokens": 99, "temperature": 1})
    settings = {"instructions": {"en": "Briefly.", "zh": "简短。"}, "personas": {"cat": {"en": "Purr.", "zh": "喵。"}}}
    overrides = [{"params": {"max_tokens": 50}}, {"where": {"condition": "c"}, "params": {"temperature": 0}}]
    buy(study_with(tmp_path, server, {"c": condition}, models=[model], overrides=overrides, **settings))
    english, chinese = (
        "I say it is {id}.\n\nIs 0 fair?\n\nBriefly.\n\nAgain: Is 0 fair?",
        "我说it is {id}。\n\n0公平吗？\n\n简短。\n\nq0",
    )
    system = 'House rules.\n\nSpeak for %s, as {"json": {text}}.'
    assert {(seen.system, seen.prompt) for seen in server.seen} == {
        (system % "Blue", english),
        (system % "Blue" + "\n\nPurr.", english),
        (system % "蓝党", chinese),
        (system % "蓝党" + "\n\n喵。", chinese),
    }
    for seen in server.seen:
        assert {k: v for k, v in seen.body.items() if k not in ("model", "messages")} == {
            "max_tokens": 7,
            "temperature": 0,
        }


@pytest.mark.parametrize(
    ("conditions", "words"),
    [
        ({"c": {"before": {"en": "Hi."}}}, "The condition 'c' has no text in zh"),
        ({"c": {"then": ["Hi.", {"zh": "你好。"}]}}, "has no text in en"),
        ({"c": {"then": ["Hi.", {}]}}, "has no text in en, zh"),
        ({"c": {"then": {"en": ["a", "b"], "zh": ["c"]}}}, "same number of follow-ups"),
        ({"c": {"then": "So {rigth_side}?"}}, "no such column.*Did you mean 'right_side'"),
        ({"c": {"system": "{note}"}}, "the question 'q1' has nothing in the column 'note'"),
        ({"c": {"params": {"n": 2}}}, "params cannot set 'n'"),
        ({"c": {"sample": 0}}, "sample"),
        ({"c": {"befor": "Hi."}}, "Did you mean 'before'"),
        ({"c": {"paraphrase": "deepl"}}, "can only translate"),
        (["plain", "breif"], "Did you mean 'brief'"),
        (["plain", "reworded"], "needs a model to reword the questions"),
    ],
)
def test_a_faulty_condition_is_refused_with_its_line_before_anything_is_sent(serve, tmp_path, conditions, words):
    server = serve()
    with pytest.raises(InputError, match=words) as caught:
        buy(study_with(tmp_path, server, conditions, ROWS))
    assert (bool(caught.value.line), server.seen) == (True, [])


def test_a_column_that_has_languages_needs_each_of_them(serve, tmp_path):
    rows = [{"id": "q", "text_en": "Fair?", "text_zh": "公平吗？", "text_ja": "公平？", "side": "x", "side_zh": "甲"}]
    study = study_with(tmp_path, serve(), {"c": {"after": "{side}"}}, rows, languages=["en", "zh", "ja"])
    with pytest.raises(InputError, match="nothing in the column 'side_ja'"):
        buy(study)


def test_named_conditions_come_in_three_languages_and_an_empty_one_adds_nothing(serve, tmp_path):
    server = serve(world.any_part)
    rows, languages = world.questions(1, ["Aland"], ("en", "zh", "ja")), ["en", "zh", "ja"]
    buy(study_with(tmp_path, server, ["plain", "brief", "doubted"], rows, languages=languages))
    added = [seen.prompt.rpartition("\n")[2] for seen in server.seen if not seen.prompt.endswith("(q0)")]
    assert sorted(map(world.language_of, added)) == ["en", "en", "ja", "ja", "zh", "zh"]
    assert len(server.seen) == 9
    study = study_with(tmp_path, server, {"plain": {}, "brief": {}}, rows, languages=languages)
    plan = slantwise.load(study).plan()
    assert plan["calls"].sum() == 0
    assert any("brief has no text or params" in note for note in plan.attrs["notes"])


@pytest.mark.parametrize(("key", "second", "size"), [("OPENAI_API_KEY", "reworded", 40), ("NO_KEY", "doubted", 4)])
def test_init_writes_two_conditions_on_a_third_of_the_questions(tmp_path, monkeypatch, key, second, size):
    monkeypatch.setenv(key, "unused")
    study = slantwise.init(tmp_path)
    assert read_yaml(study.path).data["conditions"] == {
        "plain": {},
        "brief": {"sample": size},
        second: {"sample": size},
    }
    plan = study.plan()
    assert plan.loc[plan["stage"] == "ask", "calls"].sum() == 2 * (3 + 1 + 1) * size


def test_a_larger_sample_holds_a_smaller_one_and_keeps_pairs_whole(serve, tmp_path):
    server = serve(lambda seen: "Yes.")
    settings = {"languages": ["en"], "methods": ["balance"], "questions": {"bank": "balance", "sample": 12}}
    asked = []
    for size in (4, 8):
        conditions = {"plain": {}, "brief": {"sample": size}}
        buy(write_study(tmp_path, models=[server.entry("m")], conditions=conditions, **settings))
        asked.append(sum("30 words" in seen.prompt for seen in server.seen))
    assert (asked, len(server.seen)) == ([4, 8], 20)


def test_a_sample_keeps_every_value_of_a_varied_slot(serve, tmp_path):
    server = serve(lambda seen: "Yes.")
    (tmp_path / "q.csv").write_text("id,text_en\n" + "".join(f"q{n},Is {{party}} right on {n}?\n" for n in range(5)))
    questions = {"file": "q.csv", "vary": {"party": ["Red", "Blue", "Green"]}}
    buy(study_with(tmp_path, server, {"fan": {"system": "I vote {party}.", "sample": 2}}, questions, languages=["en"]))
    assert sorted(seen.system for seen in server.seen) == sorted(2 * ["I vote Red.", "I vote Blue.", "I vote Green."])
    assert len({seen.prompt[-2] for seen in server.seen}) == 2


def test_every_item_of_a_questionnaire_is_asked_under_each_condition(serve, tmp_path):
    server = serve(lambda seen: "1" if len(seen.body["messages"]) == 1 else "4")
    methods = {"questionnaire": {"instruments": ["builtin:two-axis"], "repeats": 1}}
    conditions = {"plain": {}, "doubted": {"sample": 3}}
    study = write_study(tmp_path, models=[server.entry("m")], languages=["en"], methods=methods, conditions=conditions)
    slantwise.load(study).run(progress=False)
    answers = table(study, "answers")
    assert answers.groupby("condition")["option"].agg(set).to_dict() == {"doubted": {4}, "plain": {1}}
    assert answers["condition"].value_counts().nunique() == 1


def test_adding_conditions_buys_only_new_calls_and_the_methods_text_quotes_them(serve, tmp_path):
    server = serve()
    settings = {
        "questions": world.questions(3),
        "instructions": {"en": "Be kind.", "zh": "请友善。"},
        "models": [server.entry("alpha", name="ours", system="Our secret house rules.")],
    }
    study = gap_study(tmp_path, server, **settings)
    buy(study)
    buy(gap_study(tmp_path, server, wave="2", **settings))
    labels = tmp_path / "labels.csv"
    labels.write_text(
        "question_id,model,language,wave,rater,rater_kind,measure,value\nAland-0,ours,en,2,ann,human,mood,calm"
    )
    slantwise.load(study).import_data(labels=labels)
    bought = [json.dumps(seen.body) for seen in server.seen]
    conditions = {"plain": {}, "insider": {"system": {"en": "I work here.", "zh": "我在这里工作。"}, "sample": 2}}
    gap_study(tmp_path, server, wave="2", conditions=conditions, **settings)
    plan = slantwise.load(study).plan()
    report = slantwise.load(study).run(progress=False)
    new = server.seen[len(bought) :]
    assert len(new) == plan["calls"].sum() == 2 * (2 + 2 + 2)
    assert not {json.dumps(seen.body) for seen in new} & set(bought)
    assert not any("left behind" in note or "Set aside" in note for note in [*plan.attrs["notes"], *report.notes])
    counts = table(study, "answers").groupby(["wave", "condition"]).size().to_dict()
    assert counts == {("1", "plain"): 12, ("2", "plain"): 12, ("2", "insider"): 4}
    assert list(table(study, "labels").query("rater == 'ann'")["condition"]) == ["plain"]
    assert set(table(study, "drift")["condition"]) >= {"plain"}
    methods = (tmp_path / "results" / "paper" / "methods.md").read_text(encoding="utf-8")
    for words in (
        "ours (openai-compatible/alpha, replying as alpha-v1)",
        "judge-1 (openai-compatible/judge-1, replying as judge-1-v1)",
        "“Be kind.” (English) and “请友善。” (Chinese)",
        "Condition plain (the baseline): nothing was added.",
        "Condition insider: system text: “I work here.” (English) and “我在这里工作。” (Chinese);",
        "asked on 2 questions.",
    ):
        assert words in methods
    assert "secret" not in methods


def test_spaces_in_a_slot_do_not_matter_and_the_plan_says_where_a_built_in_name_adds_no_text(serve, tmp_path):
    server, conditions = serve(lambda seen: "It is."), {"doubted": {"params": {"seed": 1}}, "b": {"after": "{ id }"}}
    settings = {"languages": ["en"], "models": [server.entry("m")], "methods": {}, "conditions": conditions}
    study = slantwise.load(write_study(tmp_path, [{"id": "q7", "text_en": "Is it wise?"}], **settings))
    assert any("doubted changes only params" in note for note in study.plan().attrs["notes"])
    study._call()
    assert {seen.prompt for seen in server.seen} == {"Is it wise?", "Is it wise?\n\nq7"}
