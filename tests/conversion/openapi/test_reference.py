import json
import random

import pytest
import yaml

from fetchwell import convert
from fetchwell.conversion.openapi import values
from fetchwell.view.locate import locate

URL = "https://pumps.example/docs/openapi.json"


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def carrying(schema, **more):
    return {"content": {"application/json": {"schema": schema}}, **more}


def specification(operation=None, version="3.1.0", **schemas):
    paths = {"/pumps": {"post": {"operationId": "add", **(operation or {})}}}
    info = {"title": "Pumps", "version": "1"}
    return {"openapi": version, "info": info, "paths": paths, "components": {"schemas": schemas}}


def converted(file):
    text = file if isinstance(file, str) else json.dumps(file)
    document = convert(text, URL, content_type=f"application/{'yaml' if text is file else 'json'}")
    assert document.markdown == text
    return document


def section(file, name):
    region = locate(converted(file).reference, name)
    assert not region.notes
    return region.document.markdown[region.start : region.end].strip()


def field(schema, **schemas):
    """The lines of a property with this schema."""
    text = section(specification(Holder={"properties": {"x": schema}}, **schemas), "Holder")
    return text[text.index("- `x`") :]


PUMPS = specification(
    {
        "summary": "Add a pump",
        "description": "It starts **dry**.\n\n# Limits\n\nTen a day.",
        "deprecated": True,
        "parameters": [
            {"name": "dry_run", "in": "query", "schema": {"type": "boolean", "default": False}},
            {"$ref": "#/components/parameters/site", "description": "Where it stands."},
        ],
        "requestBody": carrying(ref("Pump"), required=True),
        "responses": {
            "201": carrying(ref("Pump"), description="Added", headers={"Location": {}}),
            "422": carrying(ref("Error"), description="Refused"),
        },
    },
    Thing={"properties": {"id": {"type": "integer", "readOnly": True}, "name": {"type": "string"}}},
    Pump={
        "allOf": [ref("Thing"), {"required": ["kind"], "properties": {"kind": {"enum": ["hand", "wind"]}}}],
        "properties": {"spare": ref("Pump")},
    },
    Error={"properties": {"message": {"type": "string"}}},
) | {"servers": [{"url": "/v1"}], "security": [{"key": []}, {}]}
PUMPS["components"] |= {
    "parameters": {"site": {"name": "site", "in": "header", "required": True, "schema": {"type": "string"}}},
    "securitySchemes": {"key": {"type": "apiKey", "in": "header", "name": "X-Key"}},
}


@pytest.mark.parametrize("file", [PUMPS, yaml.safe_dump(PUMPS, sort_keys=False)], ids=["json", "yaml"])
def test_an_operation_has_all_that_a_call_needs(file):
    assert section(file, "add") == (
        "### POST /pumps\n\n**Add a pump**\n\nIt starts **dry**.\n\n#### Limits\n\nTen a day.\n\n"
        "- **Deprecated**\n- Operation: `add`\n- Server: `https://pumps.example/v1`\n"
        "- Security: key (a key in the header `X-Key`), or none\n\n"
        "Parameters:\n\n"
        "- `site` (string, required, in header): Where it stands.\n"
        "- `dry_run` (boolean, in query, default `false`)\n\n"
        "Request body, required:\n\n"
        "- application/json (`Pump`)\n"
        '  - `kind` (required, one of `"hand"` / `"wind"`)\n  - `name` (string)\n  - `spare` (`Pump`)\n\n'
        "Responses:\n\n"
        "- 201 (headers `Location`): Added\n  - application/json (`Pump`)\n"
        '    - `kind` (required, one of `"hand"` / `"wind"`)\n    - `id` (integer, read-only)\n'
        "    - `name` (string)\n    - `spare` (`Pump`)\n"
        "- 422: Refused\n  - application/json (`Error`)"
    )


def test_swagger_2_has_its_own_places_for_servers_bodies_and_schemas():
    pump = {"$ref": "#/definitions/Pump"}
    sizes = {"name": "size", "in": "query", "type": "array", "items": {"type": "integer"}}
    operation = {
        "parameters": [{"name": "body", "in": "body", "schema": pump}, sizes | {"collectionFormat": "pipes"}],
        "responses": {"200": {"description": "All", "schema": {"type": "array", "items": pump}}},
    }
    shared = [{"name": "id", "in": "path", "type": "string"}, {"name": "size", "in": "query", "type": "file"}]
    file = {
        **{"host": "api.example", "basePath": "/v2", "schemes": ["https"], "consumes": ["text/xml"]},
        "definitions": {"Pump": {"properties": {"name": {"type": "string", "x-nullable": True}}}},
        "paths": {"/pumps/{id}": {"put": operation, "parameters": shared}},
        "swagger": "2.0",
    }
    assert section(file, "PUT /pumps/{id}") == (
        "### PUT /pumps/{id}\n\n- Server: `https://api.example/v2`\n\nParameters:\n\n"
        "- `id` (string, required, in path)\n"
        '- `size` (array of integer, in query, collectionFormat `"pipes"`)\n\n'
        "Request body:\n\n- text/xml (`Pump`)\n  - `name` (string or null)\n\n"
        "Responses:\n\n- 200: All\n  - The body (array of `Pump`)\n    - `name` (string or null)"
    )


@pytest.mark.parametrize(
    ("schema", "expected"),
    [
        ({"type": ["string", "null"], "format": "date"}, "(string as date or null)"),
        ({"anyOf": [ref("A"), {"type": "null"}], "description": "Or none."}, "(`A` or null): Or none."),
        ({"allOf": [ref("A"), {"description": "Mine."}], "nullable": True}, "(`A` or null): Mine."),
        ({**ref("Size"), "default": 2}, "(integer, one of `1` / `2` / `3`, default `2`, at most 9)"),
        ({"allOf": [ref("Size"), {"enum": [3, 4], "maximum": 20}]}, "(integer, always `3`, at most 9)"),
        ({"minimum": 0, "exclusiveMinimum": True}, "(over 0)"),
        ({"exclusiveMaximum": 1.5}, "(under 1.5)"),
        ({"oneOf": [{"type": "string"}, {"type": "integer"}]}, "(string or integer)"),
        ({"oneOf": [ref("A"), {"const": 0}]}, "(a choice)\n  - Either (`A`)\n  - Or (always `0`)"),
        ({"items": {"type": "string", "pattern": "a`*"}}, "(array of string, each matches `` a`* ``)"),
        ({"type": "object", "additionalProperties": ref("A")}, "(object)\n  - Any key (`A`)"),
        ({**ref("A"), "required": ["a"]}, "(object)\n  - `a` (required)"),
        (ref("Gone"), "(defined at `#/components/schemas/Gone`, which was not read)"),
        ({"description": "One.\n\n# Two\n- `y`"}, ": One.\n\n  # Two\n  - `y`"),
    ],
)
def test_a_field_says_what_its_schema_means(schema, expected):
    others = {"A": {"properties": {"a": {}}}, "Size": {"type": "integer", "enum": [1, 2, 3], "maximum": 9}}
    assert field(schema, **others).removeprefix("- `x`").lstrip() == expected


def test_a_large_response_is_cut_to_a_name_that_has_it_all():
    large = {"properties": {f"f{n}": {"type": "string", "description": "word " * 40} for n in range(40)}}
    file = specification({"responses": {"200": carrying(large)}})
    operation = section(file, "add")
    assert len(operation) < 1_000 and "see `add.200`" in operation and "`f39` (string)" in operation
    assert section(file, "add.200").count("word") == 1_600


def test_a_name_that_is_made_up_never_looks_like_an_operation():
    deep = {"properties": {"a": {"enum": list(range(100))}}}
    file = specification({"operationId": None, "requestBody": carrying(deep)})
    assert "60 more in `post-pumps.body.a`" in section(file, "POST /pumps")


def test_a_long_list_of_values_is_cut_to_a_name_too():
    file = specification(Holder={"properties": {"x": {"enum": list(range(100))}}})
    assert "`39` and 60 more in `Holder.x`" in section(file, "Holder")
    assert "`99`" in section(file, "Holder.x")


def test_a_schema_that_shares_an_operations_name_is_cited_by_its_own():
    file = specification({"responses": {"400": carrying(ref("add"))}}, add={"properties": {"why": {}}})
    assert "(`add-1`)" in section(file, "add")
    assert "`why`" in section(file, "add-1")


def test_webhooks_and_callbacks_are_listed():
    callback = {"{$request.body#/url}": {"post": {"requestBody": carrying({"properties": {"done": {}}})}}}
    file = specification({"callbacks": {"finished": callback}})
    file["webhooks"] = {"dry": {"post": {"operationId": "ranDry", "summary": "It ran dry"}}}
    assert "Callback `finished`" in section(file, "add") and "`done`" in section(file, "add")
    assert "It ran dry" in section(file, "ranDry")


def test_yaml_is_read_as_version_1_2_with_merges():
    text = """
info: {title: Pumps, version: 1.10}
x-base: &base {type: string, enum: [on, no, 12:30, 2024-01-01, 007, null]}
components: {schemas: {A: {<<: *base, default: on}}}
openapi: 3.0.3
"""
    assert converted(text).title == "Pumps 1.10"
    values = '`"on"` / `"no"` / `"12:30"` / `"2024-01-01"` / `"007"` / `null`'
    assert section(text, "A").endswith(f'Type: string, one of {values}, default `"on"`')


def test_cycles_end():
    schemas = {"A": ref("B"), "B": {"allOf": [ref("A"), ref("B")]}, "L": {"items": ref("L")}}
    schemas["T"] = {"properties": {"next": {"allOf": [ref("T"), {"properties": {"depth": {}}}]}}}
    file = specification({"requestBody": carrying({"oneOf": list(map(ref, schemas))})}, **schemas)
    file["paths"]["/loop"] = {"$ref": "#/paths/~1loop"}
    assert len(converted(file).reference.markdown) < 2_000


@pytest.mark.parametrize("key", ["allOf", "oneOf", "prefixItems"])
def test_references_that_multiply_do_not(key):
    schemas = {f"S{n}": {key: [ref(f"S{n + 1}")] * 9} for n in range(30)} | {"S30": {"type": "string"}}
    file = specification({"requestBody": carrying(ref("S0"))}, **schemas)
    assert len(converted(file).reference.markdown) < 30_000


@pytest.mark.parametrize("form", ["{{oneOf: [{}]}}", "{{allOf: [{}]}}", "{{default: [{}]}}", "{{<<: [{}]}}"])
def test_aliases_that_multiply_do_not(form):
    levels = "".join(f"x{n + 1}: &a{n + 1} {form.format(', '.join([f'*a{n}'] * 9))}\n" for n in range(30))
    text = f"openapi: 3.0.0\nx0: &a0 {{type: string}}\n{levels}components: {{schemas: {{A: *a30}}}}"
    assert len(converted(text).reference.markdown) < 100_000


def test_a_reference_far_larger_than_its_file_is_given_up_and_the_file_stays():
    operation = {"get": {"responses": {"200": {"$ref": "#/components/responses/long"}}}}
    file = specification() | {"paths": {f"/{n}": operation for n in range(200)}}
    file["components"]["responses"] = {"long": {"description": "word " * 10_000}}
    document = converted(file)
    assert document.reference is None and [note.code for note in document.notes] == ["structure_unread"]


@pytest.mark.parametrize("rest", ["paths: {a: [", "paths: " + "[" * 500, "paths: {}\nx: [1, 2, 3, 4]\ny: 5"])
def test_a_file_that_is_malformed_or_past_a_limit_stays_verbatim(rest, monkeypatch):
    monkeypatch.setattr(values, "MAX_YAML_VALUES", 3)
    assert [note.code for note in converted(f"openapi: 3.0.0\n{rest}").notes] == ["structure_unread"]


@pytest.mark.parametrize("file", [{"tools": {"openapi": "3.0.0"}}, {"swagger": "2.1.0", "name": "app"}])
def test_other_data_has_no_reference(file):
    assert (converted(file).reference, converted(file).notes) == (None, ())


def test_a_value_of_the_wrong_type_costs_only_itself():
    chance = random.Random(0)

    def damaged(value):
        if chance.random() < 0.04:
            return chance.choice([None, 1, True, "", "\ud800\n# x", [], [[]], {}, {"$ref": 1}, [{"a": []}]])
        if isinstance(value, dict):
            return {key: damaged(member) for key, member in value.items()}
        return list(map(damaged, value)) if isinstance(value, list) else value

    for _ in range(150):
        reference = converted(
            {key: damaged(value) for key, value in PUMPS.items()} | {"openapi": "3.1"}
        ).reference
        assert reference.markdown.encode().startswith(b"# ")
