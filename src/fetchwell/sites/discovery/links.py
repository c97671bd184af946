"""A page's links, and what the page says about each: the anchor text by which unread pages are chosen."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

import turbohtml

from fetchwell.conversion.convert import convert_body
from fetchwell.core.body import ConversionOptions
from fetchwell.core.budget import spend
from fetchwell.core.composite import COMPOSITE_TYPE
from fetchwell.core.document import Document
from fetchwell.core.download import Download
from fetchwell.core.markup import LINK, without_link_targets
from fetchwell.sites.actions import link_acts, signs_out
from fetchwell.sites.directives import parse_html, refresh_address
from fetchwell.sites.discovery.targets import Targets
from fetchwell.sites.routes import route_of

_MOST_LINKS = 60_000
_LABEL_CHARS = 120
_CONTEXT_CHARS = 150
_MAY_LEAD_TO_A_PAGE = (
    "a[href], area[href], frame[src], iframe[src], link[rel=next], link[rel=prev], link[rel=up], "
    "link[rel=index], link[rel=contents]"
)
_BARE_URL = re.compile(r"^(?:[-*] )?<?(https?://[^\s<>]+)", re.MULTILINE)
_LIST_ITEM = re.compile(r"( *)(?:[-*+]|\d+\.) ")
_FENCE = re.compile(r"[ >]*(?:[-*+] |\d+\. )?(`{3,}(?!.*`)|~{3,})")
_CODE_SPAN = re.compile(r"\\.|``.{1,500}?``|`[^`]*+`")
_MARKUP = re.compile(r"\\(?=\W)|`|\*\*")
_GENERATED_ANCHOR = re.compile(r"id[-\d.]*|.*[0-9a-f]{12}.*")

Split = Callable[[str], tuple[str, str]]
"""Divides a reference into what names a page, and the anchor in that page."""


class Mention(NamedTuple):
    target: str
    """An absolute URL. It has a fragment only if that is a route."""
    label: str = ""
    """The link's own text, which can serve as the page's title unless there is an anchor."""
    anchor: str = ""
    context: str = ""
    """The words around the link."""
    acts: bool = False
    """The link is not to be followed."""

    @property
    def text(self) -> str:
        return f"{self.label} {self.anchor} {self.context}"


class PageLinks:
    """The links of one page. Its HTML is read once, however they are asked for."""

    def __init__(
        self, document: Document, content: bytes, content_type: str, url: str, *, is_rendered: bool = False
    ) -> None:
        is_html = document.format == "html"
        if content_type == COMPOSITE_TYPE and "](" not in document.markdown:
            # It may have been written with links=none, and has no HTML that would still show them.
            document = convert_body(content, content_type, url, ConversionOptions())
        self._document = document
        self._url = url
        self._split = _in_application if is_rendered else _in_static_page if is_html else _in_manual
        self._in_html = list(_in_html(content, content_type, url, self._split)) if is_html else None

    @classmethod
    def of(cls, document: Document, content: bytes, download: Download) -> PageLinks:
        is_rendered = any(note.code == "rendered" for note in download.notes)
        return cls(document, content, download.content_type, download.url, is_rendered=is_rendered)

    def targets(self) -> dict[str, bool]:
        """Where the page leads, for a reader that follows every link, and whether all the links there act."""
        if self._in_html is None:
            links = [
                (mention.target, mention.acts)
                for mention in _in_markdown(self._document, self._url, self._split)
            ]
        else:
            links = [(target, acts) for target, _, _, acts in self._in_html]
        targets: dict[str, bool] = {}
        for target, acts in links:
            targets[target] = acts and targets.get(target, True)
        return targets

    def mentions(self) -> list[Mention]:
        """The Markdown has the words around each link. The HTML adds frames and links in code or in
        collapsed menus, and shows which links act."""
        mentions = dict.fromkeys(_in_markdown(self._document, self._url, self._split))
        seen = {mention.target for mention in mentions}
        acting, plain = set[str](), set[str]()
        for target, anchor, element, acts in self._in_html or ():
            (acting if acts else plain).add(target)
            if target not in seen:
                # A reader may never see this text, so it is no title.
                words = (
                    (element.text or str(element.attrs.get("title") or ""))[:_LABEL_CHARS] if element else ""
                )
                mentions[Mention(target, "", _anchor_words(anchor), words, acts)] = None
        # The Markdown may spell an address with more escapes than the HTML does.
        refused = {unquote(target) for target in acting - plain}
        return [
            Mention(mention.target, acts=True) if refused and unquote(mention.target) in refused else mention
            for mention in list(mentions)[:_MOST_LINKS]
        ]


def _in_static_page(reference: str) -> tuple[str, str]:
    address, _, anchor = reference.partition("#")
    return address, anchor


def _in_application(reference: str) -> tuple[str, str]:
    address, anchor = _in_static_page(reference)
    return (reference, "") if route_of(anchor) else (address, anchor)


def _in_manual(reference: str) -> tuple[str, str]:
    """docsify leads to a heading with `#/guide?id=setup`."""
    route, _, heading = reference.partition("?id=") if "#/" in reference else (reference, "", "")
    address, anchor = _in_application(route)
    return address, heading or anchor


def _in_html(
    content: bytes, content_type: str, url: str, split: Split
) -> Iterator[tuple[str, str, turbohtml.Element | None, bool]]:
    """Each link's target, anchor and element, and whether it acts."""
    tree = parse_html(content, content_type)
    base = tree.select_one("base[href]")
    targets = Targets(url, str(base.attrs["href"] or "") if base else "")
    for element in tree.select(_MAY_LEAD_TO_A_PAGE)[:_MOST_LINKS]:
        spend()
        attributes = element.attrs
        address, anchor = split(str(attributes.get("href") or attributes.get("src") or ""))
        if target := targets[address]:
            yield target, anchor, element, link_acts(element, address)
    if target := targets[refresh_address(tree).partition("#")[0]]:
        yield target, "", None, signs_out(target, "")


def _outside_fences(markdown: str) -> Iterator[str]:
    """Its lines that are not blank. What looks like a link in a code sample is none."""
    fence = ""
    for line in markdown.split("\n"):
        found = _FENCE.match(line)
        if fence:
            fence = "" if found and found[1].startswith(fence) and not line[found.end() :].strip() else fence
        elif found:
            fence = found[1]
        elif line:
            yield line


def _in_markdown(document: Document, url: str, split: Split) -> Iterator[Mention]:
    targets = Targets(url)
    if document.format in ("sitemap", "text"):
        yield from (Mention(found) for found in _BARE_URL.findall(document.markdown))
    lines = list(_outside_fences(document.markdown))
    # The list items that enclose a line, with their indents. An index's entry is read with its main entry.
    above: list[tuple[int, str]] = []
    for number, line in enumerate(lines):
        spend()
        item = _LIST_ITEM.match(line)
        while above and above[-1][0] >= (len(item[1]) if item else len(line) - len(line.lstrip())):
            above.pop()
        if "](" in line:
            following = lines[number + 1] if number + 1 < len(lines) else ""
            yield from _in_line(line, above[-1][1] if above else "", following, targets, split)
        if item:
            above.append((len(item[1]), line))


def _in_line(line: str, parent: str, following: str, targets: Targets, split: Split) -> Iterator[Mention]:
    prose = _CODE_SPAN.sub(lambda span: " " * len(span[0]), line) if "`" in line else line
    links = [link for link in LINK.finditer(line) if prose[link.start()] == "["]
    # The line without link targets, and where each link's text lies in that.
    plain: list[str] = []
    spans = []
    length = end = 0
    for link in links:
        label = without_link_targets(link[1])
        length += link.start() - end
        spans.append((length, length + len(label)))
        length += len(label)
        plain += line[end : link.start()], label
        end = link.end()
    text = "".join([*plain, line[end:]])
    for link, (start, stop) in zip(links, spans, strict=True):
        spend()
        written = link[0][len(link[1]) + len("[](") : -1].partition(' "')[0].strip("<>")
        address, anchor = split(written.replace("\\", ""))
        if not (target := targets[address]):
            continue
        context = f"{text[max(start - _CONTEXT_CHARS, 0) : start]} {text[stop : stop + _CONTEXT_CHARS]}"
        if len(links) == 1 and len(context.strip(" -*#`")) < len("1.2.") and _describes(following):
            context = following[:_CONTEXT_CHARS]
        if parent:
            context = f"{without_link_targets(parent[:1000])[:_LABEL_CHARS]} {context.lstrip(' -')}"
        label = _MARKUP.sub("", text[start:stop][:_LABEL_CHARS]).strip()
        yield Mention(target, label, _anchor_words(anchor), context.strip(" -"), signs_out(address, label))


def _describes(line: str) -> bool:
    """Whether it may be the description under a link that stands alone."""
    return "](" not in line and not line.startswith(("#", "- ", "```"))


def _anchor_words(anchor: str) -> str:
    """An anchor often names its subject. A generated one is kept only as a mark that there was one."""
    return "#" if _GENERATED_ANCHOR.fullmatch(anchor) else unquote(anchor[:_LABEL_CHARS])
