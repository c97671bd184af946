"""The style of a document's body text, against which headings, footnotes and running heads are judged."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from fetchwell.conversion.pdf.pages import PdfPage
from fetchwell.conversion.pdf.paragraphs import LEADER

# Type looks larger or smaller than other type from these multiples of its size.
LARGER = 1.12
SMALLER = 0.93
TITLE_POINTS = 13
"""Running heads and page numbers are set smaller than this."""

# Footnotes and references can outweigh the text that they belong to. So the body is the largest style that
# has this many characters, and this share of those of the commonest style.
_BODY_CHARS = 300
_BODY_SHARE = 0.4


class Style(NamedTuple):
    size: float
    font: str
    bold: bool


def body_style(pages: list[PdfPage]) -> Style:
    paragraphs = [one for page in pages for one in page.paragraphs if not LEADER.search(one.text)]
    prose = [one for one in paragraphs if one.kind == "text"]
    # On a slide that holds only a title and a table or code, the title is not the body.
    is_scant = sum(len(one.text) for one in prose) < _BODY_CHARS
    styles: Counter[Style] = Counter()
    for one in paragraphs if is_scant else prose:
        styles[Style(round(one.size, 1), one.font.name, one.bold and not one.rows)] += len(one.text)
    if not styles:
        return Style(0, "", False)
    most = max(styles.values())
    enough = max(_BODY_SHARE * most, _BODY_CHARS)
    return max(style for style, count in styles.items() if count > enough or count == most)
