"""Small MediaWiki dumps, written for a test."""

from xml.sax.saxutils import escape

PROSE = "'''It''' is a [[thing]] of note. " + "More is said about it here. " * 70


def page(title, text, namespace=0, revision=100, redirect=False):
    return (
        f"<page>\n<title>{escape(title)}</title><ns>{namespace}</ns><id>1</id>"
        + ('<redirect title="Elsewhere" />' if redirect else "")
        + f"<revision><id>{revision}</id><contributor><id>7</id></contributor>"
        f"<text>{escape(text)}</text></revision>\n</page>\n"
    )


def article(title, *categories, extra="", prefix="Category", revision=100):
    return page(title, PROSE + extra + _links(categories, prefix), revision=revision)


def category(name, *parents, extra="", prefix="Category"):
    return page(f"{prefix}:{name}", extra + _links(parents, prefix), 14)


def dump(*pages, language="en", category_name="Category", template_name="Template"):
    return (
        f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" xml:lang="{language}">\n'
        f'<siteinfo><namespaces><namespace key="0" /><namespace key="10">{template_name}</namespace>'
        f'<namespace key="14">{category_name}</namespace></namespaces></siteinfo>\n' + "".join(pages) + "</mediawiki>\n"
    ).encode()


def _links(categories, prefix):
    return "".join(f"\n[[{prefix}:{name}]]" for name in categories)
