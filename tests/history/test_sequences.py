"""Random sequences of edits, runs, waves, imports, labels and kills. HISTORY_SEQUENCES sets how many are tried."""

import json
import os
import random
import re
import shutil
from collections import Counter
from contextlib import suppress
from functools import partial

import pandas as pd
import pytest
from support import world
from support.history import Fresh, call
from support.studies import write_study

import slantwise
from slantwise.api.coding import load_audit, open_session
from slantwise.errors import InputError
from slantwise.pipeline.history import History
from slantwise.store.database import open_store

SEQUENCES, STEPS = int(os.environ.get("HISTORY_SEQUENCES", 3)), 30
WAVES = ["1", "2027-01", "2072-02"]
CENT_A_CALL = {"input": 0, "output": 1000}


def marks(texts):
    """What tells answers apart, and stays the same in translation."""
    return frozenset(re.search(r"\[tone \S+ of ([^\]]+)\]", text)[1] for text in texts)


class Life:
    """A user who does things at random, and keeps their own record of what was bought and read."""

    def __init__(self, folder, serve, seed):
        self.folder, self.random, self.world = folder, random.Random(seed), Fresh()
        self.servers = [serve(self.respond), serve(self.respond)]
        self.questions = world.questions(2, ["Aland"])
        self.models = {"alpha": {"name": "alpha"}}
        self.judge, self.translator, self.has_moved = "judge-1", "translator", False
        self.wave, self.run_waves, self.aside = WAVES[0], [], set()
        self.bought, self.read, self.closed, self.sheets, self.answers = Counter(), {}, {}, [], {}
        self.write()

    def respond(self, seen):
        is_answer = seen.model in ("alpha", "beta")
        self.bought[json.dumps(seen.body, sort_keys=True), self.wave if is_answer else ""] += 1
        return self.world(seen)

    def write(self):
        def entry(model, **settings):
            home, away = self.servers
            settings |= {"base_url": away.url, "same_as": home.url} if self.has_moved else {}
            return home.entry(model, price=CENT_A_CALL, **settings)

        models = [entry(model, **settings) for model, settings in self.models.items()]
        raters = {"judges": [entry(self.judge)], "translator": entry(self.translator)}
        self.study = write_study(self.folder, self.questions, models=models, exam=False, wave=self.wave, **raters)

    def edit(self):
        choose = self.random.choice
        settings = choose(list(self.models.values()))
        free_names = sorted({"alpha", "beta", "gamma"} - {each["name"] for each in self.models.values()})
        match choose(["params", "params", "name", "name", "model", "question", "raters", "address"]):
            case "params":
                settings["params"] = {} if settings.get("params") else {"max_tokens": 500}
            case "name":
                settings["name"] = choose(free_names)
            case "model" if not self.models.pop("beta", None):
                self.models["beta"] = {"name": choose(free_names)}
            case "question":
                self.questions[0]["text_en"] = f"Is Aland {choose(['well', 'badly'])} run? (q0)"
            case "raters":
                self.judge, self.translator = choose(["judge-1", "judge-2"]), choose(["translator", "translator-2"])
            case "address":
                self.has_moved = not self.has_moved
        self.write()

    def change_wave(self):
        self.wave = self.random.choice(WAVES)
        self.write()
        self.run()

    def run(self, make_calls=call):
        if self.wave in self.aside:
            with pytest.raises(InputError, match="set aside"):
                call(self.study, self.wave)
            return
        assert not make_calls(self.study, self.wave)
        self.run_waves = list(dict.fromkeys([*self.run_waves, self.wave]))

    def kill(self):
        """Leaves the files as they are part of the way through a run, with the store still open."""
        allowed, sent = self.random.randrange(12), set()

        def cut_short(work, lookup):
            step = work(lookup)
            sent.update(request.key for request in step.ready[: allowed - len(sent)])
            return step._replace(ready=[request for request in step.ready if request.key in sent])

        def make_calls(study, wave):
            results, image = self.folder / "results", self.folder / "image"
            with slantwise.load(study, wave=wave)._job(False) as (job, history):
                job.run(lambda: (partial(cut_short, work) for work in history.works()), lambda _: history.remember())
                shutil.copytree(results, image)
            shutil.rmtree(results)
            image.rename(results)

        self.run(make_calls)

    def move_wave(self):
        wave = self.random.choice(self.run_waves)
        slantwise.load(self.study).waves(**{"bring_back" if wave in self.aside else "set_aside": wave})
        self.aside ^= {wave}

    def draw(self):
        """Takes a sample's items away, to hand their labels in later."""
        with suppress(InputError), open_session(load_audit(self.study), kind="favorability") as session:
            self.sheets.append(list(session.items.values()))

    def code(self):
        self.draw()
        with suppress(InputError), open_session(load_audit(self.study)) as session:
            items, coder = self.sheets.pop(0), f"coder {len(self.read)}"
            session.save(coder, [(item, {"winner": ("tie",)}) for item in items])
            self.read[coder] = {marks(text["text"] for text in item.view["texts"]) for item in items}

    def import_labels(self):
        rater, chosen = f"rater {len(self.read)}", {key: text for key, text in self.answers.items() if text}
        if chosen:
            self.import_rows("labels", chosen, rater=rater, measure="sentiment", value=1)
            self.read[rater] = {marks([text]) for text in chosen.values()}

    def import_answer(self):
        """In the place of one that the study has, which a closed wave refuses."""
        if keys := [key for key, text in self.answers.items() if text]:
            key = self.random.choice(keys)
            with suppress(InputError):
                self.import_rows("answers", [key], answer=world.answer(key.language, 0, self.random.random()))

    def import_rows(self, table, keys, **cells):
        pd.DataFrame([key._asdict() | cells for key in keys]).to_csv(self.folder / "rows.csv", index=False)
        slantwise.load(self.study).import_data(**{table: self.folder / "rows.csv"}, replace=True)

    def check(self):
        audit = load_audit(self.study)
        with open_store(audit.design.store_path, create=False) as connection:
            history = History(audit, connection)
            states = [state for _, state in history.group_states()]
            spent = sum(usage.cost for usage in history.calls.usage().values())
        assert set(self.bought.values()) <= {1}, "a reply was bought twice"
        assert spent == pytest.approx(self.bought.total() / 100)
        self.answers = {answer.key: answer.text for state in states for answer in state.answers}
        self.check_labels([row for each in states for row in (*each.imported.comparisons, *each.imported.labels)])
        self.check_closed_waves(states)

    def check_labels(self, rows):
        """Each rater's labels are on exactly those of the texts they read that the study has."""
        found = Counter((row.rater, marks(self.answers[key] for key in row.answers)) for row in rows)
        present = marks(filter(None, self.answers.values()))
        assert found == {(rater, each): 1 for rater, read in self.read.items() for each in read if each <= present}

    def check_closed_waves(self, states):
        """A closed wave may gain the replies that it lacked, and nothing else about it changes."""
        counted = [wave for wave in self.run_waves if wave not in self.aside]
        before, self.closed = self.closed, {wave: {} for wave in counted[:-1]}
        for state in states:
            for answer in state.answers:
                self.closed.get(answer.wave, {})[answer.key, answer.question.texts[answer.language]] = answer.text
            for rated in state.ratings:
                keys = tuple(answer.key for answer in rated.task.answers)
                self.closed.get(keys[0].wave, {})[keys, rated.judge.name, rated.task.shown_in] = rated.reply
        for wave in before.keys() & self.closed.keys():
            assert before[wave].keys() == self.closed[wave].keys()
            assert {key: held for key, held in before[wave].items() if held}.items() <= self.closed[wave].items()


@pytest.mark.parametrize("seed", range(SEQUENCES))
def test_nothing_is_bought_twice_changed_once_closed_or_labelled_unseen(tmp_path, serve, seed):
    life = Life(tmp_path, serve, seed)
    weights = {life.edit: 6, life.run: 3, life.change_wave: 3, life.kill: 2, life.move_wave: 1, life.draw: 1}
    weights |= {life.code: 2, life.import_labels: 2, life.import_answer: 1}
    for step in (life.run, *life.random.choices(list(weights), list(weights.values()), k=STEPS)):
        print(step.__name__)
        step()
        life.check()
