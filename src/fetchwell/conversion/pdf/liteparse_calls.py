"""The one place that calls liteparse, which finds tables and runs Tesseract.

Left to its defaults, liteparse downloads language data that is missing, and hands what is not a PDF to
LibreOffice. So OCR is off unless its data is known to be there, and only bytes that open as a PDF go in.
"""

from __future__ import annotations

import logging
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from liteparse import ParsedPage

logger = logging.getLogger(__name__)


def parse_pages(content: bytes, turns: Mapping[int, int], **options: Any) -> dict[int, ParsedPage]:
    """The pages that could be parsed, by number. `turns` has the clockwise quarter turns to give each."""
    start = content.find(b"%PDF-")
    if not turns or start < 0:
        return {}
    from liteparse import LiteParse, ParseError

    parser = LiteParse(
        **{"ocr_enabled": False, "ocr_backend": "tesseract", **options},
        target_pages=",".join(map(str, turns)),
        max_pages=max(turns),
        page_orientation_corrections=[(page, -90 * turn % 360) for page, turn in turns.items() if turn],
        continue_on_page_error=True,
        keep_headers_footers=True,
        extract_links=False,
        image_mode="off",
        num_workers=1,
        quiet=True,
    )
    try:
        return {page.page_num: page for page in parser.parse(content[start:]).pages}
    except ParseError as error:
        logger.info("liteparse could not read a PDF: %s", error)
        return {}
