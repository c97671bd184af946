"""Merges a schema with all that it takes in through `$ref` and `allOf`."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from fetchwell.conversion.openapi.constraints import constraints_of, types_of
from fetchwell.conversion.openapi.specification import Specification
from fetchwell.conversion.openapi.values import Object, as_list, as_object, as_text, literal
from fetchwell.core.budget import spend
from fetchwell.core.lazy import cached_property

_LAYER_CHARS = 10
_STRUCTURE = frozenset(
    ("properties", "items", "prefixItems", "oneOf", "anyOf", "additionalProperties", "patternProperties")
)
_LOWER_BOUNDS = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
_UPPER_BOUNDS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")


@dataclass
class Shape:
    keywords: Object = field(default_factory=dict)
    """Where parts disagree, the outer or later one counts, but of two limits the tighter."""
    properties: dict[str, list[Any]] = field(default_factory=dict)
    """The schemas that all apply to each property."""
    items: list[Any] = field(default_factory=list)
    required: dict[str, None] = field(default_factory=dict)
    choices: list[tuple[str, list[Any]]] = field(default_factory=list)
    """Each `oneOf` or `anyOf`, with its alternatives."""
    origin: tuple[str, Object] | None = None
    """The `$ref` and the schema that it is, with nothing added but such things as a description."""
    identity: tuple[int, ...] = ()
    """The same for shapes that have the same members. It is empty for a shape that has none."""
    unresolved: list[str] = field(default_factory=list)

    # A shape is written out wherever it is used, and again for each level of detail that is tried.
    @cached_property
    def description(self) -> str:
        return as_text(self.keywords.get("description"))

    @cached_property
    def types(self) -> list[str]:
        return types_of(self.keywords)

    @cached_property
    def constraints(self) -> list[str]:
        return list(constraints_of(self.keywords))


def shape_of(schemas: list[Any], specification: Specification) -> Shape:
    shape, seen = Shape(), set()
    waiting = [as_object(schema) for schema in schemas]
    layers = []
    is_alias = len(waiting) == 1
    while waiting:
        if id(schema := waiting.pop()) in seen:
            continue
        spend()
        seen.add(id(schema))
        parts = [part for part in as_list(schema.get("allOf")) if isinstance(part, dict)]
        if only := _only_alternative_to_null(schema):
            parts.append(only)
            schema = {key: value for key, value in schema.items() if key not in ("oneOf", "anyOf")}
            schema["nullable"] = True
        is_alias = is_alias and _only_annotates(schema) and sum(not _is_remark(part) for part in parts) <= 1
        if reference := as_text(schema.get("$ref")):
            if not isinstance(target := specification.target(reference), dict | bool):
                shape.unresolved.append(specification.address(reference))
            elif isinstance(target, dict):
                if is_alias and not shape.origin and all(map(_is_remark, parts)):
                    shape.origin = reference, target
                parts.insert(0, target)
        layers.append(schema)
        waiting += parts
    for schema in reversed(layers):
        _add(shape, schema)
    return shape


def _only_annotates(schema: Object) -> bool:
    return _STRUCTURE.isdisjoint(schema) and not as_list(schema.get("required"))


def _is_remark(schema: Object) -> bool:
    return _only_annotates(schema) and "$ref" not in schema and "allOf" not in schema


def _only_alternative_to_null(schema: Object) -> Object:
    """Generators write an optional value as a choice between it and null."""
    if ("oneOf" in schema) == ("anyOf" in schema):
        return {}
    alternatives = [as_object(each) for each in as_list(schema.get("oneOf") or schema.get("anyOf"))]
    others = [each for each in alternatives if each.get("type") != "null"]
    return others[0] if (len(alternatives), len(others)) == (2, 1) else {}


def _add(shape: Shape, schema: Object) -> None:
    # A long chain of allOf costs much and writes little, so what is merged counts as output.
    spend(_LAYER_CHARS + len(as_object(schema.get("properties"))))
    for name, member in as_object(schema.get("properties")).items():
        shape.properties.setdefault(name, []).append(member)
    shape.required |= dict.fromkeys(map(as_text, as_list(schema.get("required"))))
    if isinstance(schema.get("items"), dict):
        shape.items.append(schema["items"])
    shape.choices += [(kind, schema[kind]) for kind in ("oneOf", "anyOf") if as_list(schema.get(kind))]
    members = (schema[key] for key in schema if key in _STRUCTURE or key == "required")
    shape.identity += tuple(id(each) for each in members if each and isinstance(each, dict | list))
    for key, value in schema.items():
        shape.keywords[key] = _tighter(key, shape.keywords[key], value) if key in shape.keywords else value


def _tighter(key: str, earlier: Any, later: Any) -> Any:
    if key == "enum":
        allowed = set(map(literal, as_list(earlier)))
        return [value for value in as_list(later) if literal(value) in allowed] or later
    if isinstance(earlier, int | float) and isinstance(later, int | float):
        if key in _LOWER_BOUNDS:
            return max(earlier, later)
        if key in _UPPER_BOUNDS:
            return min(earlier, later)
    return later
