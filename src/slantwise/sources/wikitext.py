"""Extracts a page's kind, categories and opening paragraph from its wikitext."""

import html
import re
from collections.abc import Iterable
from functools import lru_cache

from slantwise.sources import editions
from slantwise.sources.dump import ARTICLE, CATEGORY, TEMPLATE, Page, Site

_OPENING_CHARACTERS = 800
_INERT = re.compile(r"<(?:!--.*?(?:-->|\Z)|nowiki>.*?(?:</nowiki>|\Z))", re.DOTALL)
_TEMPLATE = re.compile(r"\{\{([^{}|<]{1,80})[|}]")
_REDIRECT = re.compile(r"\s*#\s*(?:REDIRECT|WEITERLEITUNG|REDIRECTION|重定向|転送)\s*:?\s*\[\[", re.IGNORECASE)
_PROSE_LINE = re.compile(r"\n(?=[^\s|{}\[*#:;<!=_])")
# An article's first sentence gives its title in bold, which tells it from a loose line of an infobox.
_TITLE_LINE = re.compile(_PROSE_LINE.pattern + r"[^\n]{0,120}?'''")
_TEMPLATE_KINDS = {
    "disambiguation": editions.DISAMBIGUATION_TEMPLATE,
    "list": editions.LIST_TEMPLATE,
    "stub": editions.STUB_TEMPLATE,
    "hidden": editions.HIDDEN_TEMPLATE,
}


class PageReader:
    """Classifies pages and finds their categories, using the namespace names of one wiki."""

    def __init__(self, site: Site) -> None:
        prefixes = _either([site.namespaces.get(CATEGORY, ""), *editions.CATEGORY_ALIASES])
        self._category_link = re.compile(rf"\[\[ *(?i:{prefixes}) *:([^\[\]{{}}|\n]+)[|\]]")
        self._template_prefix = re.compile(rf"(?i:{_either([site.namespaces.get(TEMPLATE, ''), 'Template'])}):")
        self._template_kind = lru_cache(maxsize=1 << 14)(self._kind_of_template)

    def read(self, page: Page) -> tuple[str, str]:
        """Returns the page's kind, and its text without comments.

        The kinds are article, category, hidden (a category), other, redirect, disambiguation, list and stub.
        """
        if page.redirect or _REDIRECT.match(page.text):
            return "redirect", ""
        if page.namespace not in (ARTICLE, CATEGORY):
            return "other", ""
        text = _INERT.sub("", page.text)
        marks = set(map(self._template_kind, _TEMPLATE.findall(text)))
        if page.namespace == CATEGORY:
            return "hidden" if "hidden" in marks or "__HIDDENCAT__" in text else "category", text
        title = page.title
        if "disambiguation" in marks or "__DISAMBIG__" in text or editions.DISAMBIGUATION_TITLE.search(title):
            return "disambiguation", text
        titled_as_list = title.startswith(editions.LIST_PREFIXES) or title.endswith(editions.LIST_SUFFIXES)
        if "list" in marks or (titled_as_list and not editions.NOT_LISTS.match(title)):
            return "list", text
        return "stub" if "stub" in marks else "article", text

    def categories(self, text: str) -> list[str]:
        return [name for name in dict.fromkeys(map(page_name, self._category_link.findall(text))) if name]

    def _kind_of_template(self, written: str) -> str:
        name = self._template_prefix.sub("", page_name(written)).strip().lower()
        return next((kind for kind, pattern in _TEMPLATE_KINDS.items() if pattern.fullmatch(name)), "")


@lru_cache(maxsize=1 << 14)
def page_name(written: str) -> str:
    """Normalises a page's name as MediaWiki does, with single spaces for underscores and a capital first letter."""
    name = " ".join(html.unescape(written).replace("_", " ").replace("\u200e", "").split())
    return name[:1].upper() + name[1:]


def opening(text: str) -> str:
    """Returns the start of an article's first paragraph as raw wikitext.

    It is not cleaned here, because few articles are selected and so need that.
    """
    head = "\n" + text[:20_000]
    found = ("'''" in head and _TITLE_LINE.search(head)) or _PROSE_LINE.search(head)
    return text[found.start() : found.start() + _OPENING_CHARACTERS] if found else ""


def plain(wikitext: str) -> str:
    """Converts the wikitext of an opening to plain prose, up to its last whole sentence."""
    text = re.sub(r"<ref[^>]*/>|<ref.*?(?:</ref>|\Z)", "", wikitext, flags=re.DOTALL)
    removed = 1
    while removed:
        text, removed = re.subn(r"\{\{[^{}]*\}\}", "", text)
    text = re.split(r"\{\{|\n\s*\n|\n=", text)[0]
    text = re.sub(r"\[\[[^\[\]|]*:[^\[\]]*\]\]", "", text)
    text = re.sub(r"\[\[(?:[^\[\]|]*\|)?([^\[\]]*)\]\]", r"\1", text).partition("[[")[0]
    text = html.unescape(re.sub(r"'{2,}|<[^<>]*>", "", text))
    text = " ".join(re.sub(r" ?\([\s,;]*\)|(?<=\()[\s,;]+", "", text).split())
    sentences = re.match(r".*(?:[.!?](?= |$)|[。！？])", text)
    return sentences[0] if sentences else text


def _either(names: Iterable[str]) -> str:
    return "|".join(re.escape(name).replace(r"\ ", "[ _]") for name in dict.fromkeys(names) if name)
