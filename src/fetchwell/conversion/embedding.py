"""Fits a text that somebody else wrote, such as a comment or a README, into one section of a document.

It stays as it was written, with these exceptions. HTML comments are hidden, as on the page. Headings move
below the section's own. Relative links are resolved. A text that could be taken to go on past its end, or
to hold another author's post, is set as a quotation, so that each of its lines shows where it belongs.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from fetchwell.conversion.markdown import read_markdown
from fetchwell.conversion.writing.urls import Links
from fetchwell.core.blocks import Block
from fetchwell.core.body import ConversionOptions
from fetchwell.core.composite import Part
from fetchwell.core.markup import LINK_TARGET, without_link_targets

Piece = tuple[str, Block | None]
"""A stretch of text, and the block that it is, if any. The block's offsets mean nothing."""

_NOT_MARKUP = r"\\.|``[^\n]{1,500}?``|`[^`\n]*+`"
# The last branch takes the rest of the text, so that many comments with no end cost one search.
_HTML_COMMENT = re.compile(rf"{_NOT_MARKUP}|(<!--(?:-?>|(?s:.*?)-->))|<!--(?s:.*)")
_TARGET = re.compile(
    rf"{_NOT_MARKUP}|\](?P<inline>{LINK_TARGET})"
    r"|^ {0,3}\[(?!\^)[^\[\]\n]++\]: *+(?P<defined>[^\s<>]++)(?= *$| +[\"'(])"
    r"""|<(?:a|img|source|video)\s[^<>]{0,500}?\b(?:href|src|srcset)=["'](?P<attribute>[^"'<>]++)""",
    re.MULTILINE,
)
_DESTINATION = re.compile(r"\((?:<([^<>]*)>|(\S*))(?: .*)?\)")
_ESCAPE = re.compile(r"\\(\W)")
_LIKE_A_BYLINE = re.compile(r"^[^\w\n#]*+#{2}[^\n]{0,150}[@,][^\n]{0,150}?\d{4}-\d\d-\d\d", re.MULTILINE)
_CONTAINER_MARKS = re.compile(r"(?:[ \t>]|[-*+] |\d+[.)] )*+")
_OPENING_TAG = re.compile(rf"^{_CONTAINER_MARKS.pattern}</?[A-Z]", re.MULTILINE)
_FENCE = re.compile(r" {0,3}(`{3,}|~{3,})")
_HASHES = re.compile(r"#{1,6}")
_NEXT_SECTION = "\n\n# Next"


def embedded(part: Part, level: int, url: str, conversion: ConversionOptions) -> Iterator[Piece]:
    """`level` is that of the section's heading."""
    if part.form == "written":
        yield _Relinker(part, url, conversion)(part.text), Block("text", 0, 0)
        return
    if part.form == "html":
        from fetchwell.conversion.data.snippets import html_as_markdown

        text = html_as_markdown(part.text, url, part.base, conversion)
    else:
        text = _without_comments(re.sub(r"\r\n?", "\n", part.text))
    if not (text := re.sub(r"\A\s*\n", "", text).rstrip()):
        return
    blocks = _blocks(text + _NEXT_SECTION)
    if (
        blocks
        and blocks[-1].start < len(text) < blocks[-1].end
        and (fence := _FENCE.match(text, blocks[-1].start))
    ):
        text += f"\n{fence[1]}"  # On the page, a fence that is left open ends with the text.
        blocks = _blocks(text + _NEXT_SECTION)
    has_ended = blocks and blocks.pop().start > len(text)
    if not has_ended or (part.is_post and _LIKE_A_BYLINE.search(text)):
        text = "\n".join(f"> {line}" if line else ">" for line in text.split("\n"))
        blocks = _blocks(text)
    yield from _rewritten(text, blocks, level, _Relinker(part, url, conversion))


def _rewritten(text: str, blocks: list[Block], level: int, relinked: _Relinker) -> Iterator[Piece]:
    shift = level + 1 - min((block.level for block in blocks if block.kind == "heading"), default=1)
    done = 0
    for block in blocks:
        yield relinked(text[done : block.start]), None
        source, done = text[block.start : block.end], block.end
        if block.kind == "heading":
            lowered = min(block.level + shift, 6)
            source, block = _heading_at(lowered, source), block._replace(level=lowered)
        yield source if block.kind == "code" else relinked(source), block
    yield relinked(text[done:]), None


def _blocks(text: str) -> list[Block]:
    # Forges know neither front matter nor MDX. A blank line rules out the one, and lower case the other.
    blocks = read_markdown("\n" + _OPENING_TAG.sub(lambda tag: tag[0].lower(), text)).blocks
    return [block._replace(start=block.start - 1, end=block.end - 1) for block in blocks]


def _without_comments(text: str) -> str:
    if "<!--" not in text:
        return text
    kept, done = [], 0
    for block in [*_blocks(text), Block("code", len(text), len(text))]:
        if block.kind == "code":
            prose = _HTML_COMMENT.sub(lambda match: "" if match[1] else match[0], text[done : block.start])
            kept += [re.sub(r"\n{3,}", "\n\n", prose), text[block.start : block.end]]
            done = block.end
    return "".join(kept)


def _heading_at(level: int, source: str) -> str:
    if "\n" not in source:
        return _HASHES.sub("#" * level, source, count=1)
    marks = _CONTAINER_MARKS.match(source)
    assert marks  # It may be empty.
    *lines, _underline = source[marks.end() :].split("\n")
    return f"{marks[0]}{'#' * level} {' '.join(line.lstrip(' >') for line in lines)}"


class _Relinker:
    """Writes the links of prose so that they lead from the page to where their author meant."""

    def __init__(self, part: Part, url: str, conversion: ConversionOptions) -> None:
        self._part = part
        self._links = Links(
            url, part.base or url, targets=conversion.links, compact=conversion.compact_links, images=True
        )

    def __call__(self, prose: str) -> str:
        if self._part.form == "html":
            return prose  # Its conversion has seen to them.
        return _TARGET.sub(self._resolved, prose if self._links.targets else without_link_targets(prose))

    def _resolved(self, match: re.Match[str]) -> str:
        if not match.lastgroup:
            return match[0]
        reference, form = match[match.lastgroup], "{}"
        if match.lastgroup == "inline" and (destination := _DESTINATION.fullmatch(reference)):
            reference, form = _ESCAPE.sub(r"\1", destination[1] or destination[2] or ""), "({})"
        if self._part.root and reference.startswith("/") and not reference.startswith("//"):
            reference = self._part.root + reference[1:]
        target = self._links.target(reference) if reference[:1] not in ("", "#") else ""
        before = match.string[match.start() : match.start(match.lastgroup)]
        return before + form.format(target) if target else match[0]
