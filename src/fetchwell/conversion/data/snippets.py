"""Converts the HTML that a feed entry or a notebook's output holds."""

from __future__ import annotations

import html
import re

from turbohtml import parse_fragment

from fetchwell.conversion.html.convert import convert_html
from fetchwell.core.body import ConversionOptions

_HEADING_TAG = re.compile(r"(</?h)([1-6])(?=[\s>])", re.IGNORECASE)


def html_as_markdown(snippet: str, url: str | None, base: str, conversion: ConversionOptions) -> str:
    """All of the snippet: there is no site boilerplate in it to leave out."""
    page = f'<base href="{html.escape(base)}"><body>{snippet}'
    return convert_html(page, url, conversion._replace(select="body", remove="", main_only=False)).markdown


def with_headings_below(level: int, snippet: str) -> str:
    """Moves the snippet's headings down, so that they lie inside a section of this level."""
    shift = max(0, level + 1 - min((int(tag[1]) for tag in _HEADING_TAG.findall(snippet)), default=6))
    return _HEADING_TAG.sub(lambda tag: f"{tag[1]}{min(int(tag[2]) + shift, 6)}", snippet)


def text_of_html(snippet: str) -> str:
    return " ".join(parse_fragment(snippet).text.split())
