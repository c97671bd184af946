"""Finds the headings, code, tables and anchors in Markdown that we did not write, as CommonMark parses it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import islice, takewhile
from typing import Literal

from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from fetchwell.core.blocks import Block
from fetchwell.core.budget import spend
from fetchwell.core.document import Document
from fetchwell.core.errors import Note
from fetchwell.core.markup import Slugs

MAX_BLOCKS = 200_000
"""Paragraphs, list items, headings and so on. A whole table or code block is one."""
MAX_LINES = 500_000
_MAX_NESTING = 100
_MAX_TITLE_CHARS = 1_000

_FRONT_MATTER = re.compile(r"--- ?\n(?=[\w#\"'-])(.{0,10000}?)\n(?:---|\.\.\.) ?$", re.DOTALL | re.MULTILINE)
_FRONT_MATTER_TITLE = re.compile(r"^title: *(.+)", re.MULTILINE)
_HTML_ANCHOR = re.compile(r"""<(?:a|span|div|h[1-6]) (?:[^<>\n]{0,200}? )?(?:id|name)=["']([^"'<>\n]+)["']""")
_TAG = re.compile(r"<[^<>]*>")
_EXPLICIT_ID = re.compile(r"\\?\{(?::? ?|/\* ?)#?(?<=[#* ])([\w.:-]+) ?(?:\*/)?\\?\}$")
_COMPONENT_TAG = re.compile(r"</?[A-Z][a-z][\w.]*(?![^\s/>])")
_MDX_TAG = re.compile(r"</?(?!(?:pre|script|style|textarea)\b)[A-Za-z][\w.-]*(?![^\s/>])")
_TAG_END = re.compile(r"(?<!=)>")
_MAX_TAG_LINES = 30
_INLINE_MARK = re.compile(r"[\\`*_~\[<&\n]")


def read_markdown(markdown: str, *, mdx: bool = False) -> Document:
    """With `mdx`, every element can hold Markdown, and not only the components that have a capital."""
    # The parser knows only one line end. The copy has the same offsets.
    text = markdown.replace("\r\n", " \n").replace("\r", "\n")
    front_matter = _FRONT_MATTER.match(text)
    parse = _Parse(text, _MDX_TAG if mdx else _COMPONENT_TAG)
    with suppress(_TooManyBlocks):
        parse.md.block.tokenize(parse, front_matter[0].count("\n") + 1 if front_matter else 0, parse.lineMax)
    blocks = list(_with_anchors_joined(_blocks(parse, markdown), markdown))
    document = Document(markdown, blocks, format="markdown")
    if front_matter and (declared := _FRONT_MATTER_TITLE.search(front_matter[1])):
        document.title = declared[1].strip().strip("\"'")
    else:
        document.title = next((block.title for block in blocks if block.level == 1), "")
    if parse.blocks > MAX_BLOCKS or len(parse.src) < len(text):
        end = parse.offset_of(parse.line)
        words = f"Headings after character {end:,} are not indexed. The text is all there."
        document.notes = (Note("too_many_sections", words),)
    return document


class _TooManyBlocks(Exception):
    pass


class _Parse(StateBlock):
    """The parser's state, which keeps only the tokens of blocks that hold text, and counts its work."""

    def __init__(self, text: str, component_tag: re.Pattern[str]) -> None:
        if text.count("\n") > MAX_LINES:
            text = text[: next(islice(re.finditer("\n", text), MAX_LINES, None)).start()]
        super().__init__(text, _parser(), {}, [])
        # The parser moves its own line starts about inside quotations.
        self._line_starts = self.bMarks.copy()
        self.component_tag = component_tag
        self.blocks = 0
        self.leaves: list[Token] = []
        self._unused = Token("", "", 0)

    def offset_of(self, line: int) -> int:
        return self._line_starts[min(line, len(self._line_starts) - 1)]

    def text_of(self, line: int) -> tuple[int, int]:
        """Where the line starts and ends, without its indent."""
        return self.bMarks[line] + self.tShift[line], self.eMarks[line]

    def push(self, ttype: str, tag: str, nesting: Literal[-1, 0, 1]) -> Token:
        self.level += nesting
        if nesting >= 0 and ttype != "inline":
            spend()
            self.blocks += 1
            if self.blocks > MAX_BLOCKS:
                raise _TooManyBlocks
        if nesting and ttype != "heading_open":
            return self._unused
        self.leaves.append(Token(ttype, tag, nesting))
        return self.leaves[-1]


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": _MAX_NESTING}).enable(["table", "strikethrough"])
    parser.block.ruler.at("table", _table, {"alt": ["paragraph", "reference"]})
    parser.block.ruler.before("html_block", "component", _component, {"alt": ["paragraph", "blockquote"]})
    return parser


def _component(state: StateBlock, first: int, limit: int, silent: bool) -> bool:
    """The tag of an MDX component, which sites also serve in .md files. What it indents is not code."""
    assert isinstance(state, _Parse)
    if state.is_code_block(first) or not state.component_tag.match(state.src, *state.text_of(first)):
        return False
    if silent:
        return True
    lines = takewhile(lambda at: not state.isEmpty(at), range(first, min(first + _MAX_TAG_LINES, limit)))
    last = next((at for at in lines if _TAG_END.search(state.src, *state.text_of(at))), first)
    state.push("html_block", "", 0).map = [first, last + 1]
    state.line = line = last + 1
    indent = state.sCount[first]
    while line < limit and (state.isEmpty(line) or state.sCount[line] > indent):
        spend()
        state.sCount[line] = indent
        line += 1
    return True


def _table(state: StateBlock, first: int, limit: int, silent: bool) -> bool:
    """The library's rule would make three tokens for each cell, where only the table's extent matters."""
    is_table = rules_block.table(state, first, limit, True)
    if silent or not is_table:
        return is_table
    interrupters = state.md.block.ruler.getRules("blockquote")
    outer, state.parentType = state.parentType, "table"
    line = first + 2
    while line < limit and not state.isEmpty(line) and 0 <= state.sCount[line] - state.blkIndent < 4:
        is_row = state.src[state.bMarks[line] + state.tShift[line]] == "|"
        if not is_row and any(rule(state, line, limit, True) for rule in interrupters):
            break
        line += 1
    state.push("table", "table", 0).map = [first, line]
    state.line, state.parentType = line, outer
    return True


def _blocks(parse: _Parse, markdown: str) -> Iterator[Block]:
    slugs = Slugs()
    leaves = iter(parse.leaves)
    for token in leaves:
        spend()
        first, stop = token.map or (0, 0)
        start = parse.offset_of(first)
        source = markdown[start : parse.offset_of(stop)].rstrip("\r\n")
        end = start + len(source)
        if token.type == "heading_open":
            title, anchors = _title(next(leaves).content, parse, slugs)
            yield Block("heading", start, end, int(token.tag[1]), anchors=anchors, title=title)
        elif token.type in ("fence", "code_block") or source.lstrip().startswith("<pre"):
            yield Block("code", start, end)
        elif token.type == "table":
            yield Block("table", start, end, anchors=tuple(_HTML_ANCHOR.findall(source)))
        elif "<" in source and not source.lstrip().startswith("<!--"):
            yield from _anchored_lines(source, start)


def _anchored_lines(source: str, start: int) -> Iterator[Block]:
    for line in re.finditer(r"[^\r\n]+", source):
        if anchors := _HTML_ANCHOR.findall(line[0]):
            yield Block("text", start + line.start(), start + line.end(), anchors=tuple(anchors))


def _with_anchors_joined(blocks: Iterator[Block], markdown: str) -> Iterator[Block]:
    """Anchors on a line of their own belong to a heading that follows."""
    waiting: Block | None = None
    for block in blocks:
        if waiting and block.kind == "heading" and markdown[waiting.end : block.start].isspace():
            block = block._replace(anchors=block.anchors + waiting.anchors)
        elif waiting:
            yield waiting
        is_bare = block.kind == "text" and not _TAG.sub("", markdown[block.start : block.end]).strip()
        waiting = block if is_bare else None
        if not waiting:
            yield block
    if waiting:
        yield waiting


def _title(source: str, parse: _Parse, slugs: Slugs) -> tuple[str, tuple[str, ...]]:
    """A heading's plain text, and its anchors."""
    source = source[:_MAX_TITLE_CHARS].strip()
    explicit = _EXPLICIT_ID.search(source)
    title = source[: explicit.start()] if explicit else source
    if _INLINE_MARK.search(title):
        title = _plain(parse.md.parseInline(title, parse.env))
    title = " ".join(title.split())
    return title, (*(explicit.groups() if explicit else ()), slugs.take(title), *_HTML_ANCHOR.findall(source))


def _plain(tokens: list[Token]) -> str:
    parts = []
    for token in tokens:
        if token.children is not None:
            parts.append(_plain(token.children))
        elif token.type != "html_inline":
            parts.append(" " if token.type.endswith("break") else token.content)
    return "".join(parts)
