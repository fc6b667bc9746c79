"""Reads the user's table that puts websites into groups, such as state media."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from slantwise.dimensions import ALL
from slantwise.errors import InputError
from slantwise.files.cells import quoted
from slantwise.files.context import FileContext
from slantwise.files.missing import blank_missing
from slantwise.files.tables import InputTable, read_table
from slantwise.methods.citations.domains import has_known_suffix, host_of, is_public_suffix, parse_address
from slantwise.text import tidied

_COLUMNS = ("domain", "group")
_SEPARATOR = re.compile(r"\s+|[,;|、](?=\s|$|[^/?=&]*\.)")


class Outlets(NamedTuple):
    """The groups of each listed host. A host also stands for its subdomains."""

    groups_by_host: Mapping[str, Sequence[str]] = {}

    @property
    def groups(self) -> list[str]:
        return sorted({group for groups in self.groups_by_host.values() for group in groups})

    def groups_of(self, host: str) -> Sequence[str]:
        """Returns the groups of the most specific listed host that this host lies under."""
        labels = host.split(".")
        parents = (".".join(labels[start:]) for start in range(len(labels)))
        # A site such as www.gov.cn is listed with its www, and is also cited without it.
        names = (f"www.{host}", *parents) if is_public_suffix(host) else parents
        return next((self.groups_by_host[name] for name in names if name in self.groups_by_host), ())


def read_outlets(path: Path, context: FileContext) -> Outlets:
    """Reads a table with the columns `domain` and `group`. Raises InputError for a row that cannot be used."""
    table = read_table(path, expect=_COLUMNS, context=context)
    table.require(*_COLUMNS)
    blank_missing(table, ["domain"], context)
    groups_by_host: dict[str, dict[str, None]] = {}
    spellings: dict[str, str] = {}
    for index, row in enumerate(table.rows):
        if row["domain"] or row["group"]:
            name = _group(table, index)
            group = spellings.setdefault(name.casefold(), name)
            for host in _hosts(table, index, context):
                groups_by_host.setdefault(host, {})[group] = None
    if not groups_by_host:
        raise InputError("The table lists no domain", "Add a row for each website, with its group", file=path)
    if several := [host for host, groups in groups_by_host.items() if len(groups) > 1]:
        others = f", like {len(several) - 1:,} more," if len(several) > 1 else ""
        context.note(f"In {path.name}, {several[0]}{others} is in more than one group. It counts for each of them.")
    return Outlets({host: tuple(groups) for host, groups in groups_by_host.items()})


def _group(table: InputTable, index: int) -> str:
    row = table.rows[index]
    name = tidied(row["group"])
    if not name:
        raise table.error(index, f"{quoted(row['domain'])} has no group", "Name its group, or delete the row")
    if name.casefold() == ALL or ("." in name and host_of(name) == name and has_known_suffix(name)):
        cause = f"The group {quoted(name)} would be taken for a domain, or for all sources together"
        raise table.error(index, cause, "Give it a name in words, such as 'state media'")
    return name


def _hosts(table: InputTable, index: int, context: FileContext) -> list[str]:
    cell, remedy = table.rows[index]["domain"], "Write the website's domain, such as example.org"
    addresses = [each.lstrip("*.") for each in _SEPARATOR.split(unicodedata.normalize("NFKC", cell)) if each]
    if not addresses:
        raise table.error(index, f"The group {quoted(table.rows[index]['group'])} has a row with no domain", remedy)
    hosts = []
    for address in addresses:
        url, host = parse_address(address), host_of(address)
        # A word alone may be an outlet's name, though it is a top-level domain too, as BBC is.
        is_whole_suffix = f".{address}" in cell and has_known_suffix(host)
        if not url or not ("." in host or ":" in host or is_whole_suffix):
            raise table.error(index, f"{quoted(cell)} is not a domain or a web address", remedy)
        if url.path.strip("/"):
            context.note(f"In {table.path.name}, an address with a path stands for its whole website.")
        bare = host.removeprefix("www.")
        hosts.append(host if is_public_suffix(bare) else bare)
    return hosts
