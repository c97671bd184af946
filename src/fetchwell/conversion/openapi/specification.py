"""A specification with the files that it refers to, and the way from a `$ref` to its value."""

from __future__ import annotations

from typing import Any
from urllib.parse import unquote

from fetchwell.conversion.openapi.values import Object, as_object, as_text, parsed
from fetchwell.conversion.writing.urls import absolute
from fetchwell.core.budget import spend

_MOST_HOPS = 32


class Specification:
    def __init__(self, url: str, root: Object, other_files: dict[str, str]) -> None:
        self.url = url
        self.root = root
        self.is_swagger = "openapi" not in root
        self.unread: dict[str, None] = {}
        """The files that a `$ref` has named, and that are not at hand."""
        self._texts = other_files
        self._files: Object = {url: root}
        self._targets: Object = {}

    def components(self, kind: str) -> Object:
        """Swagger 2 has `definitions` where OpenAPI 3 has `components/schemas`, and so on."""
        if self.is_swagger:
            return as_object(self.root.get({"schemas": "definitions"}.get(kind, "securityDefinitions")))
        return as_object(self.resolved(as_object(self.root.get("components")).get(kind)))

    def address(self, reference: str) -> str:
        """A `$ref` in a form that leads to its value from anywhere."""
        return reference if reference.startswith("#") else absolute(self.url, reference) or reference

    def target(self, reference: str) -> Any:
        """None if it leads nowhere, or to a file that was not read."""
        if reference not in self._targets:
            file, _, pointer = self.address(reference).partition("#")
            value = self._file(file or self.url)
            for token in unquote(pointer).split("/")[1:]:
                value = _member(value, token.replace("~1", "/").replace("~0", "~"))
            self._targets[reference] = value if pointer[:1] in ("", "/") else None
        return self._targets[reference]

    def resolved(self, value: Any) -> Object:
        """An object other than a schema, with its `$ref` followed. It keeps one that cannot be."""
        found = as_object(value)
        for _ in range(_MOST_HOPS):
            if not (reference := as_text(found.get("$ref"))) or not (
                target := as_object(self.target(reference))
            ):
                break
            found = target | {key: own for key, own in found.items() if key != "$ref"}
        return found

    def _file(self, url: str) -> Any:
        if url not in self._files:
            try:
                self._files[url] = _with_absolute_references(parsed(self._texts[url]), url)
            except (KeyError, ValueError):
                self._files[url] = self.unread[url] = None
        return self._files[url]


def _member(value: Any, key: str) -> Any:
    if isinstance(value, list) and key.isdecimal() and int(key[:9]) < len(value):
        return value[int(key[:9])]
    return as_object(value).get(key)


def _with_absolute_references(file: Any, url: str) -> Any:
    waiting, seen = [file], set()
    while waiting:
        spend()
        if isinstance(value := waiting.pop(), dict | list) and id(value) not in seen:
            seen.add(id(value))
            waiting += value.values() if isinstance(value, dict) else value
            if isinstance(value, dict) and isinstance(value.get("$ref"), str):
                value["$ref"] = absolute(url, value["$ref"])
    return file
