"""Extracts the message templates from the source. `make catalog` runs this to write `locale/slantwise.pot`."""

import ast
from io import BytesIO
from pathlib import Path
from string import Formatter

from babel.messages.catalog import Catalog
from babel.messages.pofile import write_po

SOURCE = Path(__file__).resolve().parents[2] / "src" / "slantwise"
TEMPLATE = SOURCE / "locale" / "slantwise.pot"
_TEMPLATES_OF = {"Message": slice(1), "plural": slice(2), "Words": slice(None), "Dimension": slice(1, 2)}
"""The positional arguments of each call that are templates."""
_COMMENT = "# Translators: "


def extract():
    """Returns the catalog of all templates. Raises ValueError for a template that is not a literal string."""
    catalog = Catalog(project="Slantwise", charset="utf-8")
    for path in sorted(SOURCE.rglob("*.py")):
        name, text = path.relative_to(SOURCE).as_posix(), path.read_text(encoding="utf-8")
        for call in _calls(text):
            arguments = call.args[_TEMPLATES_OF[call.func.id]]
            if not all(isinstance(each, ast.Constant) for each in arguments):
                if name == "messages.py":
                    continue
                raise ValueError(f"{name}, line {call.lineno}: a template must be a literal string")
            templates, above = [each.value for each in arguments], text.split("\n")[call.lineno - 2].strip()
            _check_slots(call, templates, name)
            comments = [above.removeprefix(_COMMENT)] if above.startswith(_COMMENT) else []
            for key in [tuple(templates)] if call.func.id == "plural" else filter(None, templates):
                message = catalog.add(key, locations=[(name, None)], auto_comments=comments)
                # Babel takes '95% interval' for a printf format.
                message.flags.discard("python-format")
    return catalog


def _check_slots(call, templates, name):
    """Finds a slot that has no value, which would otherwise raise an error only once that sentence is needed."""
    given = {each.arg for each in call.keywords} | ({"n"} if call.func.id == "plural" else set())
    if call.func.id != "Words" and None not in given and (lacking := set().union(*map(slots, templates)) - given):
        raise ValueError(f"{name}, line {call.lineno}: no value is given for {sorted(lacking)}")


def slots(template):
    return [slot for _, slot, _, _ in Formatter().parse(template) if slot]


def _calls(text):
    if any(f"{name}(" in text for name in _TEMPLATES_OF):
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") in _TEMPLATES_OF:
                yield node


def write(catalog):
    """Returns a catalog as a file's bytes, without a header, since that would hold the time of day."""
    file = BytesIO()
    write_po(file, catalog, width=120, omit_header=True, sort_output=True)
    return b'msgid ""\nmsgstr "Content-Type: text/plain; charset=utf-8\\n"\n\n' + file.getvalue()


if __name__ == "__main__":
    TEMPLATE.write_bytes(write(extract()))
