import json

import pytest

from fetchwell import convert
from fetchwell.config.options import ReadOptions
from fetchwell.view.excerpt import excerpt

OPERATIONS = {
    "GET /pumps": "List pumps",
    "POST /pumps": "Create a pump",
    "GET /pumps/{id}": "Get a pump",
    "DELETE /pumps/{id}": "Delete a pump",
    "GET /pumps/spare": "Get the spare pump",
    "GET /pumps/{id}/valves": "List the valves of a pump",
    "POST /pumps/{id}/valves": "Create a valve",
    "DELETE /pumps/{id}/valves/{valve}": "Delete a pump valve",
}
SPECIFICATION = {"openapi": "3.0.3", "info": {"title": "Pumps", "description": "# Quotas\n\nTen an hour."}}
SPECIFICATION |= {
    "paths": {},
    "components": {"schemas": {"info": {"properties": {"stroke_count": {}, "pump_valve": {}}}}},
}
for title, summary in OPERATIONS.items():
    method, path = title.split()
    SPECIFICATION["paths"].setdefault(path, {})[method.lower()] = {
        "summary": summary,
        "description": "It is safe to try again. " * 20,
        "operationId": summary.replace(" ", "_"),
        "tags": ["valves" if "valve" in path else "pumps"],
    }
TEXT = json.dumps(SPECIFICATION, indent=1)
FILE = convert(TEXT, content_type="application/json")


def read(**options):
    return excerpt(FILE, ReadOptions.parse(options))


def codes(result):
    return [note.code for note in result.notes]


def test_a_window_a_pointer_lines_and_find_give_the_files_own_text():
    assert read().content == TEXT
    assert "operations" in read(max_chars=500).notes[0].own_words
    for pointer in ("/paths/~1pumps/get", "#/paths/~1pumps/get", "paths/~1pumps/get"):
        assert json.loads(read(section=pointer).content) == SPECIFICATION["paths"]["/pumps"]["get"]
    assert read(section="L2").content == ' "openapi": "3.0.3",\n'
    assert '"summary": "Create a valve"' in read(find="Create a valve").content
    assert "/paths/~1pumps" in read(section="/paths/pumps").notes[0].quote


def test_the_outline_lists_operations_by_tag():
    titles = [(each.level, each.title) for each in read(outline=True).outline]
    assert titles.index((2, "pumps")) < titles.index((3, "GET /pumps")) < titles.index((2, "valves"))
    assert [each.title for each in read(outline=True, section="valves").outline][1:] == list(OPERATIONS)[5:]


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("DELETE /pumps/{id}", "DELETE /pumps/{id}"),
        ("Delete_a_pump", "DELETE /pumps/{id}"),
        ("delete /pumps/:pumpId/", "DELETE /pumps/{id}"),
        ("GET https://api.example/pumps/42?full=1", "GET /pumps/{id}"),
        ("GET /pumps/spare", "GET /pumps/spare"),
        ("/pumps/1/valves/2", "DELETE /pumps/{id}/valves/{valve}"),
        ("info", "info"),
    ],
)
def test_section_takes_an_operation_or_a_schema(name, title):
    result = read(section=name)
    assert result.content.startswith(f"### {title}\n") and result.content.count("###") == 1
    assert codes(result) == ["api_reference"]


def test_a_path_with_several_methods_and_a_miss_say_so():
    assert "Create_a_pump" in read(section="/pumps").notes[1].quote
    assert "Create_a_valve" in read(section="create_valve").notes[1].quote


def test_a_long_operation_is_read_on_by_its_offset():
    first = read(section="Get_a_pump", max_chars=300)
    rest = read(section="Get_a_pump", offset=first.next_offset)
    assert first.content + rest.content == read(section="Get_a_pump").content


@pytest.mark.parametrize(
    ("query", "title"),
    [
        ("remove a pump", "DELETE /pumps/{id}"),
        ("how do I add a valve?", "POST /pumps/{id}/valves"),
        ("which valves does a pump have", "GET /pumps/{id}/valves"),
        ("Get_the_spare_pump", "GET /pumps/spare"),
        ("stroke_count", "info"),
        ("quotas", "Quotas"),
    ],
)
def test_a_query_gives_the_best_entry_whole(query, title):
    assert read(query=query).passages[0].text == read(section=title).content.strip()


def test_the_slashes_of_a_path_do_not_count_against_it():
    listing = {"get": {"summary": "List seals"}}
    paths = {"/pumps/seals/worn": listing, "/pumps/{site}/{id}/seals": listing}
    document = convert(json.dumps({"openapi": "3.0.3", "paths": paths}), content_type="application/json")
    best = excerpt(document, ReadOptions(query="list seals")).passages[0]
    assert best.text.startswith("### GET /pumps/{site}/{id}/seals\n")


@pytest.mark.parametrize("budget", [60, 200, 500, 1_200])
def test_a_query_keeps_to_its_budget_and_section(budget):
    result = read(query="delete", section="valves", max_chars=budget)
    assert len(result.content) <= budget and "more" in codes(result)
    assert {passage.headings[-1] for passage in result.passages} == {"valves"}


def test_a_fields_name_finds_only_what_has_that_field():
    assert [passage.anchor for passage in read(query="pump_valve").passages] == ["info"]


def test_a_name_that_the_api_lacks_is_no_match():
    assert codes(read(query="pump_handle")) == ["api_reference", "words_missing", "no_match"]


def test_a_query_that_matches_nothing_says_so():
    assert codes(read(query="zzyzx")) == ["api_reference", "words_missing"]


def test_a_field_of_a_long_schema_comes_alone():
    fields = {f"part_{n}": {"description": "It turns and turns. " * 9} for n in range(90)}
    fields["seal_kind"] = {"description": "Of the shaft.", "properties": {"ring": {"type": "string"}}}
    specification = SPECIFICATION | {"components": {"schemas": {"Pump": {"properties": fields}}}}
    document = convert(json.dumps(specification).encode(), content_type="application/json")
    (passage,) = excerpt(document, ReadOptions(query="seal_kind")).passages
    assert (passage.anchor, passage.text) == (
        "Pump",
        "- `seal_kind` (object): Of the shaft.\n  - `ring` (string)",
    )
