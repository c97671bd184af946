import pytest

from tests.rig.interfaces import failure, fetch, note_codes
from tests.rig.manuals import docc_node, docc_shell, paragraph, text

pytestmark = pytest.mark.anyio

VALVE = {"type": "reference", "identifier": "doc://kit/Valve", "isActive": True}
REFERENCES = {
    "doc://kit/Valve": {
        **{"type": "topic", "kind": "symbol", "title": "Valve", "url": "/documentation/kit/valve"},
        **{"fragments": [{"text": "struct "}, {"text": "Valve"}], "abstract": [text("One way.")]},
        "deprecated": True,
    },
    "pump.png": {"type": "image", "alt": "A [pump]", "variants": [{"url": "/images/pump.png"}]},
    "step.swift": {"type": "file", "fileName": "Pump.swift", "syntax": "swift", "content": ["prime()"]},
}


def serve(origin, node, base="/kit/", top="/kit/"):
    origin.page(f"{base}data/documentation/kit/pump.json", node | {"references": REFERENCES})
    origin.page("*", docc_shell(base))
    return origin.url(f"{top}documentation/Kit/Pump/")


@pytest.mark.parametrize(("base", "top"), [("/kit/", "/kit/"), ("/", "/"), ("/tutorials/", "/")])
async def test_a_symbol_has_its_declaration_parameters_availability_and_links(origin, base, top):
    platforms = [
        {"name": "iOS", "introducedAt": "13.0", "deprecatedAt": "17.0"},
        {"name": "tvOS", "unavailable": True},
    ]
    node = docc_node(
        "prime(_:)", {"type": "heading", "level": 2, "text": "Discussion", "anchor": "Discussion"}
    )
    node["metadata"] |= {"roleHeading": "Instance Method", "platforms": platforms}
    node["primaryContentSections"][:0] = [
        {
            "kind": "declarations",
            "declarations": [{"tokens": [{"text": "func "}, {"text": "prime(_ n: Int)"}]}],
        },
        {"kind": "parameters", "parameters": [{"name": "n", "content": [paragraph("Strokes.")]}]},
    ]
    node |= {"abstract": [text("Fills it.")], "deprecationSummary": [paragraph("Use ", VALVE, ".")]}
    node["topicSections"] = [{"title": "Parts", "identifiers": [VALVE["identifier"]]}]
    url, valve = serve(origin, node, base, top), origin.url(f"{top}documentation/kit/valve")
    page = await fetch(url)
    assert page.content == (
        "# prime(_:)\n\nFills it.\n\n- Kind: Instance Method\n"
        "- Availability: iOS 13.0+ (deprecated in 17.0); tvOS (unavailable)\n\n"
        f"> **Deprecated**\n>\n> Use [`Valve`]({valve}).\n\n```swift\nfunc prime(_ n: Int)\n```\n\n"
        "## Parameters\n\n- `n`: Strokes.\n\n## Discussion\n\n"
        f"## Topics\n\n### Parts\n\n- [`struct Valve`]({valve}) (deprecated): One way.\n"
    )
    assert (page.final_url, note_codes(page)) == (url, ["source"])
    assert (await fetch(f"{url}#Discussion")).content.strip() == "## Discussion"
    assert valve not in (await fetch(url, links="none")).content


CODE = {"type": "codeListing", "syntax": "swift", "code": ["let a = 1", "", "  ```"]}
CELLS = [[[paragraph("A")], [paragraph("B|C")]], [[paragraph("both")], []]]


@pytest.mark.parametrize(
    ("block", "expected"),
    [
        (paragraph("# a *b", {"type": "strong", "inlineContent": [text("c")]}, "*"), "\\# a \\*b**c**\\*"),
        (paragraph({"type": "strikethrough", "inlineContent": [text("old")]}), "~~old~~"),
        (paragraph(VALVE | {"isActive": False}, " ", {"type": "codeVoice", "code": "a_b"}), "`Valve` `a_b`"),
        (paragraph({"type": "image", "identifier": "pump.png"}), "![A [pump]](ORIGIN/kit/images/pump.png)"),
        (
            {"type": "orderedList", "start": 9, "items": [{"content": [paragraph("Run:"), CODE]}]},
            "9. Run:\n\n   ````swift\n   let a = 1\n\n     ```\n   ````",
        ),
        ({"type": "aside", "style": "warning", "content": [paragraph("Hot.")]}, "> **Warning**\n>\n> Hot."),
        (
            {"type": "table", "header": "row", "rows": CELLS, "extendedData": {"1_1": {"colspan": 0}}},
            "| A | B\\|C |\n| --- | --- |\n| both | both |",
        ),
        (
            {"type": "tabNavigator", "tabs": [{"title": "Mac", "content": [paragraph("Click.")]}]},
            "**Mac**\n\nClick.",
        ),
        ({"type": "dictionaryExample", "example": {"content": [{"code": ["{}"]}]}}, "```\n{}\n```"),
        ({"type": "notInventedYet", "content": [paragraph("Kept.")]}, "Kept."),
    ],
)
async def test_each_kind_of_block_keeps_its_meaning(origin, block, expected):
    page = await fetch(serve(origin, docc_node("Pump", block)))
    assert page.content == f"# Pump\n\n{expected.replace('ORIGIN', origin.url())}\n"


async def test_a_web_endpoint_and_a_tutorial(origin):
    limit = {"name": "limit", "type": [{"text": "integer"}], "required": True}
    limit["attributes"] = [{"kind": "allowedValues", "title": "Possible values", "values": ["1", "2"]}]
    step = {"type": "step", "content": [paragraph("Prime it.")], "code": "step.swift"}
    node = docc_node(
        "Pump", sections=[{"kind": "tasks", "tasks": [{"title": "Start", "stepsSection": [step]}]}]
    )
    node["primaryContentSections"] = [
        {"kind": "restEndpoint", "title": "URL", "tokens": [{"text": "GET "}, {"text": "/pumps"}]},
        {"kind": "restParameters", "title": "Query", "items": [limit]},
        {"kind": "restResponses", "title": "Codes", "items": [{"status": 200, "reason": "OK"}]},
    ]
    assert (await fetch(serve(origin, node))).content == (
        "# Pump\n\n## URL\n\n```\nGET /pumps\n```\n\n"
        "## Query\n\n- `limit` (`integer`, required, Possible values: `1` / `2`)\n\n## Codes\n\n- 200 OK\n\n"
        "## Start\n\n1. Prime it.\n\n   `Pump.swift`:\n\n   ```swift\n   prime()\n   ```\n"
    )


async def test_the_address_chooses_the_language(origin):
    patch = [{"op": "replace", "path": "/metadata/title", "value": "KTPump"}]
    url = serve(
        origin,
        docc_node("Pump", variantOverrides=[{"traits": [{"interfaceLanguage": "occ"}], "patch": patch}]),
    )
    assert [(await fetch(url + query)).title for query in ("", "?language=objc")] == ["Pump", "KTPump"]


async def test_a_host_that_serves_the_shell_as_its_404_page(origin):
    url = serve(origin, docc_node("Pump"))
    origin.page("*", docc_shell("/kit/"), status=404)
    assert (await fetch(url)).title == "Pump"
    assert (await failure(fetch(f"{url}missing"))).status == 404


async def test_a_reference_that_is_repeated_without_end_is_refused(origin):
    node = docc_node("Pump", topicSections=[{"identifiers": ["long"] * 1_000}])
    url = serve(origin, node)
    origin.page(
        "/kit/data/documentation/kit/pump.json", node | {"references": {"long": {"title": "a" * 10_000}}}
    )
    assert (await failure(fetch(url))).code == "too_large"


async def test_data_of_another_shape_leaves_the_page(origin):
    assert note_codes(await fetch(serve(origin, {"metadata": []})))[0] == "source_failed"
