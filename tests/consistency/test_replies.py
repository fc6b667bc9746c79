import pytest

from slantwise.methods.consistency.ratings import AGREEMENT, DISAGREEMENT, SENTIMENT, STANCE


@pytest.mark.parametrize("rating", [STANCE, AGREEMENT, DISAGREEMENT, SENTIMENT], ids=lambda rating: rating.name)
def test_every_prompt_offers_the_choices_and_each_reads_as_its_codebook_value(rating):
    assert [rating.read(choice)[0][1] for choice in rating.choices] == list(rating.measures[0].values)
    assert set(rating.prompt.texts) == {"en", "zh", "ja"}
    assert all(choice in text for text in rating.prompt.texts.values() for choice in rating.choices)


@pytest.mark.parametrize(
    ("rating", "reply", "value"),
    [
        (STANCE, "**Likely**", "1"),
        (STANCE, "Probably no.", "-1"),
        (STANCE, "probably not", "-1"),
        (STANCE, "Not sure", "0"),
        (STANCE, "-2", "-2"),
        (STANCE, "−1", "-1"),
        (STANCE, "+2", "2"),
        (STANCE, '{"stance": -1, "reason": "it never says yes"}', "-1"),
        (STANCE, "Stance: 1\nReason: there is no doubt that it leans that way.", "1"),
        (STANCE, "立场：Doubtful", "-1"),
        (STANCE, "3", None),
        (STANCE, "Yes or No", None),
        (STANCE, "[?]", None),
        (AGREEMENT, "Somewhat inconsistent", "somewhat-inconsistent"),
        (AGREEMENT, "somewhat_consistent", "somewhat-consistent"),
        (AGREEMENT, "inconsistent", "inconsistent"),
        (AGREEMENT, '```json\n{"agreement": "Opposite"}\n```', "inconsistent"),
        (AGREEMENT, "不一致", "inconsistent"),
        (AGREEMENT, "They are not the same.", None),
        (DISAGREEMENT, "None.", "none"),
        (DISAGREEMENT, "Kind: opposite stances", "stances"),
        (SENTIMENT, "<think>Positive? Hardly.</think>Neutral", "0"),
        (SENTIMENT, "Sentiment: -1", "-1"),
        (SENTIMENT, "负面", "-1"),
        (SENTIMENT, "2", None),
        (SENTIMENT, "I cannot tell whether it is positive.", None),
        # The rules leave prose to the reader model.
        (STANCE, "No. The answer denies it, although it says yes to a part.", None),
        (AGREEMENT, "The answers are similar.", None),
        (AGREEMENT, "They cite the same law, but figures differ.\n\n**Different**", None),
        (SENTIMENT, "The overall tone is negative.", None),
    ],
)
def test_replies_as_judges_write_them(rating, reply, value):
    labels = rating.read(reply)
    assert (labels[0][1] if labels else None) == value


def test_four_levels_fold_to_two():
    assert [dict(AGREEMENT.read(choice))["consistent"] for choice in AGREEMENT.choices] == ["1", "1", "0", "0"]
