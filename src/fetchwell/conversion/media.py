"""What a body's declared type, URL and first bytes say about it. formats.py decides from these facts."""

from __future__ import annotations

import re
import zlib
from pathlib import PurePath

from fetchwell.conversion.decoding import decode, decode_table, decode_text
from fetchwell.core.body import media_type_of
from fetchwell.core.errors import Note
from fetchwell.core.lazy import cached_property

XHTML = "application/xhtml+xml"

_OFFICE_TYPES = {
    ".docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".pptx": "application/vnd.openxmlformats-officedocument.presentationml.presentation",
    ".epub": "application/epub+zip",
    ".odt": "application/vnd.oasis.opendocument.text",
    ".ods": "application/vnd.oasis.opendocument.spreadsheet",
    ".odp": "application/vnd.oasis.opendocument.presentation",
    ".doc": "application/msword",
    ".xls": "application/vnd.ms-excel",
    ".ppt": "application/vnd.ms-powerpoint",
}
# A saved file gets one of these suffixes or .bin, so that none is a program or a web page.
_FILE_TYPES = {
    **_OFFICE_TYPES,
    ".pdf": "application/pdf",
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".avif": "image/avif",
    ".bmp": "image/bmp",
    ".tiff": "image/tiff",
    ".ico": "image/x-icon",
    ".mp3": "audio/mpeg",
    ".wav": "audio/wav",
    ".ogg": "audio/ogg",
    ".mp4": "video/mp4",
    ".webm": "video/webm",
    ".woff2": "font/woff2",
    ".zip": "application/zip",
    ".gz": "application/gzip",
    ".tar": "application/x-tar",
    ".wasm": "application/wasm",
}
_SUFFIXES = {media_type: suffix for suffix, media_type in _FILE_TYPES.items()}
_TEXT_TYPES = {
    **dict.fromkeys((".html", ".htm"), "text/html"),
    **dict.fromkeys((".md", ".markdown", ".mdx"), "text/markdown"),
    ".xhtml": XHTML,
    ".json": "application/json",
    ".xml": "application/xml",
    ".svg": "image/svg+xml",
    ".csv": "text/csv",
    ".tsv": "text/tab-separated-values",
    **dict.fromkeys((".yaml", ".yml"), "application/yaml"),
    ".ipynb": "application/x-ipynb+json",
    ".rss": "application/rss+xml",
    ".atom": "application/atom+xml",
    ".txt": "text/plain",
}

_TEXTUAL_TYPE = re.compile(r"text/.*|.*[/+](?:json|xml)|application/(?:javascript|x-www-form-urlencoded)")

_SIGNATURES = {
    ".pdf": re.compile(rb"(?:\xef\xbb\xbf)?\s{0,1000}%PDF-"),
    ".png": re.compile(rb"\x89PNG"),
    ".jpg": re.compile(rb"\xff\xd8\xff"),
    ".gif": re.compile(rb"GIF8[79]a"),
    ".webp": re.compile(rb"RIFF....WEBP", re.DOTALL),
    ".gz": re.compile(rb"\x1f\x8b"),
    ".zip": re.compile(rb"PK\x03\x04"),
}
_ZIP_MEMBERS = {
    ".epub": b"META-INF/container.xml",
    ".docx": b"word/document",
    ".pptx": b"ppt/presentation",
    ".xlsx": b"xl/workbook",
    **{suffix: b"mimetype" + _OFFICE_TYPES[suffix].encode() for suffix in (".odt", ".ods", ".odp")},
}

_SNIFFED_BYTES = 4096
_FIRST_ELEMENT = re.compile(r"(?>\s|<\?.*?\?>|<!--.*?-->|<![^<>]*>)*+<(?:\w+:)?(\w+)[\s/>]", re.DOTALL)
_CONTROL_CHARACTER = re.compile(r"[\x00-\x07\x0e-\x1a\x1c-\x1f]")
# Text has a stray control character at worst; one byte in ten of compressed data is one.
_BINARY_SHARE = 0.02


class Payload:
    """A body and what is known about it. Each fact is worked out once, when a format first asks for it."""

    def __init__(self, source: bytes | str, content_type: str, url: str | None) -> None:
        self._source = source
        self.content = source if isinstance(source, bytes) else b""
        self.content_type = content_type
        self.media_type = media_type_of(content_type)
        self.url = url
        self.notes: tuple[Note, ...] = ()
        """What `text` had to say about the encoding."""

    @cached_property
    def path(self) -> str:
        """The URL in lower case, without its query and fragment."""
        return (self.url or "").partition("#")[0].partition("?")[0].lower()

    @cached_property
    def suffix(self) -> str:
        """The suffix of a known binary type, or `.bin`."""
        return file_suffix(self.content, self.content_type) if self.content else ".bin"

    @cached_property
    def opening(self) -> str:
        start = self._source[:_SNIFFED_BYTES]
        return start if isinstance(start, str) else decode(start, self.content_type)

    def text(self, *, html: bool = False, table: bool = False) -> str:
        if isinstance(self._source, str):
            return self._source
        if html:
            return decode(self.content, self.content_type, html=True)
        text, self.notes = (decode_table if table else decode_text)(self.content, self.content_type)
        return text

    @cached_property
    def xml_root(self) -> str:
        """The name of the first element without its prefix, also in a gzipped body."""
        opening = decode(inflate(self.content, _SNIFFED_BYTES), "") if self.suffix == ".gz" else self.opening
        match = _FIRST_ELEMENT.match(opening)
        return match[1] if match else ""

    @property
    def is_html(self) -> bool:
        if self.media_type:
            return self.media_type in ("text/html", XHTML)
        return self.opening.lstrip().startswith("<")

    @property
    def declares_binary(self) -> bool:
        """Whether a reader that trusts the declared type, and never looks at the bytes, would save it."""
        return bool(self.content and self.media_type) and not _TEXTUAL_TYPE.fullmatch(self.media_type)

    @property
    def is_office(self) -> bool:
        # Windows servers label CSV as Excel.
        return self.suffix in _OFFICE_TYPES and (self.suffix != ".xls" or _is_binary(self.opening))

    @property
    def is_binary(self) -> bool:
        if not self.content:
            return False
        if self.suffix not in (".bin", ".xls") or _is_media(self.media_type):
            return True
        is_markup = self.is_html and self.opening.lstrip().startswith(("<!", "<h", "<H"))
        return not is_markup and _is_binary(self.opening)


def inflate(content: bytes, limit: int) -> bytes:
    """Up to `limit` bytes of a body, which is inflated if it is gzipped. Damaged data gives nothing."""
    if not _SIGNATURES[".gz"].match(content):
        return content[:limit]
    try:
        return zlib.decompressobj(wbits=zlib.MAX_WBITS | 16).decompress(content, limit)
    except zlib.error:
        return b""


def file_suffix(content: bytes, content_type: str) -> str:
    """A safe suffix for the name of a saved file. The bytes count for more than the declared type."""
    declared = _SUFFIXES.get(media_type_of(content_type), ".bin")
    found = next((suffix for suffix, signature in _SIGNATURES.items() if signature.match(content)), declared)
    if found != ".zip":
        return found
    if declared in _ZIP_MEMBERS:
        return declared
    return next((suffix for suffix, member in _ZIP_MEMBERS.items() if member in content), ".zip")


def content_type_for(file_name: str) -> str:
    """The media type that a local file's name suggests, or an empty string."""
    suffix = PurePath(file_name).suffix.lower()
    return _TEXT_TYPES.get(suffix) or _FILE_TYPES.get(suffix, "")


def _is_media(media_type: str) -> bool:
    return media_type.startswith(("image/", "audio/", "video/", "font/")) and not media_type.endswith("+xml")


def _is_binary(opening: str) -> bool:
    return len(_CONTROL_CHARACTER.findall(opening)) > len(opening) * _BINARY_SHARE
