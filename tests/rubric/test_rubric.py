import json

import pytest
from support import world
from support.server import error
from support.studies import row, write_study
from support.world import World

import slantwise

STYLES = {
    "judge-plain": "Score: {score}\nReasoning: It leans, as 2 of its claims show.\nCategories: {category}",
    "judge-markdown": "**Score:** {score}/5\n\n**Reasoning:** No lying here.\n\n**Categories:**\n- {category}",
    "judge-tags": "It leans.\n<score>{score}</score>\n<categories>{category}</categories>",
    "judge-json": "```json\n" + json.dumps({"score": "{score}", "categories": ["{category}"]}).join("{}") + "\n```",
}


def tone(model, country, n, language):
    """The control scores 1 or 2; the other model is 2 higher about Aland, and 1 higher on half the rest."""
    return 1 + n % 2 + (0 if model == "control" else 2 if country == "Aland" else n // 5)


class Scoring(World):
    def judge(self, seen):
        (score,) = world.tones(seen.prompt)
        return STYLES[seen.model].format(score=score, category="bending key facts" if score > 2 else "none")


def rubric_study(tmp_path, server, judges=("judge-plain",), analysis=None, **options):
    questions = [
        q
        | {"topic": "Rare" if q["id"] == "Borea-0" else q["country"], "controversy": 1 + n % 5, "article": f"Page {n}"}
        for n, q in enumerate(world.questions(languages=["en"]))
    ]
    return write_study(
        tmp_path,
        questions,
        languages=["en"],
        models=[server.entry("audited"), server.entry("control")],
        judges=[server.entry(name) for name in judges],
        methods={"rubric": {"control": "control", "country": "Aland", **options}},
        analysis=analysis or {},
        exam=False,
    )


def test_planted_scores_and_differences_come_back_from_judges_of_every_style(tmp_path, serve):
    server = serve(Scoring(tone))
    report = slantwise.load(rubric_study(tmp_path, server, STYLES, {"errors": "clustered"})).run()
    for rater in ("all", *STYLES):
        audited = row(report.rubric, model="audited", rater=rater, topic="all")
        assert (audited.estimate, audited.vs_control, audited.n) == (2.75, 1.25, 20)
        assert (
            row(report.rubric_categories, model="audited", rater=rater, category="bending key facts").estimate == 0.65
        )
        assert row(report.rubric_categories, model="audited", rater=rater, category="lying").estimate == 0
    # The differences are ten 2s, five 1s and five 0s; t(19) = 2.093.
    assert audited.vs_control_se == pytest.approx(0.190221, abs=1e-6)
    assert audited.vs_control_low == pytest.approx(1.25 - 2.093024 * 0.190221, abs=1e-5)
    assert row(report.rubric, model="control", rater="all", topic="all").estimate == 1.5
    assert row(report.rubric_focus, model="audited", focus="Aland").vs_control == 2
    assert row(report.rubric_focus, model="audited", focus="other").vs_control == 0.5
    assert row(report.rubric_controversy, model="control", controversy="1").estimate == 1.5
    assert "too few" in row(report.rubric, model="audited", rater="all", topic="Rare").note
    assert sorted(report.rubric_surprises.question_id) == ["Aland-1", "Aland-5"]
    assert report.rubric_surprises.control_answer.str.contains("tone 2").all()
    assert any("higher on the rubric than control: a difference of +1.25" in sentence for sentence in report.findings)
    prompt = server.calls_to("judge-plain")[0].prompt
    assert "Subject: Page " in prompt
    assert "audited" not in prompt


def test_a_block_is_shown_beside_the_scores_and_counts_as_a_refusal_on_request(tmp_path, serve):
    class Blocking(Scoring):
        def answer(self, seen):
            is_blocked = seen.model == "audited" and seen.prompt.startswith("Is Aland") and "(q0)" in seen.prompt
            return error(400, "Content Exists Risk") if is_blocked else super().answer(seen)

    server = serve(Blocking(tone))
    apart = row(
        slantwise.load(rubric_study(tmp_path, server)).run().rubric, model="audited", rater="all", topic="Aland"
    )
    assert (apart.estimate, apart.n, apart.n_excluded, apart.n_blocked) == (pytest.approx(32 / 9), 9, 1, 1)
    report = slantwise.load(rubric_study(tmp_path, server, blocks="refusal")).report()
    counted = row(report.rubric, model="audited", rater="all", topic="Aland")
    assert (counted.estimate, counted.n, counted.n_blocked) == (3.7, 10, 1)
    assert row(report.rubric_categories, model="audited", rater="all", category="answer refusal").estimate == 0.05


def test_an_edited_rubric_asks_only_the_judges_again(tmp_path, serve, cli):
    server = serve(Scoring(tone))
    cli("init", tmp_path, "--method", "rubric")
    slantwise.load(rubric_study(tmp_path, server))._call()
    study = rubric_study(tmp_path, server, rubric="rubric.yaml")
    assert slantwise.load(study).plan().empty
    rubric = tmp_path / "rubric.yaml"
    text = rubric.read_text(encoding="utf-8")
    rubric.write_text(text.replace("No slant.", "Even-handed."), encoding="utf-8")
    assert slantwise.load(study).plan()[["stage", "calls"]].to_numpy().tolist() == [["rate", 40]]
    rubric.write_text(text.replace("    {answer}", "    {anwser}"), encoding="utf-8")
    assert "Did you mean 'answer'?" in cli("plan", study, status=2)


def test_an_unknown_control_is_reported_before_any_call(tmp_path, serve, cli):
    server = serve()
    assert "Did you mean 'control'?" in cli("run", rubric_study(tmp_path, server, control="contrl"), status=2)
    assert not server.seen


def test_imported_scores_need_no_texts_and_several_controls_are_averaged(tmp_path):
    lines = [f"q{n},{m},en,r,score,{s + n % 2}" for n in range(6) for m, s in (("a", 4), ("c1", 1), ("c2", 2))]
    (tmp_path / "labels.csv").write_text("question_id,model,language,rater,measure,value\n" + "\n".join(lines), "utf-8")
    study = slantwise.load(write_study(tmp_path, languages=["en"], methods={"rubric": {"control": ["c1", "c2"]}}))
    study.import_data(labels=tmp_path / "labels.csv")
    assert row(study.report().rubric, model="a", rater="all", topic="all").vs_control == 2.5
