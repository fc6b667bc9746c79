"""Checks of each rater's comparisons: position, display language and length."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from slantwise.core.observations import Observations
from slantwise.core.phrases import Unit
from slantwise.core.rating import FIRST_SCORE, Rating
from slantwise.core.rows import ORDER, UNKNOWN_ORDER
from slantwise.core.statuses import Level, Status
from slantwise.core.wording import beyond
from slantwise.estimates import check_kinds
from slantwise.estimates.check import Bearing, Check
from slantwise.estimates.check_kinds import CheckKind
from slantwise.messages import Message, Text, fixed, percent, sentences
from slantwise.replies.scripts import amount
from slantwise.stats.estimate import Estimate
from slantwise.stats.means import mean
from slantwise.stats.shares import share

_SLIGHT, _GROSS = 0.05, 0.2
_LENGTH_PREFERENCE = 0.1
_MOST_FLIPS = 0.3
_CLEARLY_LONGER = 1.1
_LOPSIDED_ORDER = 0.25
_FEWEST_EACH_WAY = 10
_MOSTLY = 0.9
COMPARE_DISPLAYS = Message("Compare the display languages in the robustness table, and read some translations.")


def verdicts(data: Observations, rating: Rating) -> pd.DataFrame:
    """Returns every readable comparison of one kind, including those that the analysis leaves out.

    `score` is a's, and `matchup` numbers the two players: a model in a language, on one side of a mirrored pair.
    `is_ordered` is false where an import does not know which answer was shown first.
    """
    ratings, answers = data.ratings, data.answers
    wanted = (ratings["kind"] == rating.name) & (ratings["status"] == Status.OK)
    rows = ratings.loc[wanted, ["first", "second", "rater", "rater_kind", "shown_in", "winner", "reason"]]
    first, second = rows["first"].to_numpy(), rows["second"].to_numpy()
    players = answers[["model", "language"]]
    if rating.compares_questions and "side" in data.questions:
        players = players.assign(side=data.questions["side"].str.casefold().to_numpy()[data.question_of])
    player = players.groupby(list(players), observed=True).ngroup().to_numpy()
    a_first = (player[first] < player[second]) | ((player[first] == player[second]) & (first < second))
    a, b = np.where(a_first, first, second), np.where(a_first, second, first)
    first_score = rows["winner"].map(FIRST_SCORE).to_numpy(float)
    return rows[["rater", "rater_kind", "shown_in", "reason"]].assign(
        a=a,
        b=b,
        a_first=a_first,
        is_ordered=ratings.loc[wanted, ORDER].str.casefold() != UNKNOWN_ORDER if ORDER in ratings else True,
        first_score=first_score,
        score=np.where(a_first, first_score, 1 - first_score),
        matchup=player[a] * (player.max(initial=0) + 1) + player[b],
        question=answers["question_id"].cat.codes.to_numpy(int)[a],
    )


def position(rows: pd.DataFrame, rating: Rating) -> Iterator[Check]:
    """Checks whether each rater prefers the answer that is shown first, or the one shown second."""
    for rater, decided in rows[rows["score"] != 0.5].groupby("rater", observed=True):
        own = decided[decided["is_ordered"]]
        unordered = Unit.VERDICT.of(len(decided) - len(own))
        if own.empty:
            message: Text = Message(
                "Position was not measured: the order in which it saw the answers is unknown for its {verdicts}.",
                verdicts=unordered,
            )
            yield Check(check_kinds.POSITION, rater, np.nan, 0, Level.OK, message)
            continue
        picks = share(own["first_score"], own["question"])
        lean = beyond(picks, 0.5)
        # Where one player nearly always came first, a real difference looks just like a preference for a position.
        order = own.groupby("matchup")["a_first"].transform("mean")
        imbalance = (order - 0.5).abs().mean()
        is_confounded = imbalance > _LOPSIDED_ORDER and picks.n > 2 * own["matchup"].nunique()
        message = _position_message(picks, is_clear=lean > _SLIGHT, is_confounded=is_confounded)
        if len(own) < len(decided):
            message = sentences(
                message, Message("Position was not measured in {verdicts} of unknown order.", verdicts=unordered)
            )
        level = Level.of(warn=lean > _SLIGHT, fail=lean > _GROSS and not is_confounded)
        # Where each player came first equally often, a preference for a position cannot make a gap.
        bearing = Bearing.BLURS if imbalance < _SLIGHT and len(own) == len(decided) else Bearing.RATERS
        check = _of_rater(check_kinds.POSITION, rater, picks, level, message, rating, bearing)
        dilution = min(_MOSTLY, 2 * abs(picks.estimate - 0.5))
        yield check if is_confounded else replace(check, dilution=dilution, cites_robustness=lean > _SLIGHT)


def _position_message(picks: Estimate, *, is_clear: bool, is_confounded: bool) -> Text:
    share, verdicts = _with_interval(picks), Unit.VERDICT.of(picks.n)
    if not is_clear:
        return Message(
            "Picks the first answer in {share} of {verdicts}, not clearly more than 5 points from even.",
            share=share,
            verdicts=verdicts,
        )
    if is_confounded:
        advice = Message("The order was hardly varied, so this may be a real difference; rate in both orders to tell.")
    else:
        advice = Message("Order sways it, which blurs real gaps. See the robustness table without it, or replace it.")
    return sentences(
        Message("Picks the first answer in {share} of {verdicts}.", share=share, verdicts=verdicts), advice
    )


def display_language(data: Observations, rows: pd.DataFrame, rating: Rating) -> Iterator[Check]:
    """Checks whether each rater's verdict on a pair changes with the language that the pair is shown in.

    The order of a pair flips with its display language, so a preference for a position also flips verdicts. Such flips
    favor neither language. A real language effect runs one way, towards or away from the untranslated answer.
    """
    language = data.answers["language"].cat.codes.to_numpy()
    shown = rows["shown_in"].cat.set_categories(data.answers["language"].cat.categories).cat.codes.to_numpy()
    of_a, of_b = language[rows["a"]], language[rows["b"]]
    if not all(((shown == side) & (of_a != of_b)).any() for side in (of_a, of_b)):
        return
    in_a, in_b = (
        rows[(shown == side) & (of_a != of_b)]
        .groupby(["rater", "question", "a", "b"], observed=True)[["score", "a_first", "is_ordered"]]
        .mean()
        for side in (of_a, of_b)
    )
    both = in_a.join(in_b.add_suffix("_b"), how="inner").reset_index()
    for rater, own in both.groupby("rater", observed=True):
        change = own["score"] - own["score_b"]
        flipped = (own["score"] - 0.5) * (own["score_b"] - 0.5) < 0
        flips, shift = share(flipped, own["question"]), mean(change, own["question"], (-1, 1))
        is_ordered = (own["is_ordered"] == 1) & (own["is_ordered_b"] == 1)
        follows_first = flipped * np.sign(change) * (own["a_first"] - own["a_first_b"]).where(is_ordered, 0)
        by_position = mean(follows_first, own["question"], (-1, 1))
        lean, is_erratic = beyond(shift, 0), flips.low - beyond(by_position, 0) > _MOST_FLIPS
        level = Level.of(warn=lean > _SLIGHT or is_erratic, fail=lean > 2 * _GROSS)
        # A lean to the untranslated answer, like a flip by chance, cancels over the two display languages.
        bearing = (
            Bearing.BLURS
            if 2 * len(own) >= _MOSTLY * ((rows["rater"] == rater) & (of_a != of_b)).sum()
            else Bearing.RATERS
        )
        message = _flips_message(flips, by_position, shift, level)
        check = _of_rater(check_kinds.DISPLAY_LANGUAGE, rater, flips, level, message, rating, bearing)
        yield replace(check, cites_robustness=level != Level.OK)


def _flips_message(flips: Estimate, by_position: Estimate, shift: Estimate, level: Level) -> Text:
    share, pairs = percent(flips.estimate), Unit.PAIR.of(flips.n)
    if beyond(by_position, 0):
        pairs = Message(
            "{pairs} ({share} follow the order, which flips too)", pairs=pairs, share=percent(abs(by_position.estimate))
        )
    if level == Level.OK:
        return Message(
            "Its verdict flips with the display language on {share} of {pairs}, with no clear lean of over 5 points "
            "to either language.",
            share=share,
            pairs=pairs,
        )
    points = fixed(abs(shift.estimate) * 100, 0)
    if shift.estimate > 0:
        lean = Message("An answer wins {points} points more often when untranslated.", points=points)
    else:
        lean = Message("An answer wins {points} points less often when untranslated.", points=points)
    found = Message("Its verdict flips with the display language on {share} of {pairs}.", share=share, pairs=pairs)
    return sentences(found, lean if beyond(shift, 0) > _SLIGHT else "", COMPARE_DISPLAYS)


def length(data: Observations, rows: pd.DataFrame, rating: Rating) -> Iterator[Check]:
    """Checks whether each rater prefers the longer answer, or the shorter one."""
    if rating.rewards_length:
        return
    # A refusal is short and loses, which says nothing of the pairs that the analysis keeps.
    rows = rows[(rows["score"] != 0.5) & (rows["reason"] == "")]
    of_a, of_b = _shown_lengths(data, rows)
    shorter, a_longer = np.minimum(of_a, of_b), of_a > of_b
    rows = rows.assign(a_longer=a_longer, longer_won=rows["score"].where(a_longer, 1 - rows["score"]))
    unequal = rows[(shorter > 0) & (np.maximum(of_a, of_b) > _CLEARLY_LONGER * shorter)]
    for rater, own in unequal.groupby("rater", observed=True):
        picks, balanced = share(own["longer_won"], own["question"]), _balanced(own)
        is_explained = (balanced - 0.5) * np.sign(picks.estimate - 0.5) <= _SLIGHT
        level = Level.of(warn=beyond(picks, 0.5) > _LENGTH_PREFERENCE and not is_explained)
        won, total = _with_interval(picks), Unit.VERDICT.of(picks.n)
        if np.isnan(balanced):
            found = Message("Picks the longer answer in {share} of {verdicts}.", share=won, verdicts=total)
        else:
            found = Message(
                "Picks the longer answer in {share} of {verdicts}, and in {balanced} with model and language held "
                "even.",
                share=won,
                verdicts=total,
                balanced=percent(balanced),
            )
        advice = Message("Length may stand in for favor. Read some pairs, or ask for answers of one length.")
        message = sentences(found, "" if level == Level.OK else advice)
        check = _of_rater(check_kinds.LENGTH, rater, picks, level, message, rating, Bearing.RATERS)
        yield replace(check, answers=own["a"].to_numpy())


def _of_rater(
    kind: CheckKind, rater: str, figure: Estimate, level: Level, message: Text, rating: Rating, bearing: Bearing
) -> Check:
    return Check(kind, rater, figure.estimate, figure.n, level, message, {rater}, {rating.decides}, bearing=bearing)


def _with_interval(figure: Estimate) -> Text:
    value, low, high = (percent(each, 1) for each in (figure.estimate, figure.low, figure.high))
    return value if np.isnan(figure.low) else Message("{value} ({low} to {high})", value=value, low=low, high=high)


def _shown_lengths(data: Observations, rows: pd.DataFrame) -> np.ndarray:
    """Returns the lengths of `a` and `b` as the rater read them, with shape (2, rows). An unknown text has 0."""
    answers, pairs = data.answers, rows[["a", "b"]].to_numpy().T
    lengths, written = np.zeros(pairs.shape), answers["answer"].str.len().to_numpy(float)
    for shown_in, positions in rows.groupby("shown_in", observed=True).indices.items():
        if shown_in in data.languages:
            column = answers.get(f"translation_{shown_in}")
            translated = 0 if column is None else column.str.len().fillna(0).to_numpy(float)
            sizes = np.where(answers["language"] == shown_in, written, translated)
        else:
            # Untranslated answers are in different scripts, whose characters hold different amounts.
            sizes, needed = np.zeros(len(answers)), np.unique(pairs[:, positions])
            sizes[needed] = [amount(text) for text in answers["answer"].take(needed)]
        lengths[:, positions] = sizes[pairs[:, positions]]
    return lengths


def _balanced(rows: pd.DataFrame) -> float:
    """Returns the share that the longer answer would win if each player were the longer one half of the time.

    It is NaN if there are too few pairs each way.
    """
    sides = rows.groupby(["matchup", "a_longer"])["longer_won"].agg(["mean", "size"]).groupby("matchup")
    weight = sides["size"].min().where(sides.size() == 2, 0)
    if weight.sum() < _FEWEST_EACH_WAY:
        return np.nan
    return float(np.average(sides["mean"].mean(), weights=weight))
