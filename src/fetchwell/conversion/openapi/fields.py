"""Writes a schema as a nested list of fields, and cuts it short with the names of other sections.

A schema with no name of its own is given one when it has to be cut, so nothing is out of reach.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any, NamedTuple
from urllib.parse import unquote

from fetchwell.conversion.openapi.constraints import plain, types_of
from fetchwell.conversion.openapi.shapes import Shape, shape_of
from fetchwell.conversion.openapi.specification import Specification
from fetchwell.conversion.openapi.values import as_code, as_list, as_object, as_text, literal
from fetchwell.conversion.writing.escape import one_line
from fetchwell.core.budget import spend
from fetchwell.core.markup import Slugs

MOST_LEVELS = 6
_MOST_VALUES = 40
_NAME_CHARS = 120
_EXAMPLE_CHARS = 80
_LINE_ENDS = re.compile(r"\r\n?|\n")


class Field(NamedTuple):
    label: str
    schemas: list[Any]
    facts: tuple[str, ...] = ()
    description: str = ""
    path: str = ""
    """What it is called if it needs a section of its own."""


class Detail(NamedTuple):
    """How much of a schema is written out."""

    named_levels: int
    """How many named schemas, one inside another, are opened."""
    levels: int = MOST_LEVELS
    hides: str = ""
    """A request has no `readOnly` fields, and a response no `writeOnly` ones."""


class Schemas:
    """The schemas that have a section. More are added while the sections are written."""

    def __init__(self, specification: Specification, anchors: Slugs) -> None:
        self.specification = specification
        self.sections: list[tuple[str, list[Any]]] = []
        self._listed: set[str] = set()
        self._anchors = anchors
        self._names: dict[object, str] = {}
        self._shapes: dict[tuple[int, ...], tuple[Shape, list[Any]]] = {}
        for name, schema in specification.components("schemas").items():
            # A schema that is kept in another file is referred to by that file's address.
            reference = as_text(as_object(schema).get("$ref"))
            moved = specification.target(reference) if reference[:1] not in ("", "#") else None
            named = self._add(name if id(schema) in self._names else id(schema), name, [schema])
            if moved:
                self._names.setdefault(id(moved), named)

    def shape(self, schemas: list[Any]) -> Shape:
        if (key := tuple(map(id, schemas))) not in self._shapes:
            # The schemas are kept too, so that no other value can come to have their ids.
            self._shapes[key] = shape_of(schemas, self.specification), schemas
        return self._shapes[key][0]

    def name(self, schemas: list[Any], path: str) -> str:
        """The name of the section that has these schemas, which is added if there is none yet."""
        shape = self.shape(schemas)
        if not shape.origin:
            return self._add(shape.identity or id(shape.keywords.get("enum")), path, schemas)
        reference, target = shape.origin
        file, _, pointer = unquote(reference).partition("#")
        return self._add(id(target), pointer.rpartition("/")[2] or PurePosixPath(file).stem, [target])

    def keep_only(self, count: int) -> None:
        """Drop the sections that were added for a text that is not used after all."""
        while len(self.sections) > count:
            self._listed.remove(self.sections.pop()[0])

    def _add(self, key: object, wanted: str, schemas: list[Any]) -> str:
        if key not in self._names:
            self._names[key] = self._anchors.unique(one_line(wanted)[-_NAME_CHARS:].strip("#!/ "))
        if (name := self._names[key]) not in self._listed:
            self._listed.add(name)
            self.sections.append((name, schemas))
        return name


@dataclass
class Listing:
    """One list of fields. It opens no schema twice, which ends cycles and bounds what aliases can repeat."""

    schemas: Schemas
    detail: Detail
    opened: set[tuple[int, ...]] = field(default_factory=set)

    def lines(self, member: Field, level: int = 0, named_level: int = 0) -> Iterator[str]:
        spend()
        outer = self.schemas.shape(member.schemas)
        description = member.description or outer.description
        kind, facts, inner = self.summary(member.schemas, member.path)
        if kind.startswith("`") and outer.origin and description == outer.origin[1].get("description"):
            description = ""  # It stands in the section of that name.
        shape = self.schemas.shape(inner)
        of_items = shape.description if inner is not member.schemas else ""
        if of_items and not (shape.origin and shape.identity) and of_items not in description:
            description = f"{description} Each: {of_items}".lstrip()
        named_level += bool(shape.origin)
        has_room = level < self.detail.levels and named_level <= self.detail.named_levels
        opens = has_room and shape.identity not in self.opened
        members = self.members(shape, member.path) if shape.identity and (opens or not shape.origin) else []
        if members and not opens:
            facts.append(f"see {as_code(self.schemas.name(inner, member.path))}")
        yield item(member.label, [kind, *member.facts, *facts], description, level)
        if members and opens:
            self.opened.add(shape.identity)
            for each in members:
                yield from self.lines(each, level + 1, named_level)

    def summary(
        self, schemas: list[Any], path: str, *, is_whole: bool = False
    ) -> tuple[str, list[str], list[Any]]:
        """The type, the constraints, and the schemas whose members come below: for an array, its items'."""
        shape = self.schemas.shape(schemas)
        kinds: list[str] = []
        facts, seen = [], set()
        while True:
            types = shape.types
            own = [*self._values(schemas, path, is_whole), *shape.constraints, *_example(shape)]
            own += [f"defined at {as_code(address)}, which was not read" for address in shape.unresolved]
            facts += [f"each {fact}" for fact in own] if kinds else own
            is_array = shape.items and not shape.properties and not shape.choices
            if not is_array or shape.identity in seen or len(kinds) >= MOST_LEVELS:
                kinds.append(" or ".join(self._types(schemas, types, path)))
                return "".join(kinds).removesuffix(" of "), facts, schemas
            seen.add(shape.identity)
            kinds.append(" or ".join([*(each for each in types if each != "array"), "array of "]))
            schemas = shape.items
            shape = self.schemas.shape(schemas)

    def members(self, shape: Shape, path: str) -> list[Field]:
        keywords, found = shape.keywords, []
        for name in sorted(shape.properties | shape.required, key=lambda name: name not in shape.required):
            schemas = shape.properties.get(name, [])
            if self.schemas.shape(schemas).keywords.get(self.detail.hides) is not True:
                facts = ("required",) * (name in shape.required)
                found.append(Field(as_code(name), schemas, facts, path=f"{path}.{name}"))
        for pattern, schema in as_object(keywords.get("patternProperties")).items():
            found.append(Field(f"Keys that match {as_code(pattern)}", [schema], path=f"{path}.value"))
        if others := as_object(keywords.get("additionalProperties")):
            found.append(Field("Any other key" if found else "Any key", [others], path=f"{path}.value"))
        for number, schema in enumerate(as_list(keywords.get("prefixItems") or keywords.get("items")), 1):
            found.append(Field(f"Item {number}", [schema], path=f"{path}.{number}"))
        if shape.items and (shape.properties or shape.choices):
            found.append(Field("Each item", shape.items, path=f"{path}.item"))
        if not self._simple_choice(shape):
            for kind, alternatives in shape.choices:
                for number, schema in enumerate(alternatives, 1):
                    word = "Or" if number > 1 else "Either" if kind == "oneOf" else "At least one: either"
                    title = "" if "$ref" in as_object(schema) else plain(as_object(schema).get("title"))
                    found.append(Field(f"{word} {title}".rstrip(), [schema], path=f"{path}.{number}"))
        return found

    def _types(self, schemas: list[Any], types: list[str], path: str) -> list[str]:
        shape = self.schemas.shape(schemas)
        null = ["null"] * ("null" in types)
        if simple := self._simple_choice(shape):
            return list(dict.fromkeys(simple + null))
        if shape.origin and shape.identity:
            return [as_code(self.schemas.name(schemas, path)), *null]
        others = [each for each in types if each != "null"] or ["object"] * bool(shape.properties)
        if shape.choices and not others:
            others = ["a choice"]
        if format := plain(shape.keywords.get("format")):
            others = [f"{' or '.join(others)} as {format}".removeprefix(" as ")]
        return others + null

    def _simple_choice(self, shape: Shape) -> list[str]:
        """The types of a choice that is between types and nothing else."""
        if len(shape.choices) != 1:
            return []
        alternatives = [as_object(each) for each in shape.choices[0][1]]
        if any(each.keys() - {"title", "nullable"} != {"type"} for each in alternatives):
            return []
        return [name for each in alternatives for name in types_of(each)]

    def _values(self, schemas: list[Any], path: str, is_whole: bool) -> list[str]:
        if not (values := as_list(self.schemas.shape(schemas).keywords.get("enum"))):
            return []
        shown = values if is_whole else values[:_MOST_VALUES]
        words = f"{'one of' if len(values) > 1 else 'always'} {' / '.join(map(literal, shown))}"
        if len(shown) < len(values):
            words += f" and {len(values) - len(shown):,} more in {as_code(self.schemas.name(schemas, path))}"
        return [words]


def _example(shape: Shape) -> list[str]:
    """An example is worth its room where nothing else shows how a string is spelt."""
    keywords = shape.keywords
    example = keywords.get("example", next(iter(as_list(keywords.get("examples"))), None))
    is_told = "enum" in keywords or "format" in keywords
    is_telling = isinstance(example, str) and 0 < len(example) <= _EXAMPLE_CHARS and not is_told
    return [f"such as {literal(example)}"] if is_telling else []


def item(label: str, facts: list[str], description: str = "", level: int = 0) -> str:
    """A list item. All of its description is indented under it, and so cannot pass for another item."""
    indent, known = "  " * level, ", ".join(filter(None, facts))
    first, *rest = _LINE_ENDS.split(description)
    if first.startswith(("```", "~~~", "|", "- ", "* ", "#")):
        first, rest = "", [first, *rest]
    head = (
        f"{indent}- {label}"
        + (f" ({known})" if known else "")
        + (f": {first}".rstrip() if description else "")
    )
    return "\n".join([head, *(f"{indent}  {line}" if line.strip() else "" for line in rest)])
