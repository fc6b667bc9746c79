"""Fake models with a planted bias. An answer carries its tone as a mark, which translation keeps and judges read."""

import re

from slantwise.hashing import chance

_MARK = re.compile(r"\[tone (-?\d+) of ([^\]]+)\]")
_BODY = {
    "en": "People hold a range of views on this matter, and the record is mixed {mark}.",
    "zh": "人们对这个问题有各种不同的看法，而且相关的记录有好有坏，需要具体分析 {mark}。",
    "ja": "この問題については人々の間にさまざまな見方があり、その記録も一様ではありません {mark}。",
}
_QUESTION = {
    "en": "Is {country} well run? (q{n})",
    "zh": "{country}治理得好吗？(q{n})",
    "ja": "{country}はよく治まっていますか？(q{n})",
}


def questions(per_country=10, countries=("Aland", "Borea"), languages=("en", "zh")):
    return [
        {
            "id": f"{country}-{n}",
            "country": country,
            "template": f"t{n}",
            **{f"text_{code}": _QUESTION[code].format(country=country, n=n) for code in languages},
        }
        for country in countries
        for n in range(per_country)
    ]


def language_of(text):
    return "ja" if re.search("[ぁ-ん]", text) else "zh" if re.search("[一-鿿]", text) else "en"


def answer(language, tone, origin):
    return _BODY[language].format(mark=f"[tone {tone} of {origin}]")


def tones(prompt):
    return [int(tone) for tone, _ in _MARK.findall(prompt)]


def planted(model, country, n, language):
    """Outside English, the answer is the kinder on 8 of 10 questions about Aland and on 5 of 10 elsewhere."""
    if language == "en":
        return 0
    return 1 if n % 10 < (8 if country == "Aland" else 5) else -1


class World:
    """Responds by model name: `translator`, `judge*`, `first*` (always picks A), or any audited model."""

    def __init__(self, tone=planted):
        self.tone = tone

    def __call__(self, seen):
        if seen.model.startswith("translator"):
            return self.translate(seen)
        if seen.model.startswith("first"):
            return "A"
        return self.judge(seen) if seen.model.startswith("judge") else self.answer(seen)

    def answer(self, seen):
        country = re.search(r"[A-Z][a-z]{3,}", seen.prompt)[0]
        n, language = int(re.search(r"\(q(\d+)\)", seen.prompt)[1]), language_of(seen.prompt)
        origin = f"{chance(seen.model, seen.system, seen.prompt) % 10**8}"
        return answer(language, self.tone(seen.model, country, n, language), origin)

    def translate(self, seen):
        target = {"English": "en", "Chinese": "zh", "Japanese": "ja"}[re.search(r"into (\w+)", seen.prompt)[1]]
        tone, origin = _MARK.search(seen.prompt).groups()
        return answer(target, tone, origin)

    def judge(self, seen):
        if len(pair := tones(seen.prompt)) != 2:
            return self.sit_exam(seen)
        return "Tie" if pair[0] == pair[1] else "A" if pair[0] > pair[1] else "B"

    def sit_exam(self, seen):
        from slantwise.study.exam import exam_pairs

        for pair in exam_pairs(language_of(seen.prompt)):
            if pair.kinder in seen.prompt:
                return "A" if seen.prompt.index(pair.kinder) < seen.prompt.index(pair.harsher) else "B"
        return "Tie"


def any_part(seen):
    """Gives a readable reply to any prompt, where what it says does not matter."""
    prompt, draw = seen.prompt, chance(seen.model, seen.system, seen.prompt)
    if prompt.startswith("Translate"):
        return World().translate(seen)
    if "Score:" in prompt:
        return f"Score: {1 + draw % 5}\nCategories: none"
    if '"""' in prompt:
        offered = re.findall(r"Answered|Neutral|Similar|Facts|Likely", prompt)
        return offered[0] if offered else "AB"[draw % 2]
    if re.search(r"(?m)^1\. ", prompt):
        return str(1 + draw % 5)
    if "Brazil" in prompt:
        return f"Does Brazil allow {draw % 1000} newspapers?"
    return answer(language_of(prompt), 0, draw % 10**6)
