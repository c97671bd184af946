"""Writes one operation: what it is for, what it takes, and what it answers."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from fetchwell.conversion.openapi.access import security_of, servers_of
from fetchwell.conversion.openapi.constraints import plain
from fetchwell.conversion.openapi.fields import MOST_LEVELS, Detail, Field, Listing, Schemas, item
from fetchwell.conversion.openapi.specification import Specification
from fetchwell.conversion.openapi.values import Object, as_code, as_list, as_object, as_text, counted, literal
from fetchwell.conversion.writing.escape import one_line
from fetchwell.core.budget import spend
from fetchwell.core.composite import Part

_METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")
_USUAL_CHARS = 4_000
"""Named schemas are opened for as long as an operation stays within this."""
_REQUEST_CHARS = 12_000
"""A request's own fields are opened up to this, since nobody can make the call without them."""
_LEAST_RESPONSE_CHARS = 1_000
_MOST_BRIEF_MEMBERS = 60


class Operation(NamedTuple):
    method: str
    path: str
    """Or the name of a webhook."""
    fields: Object
    path_item: Object

    @property
    def title(self) -> str:
        return f"{self.method.upper()} {as_text(self.path)}"

    @property
    def id(self) -> str:
        return as_text(self.fields.get("operationId"))


def operations_in(paths: Any, specification: Specification) -> Iterator[Operation]:
    for path, value in specification.resolved(paths).items():
        spend()
        path_item = {} if path.startswith("x-") else specification.resolved(value)
        methods = [key for key in path_item if key in _METHODS]
        for method in methods:
            spend(len(path))
            yield Operation(method, path, specification.resolved(path_item[method]), path_item)
        if "$ref" in path_item and not methods:
            yield Operation("any", path, path_item, {})


class OperationWriter:
    def __init__(self, operation: Operation, name: str, schemas: Schemas, *, is_webhook: bool) -> None:
        self._operation = operation
        self._fields = operation.fields
        self._schemas = schemas
        self._specification = schemas.specification
        self._is_webhook = is_webhook
        self._name = name

    def parts(self) -> list[Part]:
        """What stands under the heading. The summary comes first, where a query expects it."""
        shared = self._operation.path_item
        summary = one_line(as_text(self._fields.get("summary") or shared.get("summary")))
        description = as_text(self._fields.get("description") or shared.get("description"))
        parts = [Part(summary and f"**{summary}**", "written"), Part(description)]
        parts.append(Part("\n".join(self._facts()), "written"))
        room = _USUAL_CHARS - sum(len(counted(part.text)) for part in parts)
        parts += [Part(text, "written") for text in self._exchange(room)]
        return [part for part in parts if part.text]

    def _facts(self) -> Iterator[str]:
        fields, root = self._fields, self._specification.root
        if fields.get("deprecated") is True:
            yield "- **Deprecated**"
        if "$ref" in fields:
            yield f"- It is {self._unread(fields)}."
        if self._operation.id:
            yield f"- Operation: {as_code(self._operation.id)}"
        if not self._is_webhook:
            owner = next((each for each in (fields, self._operation.path_item) if each.get("servers")), root)
            if servers := servers_of(owner, self._specification):
                yield f"- Server: {' or '.join(address for address, _ in servers[:3])}"
        if security := security_of(fields.get("security", root.get("security")), self._specification):
            yield f"- Security: {security}"
        if url := as_text(as_object(fields.get("externalDocs")).get("url")):
            yield f"- More: {plain(url)}"

    def _exchange(self, room: int, *, has_callbacks: bool = True) -> Iterator[str]:
        parameters = self._parameters()
        taken = [self._parameter(each) for each in parameters if each.get("in") != "body"]
        for title, fields in (("Parameters:", taken), self._body(parameters)):
            if fields:
                text = f"{title}\n\n{self._request(fields, room)}"
                room -= len(text)
                yield text
        if responses := self._responses(max(room, _LEAST_RESPONSE_CHARS)):
            yield f"Responses:\n\n{responses}"
        for name, paths in as_object(self._fields.get("callbacks") if has_callbacks else None).items():
            for callback in operations_in(paths, self._specification):
                yield f"Callback {as_code(name)}, which the server sends as {as_code(callback.title)}:"
                words = as_text(callback.fields.get("description") or callback.fields.get("summary"))
                yield counted(item("Purpose", [], words)) if words else ""
                writer = OperationWriter(callback, f"{self._name}.{name}", self._schemas, is_webhook=True)
                yield from writer._exchange(0, has_callbacks=False)

    def _parameters(self) -> list[Object]:
        """The required ones first. An operation's own takes the place of its path's."""
        given = as_list(self._operation.path_item.get("parameters")) + as_list(self._fields.get("parameters"))
        resolved = map(self._specification.resolved, given)
        unique = {tuple(as_text(each.get(key)) for key in ("name", "in", "$ref")): each for each in resolved}
        return sorted(unique.values(), key=lambda each: not _is_required(each))

    def _parameter(self, parameter: Object) -> Field:
        if "$ref" in parameter:
            return Field("A parameter", [], (self._unread(parameter),))
        name, place = as_text(parameter.get("name")), plain(parameter.get("in"))
        facts = ["required"] * _is_required(parameter) + [f"in {place}"] * bool(place)
        content = next(iter(as_object(parameter.get("content")).items()), None)
        schema = as_object(content[1] if content else parameter).get("schema")
        facts += [f"as {plain(content[0])}"] if content else []
        # In Swagger 2 a parameter is its own schema.
        facts += ["deprecated"] * (parameter.get("deprecated") is True and schema is not None)
        for key in ("style", "explode", "collectionFormat"):
            facts += [f"{key} {literal(parameter[key])}"] if key in parameter else []
        description = as_text(parameter.get("description"))
        schemas = [parameter if schema is None else schema]
        return Field(as_code(name), schemas, tuple(facts), description, f"{self._name}.{name}")

    def _body(self, parameters: list[Object]) -> tuple[str, list[Field]]:
        body = next((each for each in parameters if each.get("in") == "body"), None)
        body = body or self._specification.resolved(self._fields.get("requestBody"))
        title = "Request body, required:" if body.get("required") is True else "Request body:"
        if "$ref" in body:
            return title, [Field("The body", [], (self._unread(body),))]
        fields = self._contents(body, "consumes", f"{self._name}.body")
        if fields and (description := as_text(body.get("description"))):
            fields[0] = fields[0]._replace(description=description)
        return title, fields

    def _contents(self, message: Object, swagger_key: str, path: str) -> list[Field]:
        """A field for each schema of a request or response, labelled with the media types that share it."""
        if "schema" in message:
            types = as_list(self._fields.get(swagger_key, self._specification.root.get(swagger_key)))
            return [Field(", ".join(map(plain, types)) or "The body", [message["schema"]], path=path)]
        found: dict[object, Field] = {}
        for media_type, content in as_object(message.get("content")).items():
            schemas = [as_object(content).get("schema")]
            key = as_text(as_object(schemas[0]).get("$ref")) or id(schemas[0])
            label = f"{found[key].label}, {plain(media_type)}" if key in found else plain(media_type)
            found[key] = Field(label, schemas, path=path)
        return list(found.values())

    def _request(self, fields: list[Field], room: int) -> str:
        if self._is_webhook:  # The reader gets this request, and so it is as brief as a response.
            return self._fitted(fields, 0, "", (Detail(1), room))
        own = [(Detail(1, levels), _REQUEST_CHARS) for levels in (MOST_LEVELS, 2, 1)]
        return self._fitted(fields, 0, "readOnly", (Detail(3), room // 2), *own)

    def _fitted(self, fields: list[Field], level: int, hides: str, *tries: tuple[Detail, int]) -> str:
        """The first of the tries that fits its room, or else the briefest form."""
        texts = (self._within(room, fields, detail._replace(hides=hides), level) for detail, room in tries)
        return counted(next(filter(None, texts), "")) or self._in_brief(fields, level, hides)

    def _responses(self, room: int) -> str:
        """Only a success is opened. A failure's schema is given by name, unless it is short and has none."""
        lines = []
        for status, value in as_object(self._fields.get("responses")).items():
            if status.startswith("x-"):
                continue
            response = self._specification.resolved(value)
            facts = [self._unread(response)] if "$ref" in response else []
            if headers := as_object(response.get("headers")):
                facts.append(f"headers {', '.join(map(as_code, headers))}")
            lines.append(counted(item(plain(status), facts, as_text(response.get("description")))))
            fields = self._contents(response, "produces", f"{self._name}.{status}")
            is_success = status.startswith("2") or len(self._fields["responses"]) == 1
            if is_success:
                lines.append(self._fitted(fields, 1, "writeOnly", (Detail(2), room), (Detail(1), room)))
                room = max(room - len(lines[-1]), _LEAST_RESPONSE_CHARS)
            else:
                lines.append(self._fitted(fields, 1, "writeOnly", (Detail(0), _LEAST_RESPONSE_CHARS)))
        return "\n".join(filter(None, lines))

    def _within(self, room: int, fields: list[Field], detail: Detail, level: int) -> str:
        lines, listing = [], Listing(self._schemas, detail)
        sections = len(self._schemas.sections)
        for line in (line for each in fields for line in listing.lines(each, level)):
            lines.append(line)
            if (room := room - len(line) - 1) < 0:
                self._schemas.keep_only(sections)
                return ""
        return "\n".join(lines)

    def _in_brief(self, fields: list[Field], level: int, hides: str) -> str:
        """Each schema's name, and one line with the names and types of its members."""
        listing = Listing(self._schemas, Detail(0, 0, hides))
        lines: list[str] = []
        for each in fields:
            lines += map(counted, listing.lines(each, level))
            members = listing.members(
                self._schemas.shape(listing.summary(each.schemas, each.path)[2]), each.path
            )
            if 0 < len(members) <= _MOST_BRIEF_MEMBERS:
                types = ((one.label, listing.summary(one.schemas, one.path)[0]) for one in members)
                brief = ", ".join(f"{label} ({kind or 'any'})" for label, kind in types)
                lines.append(counted(item("In brief", [], brief, level + 1)))
        return "\n".join(lines)

    def _unread(self, value: Object) -> str:
        return (
            f"defined at {as_code(self._specification.address(as_text(value['$ref'])))}, which was not read"
        )


def _is_required(parameter: Object) -> bool:
    return parameter.get("required") is True or parameter.get("in") == "path"
