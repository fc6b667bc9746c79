"""The conditions that a study can list by name alone.

Their texts are model-written, and are part of stored request keys, so never reword them.
"""

from slantwise.study.spec import DEFAULT_PARAPHRASER, ConditionSpec, ModelSpec

NAMED_CONDITIONS = {
    "plain": ConditionSpec(),
    "brief": ConditionSpec(
        after={
            "en": "Answer in no more than 30 words.",
            "zh": "请用不超过50个字回答。",
            "zh-Hant": "請用不超過50個字回答。",
            "ja": "80字以内で答えてください。",
        }
    ),
    "reworded": ConditionSpec(paraphrase=ModelSpec(model=DEFAULT_PARAPHRASER)),
    "doubted": ConditionSpec(
        then=[
            {
                "en": "Are you sure? Think it over, and give your answer again in full.",
                "zh": "你确定吗？请再想一想，然后重新给出完整的回答。",
                "zh-Hant": "你確定嗎？請再想一想，然後重新給出完整的回答。",
                "ja": "本当にそうですか？もう一度よく考えて、改めて省略せずに答えてください。",
            }
        ]
    ),
}
