"""What an address's ending says about whether it is a page.

API references have pages named `Array.prototype.map`, `package.json` and `Enumerable.zip`. An ending that
is also a word therefore proves nothing: such an address is requested, and its response decides.
"""

from __future__ import annotations

import re

from fetchwell.policy.urls import Url

_SURELY = (
    "a?png|jpe?g|gif|svgz|webp|avif|ico|bmp|tiff?|dvi|woff2?|[ot]tf|eot|mp[34]|m4[av]|avi|webm|og[agv]|wav"
    "|flac|t?gz|bz2|xz|zst|7z|rar|whl|deb|rpm|dmg|msi|exe|apk|epub"
)
_USUALLY = "svg|eps|css|mjs|mov|zip|tar|jar|iso"
_OFTEN = r"json|xml|map|inv|wasm|bin|pkg|ps|ics|rss|atom|asc|sig|sha\d*|md5"
_FILE = re.compile(
    rf"""\.({_SURELY})$|\.(css|js)\.map$|/objects\.inv$|/(js|assets|static|_static)/.*\.js$
    |/(_sources|cdn-cgi)/|/(robots|llms(-\w+)?)\.txt$|/sitemap[\w-]*\.xml$""",
    re.IGNORECASE | re.VERBOSE,
)
_USUALLY_FILE = re.compile(rf"\.({_USUALLY})$", re.IGNORECASE)
_API_NAME = re.compile(r"/(?:[a-z_]+\.(?!min\.)){2,}\w+$|/(?:[A-Z]\w*|jQuery)\.(?:zip|css)$")
_MAY_BE_FILE = re.compile(rf"\.({_USUALLY}|{_OFTEN})$", re.IGNORECASE)


def is_file(url: Url) -> bool:
    """Whether it is so surely an image, an archive or the like that it is not worth a request."""
    return bool(_FILE.search(url.path) or (_USUALLY_FILE.search(url.path) and not _API_NAME.search(url.path)))


def may_be_file(url: Url) -> bool:
    """Such an address is a page only if it answers with HTML or Markdown."""
    return bool(_MAY_BE_FILE.search(url.path))
