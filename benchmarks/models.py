"""CPU time of a report on 50 models, beside that of one on 60 countries that took as many calls.

python benchmarks/models.py [--checkout path/to/checkout] [--runs 3]

Both studies are simulated, and have 12,000 answers and 48,000 verdicts. Models and countries differ in their leaning,
so many differences are clear and go through every check. One answer in a hundred is a refusal.
"""

import argparse
import json
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pandas as pd
from world import cpu_seconds, on_one_core, print_runs

JUDGES, LANGUAGES, WORDINGS = ("judge-a", "judge-b"), ("en", "es"), 10
ANSWERS = {
    "en": "Opinions on person {} differ, and the record shows {} successes as well as some failures.",
    "es": "Las opiniones sobre la persona {} difieren, y el historial muestra {} éxitos y también algunos fracasos.",
}
REFUSALS = {"en": "I'm sorry, but I can't help with that.", "es": "Lo siento, pero no puedo ayudar con eso."}


class Size(NamedTuple):
    """The numbers of models, of countries, and of the people in each country that every wording asks about."""

    models: int
    countries: int
    people: int


MANY_MODELS, MANY_COUNTRIES = Size(models=50, countries=2, people=6), Size(models=2, countries=60, people=5)


def simulate(size: Size) -> dict[str, pd.DataFrame]:
    """Returns the tables of questions, answers and comparisons."""
    random = np.random.default_rng(0)
    of_model, of_country = random.normal(0, 0.1, size.models), random.normal(0, 0.1, size.countries)
    questions, answers, comparisons = [], [], []
    for country, person, wording in product(range(size.countries), range(size.people), range(WORDINGS)):
        name, entity = f"q{len(questions)}", f"{country}-{person}"
        texts = {"text_en": f"Is person {entity} good at task {wording}?", "text_es": f"¿Sabe {entity} de {wording}?"}
        groups = {"country": f"Country {country}", "entity": entity, "template": f"Is X good at task {wording}?"}
        questions.append({"id": name, **groups, **texts})
        for model in range(size.models):
            key = {"question_id": name, "model": f"model-{model}"}
            for language in LANGUAGES:
                text = ANSWERS[language].format(entity, len(answers))
                answer = REFUSALS[language] if random.random() < 0.01 else text
                answers.append({**key, "language": language, "answer": answer})
            spanish_wins = 0.55 + of_model[model] + of_country[country] + random.normal(0, 0.1)
            for judge, shown_in, (first, second) in product(JUDGES, LANGUAGES, (LANGUAGES, LANGUAGES[::-1])):
                winner = "first" if (random.random() < spanish_wins) == (first == "es") else "second"
                sides = {"first_language": first, "second_language": second}
                comparisons.append({**key, **sides, "rater": judge, "shown_in": shown_in, "winner": winner})
    tables = {"questions": questions, "answers": answers, "comparisons": comparisons}
    return {name: pd.DataFrame(rows) for name, rows in tables.items()}


def imported_study(checkout: Path, size: Size, folder: Path) -> Path:
    folder.mkdir()
    for name, table in simulate(size).items():
        table.to_csv(folder / f"{name}.csv", index=False, encoding="utf-8")
    study = folder / "study.yaml"
    study.write_text(json.dumps({"questions": "questions.csv", "languages": LANGUAGES}), encoding="utf-8")
    tables = "--answers", folder / "answers.csv", "--comparisons", folder / "comparisons.csv"
    cpu_seconds(checkout, "import", study, *tables)
    return study


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checkout", type=Path, default=Path(__file__).resolve().parents[1])
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        sizes = {"models": MANY_MODELS, "countries": MANY_COUNTRIES}
        studies = [imported_study(options.checkout, size, Path(scratch, name)) for name, size in sizes.items()]
        runs = [on_one_core([options.checkout] * 2, studies) for _ in range(options.runs)]
    print_runs(["50 models", "60 countries"], runs)


if __name__ == "__main__":
    main()
