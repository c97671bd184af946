"""JSON Schemas of the results, read from their classes' annotations."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import KW_ONLY, fields, is_dataclass
from types import NoneType, UnionType
from typing import Any, Literal, get_args, get_origin, get_type_hints

from fetchwell.core.errors import Note

STRING = {"type": "string"}

_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", NoneType: "null"}


def record(properties: dict[str, Any], optional: Iterable[str] = ()) -> dict[str, Any]:
    required = [name for name in properties if name not in optional]
    return {"type": "object", "properties": properties, "required": required}


def schema_of(annotation: Any) -> dict[str, Any]:
    kind, arguments = get_origin(annotation), get_args(annotation)
    if annotation in _TYPES:
        return {"type": _TYPES[annotation]}
    if annotation is Note:
        return record({"code": STRING, "message": STRING})
    if kind is Literal:
        return {**STRING, "enum": list(arguments)}
    if kind is UnionType:
        return {"anyOf": [schema_of(argument) for argument in arguments]}
    if kind in (list, tuple):
        return {"type": "array", "items": schema_of(arguments[0])}
    if kind is dict:
        return {"type": "object", "additionalProperties": schema_of(arguments[1])}
    hints = {name: hint for name, hint in get_type_hints(annotation).items() if hint is not KW_ONLY}
    declared = fields(annotation) if is_dataclass(annotation) else ()
    # A field that is None or empty by default may be left out.
    optional = [field.name for field in declared if field.default in (None, ())]
    return record({name: schema_of(hint) for name, hint in hints.items()}, optional)


_DETAILS = {
    "status": schema_of(int),
    "retry_after": STRING,
    "notes": schema_of(list[Note]),
    "suggestions": schema_of(list[str]),
}
_ERROR = record({"code": STRING, "message": STRING, "hint": STRING, **_DETAILS}, optional=_DETAILS)
ERROR = record({"url": STRING, "query": STRING, "error": _ERROR}, optional=("url", "query"))
