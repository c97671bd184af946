"""Named values as models, shells and config files send them: declared once, read leniently."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from fetchwell.core.errors import FetchwellError

Kind = Literal["string", "integer", "number", "boolean", "array"]

_BOOLEANS = dict.fromkeys(("true", "1", "yes", "on"), True) | dict.fromkeys(
    ("false", "0", "no", "off"), False
)
# A comma between braces belongs to a glob, such as `/{a,b}/*`.
_LIST_COMMA = re.compile(r",(?![^{}]{0,1000}\})")
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str
    kind: Kind
    help: str
    default: Any = None
    choices: tuple[str, ...] = ()
    minimum: float | None = None
    maximum: float | None = None
    required: bool = False
    secret: bool = False

    def parse(self, value: Any, where: str = "") -> Any:
        """The value in its own type, or the default for a null or an empty string."""
        if value is None or value == "":
            if self.required:
                raise FetchwellError("invalid_option", f"{self.name} is required.", self.help)
            return self.default
        try:
            parsed = _READERS[self.kind](value)
            return self._within_limits(parsed)
        except (ValueError, KeyError, OverflowError):
            shown = "" if self.secret else f", not {value!a:.80}"
            problem = f"{self.name}{where} must be {self._expectation()}{shown}."
            hint = self.help if self.required else f"{self.help} Leave it out for the default."
            raise FetchwellError("invalid_option", problem, hint) from None

    def schema(self) -> dict[str, Any]:
        """JSON Schema, plain enough for every model vendor."""
        optional = {
            "items": {"type": "string"} if self.kind == "array" else None,
            "enum": list(self.choices) or None,
            "minimum": self.minimum,
            "maximum": self.maximum,
        }
        given = {key: value for key, value in optional.items() if value is not None}
        return {"type": self.kind, "description": self.help, **given}

    def _within_limits(self, value: Any) -> Any:
        if self.choices and (value := value.strip().lower()) not in self.choices:
            raise ValueError
        if self.minimum is not None and value < self.minimum:
            raise ValueError
        if self.maximum is not None and value > self.maximum:
            raise ValueError
        return value

    def _expectation(self) -> str:
        if self.choices:
            return "one of " + ", ".join(self.choices)
        lower = "" if self.minimum is None else f" from {self.minimum:g}"
        upper = "" if self.maximum is None else f" to {self.maximum:g}"
        return _KIND_NAMES[self.kind] + lower + upper


def parse_arguments(parameters: Sequence[Parameter], arguments: Mapping[str, Any]) -> dict[str, Any]:
    values = {parameter.name: parameter.default for parameter in parameters}
    for name in arguments:
        if name not in values:
            raise FetchwellError(
                "invalid_option", f"Unknown option {name!a:.80}.", f"The options are: {', '.join(values)}."
            )
    for parameter in parameters:
        if parameter.required or parameter.name in arguments:
            values[parameter.name] = parameter.parse(arguments.get(parameter.name))
    return values


def object_schema(parameters: Iterable[Parameter]) -> dict[str, Any]:
    listed = list(parameters)
    return {
        "type": "object",
        "properties": {parameter.name: parameter.schema() for parameter in listed},
        "required": [parameter.name for parameter in listed if parameter.required],
    }


def _string(value: Any) -> str:
    if isinstance(value, bool | bytes | list | tuple | dict):
        raise ValueError
    return _LONE_SURROGATE.sub("\ufffd", str(value))


def _number(value: Any) -> float:
    number = float(_string(value))
    if not math.isfinite(number):
        raise ValueError
    return number


def _integer(value: Any) -> int:
    number = _number(value)
    if not number.is_integer():
        raise ValueError
    return int(number)


def _boolean(value: Any) -> bool:
    return _BOOLEANS[str(value).strip().lower()]


def _array(value: Any) -> tuple[str, ...]:
    items = value if isinstance(value, list | tuple | set | frozenset) else _LIST_COMMA.split(_string(value))
    return tuple(filter(None, (_string(item).strip() for item in items)))


_READERS = {"string": _string, "integer": _integer, "number": _number, "boolean": _boolean, "array": _array}
_KIND_NAMES = {
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "array": "a list of strings",
}
