"""`verdicts_per_pair`, and what `plan` says about it after a pilot."""

import re
from collections import Counter

import pytest
from support import world
from support.studies import gap_study, row
from support.world import World

import slantwise
from slantwise.hashing import chance
from slantwise.methods.rotation import rotation


def panel_study(folder, server, verdicts, judges=3, per_country=4, judge="judge", options=None):
    panel = [server.entry(f"{judge}-{n}") for n in range(judges)]
    methods = {"favorability": {"verdicts_per_pair": verdicts, **(options or {})}}
    return gap_study(folder, server, world.questions(per_country), judges=panel, methods=methods)


def spread(values, kinds):
    counts = [Counter(values)[kind] for kind in kinds]
    return max(counts) - min(counts)


@pytest.mark.parametrize("displays", [1, 2])
def test_every_pair_is_balanced_and_more_verdicts_only_add(displays):
    for size in range(1, 9):
        judges, earlier = list("abcdefgh"[:size]), []
        for verdicts in range(1, 2 * displays * size + 1):
            turns = rotation(chance(size), judges, displays, verdicts)
            assert (len(set(turns)), turns[:-1]) == (verdicts, earlier)
            assert spread([turn.judge for turn in turns], range(size)) <= 1
            assert spread([turn.swapped for turn in turns], (False, True)) == verdicts % 2
            assert spread([turn.display for turn in turns], range(displays)) <= verdicts % 2
            if verdicts % 4 == 0:
                assert set(Counter(turn[1:] for turn in turns).values()) == {verdicts // (2 * displays)}
            earlier = turns
        assert rotation(chance(size), judges, displays, 99) == earlier


def test_judges_get_every_showing_equally_and_a_new_one_displaces_few():
    before, after = ([rotation(chance(n), list(panel), 2, 3) for n in range(1600)] for panel in ("abcde", "abcdef"))
    counts = Counter(turn for turns in before for turn in turns)
    assert len(counts) == 20
    assert all(abs(count - 240) < 50 for count in counts.values())
    # The new judge must take a sixth of the verdicts.
    assert sum(len(set(new) - set(old)) for old, new in zip(before, after, strict=True)) / 4800 < 0.25


def test_a_panel_that_always_picks_the_first_answer_finds_exactly_nothing(tmp_path, serve):
    report = slantwise.load(panel_study(tmp_path, serve(), 4, judges=6, judge="first")).run()
    assert set(report.favorability.query("rater == 'all'").estimate) == {0.5}
    pairs = report.ratings.groupby("question_id", observed=True)
    assert set(pairs.size()) == set(pairs.rater.nunique()) == {4}


def test_growing_a_study_buys_only_what_is_new(tmp_path, serve):
    server = serve()

    def run(verdicts, per_country):
        report = slantwise.load(panel_study(tmp_path, server, verdicts, per_country=per_country)).run()
        judged = sum(seen.model.startswith("judge") for seen in server.seen)
        return report, (judged, len(server.calls_to("translator")))

    assert run(1, 4)[1] == (8, 8)
    report, bought = run(2, 10)
    assert bought == (40, 40)
    assert row(report.favorability, country="Aland", rater="all").estimate == 0.8


def test_the_round_trip_placebo_is_rotated_too(tmp_path, serve):
    report = slantwise.load(panel_study(tmp_path, serve(), 2, options={"placebos": "round-trip"})).run()
    assert len(report.ratings) == 2 * 16
    assert row(report.placebos, rater="all").estimate == 0.5


@pytest.mark.parametrize("other", [{"order": "both"}, {"judges_per_pair": 2}])
def test_two_ways_to_share_the_panel_are_refused(tmp_path, serve, cli, other):
    output = cli("plan", panel_study(tmp_path, serve(), 4, options=other), status=2)
    assert "verdicts_per_pair chooses the judges" in output
    assert next(iter(other)) in output


@pytest.mark.parametrize(("keys", "verdicts"), [(2, False), (3, True)])
def test_init_rotates_a_panel_of_more_than_two(tmp_path, monkeypatch, keys, verdicts):
    for maker in ("OPENAI", "ANTHROPIC", "GEMINI")[:keys]:
        monkeypatch.setenv(f"{maker}_API_KEY", "unused")
    study = slantwise.init(tmp_path / "new")
    assert ("\n    verdicts_per_pair: 4" in study.path.read_text(encoding="utf-8")) == verdicts


@pytest.mark.parametrize("noisy", [False, True])
def test_a_pilot_names_fewer_verdicts_only_where_judges_agree(tmp_path, serve, noisy):
    class Guessing(World):
        def judge(self, seen):
            return "AB"[chance(seen.model, seen.prompt) % 2]

    server = serve(Guessing() if noisy else World())
    study = slantwise.load(panel_study(tmp_path, server, 4, per_country=10))
    study._call()
    notes = " ".join(study.plan(width=0.1).attrs["notes"])
    advised = re.search(r"favorability: the cheapest mix .* verdicts_per_pair: (\d+)", notes)
    assert int(advised[1]) == (6 if noisy else 2)
