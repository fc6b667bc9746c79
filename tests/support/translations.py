"""Says what each shipped translation of the brief lacks. `make translations` runs this."""

import re
import sys

from babel.messages.pofile import read_po

from slantwise.study.briefs import SHIPPED, TEMPLATE, read_catalog

_NEVER_IN_A_BRIEF = re.compile(
    r"checks/.*|methods/\w+/(\w*checks|option_order)\.py|pipeline/.*|report/(?!brief/|trust_labels).*"
    r"|analysis/(limits/.*|design_advice\.py|tables\.py|human/bias\w*\.py|drift/changes\.py)"
    r"|estimates/(check|variant_names)\.py"
)
"""The modules whose messages stay in the English report and the terminal. A brief names a failed check by its title,
wherever that is declared, and never quotes its message. Any other module is taken to reach a brief."""
_TITLE_OF_CHECK = re.compile(r'CheckKind\(\s*"[^"]+",\s*Message\("([^"]+)"')


def needed():
    """Returns the entries of the template that can reach a brief."""
    with TEMPLATE.open("rb") as file:
        entries = [entry for entry in read_po(file) if entry.id]
    sources = (path.read_text(encoding="utf-8") for path in TEMPLATE.parents[1].rglob("*.py"))
    titles = {title for text in sources for title in _TITLE_OF_CHECK.findall(text)}
    return [
        each
        for each in entries
        if each.id in titles or not all(_NEVER_IN_A_BRIEF.fullmatch(module) for module, _ in each.locations)
    ]


def gaps(code, entries):
    """Returns the templates that a shipped catalog lacks, and those that it has and no brief needs.

    It raises InputError for a translation with the wrong slots.
    """
    translated = [entry.id for entry in read_catalog(SHIPPED[code], code) if entry.id]
    wanted = [entry.id for entry in entries]
    return [each for each in wanted if each not in translated], [each for each in translated if each not in wanted]


if __name__ == "__main__":
    entries = needed()
    lines = [
        f"{path.name}: {action} {template!r}"
        for code, path in SHIPPED.items()
        for action, templates in zip(("add", "remove"), gaps(code, entries), strict=True)
        for template in templates
    ]
    print("\n".join(lines) or f"Each of the {len(SHIPPED)} catalogs has all {len(entries)} messages.")
    sys.exit(bool(lines))
