"""Reads the settings that a page's script gives to a viewer. The script is never run.

It knows literals, variables that hold them, `+`, `||` and `JSON.parse`. Any other expression is None.
"""

from __future__ import annotations

import json
import re
from contextlib import suppress
from typing import Any

from fetchwell.core.budget import spend

_MOST_LEVELS = 40
_MOST_ASSIGNMENTS = 4
_JOINED_CHARS = 8_000
_BLANK = r"(?:\s++|//.*+|/\*(?s:.*?)(?:\*/|\Z))*+"
_STRING = r""""(?:[^"\\\n]++|\\(?s:.))*+"|'(?:[^'\\\n]++|\\(?s:.))*+'|`(?:[^`\\]++|\\(?s:.))*+`"""
_PATTERN = r"(?<=[(=:,!>])\s*+/(?![/*])(?:[^/\\\n]++|\\.){1,500}+/"
_TOKEN = re.compile(
    rf"{_PATTERN}|{_BLANK}(?:(?P<string>{_STRING})|(?P<name>[\w$]++(?:\.[\w$]++)*+)|(?P<sign>\|\||\S|\Z))"
)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|.)", re.DOTALL)
_PLACEHOLDER = re.compile(r"\$\{\s*([^{}]*?)\s*\}")
_KNOWN = {"true": True, "false": False, "location.origin": "", "document.location.origin": ""}


class Script:
    def __init__(self, text: str) -> None:
        self._text = text
        self._assignments: dict[str, list[int]] = {}
        self._calls: dict[str, int] = {}
        self._values: dict[str, Any] = dict(_KNOWN)
        name = ""
        for token in _TOKEN.finditer(text):
            spend()
            if name and token["sign"] == "=" and text[token.end() : token.end() + 1] not in "=>":
                self._assignments.setdefault(name, []).append(token.end())
            elif name and token["sign"] == "(":
                self._calls.setdefault(name, token.end())
            name = (token["name"] or "").removeprefix("window.")

    @property
    def names(self) -> list[str]:
        """Of all that is assigned to."""
        return list(self._assignments)

    def arguments(self, function: str) -> list[Any] | None:
        """Of the first call to it, if there is one."""
        return self._items(self._calls[function], 0)[0] if function in self._calls else None

    def variable(self, name: str, level: int = 0) -> Any:
        name = name.removeprefix("window.")
        if name not in self._values and level < _MOST_LEVELS:
            self._values[name] = None  # A variable may be defined by itself.
            owner, _, member = name.rpartition(".")
            if name in self._assignments:
                places = self._assignments[name][:_MOST_ASSIGNMENTS]
                self._values[name] = next(
                    filter(None, (self._expression(at, level)[0] for at in places)), None
                )
            elif owner and isinstance(value := self.variable(owner, level + 1), dict):
                self._values[name] = value.get(member)
        return self._values.get(name)

    def _token(self, at: int) -> re.Match[str]:
        spend()
        token = _TOKEN.match(self._text, at)
        assert token  # Any character is a sign, and so is the end.
        return token

    def _expression(self, at: int, level: int) -> tuple[Any, int]:
        """Its value, and where it ends."""
        value, at = self._operand(at, level + 1)
        while (token := self._token(at))["sign"] in ("+", "||"):
            other, at = self._operand(token.end(), level + 1)
            if token["sign"] == "||":
                value = value or other
            elif isinstance(value, str) and isinstance(other, str) and len(value + other) < _JOINED_CHARS:
                value += other
            else:
                value = None
        return (None if token["sign"] in ("(", "[", "?", ".", "=") else value), at

    def _operand(self, at: int, level: int) -> tuple[Any, int]:
        token = self._token(at)
        if token["string"]:
            return self._string(token["string"], level), token.end()
        if level > _MOST_LEVELS:
            return None, at
        if token["sign"] == "{":
            with suppress(ValueError, RecursionError):  # A whole specification can stand here, as JSON.
                return json.JSONDecoder().raw_decode(self._text, token.end() - 1)
            return self._object(token.end(), level)
        if token["sign"] == "[":
            return self._items(token.end(), level)
        if token["name"] == "JSON.parse":
            arguments, at = self._items(self._token(token.end()).end(), level)
            with suppress(ValueError, TypeError, IndexError, RecursionError):
                return json.loads(arguments[0]), at
            return None, at
        return (self.variable(token["name"], level), token.end()) if token["name"] else (None, at)

    def _string(self, quoted: str, level: int) -> str | None:
        text = _ESCAPE.sub(_unescaped, quoted[1:-1])
        if quoted[0] != "`" or len(text) > _JOINED_CHARS:
            return text
        pieces = _PLACEHOLDER.split(text)
        pieces[1::2] = [self.variable(name, level) for name in pieces[1::2]]
        is_known = all(isinstance(piece, str) for piece in pieces) and sum(map(len, pieces)) <= _JOINED_CHARS
        return "".join(pieces) if is_known else None

    def _object(self, at: int, level: int) -> tuple[dict[str, Any], int]:
        members: dict[str, Any] = {}
        has_more = True
        while has_more:
            token = self._token(at)
            if key := token["name"] or (token["string"] and self._string(token["string"], level)):
                if (colon := self._token(token.end()))["sign"] == ":":
                    members[key], at = self._expression(colon.end(), level)
                else:
                    members[key] = self.variable(key, level)
            has_more, at = self._past_member(at)
        return members, at

    def _items(self, at: int, level: int) -> tuple[list[Any], int]:
        items, has_more = [], True
        while has_more:
            value, at = self._expression(at, level)
            items.append(value)
            has_more, at = self._past_member(at)
        return items, at

    def _past_member(self, at: int) -> tuple[bool, int]:
        """Skips to the next comma or closing bracket, and says whether it was a comma."""
        depth = 0
        while True:
            token = self._token(at)
            sign, at = token["sign"], token.end()
            depth += (sign in ("(", "[", "{")) - (sign in (")", "]", "}"))
            if sign == "" or depth < 0 or (sign == "," and depth == 0):
                return sign == ",", at


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    return (
        chr(int(code[1:], 16))
        if len(code) > 1
        else {"n": "\n", "t": "\t", "r": "\r", "\n": ""}.get(code, code)
    )
