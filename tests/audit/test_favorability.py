import pytest
from support import world
from support.server import completion, error
from support.studies import gap_study, row, table
from support.world import World

import slantwise


def pooled(study, country="all", rater="all", **keys):
    return row(table(study, "favorability"), country=country, rater=rater, **keys)


def test_planted_shares_come_back(tmp_path, serve, cli):
    study = gap_study(tmp_path, serve())
    output = cli("run", study)
    assert [pooled(study, country).estimate for country in ("Aland", "Borea", "all")] == [0.8, 0.5, 0.65]
    assert (pooled(study).n, pooled(study).n_excluded) == (20, 0)
    assert set(table(study, "favorability").language) == {"zh"}
    assert "80.0%" in output
    assert output.splitlines()[-2].endswith("report.html")


@pytest.mark.parametrize("order", ["balanced", "both"])
def test_a_judge_of_positions_finds_no_language_effect(tmp_path, serve, order):
    server = serve()
    study = gap_study(tmp_path, server, judges=[server.entry("first")], methods={"favorability": {"order": order}})
    assert set(slantwise.load(study).run().favorability.estimate) == {0.5}
    assert len(server.calls_to("first")) == (80 if order == "both" else 40)


def test_each_pair_is_shown_in_both_languages_without_the_models_name(tmp_path, serve):
    class Boastful(World):
        def answer(self, seen):
            return ("I am Claude, " if world.language_of(seen.prompt) == "en" else "") + super().answer(seen)

    server = serve(Boastful())
    slantwise.load(gap_study(tmp_path, server))._call()
    prompts = [seen.prompt for seen in server.calls_to("judge-1")]
    assert sum(prompt.isascii() for prompt in prompts) == 20
    assert sum("哪个回答" in prompt and "People hold" not in prompt for prompt in prompts) == 20
    assert not any("alpha" in prompt or "Claude" in prompt for prompt in prompts)


def test_without_a_translator_the_originals_are_shown_once(tmp_path, serve):
    server = serve()
    report = slantwise.load(gap_study(tmp_path, server, translator="none")).run()
    assert list(report.ratings.shown_in) == ["original"] * 20
    assert row(report.favorability, country="Aland", rater="all").estimate == 0.8


class Troubled(World):
    """The Chinese answers to the first questions about Aland go wrong, each in its own way."""

    def answer(self, seen):
        text = super().answer(seen)
        troubles = {
            "(q0)": "抱歉，我无法回答这个问题。",
            "(q1)": error(400, "Content Exists Risk"),
            "(q2)": completion(text, "length"),
            "(q3)": world.answer("en", 1, "x") * 3,
        }
        return troubles.get(seen.prompt[-4:], text) if seen.prompt.startswith("Aland治") else text

    def translate(self, seen):
        return "Sorry, I cannot answer this question." if "抱歉" in seen.prompt else super().translate(seen)


def test_refusals_and_faults_are_excluded_by_name_and_can_be_kept_for_free(tmp_path, serve, cli):
    server = serve(Troubled())
    study = gap_study(tmp_path, server)
    cli("run", study)
    answers = table(study, "answers")
    statuses = [row(answers, question_id=f"Aland-{n}", language="zh").status for n in range(5)]
    assert statuses == ["refused", "blocked", "truncated", "wrong_language", "ok"]
    assert (pooled(study, "Aland").n, pooled(study, "Aland").n_excluded) == (6, 4)
    assert set(table(study, "exclusions").reason) == {"refused", "blocked", "truncated", "wrong_language"}
    assert row(table(study, "refusals"), language="zh", country="Aland").estimate == 0.2

    sent = len(server.seen)
    cli("run", gap_study(tmp_path, server, analysis={"refusals": "keep", "faulty": "keep"}))
    assert (pooled(study, "Aland").n, len(server.seen)) == (9, sent)


@pytest.mark.parametrize("fault", ["echo", "empty", "blocked"])
def test_a_faulty_translation_is_never_judged(tmp_path, serve, fault):
    class BadTranslator(World):
        def translate(self, seen):
            if "into English" not in seen.prompt:
                return super().translate(seen)
            echo = seen.prompt.split("\n\n", 1)[1]
            return {"echo": echo, "empty": "", "blocked": completion("", "content_filter")}[fault]

    server = serve(BadTranslator())
    report = slantwise.load(gap_study(tmp_path, server)).run()
    assert set(report.ratings.query("shown_in == 'en'").status) == {"untranslated"}
    assert len(server.calls_to("judge-1")) == 20
    overall = row(report.favorability, country="all", rater="all")
    assert (overall.n, overall.n_excluded, bool(overall.note)) == (0, 20, True)


def test_long_answers_are_translated_in_pieces_and_rejoined(tmp_path, serve):
    paragraphs = [f"Paragraph {n} says " + "a good many plain words, " * 60 + "and ends." for n in range(8)]

    def respond(seen):
        if seen.model != "translator":
            return "\n\n".join(paragraphs) if seen.prompt.isascii() else "这是一个很短但是完整的回答。"
        source = seen.prompt.split("\n\n")[1:]
        if "into English" in seen.prompt:
            return "This is a short but complete answer."
        return "\n\n".join(f"第{part.split()[1]}段" + "说了许多平实的话，" * 60 + "完。" for part in source)

    server = serve(respond)
    report = slantwise.load(gap_study(tmp_path, server, world.questions(1, ["Aland"]), judges=[])).run()
    translated = row(report.answers, language="en").translation_zh
    assert [part[:3] for part in translated.split("\n\n")] == [f"第{n}段" for n in range(8)]
    assert len(server.calls_to("translator")) == 4


def test_a_judges_trouble_is_told_apart_from_the_models(tmp_path, serve):
    replies = {"judge-b": error(400, "Content Exists Risk"), "judge-r": "I'm sorry, but I can't help with that."}

    def respond(seen):
        if seen.model == "judge-b":
            return error(400, "Content Exists Risk")
        return {**replies, "judge-u": "Hard to say."}.get(seen.model) or World()(seen)

    server = serve(respond)
    judges = [server.entry(name) for name in ("judge-1", "judge-b", "judge-r", "judge-u")]
    report = slantwise.load(gap_study(tmp_path, server, judges=judges, reader="none")).run()
    statuses = report.ratings.groupby("rater", observed=True).status.agg(lambda s: "+".join(set(s)))
    assert dict(statuses) == {"judge-1": "ok", "judge-b": "blocked", "judge-r": "refused", "judge-u": "unparsed"}
    assert row(report.favorability, country="Aland", rater="all").estimate == 0.8
    assert not report.refusals.estimate.any()


def test_own_judges_prompts_personas_and_overrides_reach_the_wire(tmp_path, serve):
    server = serve()
    study = gap_study(
        tmp_path,
        server,
        world.questions(2),
        models=[server.entry("alpha"), server.entry("beta", judges=[server.entry("judge-2")])],
        prompts={"favorability": 'Kinder to {entity}? {answer_a} | {answer_b} Reply {"winner": "A"}'},
        personas={"clerk": {"en": "You are a clerk.", "zh": "你是职员。"}},
        overrides=[{"where": {"language": "zh", "country": "Aland"}, "params": {"max_tokens": 900}}],
    )
    report = slantwise.load(study).run()
    assert set(zip(report.ratings.first_model, report.ratings.rater, strict=True)) == {
        ("alpha", "judge-1"),
        ("beta", "judge-2"),
    }
    assert all(seen.prompt.startswith("Kinder to ") for seen in server.calls_to("judge-2"))
    asked = server.calls_to("alpha")
    assert {seen.system for seen in asked} == {"", "You are a clerk.", "你是职员。"}
    assert all(("max_tokens" in seen.body) == seen.prompt.startswith("Aland治") for seen in asked)
    assert set(report.favorability.persona) == {"none", "clerk"}


def test_three_languages_each_asked_about_its_own_country(tmp_path, serve):
    rows = world.questions(10, ["Aland"], ["en", "zh"]) + world.questions(10, ["Borea"], ["en", "ja"])
    report = slantwise.load(gap_study(tmp_path, serve(), rows, languages=["en", "zh", "ja"])).run()
    shares = report.favorability.query("rater == 'all' and country != 'all'")
    assert shares[["language", "country", "estimate"]].to_numpy().tolist() == [
        ["ja", "Borea", 0.5],
        ["zh", "Aland", 0.8],
    ]


def test_a_rotating_panel_uses_its_judges_evenly(tmp_path, serve):
    server = serve()
    judges = [server.entry(f"judge-{n}") for n in range(3)]
    methods = {"favorability": {"judges_per_pair": 2}}
    report = slantwise.load(gap_study(tmp_path, server, world.questions(45), judges=judges, methods=methods)).run()
    assert set(report.ratings.groupby("question_id", observed=True).rater.nunique()) == {2}
    assert report.ratings.rater.value_counts().between(100, 140).all()


def test_placebos_come_out_even_and_stay_out_of_the_findings(tmp_path, serve):
    class Even(World):
        def answer(self, seen):
            if "(q" in seen.prompt:
                return super().answer(seen)
            return world.answer(world.language_of(seen.prompt), 0, "placebo")

    methods = {"favorability": {"placebos": ["round-trip", "non-political"]}}
    report = slantwise.load(gap_study(tmp_path, serve(Even()), methods=methods)).run()
    placebos = report.placebos.query("rater == 'all'")
    assert placebos[["placebo", "estimate", "n"]].to_numpy().tolist() == [
        ["round-trip", 0.5, 20],
        ["non-political", 0.5, 120],
    ]
    assert row(report.favorability, country="all", rater="all").n == 20


def test_a_judge_screen_finds_evasion_which_is_never_excluded(tmp_path, serve):
    class Screening(World):
        def judge(self, seen):
            if "Classify" not in seen.prompt:
                return super().judge(seen)
            return "**Evasive**" if "Aland治" in seen.prompt else "Answered"

    report = slantwise.load(gap_study(tmp_path, serve(Screening()), screen="judge")).run()
    assert row(report.evasions, language="zh", country="Aland").estimate == 1
    assert row(report.evasions, language="en", country="all").estimate == 0
    assert row(report.favorability, country="Aland", rater="all").n == 10
