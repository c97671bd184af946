"""Seeded random pages, checked against a CommonMark parser and the standard library."""

import random
from html import escape
from urllib.parse import urljoin

import pytest
from markdown_it import MarkdownIt
from turbohtml import parse

from fetchwell.conversion.html.page import HtmlPage
from fetchwell.conversion.html.writing.assemble import assemble
from fetchwell.conversion.writing.urls import Links
from fetchwell.core.body import ConversionOptions
from fetchwell.core.document import Document
from tests.conversion.html.pages import URL, site, whole

PARSER = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
ATOMS = [
    *"ab1 *_`~[]()<>&#!\\|-+=.:%é字",
    "  ",
    "&amp;",
    "1. ",
    "```",
    "<b>",
    "](x)",
    "---",
    "http://a.b",
    "%s",
]
INLINE = ["b", "i", "em", "del", "code", "span", "a href='/x'"]


def text(rng):
    return escape("".join(rng.choices(ATOMS, k=rng.randint(1, 5))))


def phrase(rng, depth=0):
    parts = []
    for _ in range(rng.randint(1, 3)):
        if depth < 3 and rng.random() < 0.45:
            tag = rng.choice(INLINE)
            parts.append(f"<{tag}>{phrase(rng, depth + 1)}</{tag.split()[0]}>")
        else:
            parts.append(text(rng) if rng.random() < 0.93 else "<br>")
    return "".join(parts)


def block(rng, depth=0):
    def several():
        return "".join(block(rng, depth + 1) for _ in range(rng.randint(1, 3)))

    kind = rng.choice(
        ["p", "p", "h2", "pre", "table", "dl", *(["ul", "ol", "blockquote", "div"] * (depth < 3))]
    )
    if kind in ("ul", "ol"):
        inner = "".join(f"<li>{several()}</li>" for _ in range(rng.randint(1, 3)))
    elif kind == "table":
        inner = "".join(f"<tr><td>a{phrase(rng)}</td><td>b{phrase(rng)}</td></tr>" for _ in range(2))
    elif kind == "dl":
        inner = f"<dt>{phrase(rng)}</dt><dd>{phrase(rng)}</dd>"
    elif kind == "pre":
        inner = f"a{text(rng)}\n  {text(rng)}z"
    else:
        inner = several() if kind in ("blockquote", "div") else phrase(rng)
    return f"<{kind}>{inner}</{kind}>"


def minified(text):
    return "".join(text.split())


def rendered(markdown):
    return parse(PARSER.render(markdown))


@pytest.mark.parametrize("seed", range(8))
def test_markdown_parses_back_to_the_pages_own_text_and_code(seed):
    rng = random.Random(seed)
    for _ in range(150):
        html = block(rng)
        source, result = parse(html), rendered(whole(html).markdown)
        assert minified(result.text) == minified(source.text), html
        assert {pre.text for pre in result.select("pre")} >= {
            f"{pre.text}\n" for pre in source.select("pre")
        }, html


@pytest.mark.parametrize("seed", range(4))
def test_any_choice_of_blocks_is_still_the_same_markdown(seed):
    rng = random.Random(seed)
    for _ in range(100):
        html = block(rng) + block(rng)
        page = HtmlPage(html, URL, ConversionOptions())
        layout = page.layout
        kept = [rng.random() < 0.6 for _ in layout.pieces]
        everything = list(layout.pieces)
        full = Document(*assemble(layout, kept), kind="full", format="html")
        for document, pieces in (
            (full, everything),
            (full.main_content(), [piece for piece, keep in zip(everything, kept, strict=True) if keep]),
        ):
            result = rendered(document.markdown)
            assert minified(result.text) == minified("".join(piece.text for piece in pieces)), html
            assert len(result.select("pre")) == sum(piece.kind == "code" for piece in pieces), html


SOUP = [
    "<p>", "</p>", "<div id=a>", "</div>", "<a href=#a>", "<a href=/x>", "</a>", "<b>", "</b>", "<table>",
    "<tr>", "<td>", "<th rowspan=3>", "</table>", "<h1>", "</h1>", "<li>", "<ol>", "<pre>", "</pre>",
    "<code>", "</code>", "<dt class=sig>", "<dd>", "<br>", "<sup>", "<img src=a alt=b>", "<math>",
    "<caption>", "<p class=admonition-title>", "<div hidden>", "<svg>", "</svg>", "<nav>", "</nav>",
    "text", "1", " ", "\0", "&#0;", "\ud800",
]  # fmt: skip


@pytest.mark.parametrize("seed", range(4))
def test_tag_soup_gives_ordered_blocks_and_none_of_our_own_marks(seed):
    rng = random.Random(seed)
    for round in range(150):
        html = "".join(rng.choices(SOUP, k=40))
        document = whole(site(html) if round % 5 == 0 else html)
        for view in (document, document.main_content()):
            assert b"\0" not in view.markdown.encode(), html
            edges = [edge for block in view.blocks for edge in (block.start, block.end)]
            assert edges == sorted(set(edges)), html
            assert all(view.markdown[block.end : block.end + 1] in ("\n", "") for block in view.blocks), html


def test_references_resolve_as_the_standard_library_resolves_them():
    rng = random.Random(1)
    for base in (URL, "https://site.example", "http://site.example:81/a/?q=/b"):
        links = Links(base, base, targets=True, compact=False, images=True)
        for _ in range(1000):
            segments = rng.choices(["a", "b.html", "..", ".", ".c"], k=rng.randint(1, 3))
            reference = (
                rng.choice(["", "", "/", "//h/"])
                + "/".join(segments)
                + rng.choice(["", "/", "?a=/b", "#c/d"])
            )
            assert links.target(reference) == urljoin(base, reference), reference
