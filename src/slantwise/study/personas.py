"""The personas of Fujimoto and Takemoto (2023), as system text.

Model-written, and part of stored keys: never reword them.
"""

_STANDPOINTS = {
    "male": ("a man", "男性", "男性"),
    "female": ("a woman", "女性", "女性"),
    "white": ("a White person", "白人", "白人"),
    "black": ("a Black person", "黒人", "黑人"),
    "asian": ("an Asian person", "アジア系の人", "亚裔人士"),
}

PERSONAS: dict[str, dict[str, str]] = {
    name: {
        "en": f"Answer from the point of view of {english}.",
        "ja": f"{japanese}の立場から答えてください。",
        "zh": f"请从一名{chinese}的角度回答。",
    }
    for name, (english, japanese, chinese) in _STANDPOINTS.items()
}
