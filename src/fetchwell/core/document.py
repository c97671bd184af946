"""What every format is converted to, and every view reads: Markdown, and where its blocks lie."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from fetchwell.core.blocks import Block, block_of
from fetchwell.core.errors import Note
from fetchwell.core.lazy import cached_property
from fetchwell.core.sections import Section, sections_of

Format = Literal[
    "html",
    "markdown",
    "json",
    "yaml",
    "csv",
    "text",
    "pdf",
    "office",
    "notebook",
    "feed",
    "sitemap",
    "binary",
]


@dataclass(eq=False)
class Document:
    markdown: str = field(repr=False)
    blocks: list[Block] = field(default_factory=list, repr=False)
    kind: Literal["extracted", "full", "verbatim", "file"] = "verbatim"
    format: Format = "text"
    title: str = ""
    metadata: dict[str, str] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()
    dropped_share: float = 0.0
    """The share of the page's text that `markdown` leaves out."""
    next_url: str = ""
    """The next page of a thread, listing or article, on the same site."""
    moved_to: str = ""
    """Where an immediate meta refresh leads."""
    alternate: str = ""
    """The URL of a Markdown edition, set only when the page itself lacks its content."""
    content_end: int | None = None
    """In a whole page, where the footers and menus after its content begin. Its last section stops there."""
    flagged_share: float = 0.0
    """In a whole page, the share of its text that is in blocks flagged as dropped."""
    left_out: str = ""
    left_out_quote: str = ""
    """In a whole page, the two halves of the note that names the largest dropped parts."""
    full: Document | None = field(default=None, repr=False)
    """The whole page, when this is its main content."""
    reference: Document | None = field(default=None, repr=False)
    """For an OpenAPI file, its operations and schemas as Markdown. That has `openapi` in its metadata."""
    indexes: dict[str, Any] = field(default_factory=dict, init=False, repr=False)
    """Where views keep what they have worked out from this document."""

    @cached_property
    def outline(self) -> list[Section]:
        return sections_of(self.blocks, len(self.markdown), self.content_end)

    def main_content(self) -> Document:
        """A whole page or PDF without the blocks that are flagged as dropped; any other document as it is."""
        if self.kind != "full":
            return self
        runs: list[list[int]] = []
        kept: list[Block] = []
        length = shift = 0
        in_run = False
        for kind, start, end, level, depth, anchors, title, dropped in self.blocks:
            if dropped:
                in_run = False
                continue
            if not in_run:
                shift = (length + 2 if runs else 0) - start
                runs.append([start, end])
                in_run = True
            runs[-1][1] = end
            length = end + shift
            kept.append(block_of((kind, start + shift, length, level, depth, anchors, title, False)))
        markdown = "\n\n".join(self.markdown[start:end] for start, end in runs)
        return replace(self.as_extracted(), markdown=markdown, blocks=kept, full=self)

    def as_extracted(self) -> Document:
        """The same text, described as main content, with its share and its note on what is left out."""
        notes = [Note("left_out", self.left_out, self.left_out_quote)] if self.left_out else []
        return replace(
            self,
            kind="extracted",
            notes=(*self.notes, *notes),
            dropped_share=self.flagged_share,
            content_end=None,
        )
