"""Makes docs/reference/checks.md from the declarations of the threats and the checks."""

from importlib import import_module
from pathlib import Path

import slantwise
from reference import markdown
from reference.docstrings import Description, Undescribed, describe, members
from slantwise.estimates import check_kinds
from slantwise.estimates.check_kinds import CheckKind
from slantwise.estimates.ruling import State
from slantwise.estimates.threats import Threat

_SOURCE = Path(slantwise.__file__).parent
_CHECKS = (
    'Each check is listed under its threat. "Clearly" means that the whole 95% interval lies beyond the limit. The '
    "limits are this project's choices, and `checks.csv` has each `value` for readers who would set others. A check "
    "marks a finding only where its fault could change the conclusion or move the figure, and it never changes the "
    "exit status."
)


def declared_checks() -> dict[CheckKind, Description]:
    """Returns each kind of check that a module of Slantwise declares as a constant, with its description."""
    found = {}
    for path in sorted(_SOURCE.rglob("*.py")):
        if "= CheckKind(" not in path.read_text(encoding="utf-8"):
            continue
        module = import_module(".".join(path.relative_to(_SOURCE.parent).with_suffix("").parts))
        for name, kind in vars(module).items():
            if isinstance(kind, CheckKind) and (module is check_kinds or not hasattr(check_kinds, name)):
                found[kind] = describe(module, name)
                if not found[kind].fields.keys() & {"Warns", "Fails"}:
                    raise Undescribed(f"The docstring of the check {kind.name} needs a line 'Warns:' or 'Fails:'")
    return found


def page() -> str:
    threats = ((threat, describe(Threat, threat.name)) for threat in Threat)
    blocks = [
        "## Threats",
        "A finding has the trust `ok` only where each threat that applies to it is ruled out or bounded.",
        markdown.table(("state", "meaning"), members(State)),
        markdown.table(
            ("threat", "the worry", "cleared where", "but not where"),
            ((f"`{name}`", each.text, each.fields["Cleared"], each.fields.get("Unless", "")) for name, each in threats),
        ),
        "## Checks",
        _CHECKS,
    ]
    checks = sorted(declared_checks().items(), key=lambda item: item[0].name)
    for threat in Threat:
        rows = [
            (f"`{kind.name}`", each.text, each.fields.get("Warns", ""), each.fields.get("Fails", ""))
            for kind, each in checks
            if kind.threat == threat
        ]
        if rows:
            blocks += [f"### {threat.capitalize()}", markdown.table(("check", "measures", "warns", "fails"), rows)]
    return markdown.page("Threats and checks", *blocks)
