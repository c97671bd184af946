"""Turns docsify's own additions to Markdown into what they stand for: routes, includes, ids and callouts."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

from fetchwell.conversion.markdown import read_markdown
from fetchwell.conversion.writing.escape import backticks_around
from fetchwell.core.blocks import Block
from fetchwell.core.budget import spend
from fetchwell.core.composite import Part, heading
from fetchwell.core.markup import Slugs, slug
from fetchwell.sources.docsify.site import Site, is_absolute

_CODE_OR_LINK = re.compile(
    r"\\.|``[^\n]{1,500}?``|`[^`\n]*+`"
    r"|(?P<opening>!?\[(?P<text>(?:[^\[\]]++|\[[^\[\]]*+\])*+)\]\( *+)"
    r"(?P<link><[^<>\n]++>|(?:[^\s()]++|\([^\s()]*+\))++)"
    r"""(?P<closing>(?: ++(?:'(?P<single>[^'\n]*+)'|"(?P<double>[^"\n]*+)"))? *+\))"""
    r"|(?P<label>^ {0,3}\[(?!\^)[^\[\]\n]++\]: *+)(?P<defined>[^\s<>]++)",
    re.MULTILINE,
)
_OPTION = re.compile(r"(?:^|\s):([\w-]+)=?([\w%-]*)")
_HASHES = re.compile(r"^#++| #++$")
_HEADING_OPTION = re.compile(
    r" :id=([\w-]+)|<!-- ?\{docsify-ignore(?:-all)?\} ?-->|\{docsify-ignore(?:-all)?\}"
)
_CALLOUT = re.compile(r"^([!?])> ?", re.MULTILINE)
_CALLOUT_NAMES = {"!": "Important", "?": "Tip"}
_NOT_TEXT = (".html", ".htm", ".mp4", ".ogg", ".mp3")


class Include(NamedTuple):
    address: str
    is_markdown: bool
    marker: str
    """The pattern that stands before and after the part that is wanted, if only a part is."""


def includes_in(markdown: str, site: Site) -> list[str]:
    prose = (text for text, block in _stretches(markdown) if not block)
    found = (_include(link, site) for text in prose for link in _CODE_OR_LINK.finditer(text))
    return list(dict.fromkeys(include.address for include in found if include))


def with_includes(markdown: str, site: Site, files: Mapping[str, str]) -> str:
    """A file that is not at hand stays a link."""

    def included(link: re.Match[str]) -> str:
        if not (include := _include(link, site)) or include.address not in files:
            return link[0]
        text = files[include.address]
        if include.marker:
            marked = re.split(include.marker, text)
            text = textwrap.dedent(marked[1]) if len(marked) > 2 else text
        spend(len(text))
        if include.is_markdown:
            return text.strip()
        fence = backticks_around(text, 3)
        block = f"{fence}{PurePosixPath(include.address).suffix[1:]}\n{text.strip(chr(10))}\n{fence}"
        return block if link.string[link.start() - 1 : link.start()] in "\n" else f"\n\n{block}\n\n"

    return "".join(
        text if block else _CODE_OR_LINK.sub(included, text) for text, block in _stretches(markdown)
    )


def parts_of(markdown: str, site: Site) -> Iterator[Part]:
    slugs, waiting = Slugs(), []
    for text, block in _stretches(markdown, ("code", "heading")):
        if not block or block.kind == "code":
            waiting.append(text if block else _prose(text, site))
        elif text.lstrip(" ").startswith((">", "- ", "* ")):  # A heading in a quotation or list stays there.
            waiting.append(_prose(text, site))
        else:
            yield Part("".join(waiting))
            waiting = []
            # A heading of more than one line ends in its underline.
            source = text.rpartition("\n")[0] or _HASHES.sub("", text.strip())
            chosen = next(filter(None, _HEADING_OPTION.findall(source)), "")
            name = slug(chosen or _HEADING_OPTION.sub("", block.title))
            name = slugs.unique(f"_{name}" if name[:1].isdigit() else name)
            yield heading(
                block.level, _prose(_HEADING_OPTION.sub("", source), site), name, f"{site.route}?id={name}"
            )
    yield Part("".join(waiting))


def _stretches(markdown: str, kinds: tuple[str, ...] = ("code",)) -> Iterator[tuple[str, Block | None]]:
    """The blocks of these kinds, and the text between them."""
    done = 0
    for block in read_markdown(markdown).blocks:
        if block.kind in kinds:
            yield markdown[done : block.start], None
            yield markdown[block.start : block.end], block
            done = block.end
    yield markdown[done:], None


def _options(link: re.Match[str]) -> dict[str, str]:
    return dict(_OPTION.findall(link["single"] or link["double"] or ""))


def _include(link: re.Match[str], site: Site) -> Include | None:
    options = _options(link)
    if "include" not in options or (link["link"].endswith(_NOT_TEXT) and options.get("type") != "code"):
        return None
    kind = options.get("type") or ("markdown" if link["link"].endswith((".md", ".markdown")) else "code")
    address = site.address_of(link["link"], site.folder)
    marker = rf"(?:###|///) *\[{options['fragment']}\]" if options.get("fragment") else ""
    marker = f"(?m)^.*{marker}.*" if marker and "omitFragmentLine" in options else marker
    return Include(address, kind == "markdown", marker) if kind in ("markdown", "code") else None


def _prose(text: str, site: Site) -> str:
    def rewritten(link: re.Match[str]) -> str:
        spend()
        if link["label"]:
            return link["label"] + (
                link["defined"] if is_absolute(link["defined"]) else site.page_of(link["defined"])
            )
        if not link["opening"]:
            return link[0]
        target, options = link["link"].strip("<>"), _options(link)
        is_picture = link["opening"].startswith("!")
        if is_picture or "include" in options:
            target = site.address_of(target, site.folder)
        elif not is_absolute(target) and "ignore" not in options:
            target = site.page_of(target)
        words = _CODE_OR_LINK.sub(rewritten, link["text"])
        return f"{'!' * is_picture}[{words}]({target.replace(' ', '%20')})"

    return _CALLOUT.sub(lambda mark: f"> **{_CALLOUT_NAMES[mark[1]]}:** ", _CODE_OR_LINK.sub(rewritten, text))
