"""RSS and Atom feeds as Markdown: a section for each entry, with its link, date, author and text.

Feed libraries flatten Atom's XHTML content and drop enclosures, so the few fields are read here.
"""

from __future__ import annotations

import html
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, tostring

from fetchwell.conversion.data.snippets import html_as_markdown, text_of_html, with_headings_below
from fetchwell.conversion.data.xml_tree import read_xml
from fetchwell.conversion.markdown import read_markdown
from fetchwell.conversion.media import Payload
from fetchwell.conversion.text import unconverted, verbatim
from fetchwell.conversion.writing.urls import absolute
from fetchwell.core.body import ConversionOptions
from fetchwell.core.budget import spend
from fetchwell.core.document import Document

_DATES = ("published", "pubDate", "dc:date", "updated", "lastBuildDate", "atom:updated", "a10:updated")
_BODIES = ("content:encoded", "content", "description", "summary", "subtitle", "media:description")
_SUMMARIES = ("description", "summary", "itunes:summary")
_AUTHORS = ("author", "dc:creator", "itunes:author")
# These are shown in their own way, or only identify the entry to a feed reader.
_STANDARD = {*_DATES, *_BODIES, *_SUMMARIES, *_AUTHORS, "title", "link", "atom:link", "category", "enclosure"}
_STANDARD |= {"comments", "guid", "id", "post-id", "wfw:commentRss"}
# A summary that opens like the body is an excerpt of it.
_OPENING_CHARS = 40
_ROOT = re.compile(r"<(?:rss|feed|rdf:RDF)[\s>]")
_FIELD = "title|description|content:encoded|content|summary|subtitle|author|itunes:summary|media:description"
_FIELD_TAG = re.compile(rf"(</?(?:{_FIELD})(?:\s[^<>]*)?>)")
_FIELD_OPENING = re.compile(rf"<({_FIELD})(?:\s[^<>]*)?(?<!/)>")


def convert_feed(payload: Payload, conversion: ConversionOptions) -> Document:
    text = payload.text()
    root, complete = read_xml(text)
    if not (complete and _ROOT.match(f"<{root.tag}>")):
        root, complete = read_xml(_repaired(text))
    channel = root if root.tag == "feed" else root.find("channel")
    if not complete:
        return unconverted(text, "feed")
    if channel is None or not any(child.tag in ("title", "item") for child in channel):
        return verbatim(text)
    base = _base(root, payload.url or "")
    entries = [*channel.findall("entry"), *(channel.findall("item") or root.findall("item"))]
    parts = [_section(channel, 1, payload.url, base, conversion)]
    parts += [_section(entry, 2, payload.url, _base(entry, base), conversion) for entry in entries]
    document = read_markdown("\n\n".join(parts) + "\n")
    document.kind, document.format = "extracted", "feed"
    document.metadata = {"entries": str(len(entries))}
    return document


def _repaired(text: str) -> str:
    """Sites print warnings before a feed, and paste HTML that is not XML into its titles and bodies."""
    root = _ROOT.search(text)
    pieces = _FIELD_TAG.split(text[root.start() :] if root else text)
    repaired: list[str] = []
    field, start_of_field = "", 0
    for piece in pieces:
        spend()
        if field and piece == f"</{field}>":
            content = "".join(repaired[start_of_field:])
            if not read_xml(f"<field>{content}</field>").complete:
                content = content.replace("<![CDATA[", "").replace("]]>", "")
                repaired[start_of_field:] = [f"<![CDATA[{content}]]>"]
            field = ""
        elif not field and (opening := _FIELD_OPENING.fullmatch(piece)):
            field, start_of_field = opening[1], len(repaired) + 1
        repaired.append(piece)
    return "".join(repaired)


def _section(entry: Element, level: int, url: str | None, base: str, conversion: ConversionOptions) -> str:
    link = _address(_link(entry), base)
    title = _title(entry) or ("Untitled" if level > 1 else "Feed")
    facts = [_first_text(entry, _DATES), ", ".join(dict.fromkeys(_authors(entry))), ", ".join(_tags(entry))]
    # An entry's address is its content as much as its title is, so it is text and `links` cannot drop it.
    lines = [link, " · ".join(filter(None, facts)), *_attachments(entry, base)]
    if level > 1:
        lines += dict.fromkeys(_extensions(entry, {title, link}))
    head = f"<h{level}>{html.escape(title)}</h{level}><p>{'<br>'.join(map(html.escape, filter(None, lines)))}"
    body = with_headings_below(level, _body(entry))
    # RSS has no base for relative links, and its writers mean the entry's own page.
    own_base = link if link and entry.tag == "item" else base
    return html_as_markdown(f"{head}</p><div>{body}", url, own_base, conversion)


def _base(element: Element, outer: str) -> str:
    return absolute(outer, element.get("xml:base", ""))


def _address(reference: str, base: str) -> str:
    return absolute(base, reference) if reference.strip() else ""


def _children(entry: Element, tags: tuple[str, ...]) -> Iterator[Element]:
    """The children with each of these tags, in the order of `tags`."""
    found = (field for field in _fields(entry) if field.tag in tags)
    return iter(sorted(found, key=lambda field: tags.index(field.tag)))


def _fields(entry: Element) -> Iterator[Element]:
    for child in entry:
        yield from child if child.tag == "media:group" else [child]


def _first_text(entry: Element, tags: tuple[str, ...]) -> str:
    return next(filter(None, map(_text, _children(entry, tags))), "")


def _text(element: Element) -> str:
    return " ".join("".join(element.itertext()).split())


def _title(entry: Element) -> str:
    title = entry.find("title")
    if title is None:
        return ""
    if title.get("type") == "html":
        return text_of_html(_text(title))
    # RSS titles are plain text, but are often escaped twice.
    text = _text(title)
    return html.unescape(text) if entry.tag in ("item", "channel") and ";" in text else text


def _link(entry: Element) -> str:
    for link in entry.findall("link"):
        if link.get("rel", "alternate") == "alternate" and (target := link.get("href") or _text(link)):
            return target
    guid = _first_text(entry, ("guid",))
    return guid if guid.startswith(("http://", "https://")) else ""


def _authors(entry: Element) -> Iterator[str]:
    names = (_first_text(author, ("name",)) or _text(author) for author in _children(entry, _AUTHORS))
    return filter(None, names)


def _tags(entry: Element) -> Iterator[str]:
    found = entry.findall("category")
    return filter(None, (tag.get("label") or tag.get("term") or _text(tag) for tag in found))


def _attachments(entry: Element, base: str) -> Iterator[str]:
    labels = {"enclosure": "Attachment", "comments": "Comments", "related": "Related", "next": "Next page"}
    for child in entry:
        role = child.get("rel", "") if child.tag in ("link", "atom:link") else child.tag
        if role in labels and (url := _address(child.get("url") or child.get("href") or _text(child), base)):
            yield f"{labels[role]}: {url}"


def _extensions(entry: Element, shown: set[str]) -> Iterator[str]:
    """A shop's price or a job's place may be in any element, so each that we do not know becomes a line."""
    for field in _fields(entry):
        if field.tag not in _STANDARD and (value := _value(field)) and value not in shown:
            yield f"{field.tag}: {value}"


def _value(field: Element) -> str:
    """Its text, and then its attributes and inner fields by name."""
    spend()
    text = " ".join([field.text or "", *(inner.tail or "" for inner in field)])
    named = [(name, value) for name, value in field.items() if not name.startswith("xmlns")]
    named += [(inner.tag, _value(inner)) for inner in field]
    details = ", ".join(f"{name}: {value}" for name, value in named if value)
    text = text_of_html(text.replace("<", " <")) if "</" in text else " ".join(text.split())
    return f"{text} ({details})".lstrip() if details else text


def _body(entry: Element) -> str:
    """The entry's text as HTML, after its summary where that says something else."""
    body, summary = (
        next(filter(None, (_as_html(child, entry) for child in _children(entry, tags))), "")
        for tags in (_BODIES, _SUMMARIES)
    )
    if summary in body or text_of_html(summary)[:_OPENING_CHARS].rstrip("[].… ") in text_of_html(body):
        return body
    return f"<div>{summary}</div>{body}"


def _as_html(element: Element, entry: Element) -> str:
    if len(element):
        return html.escape(element.text or "") + "".join(
            tostring(child, "unicode", method="html") for child in element
        )
    text = (element.text or "").strip()
    is_plain = entry.tag in ("entry", "feed") or element.tag == "media:description"
    kind = element.get("type", "text" if is_plain or not ("<" in text or "&" in text) else "html")
    if "html" in kind:
        return text
    # Atom holds content of any other type in base64.
    return html.escape(text).replace("\n", "<br>") if kind.startswith(("text", "plain")) else ""
