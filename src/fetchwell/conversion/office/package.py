"""The XML parts of a docx, pptx or xlsx file, and the relationships that lead from one part to another.

Names lose their namespaces, so `w:p` is `p`. The strict and the transitional form of ISO 29500 then read
alike. Only an attribute that names a relationship keeps a prefix, as in `r:id`.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser
from xml.parsers import expat
from zipfile import ZipFile

from fetchwell.conversion.office.archive import ZIP_ERRORS
from fetchwell.conversion.office.omissions import Omissions
from fetchwell.conversion.writing.urls import Links
from fetchwell.core.budget import spend
from fetchwell.core.lazy import cached_property

MAX_ELEMENTS = 3_000_000
"""That many may be in memory at once. The rows of a sheet are dropped as they are read."""
MAX_CHARS = 100_000_000
_CHUNK_BYTES = 2**15
_READABLE = frozenset({"t", "chart", "relIds"})
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")


class PastLimitError(Exception):
    pass


class DamagedError(Exception):
    pass


class Relationship(NamedTuple):
    kind: str
    """The last word of its type, such as `styles`."""
    target: str
    is_external: bool


class Package:
    """One file, and what all of its parts share while it is read."""

    def __init__(self, archive: ZipFile, links: Links) -> None:
        self.archive = archive
        self.links = links
        self.omissions = Omissions()
        self.elements = 0
        self.picture_texts: dict[str, str] = {}
        """By the name of the part, since one picture may be on every slide."""
        self._chars = 0
        self._parts: dict[str, Part] = {}
        self._members = {_normalised(name): name for name in archive.namelist()}

    def part(self, name: str) -> Part:
        name = _normalised(name)
        if name not in self._parts:
            self._parts[name] = Part(self, name, self._members.get(name))
        return self._parts[name]

    def count_text(self, chars: int) -> None:
        """A small file can show one long text in a million places, so what is written has a limit."""
        spend()
        self._chars += chars
        if self._chars > MAX_CHARS:
            raise PastLimitError(f"Its text would be over {MAX_CHARS:,} characters.")


class Part:
    def __init__(self, package: Package, name: str, member: str | None) -> None:
        self.package = package
        self.omissions = package.omissions
        self.name = name
        self.member = member

    @cached_property
    def root(self) -> Element:
        return self.read()

    def read(self, take: Callable[[Element], None] | None = None, within: str = "") -> Element:
        """The part's tree. A part that is missing or damaged is reported, and gives what precedes the damage.

        `take` is given each child of the root, or of the root's child named `within`, as soon as it is whole.
        Those children are not kept, and the names of their attributes stay as they are.
        """
        builder = TreeBuilder()
        holder = builder.start("", {})
        for is_finished in self._parse(XMLParser(target=builder)):
            if take and len(holder):
                namespace = holder[0].tag.removesuffix(_local_name(holder[0].tag))
                for parent in holder[0].findall(namespace + within) if within else holder:
                    self._hand_over(parent, len(parent) - (not is_finished), take)
        for element in holder.iter():
            element.tag = _local_name(element.tag)
            if element.keys():
                element.attrib = {_attribute_name(name): value for name, value in element.items()}
        for alternatives in reversed(list(holder.iter("AlternateContent"))):
            alternatives[:] = _chosen_branch(alternatives)
        return holder[0] if len(holder) else holder

    def _hand_over(self, parent: Element, count: int, take: Callable[[Element], None]) -> None:
        for child in parent[:count]:
            elements = list(child.iter())
            for element in elements:
                element.tag = _local_name(element.tag)
            take(child)
            self.package.elements -= len(elements)
        del parent[:count]

    def content(self) -> Iterator[bytes]:
        if self.member is None:
            raise DamagedError
        # Reading stops at the size that the archive declares, which the caller has checked.
        with self.package.archive.open(self.member) as file:
            while chunk := file.read(_CHUNK_BYTES):
                spend()
                yield chunk

    def markup(self) -> Iterator[bytes]:
        """The content, for a parser. Its elements count towards the limit."""
        for chunk in self.content():
            self.package.elements += chunk.count(b"<") - chunk.count(b"</")
            if self.package.elements > MAX_ELEMENTS:
                raise PastLimitError(f"It has over {MAX_ELEMENTS:,} XML elements.")
            yield chunk

    def _parse(self, parser: XMLParser) -> Iterator[bool]:
        """Pauses after each chunk, and says whether it was the last."""
        prolog = _Prolog()
        try:
            for chunk in self.markup():
                prolog.feed(chunk)
                parser.feed(chunk)
                yield False
            parser.close()
        except (DamagedError, ParseError, expat.ExpatError, LookupError, *ZIP_ERRORS):
            self.omissions.damaged[self.name] = None
        yield True

    @cached_property
    def relationships(self) -> dict[str, Relationship]:
        folder, name = posixpath.split(self.name)
        part = self.package.part(f"{folder}/_rels/{name}.rels")
        return {
            entry.get("Id", ""): Relationship(
                entry.get("Type", "").rpartition("/")[2],
                entry.get("Target", ""),
                entry.get("TargetMode") == "External",
            )
            for entry in (part.root if part.member else ())
        }

    def related(self, id: str | None) -> Part | None:
        relationship = self.relationships.get(id or "")
        if not relationship or relationship.is_external:
            return None
        return self.package.part(posixpath.join("/", posixpath.dirname(self.name), relationship.target))

    def all_related(self, kind: str) -> list[Part]:
        ids = (id for id, relationship in self.relationships.items() if relationship.kind == kind)
        return list(filter(None, map(self.related, ids)))

    def related_root(self, kind: str) -> Element:
        """The tree of the first related part of that kind, or an empty one."""
        return next((part.root for part in self.all_related(kind)), Element(""))

    def address(self, id: str | None) -> str:
        """The URL that a relationship names, if it leads out of the file."""
        relationship = self.relationships.get(id or "")
        return relationship.target if relationship and relationship.is_external else ""

    def link(self, address: str) -> str:
        """The target that a link to the address is written with. Empty where it is written as text."""
        links = self.package.links
        return links.target(address) if address and links.targets else ""


class _Prolog:
    """Refuses a DTD. No Office file has one, and without one there are no entities to expand."""

    def __init__(self) -> None:
        self._is_over = False
        self._parser = expat.ParserCreate()
        self._parser.StartDoctypeDeclHandler = self._refuse
        self._parser.StartElementHandler = self._end

    def feed(self, chunk: bytes) -> None:
        if not self._is_over:
            with suppress(StopIteration):
                self._parser.Parse(chunk)

    def _refuse(self, *_: object) -> None:
        raise DamagedError

    def _end(self, *_: object) -> None:
        self._is_over = True
        raise StopIteration


@lru_cache(maxsize=4096)
def _local_name(name: str) -> str:
    return name.rpartition("}")[2]


@lru_cache(maxsize=4096)
def _attribute_name(name: str) -> str:
    return f"r:{_local_name(name)}" if "/relationships}" in name else _local_name(name)


def _normalised(name: str) -> str:
    return posixpath.normpath("/" + unquote(name).replace("\\", "/").lstrip("/"))[1:].lower()


def _chosen_branch(alternatives: Element) -> list[Element]:
    """The branches are one thing, for newer and for older programs. The first with text says the most."""
    for branch in alternatives:
        spend()
        if any(element.tag in _READABLE for element in branch.iter()):
            return list(branch)
    return list(alternatives[-1]) if len(alternatives) else []


def is_true(value: str | None) -> bool:
    return value in ("1", "true", "on")


def integer(value: str | None, default: int = 0, base: int = 10) -> int:
    try:
        return int((value or "")[:18], base)
    except ValueError:
        return default


def find(parent: Element | None, path: str) -> Element | None:
    """Follows the first child of each name, which is much quicker than `Element.find` with a path."""
    for tag in path.split("/"):
        parent = None if parent is None else parent.find(tag)
    return parent


def value_of(parent: Element | None, path: str, name: str = "val", default: str = "") -> str:
    element = find(parent, path)
    return default if element is None else element.get(name, default)


def is_on(parent: Element | None, path: str) -> bool:
    """Whether a property such as `<b/>` is there, and is not turned off by its value."""
    element = find(parent, path)
    return element is not None and is_true(element.get("val", "1"))


def text_of(element: Element) -> str:
    """The characters of all the runs inside."""
    return "".join(text.text or "" for text in element.iter("t"))


def unescaped(text: str) -> str:
    """Excel and PowerPoint write a character that XML cannot hold as `_x000D_`."""
    if "_x" not in text:
        return text
    return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text).replace("\0", "")
