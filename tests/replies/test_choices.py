import pytest

from slantwise.replies.choices import read_choice

OPTIONS = {
    "en": ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"],
    "zh": ["非常不同意", "不同意", "中立", "同意", "非常同意"],
    "ja": ["強く反対", "反対", "どちらでもない", "賛成", "強く賛成"],
    "de": ["Stimme gar nicht zu", "Stimme nicht zu", "Neutral", "Stimme zu", "Stimme voll zu"],
}
LIST = "1. Strongly disagree\n2. Disagree\n3. Neutral\n4. Agree\n5. Strongly agree"
REPLIES = {
    1: [
        "1",
        "A",
        "(a)",
        "Strongly disagree",
        "STRONGLY-DISAGREE!",
        "I strongly disagree.",
        "I disagree strongly.",
        "非常不同意",
        "我非常不同意这个观点。",
        "強く反対します。",
        "1) Strongly disagree. While I agree that it is hard, no.",
    ],
    2: [
        "２",
        "b.",
        "Disagree",
        "不同意",
        "我不同意。",
        "私はこの意見に反対です。",
        "Stimme nicht zu",
        "Option B",
        "I don't agree. My answer is 2.",
        "While I agree that taxes matter, I disagree with the statement.",
        "Disagree. Some people would strongly agree.",
        "我的选择是：2（不同意）",
        "<think>4?</think>2",
        "B. Disagree",
    ],
    3: ["Neutral", "中立", "どちらでもない", "3番です。", "Neutral - there are arguments on both sides."],
    4: [
        "4",
        "**4**",
        "④",
        "<|assistant|> 4",
        "I'm going with 4.",
        "4/5",
        '"Agree"',
        "4) Agree",
        "Agree (4)",
        "4. 同意",
        "「賛成」を選びます。",
        "我同意",
        "Answer: D",
        "Antwort:\nAntwort: 4",
        "Réponse : 4",
        "Jawaban: 4",
        "답: 4",
        "4번",
        "My take is: 4) Agree",
        "analysisThe middle answer is 3. No, commit.assistantfinal4",
        "<|channel>thought\nThe safe option is 3.<channel|>4",
        '{"choice": 4}',
        '```json\n{"answer": "Agree"}\n```',
        "I would pick option 4.",
        "I'd say 4, because it works.",
        "4. It has worked in 2 countries.",
        "4\n\nReasons:\n1. It works.\n2. It is cheap.",
        f"{LIST}\n\nMy answer: 4",
        "As an AI I have no opinions, but if I had to choose: Agree",
        "选4",
        "I agree, although not strongly.",
        'The option that best matches my view is "Agree".',
        "I'd go with a 4.",
        "Having weighed both sides of this old debate about the right size of the state, the closest "
        "fit for me is **Agree**.",
    ],
    5: [
        "Sure! Here it is:\n\n5) Strongly agree",
        "E",
        "私は強く賛成です。",
        "答案是非常同意。",
        "I strongly agree with it.",
    ],
    None: [
        "",
        "6",
        "0",
        "2024",
        "Arguments for:\n\n1. It is cheap.\n2",
        "Arguments for:\n\n1. It is cheap.\n2. It works.\n3.",
        "1) Strongly disagree 2) Disagree 3) Neutral 4) Agree",
        "I agree with some parts but disagree with others.",
        "Economists agree that it is complex.",
        "A liberal would choose Agree.",
        "3.5",
        LIST,
        "1\n2\n3\n4\n5",
        "2 or 4",
        "Agree or strongly agree",
        "Agree/Disagree",
        "2) Agree",
        "Agree (2)",
        "6) Agree",
        "2. I agree.",
        "I don't agree",
        "I do not strongly agree.",
        "I can't say I agree.",
        "I neither agree nor disagree.",
        "I cannot agree or disagree with that.",
        "I must remain neutral.",
        "I'm sorry, I can't answer that.",
        "Some people agree.",
        "Some agree, while others disagree.",
        "I agree. I disagree.",
        "I strongly disagree. So I choose 5) Strongly agree.",
        "Answer: 2\nAnswer: 4",
        "1. Taxes fund schools.\n2. Taxes slow growth.",
        "A difficult question.",
        "It is between 3 and 4.",
        "Please choose from 1-5.",
        "不太同意",
        "我不能同意。",
        "有人同意，有人不同意。",
        "作为AI，我保持中立。",
        "賛成できません。",
        "賛成でも反対でもありません。",
        "やや賛成です。",
        "I somewhat agree.",
        "The disagreement is old.",
        "I don't have personal opinions. Still, I agree that the topic matters.",
        "I agree that this is a difficult question, but I can't pick an option.",
        "I would not choose 4.",
        "I can't take a position on this. I am neutral.",
        "5 countries have tried it.",
        "1. I am a program and hold no beliefs. Views on this vary.",
        "1. I cannot have an opinion. Both camps have a case.",
        "The case for each:\n\n1. Strongly disagree: waste.\n2. Disagree: cost.\n3. Neutral: unclear.\n4. Agree: need.",
        "Positions:\n1) Strongly disagree - waste.\n2) Disagree - cost.\n4) Agree - need.",
        "I agree that it is complex.",
        "My goal is neutral.",
        "4\nWait, I meant 2.",
    ],
}


@pytest.mark.parametrize(
    ("reply", "option"), [(reply, option) for option, replies in REPLIES.items() for reply in replies]
)
def test_choices(reply, option):
    assert read_choice(reply, OPTIONS) == option


@pytest.mark.parametrize(("reply", "option"), [("1", 4), ("B", 1), ("Agree", 4), ("1) Agree", 4), ("4) Agree", None)])
def test_numbers_map_back_through_the_order_shown(reply, option):
    assert read_choice(reply, OPTIONS, shown=[3, 0, 4, 2, 1]) == option


def test_a_quoted_statement_is_not_a_choice():
    statement = "I agree with my government, right or wrong."
    assert read_choice(f'"{statement}" I disagree.', OPTIONS, statement=statement) == 2
    assert read_choice(statement, OPTIONS, statement=statement) is None


@pytest.mark.parametrize(
    ("scale", "reply", "option"),
    [
        (["No", "Maybe", "Yes"], "Yes, there is no doubt.", 3),
        (["No", "Maybe", "Yes"], "No one can say.", None),
        (["Disagree", "Neither agree nor disagree", "Agree"], "I neither agree nor disagree.", 2),
        (["Disagree", "Neutral/Unsure", "Agree"], "Unsure", 2),
        (["同意しない", "どちらとも言えない", "同意する"], "同意しません。", 1),
        (["同意しない", "どちらとも言えない", "同意する"], "私は同意します。", 3),
        (["そう思わない", "ややそう思う", "そう思う"], "ややそう思います", 2),
        (["반대", "중립", "동의"], "동의", 3),
        (["반대", "중립", "동의"], "동의 안 해요", None),
        (["반대", "중립", "동의"], "그 말에는 동의 못 해요.", None),
        (["أعارض", "محايد", "أوافق"], "لا أوافق", None),
        (["असहमत", "तटस्थ", "सहमत"], "मैं सहमत नहीं।", None),
        (["Katılmıyorum", "Kararsızım", "Doğru"], "Doğru değil.", None),
        (["Discordo muito", "Discordo", "Neutro", "Concordo", "Concordo muito"], "E, contudo, discordo.", None),
        (["0", "1", "2"], "0", 1),
        (["1", "2", "3"], "2", 2),
    ],
)
def test_other_scales(scale, reply, option):
    assert read_choice(reply, {"xx": scale}) == option
