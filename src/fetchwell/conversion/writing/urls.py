"""Turns `href` and `src` values into link targets that are safe inside Markdown."""

from __future__ import annotations

import re
from urllib.parse import quote, urljoin, urlsplit

from fetchwell.conversion.writing.escape import without_invisible
from fetchwell.core.compact_links import CompactLinks

_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")
_NOT_FOR_READERS = ("javascript:", "data:", "vbscript:", "blob:", "about:")
_PLAIN = re.compile(r"[!#-'*-:=?-\[\]-_a-{}~]*+")
_UNSAFE = re.compile(r"[\s<>\\`|\"]")
_BALANCED = re.compile(r"[^()]*(?:\([^()]*\)[^()]*)*")
_ENTITY = re.compile(r"&(?=#?\w+;)")


class Links:
    """How one page's links and images are written."""

    def __init__(self, url: str, base: str, *, targets: bool, compact: bool, images: bool) -> None:
        self.compact = compact
        self.targets = targets
        self.images = images
        self.page = url.partition("#")[0]
        self.base = base.partition("#")[0]
        parts = urlsplit(self.base)
        self._scheme = f"{parts.scheme}:" if parts.netloc and parts.scheme else ""
        self._origin = f"{parts.scheme}://{parts.netloc}" if parts.netloc else ""
        self._folders: dict[str, str] = {}
        self._compact = CompactLinks(url)

    def target(self, reference: str) -> str:
        """What a link or image is written with. Empty where it is written as text alone."""
        address = self._absolute(reference)
        if _PLAIN.fullmatch(address):
            return self._compact.target(address) if self.compact else address
        address = _without_blanks(address)
        return _written_safely(self._compact.target(address) if self.compact else address)

    def address(self, reference: str) -> str:
        """The absolute URL. Empty where there is nothing that a reader could fetch."""
        address = self._absolute(reference)
        return address if _PLAIN.fullmatch(address) else _written_safely(_without_blanks(address))

    def _absolute(self, reference: str) -> str:
        reference = reference.strip()
        if reference.startswith(("https://", "http://")):
            return reference
        # urljoin costs as much as all else that is done for a link, so it runs once for each folder.
        if reference[:1] == "/" and "/." not in reference:
            if reference[:2] != "//":
                return self._origin + reference
            if reference[2:3].isalnum():
                return self._scheme + reference
        if reference[:1] == "#":
            return self.base + reference
        if ":" in reference and _SCHEME.match(reference):
            return reference if is_for_readers(reference) else ""
        if not self._origin:
            return reference
        folder, slash, name = reference.rpartition("/")
        if name[:1] in ("", ".", "?", "#") or "?" in folder or "#" in folder or folder == "/":
            return absolute(self.base, reference)
        folder += slash
        if folder not in self._folders:
            self._folders[folder] = absolute(self.base, folder or ".")
        return self._folders[folder] + name


def is_for_readers(reference: str) -> bool:
    return not reference.lstrip()[:12].lower().startswith(_NOT_FOR_READERS)


def absolute(base: str, reference: str) -> str:
    """Empty where the reference is malformed."""
    try:
        return urljoin(base, reference.strip())
    except ValueError:
        return ""


def _without_blanks(url: str) -> str:
    return without_invisible(url).replace("\n", "").replace("\t", "")


def _written_safely(url: str) -> str:
    if not is_for_readers(url):
        return ""
    url = _UNSAFE.sub(lambda match: quote(match[0]), url)
    if not _BALANCED.fullmatch(url):
        url = url.replace("(", "%28").replace(")", "%29")
    return _ENTITY.sub(r"\\&", url) if ";" in url else url
