"""Lays out the whole reference: the introduction, the operations by tag, and then the schemas."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from fetchwell.conversion.openapi.access import scheme_lines, server_lines
from fetchwell.conversion.openapi.constraints import plain
from fetchwell.conversion.openapi.fields import Detail, Listing, Schemas
from fetchwell.conversion.openapi.operations import Operation, OperationWriter, operations_in
from fetchwell.conversion.openapi.specification import Specification
from fetchwell.conversion.openapi.values import as_code, as_list, as_object, as_text, counted
from fetchwell.core.composite import Part, heading
from fetchwell.core.markup import Slugs, slug


def reference_parts(specification: Specification) -> Iterator[Part]:
    root = specification.root
    operations = list(operations_in(root.get("paths"), specification))
    webhooks = list(operations_in(root.get("webhooks") or root.get("x-webhooks"), specification))
    # Operations take their names first, so a schema that shares one is cited by a name that is its own.
    anchors = Slugs()
    names = {id(each): anchors.unique(each.id or _spelt_out(each)) for each in (*operations, *webhooks)}
    schemas = Schemas(specification, anchors)

    def written(operation: Operation, tag: str, *, is_webhook: bool = False) -> Iterator[Part]:
        yield heading(3, plain(operation.title), names[id(operation)], *_deep_links(operation, tag))
        yield from OperationWriter(operation, names[id(operation)], schemas, is_webhook=is_webhook).parts()

    yield from _introduction(specification)
    tags = {as_text(as_object(tag).get("name")): as_object(tag) for tag in as_list(root.get("tags"))}
    by_tag: dict[str, list[Operation]] = {name: [] for name in tags}
    for operation in operations:
        first = as_text(next(iter(as_list(operation.fields.get("tags"))), ""))
        by_tag.setdefault(first or "Operations", []).append(operation)
    paths = {operation.path for operation in operations}
    for tag, members in by_tag.items():
        # Swagger UI links to a tag as #/pets, but a path of that name is the likelier meaning.
        links = [f"tag/{tag}", f"tag/{slug(tag)}", *({f"/{tag}"} - paths)]
        yield heading(2, plain(tag), *links)
        yield Part(as_text(tags.get(tag, {}).get("description")))
        for operation in members:
            yield from written(operation, tag)
    if webhooks:
        yield heading(2, "Webhooks", "tag/webhooks")
        for operation in webhooks:
            yield from written(operation, "", is_webhook=True)
    yield from _schema_sections(schemas)


def _introduction(specification: Specification) -> Iterator[Part]:
    info = specification.resolved(specification.root.get("info"))
    yield heading(1, f"{plain(info.get('title')) or 'API'} {plain(info.get('version'))}")
    yield Part(f"Specification: {as_code(specification.url)}" if specification.url else "")
    yield Part(as_text(info.get("summary")))
    yield Part(as_text(info.get("description")))
    for title, lines in (("Servers", server_lines), ("Authentication", scheme_lines)):
        if text := _listed(lines(specification)):
            yield from (heading(2, title), Part(text, "written"))


def _schema_sections(schemas: Schemas) -> Iterator[Part]:
    if schemas.sections:
        yield heading(2, "Schemas", "tag/schemas")
    for name, schema in schemas.sections:  # The list grows meanwhile.
        listing = Listing(schemas, Detail(named_levels=0))
        kind, facts, inner = listing.summary(schema, name, is_whole=True)
        shape = schemas.shape(inner)
        yield heading(3, plain(name), name, f"model/{slug(name)}", f"schema/{name}")
        yield Part(counted(as_text(schemas.shape(schema).keywords.get("description"))))
        yield Part(counted(f"Type: {', '.join(filter(None, (kind, *facts))) or 'any'}"), "written")
        if inner is schema or not shape.origin:
            listing.opened.add(shape.identity)
            members = listing.members(shape, name)
            if fields := _listed(line for member in members for line in listing.lines(member)):
                yield Part(fields, "written")


def _listed(lines: Iterable[str]) -> str:
    return "\n".join(map(counted, lines))


def _spelt_out(operation: Operation) -> str:
    return slug(operation.title.replace(" /", " ").replace("/", " ")).strip("-")


def _deep_links(operation: Operation, tag: str) -> list[str]:
    """The fragments with which Scalar, Swagger UI and Redoc link to an operation."""
    methods = (operation.method, operation.method.upper())
    links = [f"tag/{slug(tag)}/{method}{operation.path}" for method in methods]
    if name := operation.id:
        group = tag if operation.fields.get("tags") else "default"
        links += [f"/{group}/{name}", f"operation/{name}", f"tag/{tag.replace(' ', '-')}/operation/{name}"]
    return links
