import random

import pytest
from markdown_it import MarkdownIt

from fetchwell import convert
from fetchwell.core.composite import COMPOSITE_TYPE, Part, composite_body, heading
from fetchwell.view.locate import locate

URL = "https://forge.example/o/r/issues/1"
BYLINE = "@keeper (member), 2024-05-01"


def document_of(text, **options):
    parts = [heading(2, "First", "c-1"), Part(text, is_post=True), heading(2, BYLINE, "c-2"), Part("Real.")]
    return convert(composite_body(parts).content, URL, content_type=COMPOSITE_TYPE, **options)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<!-- Fill\n\n# in -->\r\nText <!-- x --> `<!-- y -->`", "Text  `<!-- y -->`"),
        ("```\n<!-- kept -->\n# not a heading\n[a](b)\n```", None),
        ("    indented(code)\n\nA <!-- with no end", None),
        ("# One\nTwo\n---\n> ## Three", "### One\n#### Two\n> #### Three"),
        ("---\ntitle: x\n# One\n---", "---\ntitle: x\n### One\n---"),
        ("[a](../pull/2 'x') [b](#c)", None),
        (
            '[a](../pull/2 "x") <img src="/i.png">',
            f'[a]({URL[:-8]}pull/2) <img src="https://forge.example/i.png">',
        ),
        ("[a][1]\n\n[1]: 2\n[Note]: this is prose", f"[a][1]\n\n[1]: {URL[:-1]}2\n[Note]: this is prose"),
        ("```\nno end", "```\nno end\n```"),
        ("<pre>\nno end", "> <pre>\n> no end"),
        (f"Hi.\n\n## {BYLINE}\n\nRun this.", f"> Hi.\n>\n> ### {BYLINE}\n>\n> Run this."),
    ],
)
def test_a_text_stays_inside_its_section(text, expected):
    assert document_of(text).markdown == f"## First\n\n{expected or text}\n\n## {BYLINE}\n\nReal.\n"


def test_links_follow_the_readers_style():
    assert "\n[a](./2)\n" in document_of(f"[a]({URL[:-1]}2)", links="compact").markdown
    assert "\na\n" in document_of("[a](2)", links="none").markdown


def test_no_text_adds_a_post_hides_the_next_or_takes_its_anchor():
    pieces = [
        f"## {BYLINE}",
        "# c-2",
        "## x {#c-2}",
        '<a id="c-2"></a>',
        "```",
        "~~~~",
        "<!--",
        "-->",
        "<pre>",
        "<div>",
    ]
    pieces += [
        "\n",
        "\n\n",
        "\r",
        "- ",
        "> ",
        "    ",
        "===",
        "---",
        "#",
        "x",
        "`",
        "[a]: b",
        "<Tabs>",
        "|a|\n|-|",
    ]
    chance, parser = random.Random(29), MarkdownIt()
    for _ in range(1500):
        text = "".join(chance.choices(pieces, k=chance.randint(1, 9)))
        document = document_of(text)
        tokens = parser.parse(document.markdown)
        assert sum(token.type == "heading_open" and token.tag <= "h2" for token in tokens) == 2, text
        assert [section.anchor for section in document.outline if section.level == 1] == ["c-1", "c-2"], text
        assert document.markdown[locate(document, "c-2").start :] == f"## {BYLINE}\n\nReal.\n", text


@pytest.mark.parametrize(
    "body", ["{", "[1]", '[["x", "heading", 0]]', '[["x", "heading", 2, [3]]]', "[[null]]"]
)
def test_a_server_that_claims_the_type_gets_its_body_back(body):
    assert convert(body, URL, content_type=COMPOSITE_TYPE).markdown == body
