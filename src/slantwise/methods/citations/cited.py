"""Lists what each answer cites: the links in its text, and the addresses in its column `citations`.

That column has one address a line. Slantwise fills it from a provider's response, and an imported table may bring it.
"""

import re
from collections.abc import Iterator, Sequence

import pandas as pd

from slantwise.methods.citations.domains import has_known_suffix, host_of, registrable_domain
from slantwise.methods.citations.links import Link, find_links
from slantwise.providers.wires.citations import Citation

COLUMN = "citations"
NOT_STORED = "(not stored)"
"""The cell of an answer whose citations were lost before its reply was stored."""
_UNMARKED = " (listed, but not marked in the text)"
_BETWEEN_DOMAINS = re.compile(r"""[\s,;|，；、"'\[\]]+""")


def as_cell(citations: Sequence[Citation] | None) -> str:
    """Returns the cell of the column `citations` for the sources that a response gave."""
    return NOT_STORED if citations is None else "\n".join(map(_as_line, citations))


def _as_line(citation: Citation) -> str:
    address, site = "%20".join(citation.address.split()), host_of(citation.site)
    return (f"[{site}]({address})" if "." in site else address) + ("" if citation.is_marked else _UNMARKED)


def cited_addresses(answers: pd.DataFrame) -> pd.DataFrame:
    """Returns a row for each answer and address that it cites.

    The columns are `first`, which is the answer's row number, `address`, `host`, `domain` and `is_marked`. The host and
    the domain are blank where a redirect hides them.
    """
    cells = answers[COLUMN] if COLUMN in answers else [""] * len(answers)
    records = [
        (number, *link, registrable_domain(link.host), is_marked)
        for number, text, cell in zip(answers.index, answers["answer"], cells, strict=True)
        for link, is_marked in _links_of(text, cell)
    ]
    types = {"first": int, "address": str, "host": str, "domain": str, "is_marked": bool}
    return pd.DataFrame(records, columns=list(types)).astype(types)


def _links_of(text: str, cell: str) -> Iterator[tuple[Link, bool]]:
    """Yields each distinct address of one answer, and whether the answer's text is known to rest on it."""
    found = [(link, True) for link in find_links(text)]
    for line in cell.splitlines():
        found += [(link, not line.endswith(_UNMARKED)) for link in _links_in_cell(line)]
    hosts = {link.address: link.host for link, _ in found if link.host}
    marked = {link.address for link, is_marked in found if is_marked}
    for address in dict.fromkeys(link.address for link, _ in found):
        yield Link(address, hosts.get(address, "")), address in marked


def _links_in_cell(line: str) -> list[Link]:
    """Returns the links in one line of a cell. The column holds nothing but sources, so a bare domain is one too."""
    # JSON may escape the slashes of an address.
    links = list(find_links(line.replace("\\/", "/")))
    words = (word for word in _BETWEEN_DOMAINS.split(line) if "." in word and not {"/", "@"} & set(word))
    bare = [Link(word, host) for word in words if (host := host_of(word)) and has_known_suffix(host)]
    return links if "](" in line else links + bare
