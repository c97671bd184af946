"""Rules for images, drawings and embedded media. Only a drawing's text counts as the page's text."""

from __future__ import annotations

from collections.abc import Iterator

from turbohtml import Element

from fetchwell.conversion.html.normalising.lazy_images import is_counter, is_placeholder, source_of
from fetchwell.conversion.html.reading.maths import add_formula, read_if_formula
from fetchwell.conversion.html.reading.phrasing import spaced
from fetchwell.conversion.html.reading.reader import Reader
from fetchwell.conversion.html.reading.superscripts import shifted
from fetchwell.conversion.html.writing.marks import as_link_text, picture_mark
from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.conversion.writing.escape import one_line
from fetchwell.conversion.writing.urls import is_for_readers
from fetchwell.core.markup import clip

_SIZE = lazy_pattern(r"^[\d.]+[wx](?:,|$)")
_ICON_PIXELS = 48
_FIGURE_PIXELS = 200
_EMBED_NAMES = {
    **dict.fromkeys(("iframe", "frame"), "Embedded page"),
    **dict.fromkeys(("video", "youtube", "vimeo", "player"), "Video"),
    "audio": "Audio",
}
_PLAYERS = {"youtube": "https://www.youtube.com/watch?v=", "vimeo": "https://vimeo.com/"}
_SHIFTS = {"super": "^", "sub": "_"}
_MAX_SOURCES = 5
_MAX_TITLE_CHARS = 200


def image(reader: Reader, element: Element) -> None:
    attr, links, inline = element.attr, reader.links, reader.inline
    if element in reader.hints and (anchor := attr("id")):
        reader.anchors.append(anchor)
    source, alt = attr("src") or "", attr("alt")
    may_be_formula = "?" in source or (alt and ("\\" in alt or alt[0] == "$"))
    if may_be_formula and read_if_formula(reader, element, source, alt or ""):
        return
    if not links.images or attr("width") in ("0", "1"):
        return
    alt = attr("title") if alt is None else alt
    description = one_line(alt) if alt else ""
    is_link = inline.in_link and _is_all_of_link(reader, element)
    if links.compact and not is_link and _is_decorative(element, description):
        return
    is_shown = links.targets and (description or is_link or not inline.in_link or not _is_icon(element))
    reference = _reference(element) if is_shown else ""
    if not description and not (reference and is_for_readers(reference)):
        return
    if is_link:
        inline.add_verbatim(picture_mark(reference, description), "")
    else:
        inline.add_mark(picture_mark(reference, description))


def emoji(reader: Reader, element: Element) -> None:
    """Blogs and forums replace an emoji with a picture, and keep the character as its description."""
    if (alt := element.attr("alt")) and not alt.isascii() and not any(map(str.isalpha, alt)):
        reader.inline.parts.append(alt)
    else:
        image(reader, element)


def _reference(element: Element) -> str:
    source = source_of(element)
    if not is_placeholder(source):
        return source
    picture = element.closest("picture")
    offered = next(picture.iter_elements(), None) if picture else None
    for holder in filter(None, (element, offered)):
        choices = holder.attr("data-srcset") or holder.attr("srcset") or ""
        # The last choice is usually the largest. An address may hold commas, but no spaces.
        words = [word for word in choices.rsplit(maxsplit=3)[-2:] if not _SIZE.fullmatch(word)]
        if words and not choices.startswith("data:"):
            return _SIZE.sub("", words[-1], 1).strip(",")
    return "" if not source or source.startswith("data:") else source


def _width(element: Element) -> int | None:
    width = (element.attr("width") or "").removesuffix("px")
    return int(width) if width.isdecimal() and len(width) < 6 else None


def _is_icon(element: Element) -> bool:
    return (width := _width(element)) is not None and width <= _ICON_PIXELS


def _is_decorative(element: Element, description: str) -> bool:
    """An empty `alt` declares that, but editors also give it to figures that nobody has described."""
    if element.attr("role") in ("presentation", "none") or element.attr("aria-hidden") == "true":
        return True
    if description:
        return False
    if element.attr("alt") is None:
        return _is_icon(element)
    return _is_icon(element) or not ((_width(element) or 0) >= _FIGURE_PIXELS or element.closest("figure"))


def _is_all_of_link(reader: Reader, element: Element) -> bool:
    """Without the image, the link's target would be lost too."""
    link = element.closest("a")
    return link is not None and not reader.line_of(link)


def embed(reader: Reader, element: Element) -> None:
    """What a frame or a player shows cannot be read from the page, so it leaves a link."""
    inline = reader.inline
    reader.note_anchors(element)
    if not reader.links.targets or is_counter(element):
        return
    if inline.in_link:
        if _is_all_of_link(reader, element):
            inline.add_verbatim(_name_of_embed(element), "")
    elif target := next(filter(None, map(reader.links.target, _sources_of_embed(element))), ""):
        if inline.parts:
            inline.parts.append(" ")
        inline.add_mark(f"[{_name_of_embed(element)}]({target})")
        inline.parts.append(" ")


def _name_of_embed(element: Element) -> str:
    title = as_link_text(clip(element.attr("title") or element.attr("aria-label") or "", _MAX_TITLE_CHARS))
    return title or _EMBED_NAMES.get(element.tag.rpartition("-")[2], "Embedded file")


def _sources_of_embed(element: Element) -> Iterator[str]:
    """From the best to the last resort: what a browser without the player shows, and a video's still."""
    attr = element.attr
    if (site := _PLAYERS.get(element.tag.rpartition("-")[2])) and (
        video := attr("videoid") or attr("data-videoid")
    ):
        yield site + video
    inner = element.select("source, embed, param:is([name=movie], [name=src]), a[href]")[:_MAX_SOURCES]
    offered = (source_of(part) or part.attr("value") or part.attr("href") for part in inner)
    for source in (source_of(element), attr("data"), *offered, attr("poster")):
        if source and not source.startswith(("blob:", "about:", "data:")):
            yield source


def drawing(reader: Reader, element: Element) -> None:
    """Most SVG is an icon, with no text. A chart or a diagram has labels."""
    words = element.select_one("text, foreignObject, title[id^=MathJax]")
    if words and words.tag == "title":
        add_formula(reader, element, words.text, False)
    elif words:
        spaced(reader, element)


def text_span(reader: Reader, element: Element) -> None:
    """SVG text has no line breaks: a `tspan` with a place of its own stands for one."""
    if sign := _SHIFTS.get(element.attr("baseline-shift") or ""):
        shifted(sign, Reader.read_inline)(reader, element)
        return
    if reader.inline.parts and (element.attr("y") or element.attr("dy") or element.attr("x")):
        reader.inline.parts.append(" ")
    reader.read_inline(element)
