"""Reads JSON or YAML into plain values, and takes what is usable from values of the wrong type.

Published specifications often break their own format, and one wrong field must not cost the others.
"""

from __future__ import annotations

import json
import re
from typing import Any

from fetchwell.conversion.writing.escape import code_span, one_line, without_invisible
from fetchwell.core.budget import spend
from fetchwell.core.markup import clip

MAX_YAML_VALUES = 500_000
_MAX_DEPTH = 200
_LITERAL_CHARS = 500

# YAML 1.2, which OpenAPI asks for. The library's own 1.1 would read `on` as true and `12:30` as 750.
_CONSTANTS = {"true": True, "false": False, "null": None, "~": None, "": None}
_INTEGER = re.compile(r"[-+]?(?:0|[1-9][0-9]{0,99})")
_FLOAT = re.compile(r"[-+]?[0-9]+(?:\.[0-9]+(?:[eE][-+]?[0-9]+)?|[eE][-+]?[0-9]+)")

Object = dict[str, Any]


class Decimal(float):
    """A number from YAML that remembers its spelling, as `version: 1.10` is not version 1.1."""

    def __init__(self, spelling: str) -> None:
        self.spelling = spelling


def parsed(text: str) -> Any:
    """Raises ValueError for a file that is malformed or past a limit."""
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return _yaml(text)


def _yaml(text: str) -> Any:
    """An alias is its anchor's own value and never a copy, so that aliases cannot multiply the input."""
    import yaml

    anchors: Object = {}
    open_values: list[tuple[Any, list[Any]]] = [(None, [])]
    count = 0
    value: Any
    try:
        for event in yaml.parse(without_invisible(text), getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
            spend()
            if count > MAX_YAML_VALUES or len(open_values) > _MAX_DEPTH:
                raise ValueError("the file is past a limit")
            if isinstance(event, yaml.CollectionStartEvent):
                open_values.append((event, []))
                continue
            parent, siblings = open_values[-1]
            is_key = isinstance(parent, yaml.MappingStartEvent) and len(siblings) % 2 == 0
            if isinstance(event, yaml.CollectionEndEvent):
                event, members = open_values.pop()
                value = _mapping(members) if isinstance(event, yaml.MappingStartEvent) else members
                count += len(value)
            elif isinstance(event, yaml.ScalarEvent):
                value = _scalar(event.value) if event.implicit[0] and not is_key else event.value
            elif isinstance(event, yaml.AliasEvent):
                value = anchors.get(event.anchor)
                spend(len(value) if isinstance(value, str) else 0)
            else:
                continue
            anchors[event.anchor] = value
            open_values[-1][1].append(value)
    except yaml.YAMLError as error:
        raise ValueError("the file is malformed") from error
    return next(iter(open_values[0][1]), None)


def _scalar(text: str) -> Any:
    if text.lower() in _CONSTANTS:
        return _CONSTANTS[text.lower()]
    return int(text) if _INTEGER.fullmatch(text) else Decimal(text) if _FLOAT.fullmatch(text) else text


def _mapping(keys_and_values: list[Any]) -> Object:
    own = dict(zip(map(as_text, keys_and_values[::2]), keys_and_values[1::2], strict=True))
    if (merged := own.pop("<<", None)) is None:
        return own
    inherited: Object = {}
    for other in reversed(merged if isinstance(merged, list) else [merged]):
        spend()
        inherited |= as_object(other)
    return inherited | own


def counted(text: str) -> str:
    """Text counts as output as soon as it is kept, since `$ref` can make it far more than the input."""
    spend(len(text))
    return text


def as_object(value: Any) -> Object:
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def as_text(value: Any) -> str:
    if isinstance(value, Decimal):
        return value.spelling
    return without_invisible(str(value)).strip() if isinstance(value, str | int | float) else ""


def as_code(value: Any) -> str:
    return code_span(one_line(as_text(value)) or '""')


def literal(value: Any) -> str:
    """A value as JSON in a code span. It is written piece by piece, since aliases can make it endless."""
    text = ""
    for piece in json.JSONEncoder(ensure_ascii=False).iterencode(value):
        text += piece
        if len(text) > _LITERAL_CHARS:
            break
    spend(min(len(text), _LITERAL_CHARS))
    return code_span(without_invisible(clip(text, _LITERAL_CHARS)))
