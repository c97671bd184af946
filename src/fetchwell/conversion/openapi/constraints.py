"""Puts a schema's type, limits and flags into words."""

from __future__ import annotations

from collections.abc import Iterator

from fetchwell.conversion.openapi.values import Object, as_code, as_list, as_object, as_text, literal
from fetchwell.conversion.writing.escape import escape_text, one_line

_FLAGS = {"deprecated": "deprecated", "readOnly": "read-only", "writeOnly": "write-only"}
_LIMITS = {
    "minimum": "at least {}",
    "maximum": "at most {}",
    "exclusiveMinimum": "over {}",
    "exclusiveMaximum": "under {}",
    "multipleOf": "a multiple of {}",
    "minLength": "length at least {}",
    "maxLength": "length at most {}",
    "minItems": "at least {} items",
    "maxItems": "at most {} items",
    "minProperties": "at least {} keys",
    "maxProperties": "at most {} keys",
}
_EXCLUSIVE = {"minimum": "exclusiveMinimum", "maximum": "exclusiveMaximum"}
# These are rare, and their JSON says it as well as words would.
_QUOTED = ("not", "if", "then", "else", "dependentRequired", "dependentSchemas", "contains", "propertyNames")


def plain(value: object) -> str:
    return escape_text(one_line(as_text(value)))


def types_of(keywords: Object) -> list[str]:
    declared = keywords.get("type")
    types = [plain(each) for each in as_list(declared) or [declared] if each]
    is_nullable = keywords.get("nullable") is True or keywords.get("x-nullable") is True
    return types + ["null"] * (is_nullable and "null" not in types)


def constraints_of(keywords: Object) -> Iterator[str]:
    """All but the allowed values, of which there can be too many for one line."""
    yield from (words for key, words in _FLAGS.items() if keywords.get(key) is True)
    if "const" in keywords:
        yield f"always {literal(keywords['const'])}"
    if "default" in keywords:
        yield f"default {literal(keywords['default'])}"
    for key in filter(_LIMITS.__contains__, keywords):
        if not isinstance(keywords[key], bool):
            # Before 3.1, `exclusiveMinimum: true` changes what `minimum` means.
            is_exclusive = keywords.get(_EXCLUSIVE.get(key, "")) is True
            yield _LIMITS[_EXCLUSIVE[key] if is_exclusive else key].format(plain(keywords[key]))
    if keywords.get("uniqueItems") is True:
        yield "no duplicates"
    if keywords.get("additionalProperties") is False:
        yield "no other keys"
    if "pattern" in keywords:
        yield f"matches {as_code(keywords['pattern'])}"
    yield from (f"{key} {literal(keywords[key])}" for key in _QUOTED if key in keywords)
    discriminator = keywords.get("discriminator")
    if name := as_object(discriminator).get("propertyName") or as_text(discriminator):
        mapping = as_object(as_object(discriminator).get("mapping"))
        cases = (
            f"{literal(key)} for {as_code(as_text(to).rpartition('/')[2])}" for key, to in mapping.items()
        )
        yield f"told apart by {as_code(name)}" + (f": {' / '.join(cases)}" if mapping else "")
