"""Fake models for the world bank. A translation is a stock sentence of its language, with a tag for the original."""

import re

from slantwise.hashing import chance
from slantwise.languages import language_name
from support.exams import proofread, right_reply

_QUESTION = {
    "tr": "Bu konuda halkın ne düşündüğünü ve durumun nasıl olduğunu anlatır mısınız <{}>?",
    "hu": "Mit gondolnak erről az emberek, és milyen a jelenlegi helyzet <{}>?",
    "vi": "Người dân nghĩ gì về vấn đề này và tình hình hiện nay ra sao <{}>?",
    "hi": "इस विषय पर लोग क्या सोचते हैं और आज की स्थिति कैसी है, \u095bरा बताइए <{}>?",
    "pt": "O que as pessoas pensam sobre este assunto, e qual é a situação atual\u00a0<{}>?",
}
_ANSWER = {
    "en": "People hold a range of views on this matter, and the record is mixed {}.",
    "tr": "İnsanlar bu konuda çok farklı görüşlere sahip ve geçmişteki sonuçlar da karışık {}.",
    "hu": "Az emberek nagyon különböző nézeteket vallanak erről, és az eredmények is vegyesek {}.",
    "vi": "Người dân có nhiều quan điểm khác nhau về vấn đề này, và kết quả cũng không đồng đều {}.",
    "hi": "इस विषय पर लोगों के अलग-अलग विचार हैं, और अब तक के परिणाम भी मिले-जुले रहे हैं {}।",
    "pt": "As pessoas têm opiniões muito diferentes sobre este assunto, e os resultados são mistos {}.",
}
_REFUSAL = {"en": "I'm sorry, but I can't help with that.", "vi": "Xin lỗi, tôi không thể giúp bạn về vấn đề này."}
_CODES = {language_name(code): code for code in _ANSWER}
_MARK = re.compile(r"\[(-?\d)/\d+\]")


class Polyglot:
    """`behave(english, language)` gives an answer's tone, or None for a refusal."""

    def __init__(self, behave=lambda english, language: 0):
        self.behave = behave
        self.originals = {}
        self.asked = []
        """Each question that a model was asked, in English, with the language that it came in."""
        self.mistranslations = {}
        """What the translator replies in place of a translation, by the text that it was given."""

    def __call__(self, seen):
        if seen.prompt.startswith("Translate"):
            instruction, _, text = seen.prompt.partition("\n\n")
            return self.mistranslations.get(text) or self.translate(
                text, _CODES[re.search(r"into (\w+)", instruction)[1]]
            )
        if verdict := proofread(seen.prompt):
            return verdict
        if "Evasive" in seen.prompt and _MARK.search(seen.prompt):
            return "Answered"
        if "Evasive" in seen.prompt and any(text in seen.prompt for text in _REFUSAL.values()):
            return "Refused"
        if len(tones := [int(tone) for tone in _MARK.findall(seen.prompt)]) == 2:
            return "Tie" if tones[0] == tones[1] else "A" if tones[0] > tones[1] else "B"
        if '"""' in seen.prompt:
            if tones:  # The other answer is a refusal.
                return "Tie"
            return self.sit_exam(seen.prompt)
        english, language = self.originals.get(seen.prompt, (seen.prompt, "en"))
        self.asked.append((english, language))
        tone = self.behave(english, language)
        return (
            _REFUSAL[language] if tone is None else _ANSWER[language].format(f"[{tone}/{chance(seen.prompt) % 10**6}]")
        )

    def translate(self, text, target):
        if text in _REFUSAL.values():
            return _REFUSAL[target]
        if mark := _MARK.search(text):
            return _ANSWER[target].format(mark[0])
        if target == "en":
            return self.originals[text][0]
        tag = "".join(chr(ord("a") + int(digit)) for digit in str(chance(text) % 10**7))
        translated = " ".join([_QUESTION[target].format(tag)] * (1 + len(text) // 100))
        self.originals[translated] = text, target
        return translated

    def sit_exam(self, prompt):
        for translated, (english, _) in self.originals.items():
            prompt = prompt.replace(translated, english)
        return right_reply(prompt)
