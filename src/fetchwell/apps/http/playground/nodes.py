"""Markdown as a tree of plain data. The page builds elements from it, and so never parses HTML."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING, Any
from urllib.parse import urljoin

from fetchwell.core.budget import spend

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

TreeNode = str | dict[str, Any]
"""Text, or `tag` and `children`. A link also has its `url`, and a numbered list its `start`."""

_DEEPEST = 40
_DIFF_LINES = {"+": "ins", "-": "del", "@": "small"}


def preformatted(text: str, *, is_diff: bool = False) -> list[TreeNode]:
    if not is_diff:
        return [{"tag": "pre", "children": [text]}] if text else []
    lines = re.findall(r".*\n|.+", text)
    children = [{"tag": _DIFF_LINES.get(line[0], "span"), "children": [line]} for line in lines]
    return [{"tag": "diff", "children": children}]


def markdown_nodes(
    markdown: str, base_url: str, *, as_served: bool = False, joins_lines: bool = False
) -> list[TreeNode]:
    """Markdown that a site served may wrap its lines and indent its code. Ours does neither, so in it every
    line break is meant, and an indented opening is the rest of a list item."""
    tokens = _parser(as_served).parse(markdown)
    nested = [token for block in tokens for token in (block, *(block.children or ()))]
    for token in nested:
        if joins_lines and token.type == "softbreak":
            token.type, token.content = "text", " "
    # The parser drops what lies past its own limit on nesting, and JSON has a limit too.
    if max(accumulate(token.nesting for token in nested), default=0) > _DEEPEST:
        return preformatted(markdown)
    return _tree(tokens, base_url)


@cache
def _parser(as_served: bool) -> MarkdownIt:
    from markdown_it import MarkdownIt

    def check_budget(*_: object) -> bool:
        spend()
        return False

    # This preset keeps HTML as text. Link definitions stay text too, or footnotes would vanish as such.
    # Escapes are not joined to the text around them, so that an escaped `<br>` is told from a real one.
    parser = MarkdownIt("js-default").disable(["reference", "text_join", *([] if as_served else ["code"])])
    parser.block.ruler.before("table", "budget", check_budget)
    parser.inline.ruler.before("text", "budget", check_budget)
    return parser


def _tree(tokens: Iterable[Token], base_url: str, *, in_cell: bool = False) -> list[TreeNode]:
    open_lists: list[list[TreeNode]] = [[]]
    for token in tokens:
        if token.hidden:
            continue
        if token.tag in ("th", "td"):
            in_cell = token.nesting > 0
        if token.nesting < 0:
            open_lists.pop()
        elif token.nesting > 0:
            children: list[TreeNode] = []
            open_lists[-1].append({"tag": token.tag, "children": children, **_details(token, base_url)})
            open_lists.append(children)
        else:
            open_lists[-1] += _leaf(token, base_url, in_cell)
    return open_lists[0]


def _leaf(token: Token, base_url: str, in_cell: bool) -> list[TreeNode]:
    match token.type:
        case "inline":
            return _tree(token.children or (), base_url, in_cell=in_cell)
        case "fence" | "code_block":
            return preformatted(token.content.removesuffix("\n"), is_diff=token.info.strip() == "diff")
        case "image":
            return [{"tag": "image", "children": _tree(token.children or (), base_url)}]
        case "code_inline":
            return [{"tag": "code", "children": [token.content]}]
        case "softbreak" | "hardbreak" | "hr":
            return [{"tag": token.tag, "children": []}]
        case "text" if in_cell:
            # A table cell has no other way to break a line.
            first, *rest = token.content.split("<br>")
            return [first, *(node for line in rest for node in ({"tag": "br", "children": []}, line))]
        case "text" | "text_special" if token.content:
            return [token.content]
    return []


def _details(token: Token, base_url: str) -> dict[str, Any]:
    if token.type != "link_open":
        return {"start": token.attrs["start"]} if "start" in token.attrs else {}
    try:
        url = urljoin(base_url, str(token.attrs["href"]))
    except ValueError:
        return {}
    return {"url": url} if url.startswith(("http://", "https://")) else {}
