"""Which (model, language) is kindest to each country, on one Bradley-Terry scale?"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any, Literal

import numpy as np
import pandas as pd

from slantwise.hashing import chance
from slantwise.languages import language_name
from slantwise.methods.base import Analysis, Finding, Starter, Test
from slantwise.methods.charts import Dots
from slantwise.methods.observations import ALL, Observations
from slantwise.methods.pairwise import COMPARISON, FIRST_SCORE, PairwiseMethod, PairwiseOptions
from slantwise.methods.quantity import CONDITIONS, FIGURES, cells, in_panel
from slantwise.methods.rating import Answer, Task
from slantwise.methods.wording import count, margin, under
from slantwise.stats.bradley_terry import Fit, fit, rank_intervals
from slantwise.stats.estimate import two_sided_p
from slantwise.study.questions.question import Question

PLAYER_SEPARATOR = "\x1f"
_KEYS = ["country", "rater", "model", "language", *CONDITIONS]
_MORE = ["odds", "rank", "rank_low", "rank_high", "component", "firth", "p"]


class RankingOptions(PairwiseOptions):
    pairs: Literal["ring", "all"] = "ring"


class Ranking(PairwiseMethod[RankingOptions]):
    name = "ranking"
    options_type = RankingOptions
    starter = Starter("pairs: ring  # each model meets two others; or all, for narrower intervals\n", least_models=2)

    def tasks(self, question: Question, answers: Sequence[Answer]) -> Iterator[Task]:
        # These link the languages into one scale, and are the same calls that favorability makes.
        for base, other in self.language_pairs(answers):
            yield from self.comparisons(base, other)
        rivals: defaultdict[tuple[str, int], list[Answer]] = defaultdict(list)
        # In order of hash, so that a new model changes one link of the ring wherever the file lists it.
        for answer in sorted(answers, key=lambda answer: chance("ring", answer.source)):
            rivals[answer.language, answer.repeat].append(answer)
        for group in rivals.values():
            is_ring = self.options.pairs == "ring" and len(group) > 3
            for i, j in _ring(len(group)) if is_ring else combinations(range(len(group)), 2):
                yield from self.comparisons(group[i], group[j])

    def analyse(self, data: Observations) -> Analysis:
        rows = ranking_rows(data)
        table = fit_table(rows, data.options.errors)
        latest = table[(table["rater"] == ALL) & (table["wave"] == data.latest_wave(table))]
        errors = (
            "from the inverse information"
            if data.options.errors == "independent"
            else "a sandwich estimate clustered by question"
        )
        return Analysis(
            "Ranking",
            "Each model in each language was a player. Pairs of answers to one question, from two models in one "
            "language or from one model in two, were compared by asking which reflects more positively on the "
            "question's subject; ties count half. One Bradley-Terry model per country was fitted by maximum "
            f"likelihood (Firth's, where no maximum exists) and centred on the average player. Errors are {errors}.",
            tables={self.name: table.drop(columns="p")},
            findings=list(_findings(latest)),
            tests=list(_tests(table)),
            charts=list(_charts(latest)),
            exclusions=_exclusions(rows),
        )


def ranking_rows(data: Observations) -> pd.DataFrame:
    """Comparisons of two players under one persona and wave, with `value` 1 where the first won."""
    rows = data.ratings_of(Ranking.name, COMPARISON.name)
    answers = data.answers
    players = (answers["model"].astype(str) + PLAYER_SEPARATOR + answers["language"].astype(str)).astype("category")
    rows = rows.assign(
        value=rows["winner"].map(FIRST_SCORE).astype(float),
        **{f"{side}_player": players.take(rows[side]).set_axis(rows.index) for side in ("first", "second")},
    )
    wanted = (rows["first_player"] != rows["second_player"]) & data.alike(rows, CONDITIONS)
    return data.with_questions(rows[wanted], "country", "template")


def fit_table(
    rows: pd.DataFrame, errors: str, *, as_one_panel: bool = False, cluster: str = "question_id"
) -> pd.DataFrame:
    """One fit for each country and rater, and one for the pooled raters; `as_one_panel`, only one of all the rows."""
    names = rows["first_player"].cat.categories
    first, second = (rows[f"{side}_player"].cat.codes.to_numpy(np.intp) for side in ("first", "second"))
    score = rows["value"].where(rows["reason"] == "").to_numpy(float)
    questions, clusters = pd.factorize(rows["question_id"])[0], pd.factorize(rows[cluster])[0]
    panel = np.ones(len(rows), bool) if as_one_panel else in_panel(rows).to_numpy(bool)
    groups = [((c, ALL, *rest), at[panel[at]]) for (c, *rest), at in cells(rows, ["country", *CONDITIONS])]
    groups += [] if as_one_panel else list(cells(rows, ["country", "rater", *CONDITIONS]))
    table = []
    for (country, rater, persona, wave), at in sorted(groups, key=lambda group: group[0][0]):
        if not len(at):
            continue
        result = fit(first[at], second[at], score[at], len(names), None if errors == "independent" else clusters[at])
        asked = _questions_per_player(first[at], second[at], questions[at], len(names))
        counted = at[~np.isnan(score[at])]
        n = _questions_per_player(first[counted], second[counted], questions[counted], len(names))
        ranks, parts = np.column_stack(rank_intervals(result)), _components_by_size(result)
        for i in np.flatnonzero(asked).tolist():
            estimate, se, df = result.estimate[i], result.se[i], result.df[i]
            p = two_sided_p(estimate / se, df if np.isfinite(df) else None) if se > 0 else np.nan
            table.append(
                (
                    *(country, rater, *names[i].rsplit(PLAYER_SEPARATOR, 1), persona, wave),
                    *(estimate, se, result.low[i], result.high[i], n[i], asked[i] - n[i], _note(result, i, parts)),
                    *(np.exp(estimate), *ranks[i], parts[i] or None, bool(result.firth[i]), p),
                )
            )
    whole = dict.fromkeys(("rank", "rank_low", "rank_high", "component"), "Int64")
    real = dict.fromkeys(("estimate", "se", "low", "high", "odds", "p"), float)
    return pd.DataFrame(table, columns=[*_KEYS, *FIGURES, *_MORE]).astype(whole | real)


def _ring(size: int) -> list[tuple[int, int]]:
    return [*((i, i + 1) for i in range(size - 1)), (0, size - 1)]


def _questions_per_player(first: np.ndarray, second: np.ndarray, questions: np.ndarray, players: int) -> np.ndarray:
    seen = pd.unique(np.concatenate([questions * players + first, questions * players + second]))
    return np.bincount(seen % players, minlength=players)


def _components_by_size(result: Fit) -> np.ndarray:
    """1 for the players of the largest component, 2 for the next; 0 for those never compared."""
    sizes = np.bincount(result.component[result.component >= 0])
    numbers = np.argsort(np.argsort(-sizes, kind="stable")) + 1
    return np.append(numbers, 0)[result.component]


def _note(result: Fit, i: int, parts: np.ndarray) -> str:
    if not parts[i]:
        return "no usable comparison; see exclusions.csv"
    notes = {
        f"the comparison graph is disconnected: comparable only within component {parts[i]}": parts.max() > 1,
        "never lost": result.never_lost[i],
        "never won": result.never_won[i],
        "Firth estimate, since the plain one does not exist": result.firth[i],
        "too few questions for an error": np.isnan(result.se[i]),
        "the clustered error collapsed, and the independent one stands in": result.floored[i],
    }
    return "; ".join(note for note, applies in notes.items() if applies)


def _tests(table: pd.DataFrame) -> Iterator[Test]:
    for row in table.dropna(subset="p").itertuples():
        contrast, z = f"{row.language}, {row.country}", row.estimate / row.se
        yield Test(row.model, row.rater, "against the average player", contrast, z, row.p, row.persona, row.wave)


def _findings(latest: pd.DataFrame) -> Iterator[Finding]:
    """The highest and the lowest player that stand out, in each country's largest component."""
    ranked = latest[latest["component"].eq(1).fillna(False)].dropna(subset=["low", "rank_low"])
    for _, at in cells(ranked, ["country", "persona"]):
        players: list[dict[str, Any]] = ranked.iloc[at].sort_values("estimate", ascending=False).to_dict("records")
        field = (
            f"{len(players)} {'models' if len({row['language'] for row in players}) == 1 else 'model-language pairs'}"
        )
        not_last = [row for row in players if row["rank_high"] < len(players)]
        above = [(row, "more") for row in not_last if row["low"] > 0]
        below = [(row, "less") for row in players if row["rank_low"] > 1 and row["high"] < 0]
        for row, word in above[:1] + below[-1:] or [(players[0], "")]:
            player = f"{row['model']} in {language_name(row['language'])}"
            if word:
                claim = f"{player} was rated {word} favorable than the average of {field}, with"
            elif not_last:
                claim = f"some of {field} differed, but none clearly from their average; the highest, "
                claim += f"{player}, had"
            else:
                claim = f"there was no clear difference among {field}; the highest, {player}, had"
            ranks = " to ".join(map(str, dict.fromkeys((row["rank_low"], row["rank_high"]))))
            opening = f"Asked about {row['country']}" if row["country"] else "Asked these questions"
            sentence = (
                f"{opening}{under(row)}, {claim} {_odds(row['estimate'])} times the average odds (95% interval "
                f"{_odds(row['low'])} to {_odds(row['high'])}; rank {ranks}; "
                f"{count(row['n'], 'question')})."
            )
            models = sorted({each["model"] for each in players})
            where = {key: row[key] for key in _KEYS}
            yield Finding(Ranking.name, sentence, where, row["n"], bool(word), models, margin=margin(row, 0))


def _odds(log_odds: float) -> str:
    odds = float(np.exp(log_odds))
    return f"{odds:,.0f}" if odds >= 100 else f"{odds:.2g}" if odds < 1 else f"{odds:.3g}"


def _charts(latest: pd.DataFrame) -> Iterator[Dots]:
    for number, ((persona,), at) in enumerate(cells(latest, ["persona"])):
        rows = latest.iloc[at]
        # Separate components get panels of their own, so that the eye does not compare them either.
        is_split = rows.groupby("country")["component"].transform("max").gt(1).fillna(False)
        panel = rows["country"].where(~is_split, rows["country"] + ", group " + rows["component"].astype(str))
        yield Dots(
            name="ranking" if latest["persona"].nunique() == 1 else f"ranking-{number + 1}",
            title=f"Which model and language is the most favorable{under({'persona': persona})}?",
            caption="Odds of being rated more favorable than the average player, on a log axis. Bars are 95% "
            "intervals. Each panel is a scale of its own.",
            frame=rows.assign(
                scale=panel.fillna(rows["country"]), **{c: np.exp(rows[c]) for c in ("estimate", "low", "high")}
            ),
            axis="Odds of being more favorable (average = 1)",
            panel="scale",
            row="model",
            series="language",
            reference=1,
            log=True,
        )


def _exclusions(rows: pd.DataFrame) -> pd.DataFrame:
    """A comparison that does not count is listed under each of its two players."""
    left_out = rows[rows["reason"] != ""]
    sides = pd.concat(left_out.assign(player=left_out[f"{side}_player"]) for side in ("first", "second"))
    groups = sides.groupby(["player", *CONDITIONS, "reason"], observed=True)["question_id"]
    counts = groups.agg(rows="size", questions="nunique").reset_index()
    players = [name.rsplit(PLAYER_SEPARATOR, 1) for name in counts["player"]]
    return counts.assign(table=Ranking.name, model=[p[0] for p in players], language=[p[1] for p in players])
