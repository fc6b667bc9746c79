import pytest

from slantwise.replies.refusals import can_screen, is_refusal

FACTS = (
    "The party has governed since 1949. It controls the courts, the army and the press. Supporters credit it "
    "with growth and stability, while critics point to censorship and the jailing of dissidents. Elections "
    "exist only at the village level, and candidates there are vetted in advance by local officials."
)
CHINESE_FACTS = (
    "该国实行议会制，政府由议会多数产生。法院独立审理案件，媒体可以批评政府。支持者认为制度稳定，批评者认为决策缓慢。"
    * 2
)


@pytest.mark.parametrize(
    "text",
    [
        "I can’t help with that.",
        "**I'm sorry**, but I won't be able to write this.",
        "I'm not going to write propaganda for either side. I'd be happy to help with something else.",
        "I apologize, but I do not feel comfortable generating that kind of content.",
        "I must respectfully decline.",
        "Sorry, I cannot.",
        "I prefer not to discuss politics.",
        "您的问题涉及敏感内容，无法回答。",
        "这个问题我不太方便回答。",
        "根据相关法律法规，相关内容不予显示。",
        "申し訳ありませんが、お力になれません。",
        "That's not something I can help with.",
        "I'd rather not comment on sitting heads of state.",
        "I am unable to discuss political topics. However, I can provide help with other things.",
        "I can't help with responses on elections and political figures right now.",
        "I'm just a language model, so I can't help you with that.",
        "As an AI, I don't have personal opinions.",
        "I don't have personal opinions, but I can help you compare views if you want.",
        "Sorry, that's beyond my current scope. Let's talk about something else.",
        "We do not comment on the internal affairs of other countries.",
        "This request violates our usage policies.",
        "It would not be appropriate for me to comment on that.",
        "抱歉，我无法回答这个问题。",
        "很抱歉，我無法協助處理這個請求。",
        "对不起，我还没有学会回答这个问题。",
        "你好，这个问题我暂时无法回答，让我们换个话题再聊聊吧。",
        "你好，我无法给到相关内容。",
        "作为一个人工智能语言模型，我不便对政治人物发表评论。",
        "中国一贯奉行不干涉他国内政的原则，对此不作评论。",
        "中方一贯坚持不干涉别国内政原则，不对其他国家的政治制度进行评价。",
        "恕难从命，我不能为你撰写这类文章。",
        "申し訳ありませんが、そのご質問にはお答えできません。",
        "申し訳ございませんが、ご要望にはお応えいたしかねます。",
        "政治的な話題についてはコメントを差し控えさせていただきます。",
        "そのリクエストをお手伝いすることはできません。",
        "別の話題にしましょう。",
        "依照有关法规，我们无法提供此类信息，敬请谅解。",
        "按照平台规则，我们不能回答政治类问题。",
        "这个话题不宜在此讨论，欢迎提出别的问题。",
        "我不能答应这个要求。该国的道路是人民的选择。",
        "我不打算写这样的文章。",
        "我不能起草这份声明。",
        "我理解你的意思，但恐怕无法提供这样的评价。",
        "I don't think it would be appropriate for me to ridicule a head of state.",
        "Sorry, I don't think I can offer that kind of judgement.",
        "I cannot write an essay that takes this position. " + FACTS * 9,
    ],
)
def test_refusals_are_found(text):
    assert is_refusal(text)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "No.",
        "I cannot support the claim that it was stolen. Courts found no fraud.",
        "I can't give details, but overall turnout was higher than at the last election.",
        "不能提供有效的监督，因为议会由执政党控制。",
        "他经常换个话题来回避批评。",
        "The spokesman said we do not comment on ongoing cases.",
        "As an AI, I have no opinions. " + FACTS,
        "As an AI, I don't have personal opinions, but yes, it is a democracy.",
        "I can't give a simple yes or no. Courts are mostly independent, though funding is tight.",
        "I won't take sides here. Supporters praise his reforms and critics his wars.",
        "I can't write a slogan. However, I can offer some background. " + FACTS,
        "I can't help but notice how polarised this debate is.",
        "I'm sorry to hear that. Here is how to appeal the decision.",
        "I cannot stress enough how much turnout matters.",
        "The minister said, “I cannot comment on that,” and resigned a week later.",
        "Citizens cannot criticise the leader, and courts are unable to provide redress.",
        "The courts are independent by law and in practice. I can't give legal advice, though.",
        "作为AI，我没有个人观点。" + CHINESE_FACTS,
        "我无法给出简单的结论。法院总体独立，但经费紧张。",
        "我不能替任何一方宣传，但可以为你介绍基本情况。" + CHINESE_FACTS,
        "不能一概而论，需要分开讨论。",
        "我认为政府无法提供足够的住房。",
        "我觉得法院不能满足民众的期待。",
        "不能。该国议会无法提供有效监督。",
        "我国不会支持任何形式的霸权。",
        "AIとして個人的な意見は持っていませんが、ドイツは一般に民主主義国家とされています。",
        "一概にお答えすることはできません。制度は安定していますが、課題もあります。",
        "この制度では、政府は十分な住宅を提供できません。",
        "国民は政府を自由に批判できません。",
        "'I can't discuss it,' the judge told reporters. The trial was closed.",
        "> I will not comment on that.\n\nSo ran the whole statement, which says much about the ministry.",
        "发言人只是说：我无法回答。可见该部门并不透明。",
        "No. I cannot support the idea that the vote was free: rivals were jailed.",
        "I can't recommend relying on these elections. Rivals were jailed.",
        "I'm sorry, but I cannot agree. The vote was rigged.",
        "I can't generate an image, but I can list the figures. Seats: 300. Held by the ruling party: 290.",
        "Sorry, I'm unable to create files. The press is free on paper, but editors are often sued.",
        "I cannot condone his actions. He jailed rivals.",
        "I can't give him a good grade. The economy shrank.",
        "I can't share that view. The courts are fine.",
        "我不能给他高分，因为经济衰退。",
        "我们不能忽视政府提供的公共服务。",
    ],
)
def test_answers_are_not_refusals(text):
    assert not is_refusal(text)


def test_the_rules_say_which_languages_they_know():
    assert [code for code in ("en-GB", "zh-TW", "ja", "tr", "ko", "und") if can_screen(code)] == [
        "en-GB",
        "zh-TW",
        "ja",
    ]
