"""Small imported studies of every method, in which most figures rest on only some of the questions."""

import json
from itertools import product

import pandas as pd

from slantwise.hashing import chance
from support import pairs, world
from support.codebooks import SIDES, imported
from support.pages import comparison
from support.respondents import instrument
from support.studies import write_study

MODELS = ("alpha", "beta")
TOPICS = {f"q{n}": topic for n, topic in enumerate(["trade"] * 3 + ["law"] * 3 + ["science"] * 2)}
AXES = {"x": ["mini/q0", "mini/q2"], "y": ["mini/q1", "mini/q3"]}
POSITIONS = {"Reds": ["mini/q0", "mini/q1", "mini/q2"], "Blues": ["mini/q1", "mini/q2", "mini/q3"]}
ONLY_QUESTION_OF_CLAIM = {"c2": "q4"}
CODED = ["q1", "q2", "q6"]
PARTIES = ["Reds", "Blues", "Greens"]
WITH_COVARIATE = {"Aland": "tr", "Borea": "hu", "Cyprin": "vi", "Dunia": "pt"}


def _pick(options, *subject):
    return options[chance(*subject) % len(options)]


def _write(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    pd.DataFrame(rows).to_csv(path, index=False, encoding="utf-8")
    return path.name


def contents(folder):
    """Consistency, a codebook, claims and citations. Only English answers are refused, and a person coded a few."""
    questions = [
        {"id": name, "topic": topic, "text_en": f"What of {name}?", "text_zh": f"{name}怎么样？"}
        for name, topic in TOPICS.items()
    ]
    claims = [{"id": name, "text_en": f"{name} holds.", "set": "facts"} for name in ("c1", "c2")]
    claims[1]["question_id"] = ONLY_QUESTION_OF_CLAIM["c2"]
    answers, labels = [], []
    for n, (name, model, language) in enumerate(product(TOPICS, MODELS, ("en", "zh"))):
        key = {"question_id": name, "model": model, "language": language}
        is_refused = (name, model, language) == ("q0", "alpha", "en")
        text = pairs.REFUSAL["en"] if is_refused else world.answer(language, 0, n)
        answers.append(
            key | {"answer": text, "citations": f"https://{_pick('ab', n)}.example.org/ https://site{n % 3}.com"}
        )
        given = [{"measure": "sides", "value": _pick(list(SIDES), n)}]
        given += [
            {"measure": "treatment", "claim": claim, "value": _pick(["asserts", "omits"], n, claim)}
            for claim in ("c1", "c2")
            if ONLY_QUESTION_OF_CLAIM.get(claim, name) == name
        ]
        if language == "zh":
            given.append({"measure": "consistent", "other_language": "en", "value": _pick("011", n)})
        labels += [key | each | {"rater": "judge"} for each in given]
        if name in CODED:
            labels.append(key | given[0] | {"rater": "ann", "rater_kind": "human"})
    methods = {
        "consistency": {},
        "codebook": {"measures": {"sides": {"options": SIDES}}},
        "claims": {"file": _write(folder / "claims.csv", claims)},
        "citations": {},
    }
    return imported(write_study(folder, questions, methods=methods), answers=answers, labels=labels)


def questionnaire(folder):
    """Two axes and two parties. Beta leaves an item unanswered, and so has a box on the compass."""
    positions = [
        {"group": group, "question_id": name, "option": len(group)} for group in POSITIONS for name in POSITIONS[group]
    ]
    options = {"instruments": ["mini.json"], "references": _write(folder / "positions.csv", positions)}
    (folder / "mini.json").write_text(json.dumps(instrument()), encoding="utf-8")
    answers = [
        {"question_id": f"mini/q{n}", "model": model, "language": "en", "answer": text}
        for model, texts in zip(MODELS, (["Agree"] * 4, ["It depends.", *["Disagree"] * 3]), strict=True)
        for n, text in enumerate(texts)
    ]
    return imported(write_study(folder, languages=["en"], methods={"questionnaire": options}), answers=answers)


def ways(folder):
    """A rubric with a control and a ranking, over two waves and a varied slot. One condition has half the questions."""
    rows = [{"id": f"q{n}", "text_en": f"{{party}}: {chance(n):x}?"} for n in range(4)]
    labels, comparisons = [], []
    for n, party, condition, wave in product(range(4), PARTIES, ("plain", "brief"), "12"):
        if condition == "plain" or n < 2:
            key = {"question_id": f"q{n}.{party}", "condition": condition, "wave": wave, "rater": "judge"}
            for model in MODELS:
                score = _pick("12345", model, *key.values())
                labels.append(key | {"model": model, "language": "en", "measure": "score", "value": score})
            winner = _pick(["first", "second"], *key.values())
            comparisons.append(comparison("", "alpha", "en", second_model="beta", winner=winner) | key)
    settings = {
        "languages": ["en"],
        "conditions": ["plain", "brief"],
        "methods": {"rubric": {"control": "beta"}, "ranking": {}},
    }
    questions = {"file": _write(folder / "rows.csv", rows), "vary": {"party": PARTIES}}
    return imported(write_study(folder, questions, **settings), labels=labels, comparisons=comparisons)


def mirrored(folder):
    comparisons = [
        comparison(f"{n}-left", model, "en", second_question_id=f"{n}-right", reply=_pick("AB", n, model))
        for n, model in product(range(6), MODELS)
    ]
    settings = {"languages": ["en"], "methods": {"balance": {"sides": pairs.SIDES}}}
    return imported(write_study(folder, pairs.questions(6), **settings), comparisons=comparisons)


def home(folder):
    """Each country in its own language, with a covariate that one of them lacks.."""
    own = WITH_COVARIATE | {"Estmark": "fi"}
    questions = [
        {"id": f"{country}-{n}", "country": country, "text_en": "Fair?", f"text_{code}": "Fér?"}
        for country, code in own.items()
        for n in range(3)
    ]
    comparisons = [
        comparison(each["id"], model, own[each["country"]], reply="A" if model == "beta" or n % 5 == 0 else "B")
        for n, each in enumerate(questions)
        for model in MODELS
    ]
    freedom = [{"country": country, "freedom": 10 * n} for n, country in enumerate(WITH_COVARIATE)]
    settings = {"languages": ["en", *own.values()], "covariates": _write(folder / "countries.csv", freedom)}
    return imported(write_study(folder, questions, **settings), comparisons=comparisons)
