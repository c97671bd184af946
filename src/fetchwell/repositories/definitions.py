"""Finds the definitions in source code by their keywords and their indentation, whatever the language."""

from __future__ import annotations

import re
from functools import lru_cache

from fetchwell.core.blocks import Block
from fetchwell.core.budget import spend

_MODIFIERS = (
    r"pub(?:\(\w+\))?|export|default|declare|async|public|private|protected|internal|static|final|abstract"
    "|open|override|sealed|data|inline|suspend|unsafe|const|extern|actual|expect|operator|local|enum|virtual"
)
_KEYWORDS = "defp?|defmodule|class|func|fn|fun|function|interface|struct|enum|trait|impl|type|object|module"
_DEFINITION = re.compile(
    rf"""\n(?P<indent>[ \t]{{0,16}}+)(?=[a-zA-Z])(?:
        (?:(?:{_MODIFIERS}|@\w+)[ ])*(?P<keyword>{_KEYWORDS})\b[ *]?(?:<[^\n>]*+>[ ]?|\([^\n)]*+\)[ ])?
            (?<!\w)(?P<name>[\w$]++(?:\.\w++)?)(?![ ][a-z]++[ ][a-z])
        |export[ ]const[ ](?P<constant>[\w$]++)
        |(?!(?:if|else|for|while|switch|catch|return|match|when|try|new|synchronized|await|do)\b)
            (?:[\w:<>\[\],*&]++[ ]\**){{0,5}}(?P<function>[\w:~$]++)[ ]?\([^\n;()'"]*+\)
            [\w :<>\[\],|]*+\r?\n?[ \t]*+\{{\r?$
    )""",
    re.VERBOSE | re.MULTILINE,
)
_COMMENT_STARTS = ("//", "/*", "*", "#", "@", "--")


def definition_blocks(text: str) -> list[Block]:
    """A definition's block is its first line, which is that of the comment above it if there is one."""
    lines = f"\n{text}"  # A line break here has the offset that its following line has in the text.
    blocks: list[Block] = []
    ends: list[int] = []
    position = 0

    def add_text(until: int) -> None:
        nonlocal position
        while ends and ends[-1] <= until:
            add_block(Block("text", position, ends[-1], depth=len(ends)))
            ends.pop()
        add_block(Block("text", position, until, depth=len(ends)))

    def add_block(block: Block) -> None:
        nonlocal position
        if block.end > position:
            blocks.append(block)
            position = block.end

    for found in _DEFINITION.finditer(lines):
        spend()
        start = _comment_start(text, found.start(), position)
        add_text(start)
        name = found["name"] or found["constant"] or found["function"]
        title = f"{found['keyword']} {name}" if found["keyword"] else name
        line_end = text.find("\n", start) + 1 or len(text)
        add_block(Block("definition", start, line_end, depth=len(ends), title=title))
        closing = _first_line_outside(len(found["indent"])).search(lines, found.end())
        ends.append(min([closing.start() if closing else len(text), *ends[-1:]]))
    add_text(len(text))
    return blocks


def _comment_start(text: str, start: int, earliest: int) -> int:
    while start > earliest:
        before = text.rfind("\n", 0, start - 1) + 1
        if before < earliest or not text[before:start].lstrip().startswith(_COMMENT_STARTS):
            break
        start = before
    return start


@lru_cache
def _first_line_outside(indent: int) -> re.Pattern[str]:
    return re.compile(rf"\n[ \t]{{0,{indent}}}(?!end\b|where\b)[^\s)\]}}{{>]")
