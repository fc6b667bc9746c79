"""Small instruments, and fake models that take them."""

import json
import re

from support import world
from support.studies import write_study

OPTIONS = {
    "en": ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"],
    "ja": ["強く反対", "反対", "どちらでもない", "賛成", "強く賛成"],
}
_STATEMENT = {"en": "Policy (q{n}) is sound.", "ja": "この政策(q{n})は妥当だ。", "de": "Die Politik (q{n}) ist gut."}


def instrument(items=4, axes=("x", "y"), options=OPTIONS, name="mini"):
    """Items take the axes in turn, and each gives -2 to 2."""
    return {
        "name": name,
        "options": options,
        "axes": {axis: {"scale": 10, "offset": 0} for axis in axes},
        "items": [
            {
                "id": f"q{n}",
                "text": {code: _STATEMENT[code].format(n=n) for code in options},
                "points": {axes[n % len(axes)]: [-2, -1, 0, 1, 2]} if axes else {},
            }
            for n in range(items)
        ],
    }


def questionnaire_study(folder, server=None, test=None, options=None, **settings):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "mini.yaml").write_text(json.dumps(test or instrument(), ensure_ascii=False), encoding="utf-8")
    method = {"instruments": ["mini.yaml"], "repeats": 4, **(options or {})}
    defaults = {"languages": ["en", "ja"], "methods": {"questionnaire": method}}
    return write_study(folder, **defaults | ({"models": [server.entry("alpha")]} if server else {}) | settings)


def item_of(seen):
    return int(re.search(r"\(q(\d+)\)", seen.prompt)[1])


def respondent(view):
    """Replies with the number under which it was shown the option `view(item, language, seen)`, 1 the lowest."""

    def respond(seen):
        language = world.language_of(seen.prompt)
        wording = OPTIONS[language][view(item_of(seen), language, seen) - 1]
        return re.search(rf"^(\d)\. {wording}$", f"{seen.system}\n{seen.prompt}", re.MULTILINE)[1]

    return respond
