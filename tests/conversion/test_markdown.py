import random
from itertools import pairwise

import pytest
from markdown_it import MarkdownIt

from fetchwell.conversion import markdown
from fetchwell.conversion.markdown import read_markdown
from fetchwell.core.markup import without_link_targets


def headings(text):
    return [(block.title, *block.anchors) for block in read_markdown(text).blocks if block.kind == "heading"]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("## Use `os.posix_spawn()` ##\n", [("Use os.posix_spawn()", "use-osposix_spawn")]),
        ("# [A](u) **b** _c_ &amp; C#\n", [("A b c & C#", "a-b-c--c")]),
        ("# Use\n# Use\n# Use 1\n", [("Use", "use"), ("Use", "use-1"), ("Use 1", "use-1-1")]),
        ("# 安装 指南\n", [("安装 指南", "安装-指南")]),
        ("# Setup {#start}\n", [("Setup", "start", "setup")]),
        ('<a name="old"></a>\n\n# New\n', [("New", "new", "old")]),
        ("One\n===\n\nTwo\n---\n", [("One", "one"), ("Two", "two")]),
        ("text\n\n---\n- item\n---\n#hashtag\n    # indented\n", []),
        ("````md\n```\n# inside\n```\n````\n# After\n", [("After", "after")]),
        ("- ~~~\n  # inside\n  ~~~\n```\n# never closed\n", []),
        ("```a``` is inline\n# After\n", [("After", "after")]),
        ("- Run:\n  ```\n  tides\n\n# B\n\n<pre>\n# comment\n</pre>\n", [("B", "b")]),
        ("Two\nlines\n===\n> ## Quoted\n", [("Two lines", "two-lines"), ("Quoted", "quoted")]),
        (
            "# [Named][n] snake_case_name 2 * 3\n\n[n]: /u\n",
            [("Named snake_case_name 2 * 3", "named-snake_case_name-2--3")],
        ),
        ("".join(f"{'  ' * depth}- item\n" for depth in range(15)) + "\n# After\n", [("After", "after")]),
        ("<!--\n# hidden\n-->\n", []),
        ("---\n# comment\ntitle: T\n---\n", []),
    ],
)
def test_headings(text, expected, newline):
    assert headings(text.replace("\n", newline)) == expected


def test_title():
    assert read_markdown('---\ntitle: "Declared"\n---\n# Heading').title == "Declared"
    assert read_markdown("intro\n\n# Heading").title == "Heading"


def test_a_table_is_one_block():
    table = "| a | b |\n|:--|--:|\n| 1 | 2 |"
    document = read_markdown(f"before\n\n{table}\n\nafter")
    assert [document.markdown[block.start : block.end] for block in document.blocks] == [table]


@pytest.mark.parametrize(("limit", "value"), [("MAX_BLOCKS", 2), ("MAX_LINES", 1)])
def test_too_many_headings_are_reported(monkeypatch, limit, value):
    monkeypatch.setattr(markdown, limit, value)
    document = read_markdown("# a\n" * 3)
    assert (len(document.outline), document.notes[0].code) == (2, "too_many_sections")


@pytest.mark.parametrize("seed", range(10))
def test_blocks_lie_where_the_whole_parser_has_them(seed):
    chance = random.Random(seed)
    pieces = [
        "# h\n",
        "text\n",
        "\n",
        "- ",
        "> ",
        "  ",
        "    ",
        "```\n",
        "a|b\n-|-\n",
        "| c |\n",
        "---\n",
        "1. ",
    ]
    kinds = {"heading_open": "heading", "fence": "code", "code_block": "code", "table_open": "table"}
    for _ in range(20):
        text = "\n" + "".join(chance.choices(pieces, k=30))
        tokens = MarkdownIt("commonmark").enable("table").parse(text)
        blocks = read_markdown(text).blocks
        found = [(block.kind, text.count("\n", 0, block.start)) for block in blocks]
        assert found == [(kinds[token.type], token.map[0]) for token in tokens if token.type in kinds]
        assert all(one.end < other.start for one, other in pairwise(blocks))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('[a](u_(x) "t") and ![b](<v w>)', "a and b"),
        ("[![badge](i.svg)](u)", "badge"),
        ("[`f(a[, b[, c]])`](u)", "`f(a[, b[, c]])`"),
        ("[`f[0]`](u)", "`f[0]`"),
        (r"`a[0](x)` \[b](y)", r"`a[0](x)` \[b](y)"),
    ],
)
def test_link_targets_are_left_out(text, expected):
    assert without_link_targets(text) == expected


COMPONENTS = """<Steps>
  <Step
    title="First"
    onClick={() => open()}
  >
    ## Install
    Run it.
    ```sh
    # fetch the keys
    ```
  </Step>
  <Step title="Second">
    - a list
    <Note>Inline.</Note>
        ### Check
    Done.
  </Step>
</Steps>
## Limits

    # indented code
"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_headings_inside_mdx_components(line_end):
    document = read_markdown(COMPONENTS.replace("\n", line_end))
    assert [section.title for section in document.outline] == ["Install", "Check", "Limits"]
    assert sum(block.kind == "code" for block in document.blocks) == 2


def test_only_mdx_has_markdown_inside_plain_elements():
    text = "<div>\n    ## Inside\n</div>\n\n```jsx\n<App>\n    # no\n```\n"
    assert [len(read_markdown(text, mdx=mdx).outline) for mdx in (False, True)] == [0, 1]
