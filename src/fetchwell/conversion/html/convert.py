"""HTML to Markdown: read the page into pieces, choose its main content, and assemble what is asked for."""

from __future__ import annotations

from itertools import compress, groupby
from typing import TYPE_CHECKING, NamedTuple

from fetchwell.conversion.html.page import HtmlPage
from fetchwell.conversion.html.recovery.recover import is_thin, read_visible, recover, stands_alone
from fetchwell.conversion.html.recovery.walls import NEEDS_JAVASCRIPT, wall_note
from fetchwell.conversion.html.selection.apply import apply_to_layout
from fetchwell.conversion.html.selection.extraction import choose, give_context, keep_all, keep_bulk
from fetchwell.conversion.html.selection.left_out import dropped_share, left_out_note
from fetchwell.conversion.html.selection.pagination import next_page
from fetchwell.conversion.html.selection.selection import Selection
from fetchwell.conversion.html.writing.assemble import assemble
from fetchwell.conversion.html.writing.layout import Layout, Piece, expanded
from fetchwell.core.body import ConversionOptions
from fetchwell.core.document import Document
from fetchwell.core.errors import Note
from fetchwell.core.markup import clip

if TYPE_CHECKING:
    from fetchwell.conversion.html.selection.scoring.network import ScoringModel

_EXCERPT_CHARS = 100


class _Extraction(NamedTuple):
    page: HtmlPage
    """The reading that was used, which recovery may have made."""
    selection: Selection
    notes: tuple[Note, ...]
    lacks_content: bool


def convert_html(
    html: str, url: str | None, conversion: ConversionOptions, model: ScoringModel | None = None
) -> Document:
    """The whole page with its dropped blocks flagged, or with `main_only` just its main content.

    `model` takes the place of the one that ships, as cross-validation needs.
    """
    page = HtmlPage(html, url, conversion)
    page, selection, notes, lacks_content = (
        _select(page, conversion.select) if conversion.select else _extract(page, model)
    )
    layout, share, note = selection.text.layout, dropped_share(selection), left_out_note(selection)
    title = page.head.title or _first_heading(layout)
    kept, closing = apply_to_layout(selection, only_kept=conversion.main_only)
    document = Document(
        "",
        kind="full",
        format="html",
        title=title,
        metadata=page.head.metadata(),
        notes=notes,
        next_url=next_page(page.head, page.url),
        moved_to=page.head.moved_to(),
        alternate=page.head.markdown_edition() if lacks_content else "",
        flagged_share=share,
        left_out=note.own_words if note else "",
        left_out_quote=note.quote if note else "",
    )
    del (
        selection,
        page,
    )  # They hold the tree and every piece, which a huge page cannot afford beside its blocks.
    document.markdown, document.blocks = assemble(layout, kept, only_kept=conversion.main_only)
    document.content_end = None if closing is None else document.blocks[closing].start
    return document.as_extracted() if conversion.main_only else document


def explain_html(html: str, url: str | None) -> str:
    """Each run of blocks that was kept, and each block that was dropped, with the reason."""
    page, selection, notes, _ = _extract(HtmlPage(html, url, ConversionOptions()), None)
    pieces, kept = selection.text.pieces, selection.kept
    lines = [f"Kept {sum(kept):,} of {len(kept):,} blocks of text."]
    lines += [note.message for note in notes]
    if page.hidden:
        lines.append(f"Hidden elements, which no scope shows: {len(page.hidden):,}.")
    for keep, run in groupby(range(len(kept)), kept.__getitem__):
        indices = list(run)
        if keep:
            lines.append(f"\nkept     {len(indices):,} from: {_excerpt(pieces[indices[0]].text)}\n")
        else:
            lines += [
                f"dropped  {_excerpt(selection.why_dropped(index))}: {_excerpt(pieces[index].text)}"
                for index in indices
            ]
    return "\n".join(lines)


def _extract(page: HtmlPage, model: ScoringModel | None) -> _Extraction:
    reading = read_visible(page)
    page = reading.page
    selection = choose(page.layout, page.head, model)
    content = _content(selection)
    thin = is_thin(content)
    if thin and (recovered := recover(page, content)):
        reading, page, thin = recovered, recovered.page, False
        selection = choose(page.layout, page.head, model)
        if reading.sure_from is not None:
            first = sum(1 for piece in page.layout.pieces[: reading.sure_from] if piece.text)
            selection.kept[first:] = [True] * (len(selection.kept) - first)
        content = _content(selection)
    lacks_content = thin and not stands_alone(content)
    wall = wall_note(page, content, lacks_content, from_data=reading.sure_from is not None)
    if not content and wall is not NEEDS_JAVASCRIPT:
        selection = keep_all(page.layout, page.head)
    give_context(selection)
    if not wall:
        keep_bulk(selection)
    why_bare = wall or (_frames_note(page) if lacks_content else None)
    notes = (*reading.notes, why_bare) if why_bare else reading.notes
    if not notes and not page.layout.pieces and not selection.added:
        notes = (Note("empty", "The page has no visible text. scope=raw has its HTML."),)
    return _Extraction(page, selection, notes, lacks_content)


def _content(selection: Selection) -> list[Piece]:
    """The chosen text, or the pictures of a page that has no text at all."""
    return expanded(
        compress(selection.text.pieces, selection.kept) if selection.kept else selection.text.layout.pieces
    )


def _frames_note(page: HtmlPage) -> Note | None:
    addresses = " ".join(address[:300] for address in page.frame_addresses()[:5])
    words = "The page has little text of its own, and its frames were not read. Fetch them for their content."
    return Note("frames", f"{words} Frames:", addresses) if addresses else None


def _select(page: HtmlPage, selector: str) -> _Extraction:
    note = Note("no_match", "This is the whole page, because nothing matches the selector:", selector)
    notes = () if page.has_matches else (note,)
    return _Extraction(page, keep_all(page.layout, page.head), notes, lacks_content=False)


def _first_heading(layout: Layout) -> str:
    return next((piece.text for piece in layout.pieces if piece.level == 1), "")


def _excerpt(text: str) -> str:
    return clip(" ".join(text[: 2 * _EXCERPT_CHARS].split()), _EXCERPT_CHARS)
