"""What the service lays out for the page at /."""

import random
import re

import mcp
import pytest

from fetchwell.apps.http.playground.nodes import markdown_nodes
from fetchwell.apps.http.playground.parts import parts_of
from fetchwell.core.blocks import Block
from fetchwell.core.document import Document
from fetchwell.core.results import Page
from tests.apps.http.serving import PROSE, WITH_MENUS
from tests.rig import pages
from tests.rig.interfaces import text_of


@pytest.fixture
def preview(service):
    return lambda url, **options: service.post("/preview", json={"url": url, **options}).json()


def text_in(nodes):
    return "".join(node if isinstance(node, str) else f" {text_in(node['children'])} " for node in nodes)


def marked_in(nodes):
    elements = (node for node in nodes if isinstance(node, dict))
    return "".join((text_in if node["tag"] == "mark" else marked_in)(node["children"]) for node in elements)


def tags_in(nodes):
    return [
        tag for node in nodes if isinstance(node, dict) for tag in (node["tag"], *tags_in(node["children"]))
    ]


@pytest.mark.anyio
async def test_the_agents_text_is_what_the_tool_returns(service, origin, preview):
    def settled(text):
        return re.sub(r"content-\w+|cached \d+", "", text)

    url = origin.page("/menus", WITH_MENUS)
    preview(url)
    async with mcp.Client(f"{service.url}/mcp") as session:
        for options in ({}, {"find": "twice"}, {"section": "absent"}):
            from_tool = text_of(await session.call_tool("web_fetch", {"url": url, **options}))
            assert settled(preview(url, **options)["agent_text"]) == settled(from_tool)


def test_windows_show_all_of_a_page_once_and_in_order_with_what_was_left_out(origin, preview):
    chance = random.Random(1)
    marks = (f"mark{n}" for n in range(1000))

    def piece():
        menu = "".join(f'<li><a href="/{n}">{next(marks)}</a>' for n in range(4))
        return chance.choice(
            [
                f"<p>{next(marks)} {PROSE}</p>",
                f"<h2>{next(marks)}</h2><p>{PROSE}</p>",
                f"<dl><dt>{next(marks)}</dt><dd>{PROSE} {next(marks)}</dd></dl>",
                f"<blockquote><p>{next(marks)} {PROSE}</p></blockquote>",
                f'<nav class="share"><ul>{menu}</ul></nav>',
            ]
        )

    body = "".join(piece() for _ in range(60))
    page = pages.html(f"<nav><a href=/>mark1001</a></nav><main>{body}</main><footer>mark1002</footer>")
    url, parts, offset = origin.page("/mixed", page), [], 0
    while offset is not None:
        shown = preview(url, offset=offset, max_chars=700)
        parts, offset = parts + shown["parts"], shown["result"]["next_offset"]
    assert re.findall(r"mark\d+", "".join(text_in(part["nodes"]) for part in parts)) == re.findall(
        r"mark\d+", page
    )
    assert {part["role"] for part in parts} == {"text", "definition", "left_out"}


def test_a_page_with_nothing_kept_still_shows_what_was_left_out():
    whole = Document("Menu", [Block("text", 0, 4, dropped=True)], "full", "html")
    page = Page(url="", final_url="", status=200, content_type="", bytes=4, kind="extracted", content="")
    (only,) = parts_of(page, whole.main_content(), is_lookup=False)
    assert (only["role"], text_in(only["nodes"]).strip()) == ("left_out", "Menu")


def test_all_that_was_left_out_can_be_listed(origin, preview):
    footer = "<footer><a href=/legal>Legal</a> <a href=/jobs>Jobs</a></footer></body>"
    url = origin.page("/long", pages.long_page().replace("</body>", footer))
    assert "left_out" not in [part["role"] for part in preview(url)["parts"]]
    (only,) = preview(url, left_out=True)
    assert text_in(only["nodes"]).split() == ["Legal", "Jobs"]


def test_a_mark_covers_its_passage_and_no_more(origin, preview):
    chance = random.Random(2)
    words = (f"word{n}x" for n in range(9000))

    def piece():
        rows = "".join(f"<tr><td>{next(words)}<td>the same" for _ in range(12))
        return chance.choice(
            [
                f'<p>{PROSE} It has <a href="/elsewhere">{next(words)}</a> in <b>a link</b>. {PROSE}</p>',
                f"<dl><dt>call({next(words)})</dt><dd>{PROSE} {next(words)}</dd></dl>",
                f"<ol><li>{next(words)}<ul><li>{PROSE} {next(words)}</ul><li>{PROSE}</ol>",
                "<pre>" + "".join(f"call('{next(words)}')\n" for _ in range(30)) + "</pre>",
                f"<table><tr><th>Name<th>Value{rows}</table>",
                f'<nav class="share"><a href="/a">Share</a> <a href="/b">Print</a></nav><p>{PROSE}</p>',
            ]
        )

    def letters(text):
        return re.sub(r"\W", "", text).removeprefix("NameValue")

    page = pages.html(f"<main>{''.join(piece() for _ in range(40))}</main>")
    url = origin.page("/mixed", page)
    for word in chance.sample(re.findall(r"word\d+x", page), 15):
        for look_up in ("find", "query"):
            passage = preview(url, **{look_up: word}, max_chars=600)["parts"][0]
            parts = preview(url, mark=passage["mark"], max_chars=chance.choice([900, 20_000]))["parts"]
            marked = "".join(marked_in(part["nodes"]) for part in parts)
            assert letters(marked) == letters(text_in(passage["nodes"]))
    assert preview(url, mark="here")["error"]["code"] == "invalid_option"


@pytest.mark.parametrize(
    ("body", "content_type", "options"),
    [
        (pages.long_page(), "text/html", {"max_chars": 3000}),
        (pages.long_page(), "text/html", {"max_chars": 200, "section": "part-7"}),
        ("水泵把水从井里送到水箱。\n" * 5000, "text/plain; charset=utf-8", {}),
        ("x" * 9000, "text/plain", {"max_chars": 1000}),
    ],
    ids=["page", "section", "limited by bytes", "one word"],
)
def test_going_back_skips_nothing_and_repeats_little(origin, preview, body, content_type, options):
    url = origin.page("/long", body, content_type)
    first = preview(url, **options)["range"]
    size = first["end"] - first["start"]
    offset = first["start"] + 3 * size + 17
    while offset:
        previous = preview(url, offset=offset, **options)["previous"]
        shown = preview(url, offset=previous, **options)["range"]
        assert shown["end"] >= offset and (not previous or previous < offset - size / 2)
        offset = previous


def test_only_a_cells_own_break_is_a_line_break():
    nodes = markdown_nodes("a<br>b \\<br>\n\n| c |\n| - |\n| d<br>e |\n| \\<br> |\n| &lt;br> |", "")
    assert text_in(nodes).split() == ["a<br>b", "<br>", "c", "d", "e", "<br>", "<br>"]


@pytest.mark.parametrize(
    ("body", "tag"),
    [
        ("<pre>" + "".join(f"# line *{n}*\n" for n in range(99)) + "</pre>", "pre"),
        (
            "<table><tr><th>A<th>B" + "".join(f"<tr><td>line {n}<td>b" for n in range(99)) + "</table>",
            "table",
        ),
    ],
    ids=["code", "table"],
)
def test_a_window_that_opens_inside_a_block_keeps_its_form(origin, preview, body, tag):
    url = origin.page("/block", pages.html(f"<main>{body}</main>"))
    (part,) = preview(url, offset=preview(url, max_chars=500)["result"]["next_offset"])["parts"]
    assert [node["tag"] for node in part["nodes"]] == [tag]


def test_a_row_that_is_found_stands_under_its_header_once(origin, preview):
    rows = "".join(f"<tr><td>pump {n}<td>{n * 7} litres" for n in range(99))
    url = origin.page("/table", pages.html(f"<main><table><tr><th>Model<th>Flow{rows}</table></main>"))
    (found,) = preview(url, find="pump 50")["parts"]
    assert tags_in(found["nodes"]).count("th") == 2 and "350 litres" in text_in(found["nodes"])


def test_text_that_is_not_markdown_is_shown_as_it_is_and_saves_nothing(origin, preview):
    shown = preview(origin.page("/log", "# not *a* heading", "text/plain"))
    assert shown["parts"][0]["nodes"] == [{"tag": "pre", "children": ["# not *a* heading"]}]
    assert shown["tokens"]["page"] == 0


def test_a_page_whose_content_is_missing_claims_no_saving(origin, preview):
    shown = preview(origin.page("/app", pages.html('<div id="root"></div><script src="app.js"></script>')))
    assert [note["code"] for note in shown["notes"]] == ["needs_javascript"]
    assert shown["tokens"]["page"] == 0 < preview(origin.page("/guide", pages.GUIDE))["tokens"]["page"]


def test_markdown_loses_no_text_and_keeps_only_web_links():
    markdown = "[^1]: Ibid.\n\n<b>x</b> [a](../a) [b](mailto:b@example.com) [c](tel:1) ![d](/d.png)"
    nodes = markdown_nodes(markdown, "https://example.com/docs/page")
    assert text_in(nodes).split() == ["[^1]:", "Ibid.", "<b>x</b>", "a", "b", "c", "d"]
    assert tags_in(nodes) == ["p", "p", "a", "a", "a", "image"]
    assert re.findall(r"'url': '(.*?)'", str(nodes)) == ["https://example.com/a"]


def test_markdown_nested_without_end_is_still_laid_out(origin, preview):
    for n, markdown in enumerate([">" * 5000 + " deep", "*a " * 2000 + "deep" + " b*" * 2000]):
        parts = preview(origin.page(f"/{n}", markdown, "text/markdown"))["parts"]
        assert "deep" in text_in(parts[0]["nodes"])


def test_a_sites_passage_from_the_middle_of_a_block_keeps_its_form(service, origin):
    rows = "".join(f"<tr><td>pump{n}<td>{n * 7} litres" for n in range(300))
    code = "".join(f"# step{n}\n    turn({n})\n" for n in range(300))
    url = origin.page("/", pages.html(f"<main><pre>{code}</pre><h2>B</h2><table><tr><th>Model<th>Flow{rows}"))
    for query, tag in {"pump150": "table", "step150": "pre"}.items():
        asked = {"url": url, "query": query, "max_chars": 900}
        parts = service.post("/preview/site", json=asked).json()["parts"]
        (found,) = (part for part in parts if query in text_in(part["nodes"]))
        assert [node["tag"] for node in found["nodes"]] == [tag]
