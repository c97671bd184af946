"""A body's Document: from memory, else from the cache, else converted."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from fetchwell.cache import records
from fetchwell.cache.cache import Cache, cache_key
from fetchwell.core.body import ConversionOptions
from fetchwell.core.deadline import Deadline
from fetchwell.core.document import Document
from fetchwell.core.download import Download
from fetchwell.core.errors import Note
from fetchwell.core.lru import Lru
from fetchwell.core.threads import in_thread_if_large
from fetchwell.load.identity import identity_of
from fetchwell.load.shared_work import SharedWork
from fetchwell.policy.credentials import Credential
from fetchwell.version import __version__
from fetchwell.workers.scheduler import Scheduler

_CHARS_IN_MEMORY = 6_000_000
_OVERHEAD_CHARS = 2_000
_MAY_GO_BETTER_NEXT_TIME = ("ocr_incomplete", "needs_ocr", "missing_extra")


class UnusableCopyError(Exception):
    """The cache has a download's record, but its body is gone or turns out to be a wall."""


class DocumentKey(NamedTuple):
    """Everything that decides a document."""

    digest: str
    content_type: str
    url: str
    conversion: ConversionOptions
    masked_for: tuple[str, ...] = ()
    """The identity whose secrets are hidden in it."""

    @property
    def in_cache(self) -> str:
        return cache_key("document", __version__, *self)

    @property
    def whole(self) -> DocumentKey:
        return self._replace(conversion=self.conversion._replace(main_only=False))


class Converted(NamedTuple):
    whole: Document
    """After a conversion with `main_only`, this may be the main content too."""
    main: Document
    key: DocumentKey | None = None

    def in_scope(self, scope: str) -> Document:
        return self.main if scope == "main" else self.whole

    @property
    def walls(self) -> tuple[Note, ...]:
        return tuple(note for note in self.whole.notes if note.lacks_content)

    @property
    def is_final(self) -> bool:
        return not any(note.code in _MAY_GO_BETTER_NEXT_TIME for note in self.whole.notes)


class Documents:
    def __init__(self, cache: Cache, scheduler: Scheduler, credentials: Sequence[Credential]) -> None:
        self.scheduler = scheduler
        self._credentials = credentials
        self._cache = cache
        self._in_flight: SharedWork[Converted] = SharedWork()
        self._recent: Lru[DocumentKey, Converted] = Lru(_CHARS_IN_MEMORY, _weight, at_least=2)

    async def of(
        self,
        download: Download,
        conversion: ConversionOptions,
        deadline: Deadline,
        *,
        store: bool,
        fresh: bool = False,
    ) -> Converted:
        is_packed = download.has_credential and download.file_name
        masked_for = identity_of(self._credentials, self._cache) if is_packed else ()
        key = DocumentKey(download.digest, download.content_type, download.url, conversion, masked_for)
        # The whole page also serves a read that needs only its main content.
        keys = (key.whole, key) if conversion.main_only else (key,)
        for candidate in keys:
            if (converted := self._recent.get(candidate)) and (converted.is_final or not fresh):
                return converted
        return await self._in_flight.join(
            (key, download.content is None), lambda: self._make(keys, download, deadline, store), deadline
        )

    async def items_for(self, download: Download, converted: Converted | None) -> dict[str, bytes]:
        """The cache item for a document. There is none where decoding the body again is as quick."""
        if not (converted and converted.key and converted.is_final):
            return {}
        whole = converted.whole
        if not (whole.blocks or whole.reference) or not self._cache.may_store(download):
            return {}
        record = await in_thread_if_large(len(whole.markdown), lambda: records.encode_document(whole))
        return {converted.key.in_cache: record}

    async def convert(
        self,
        content: bytes,
        content_type: str,
        url: str | None,
        conversion: ConversionOptions,
        deadline: Deadline,
    ) -> Converted:
        return await _with_main(
            await self.scheduler.convert(content, content_type, url, conversion, deadline)
        )

    async def _make(
        self, keys: tuple[DocumentKey, ...], download: Download, deadline: Deadline, store: bool
    ) -> Converted:
        for key in keys:
            if record := await self._cache.get(key.in_cache):
                document = await in_thread_if_large(len(record), partial(records.decode_document, record))
                return self._remember(key, await _with_main(document))
        key, content = keys[-1], await self._cache.content(download)
        if content is None:
            raise UnusableCopyError
        converted = await self.convert(content, key.content_type, key.url, key.conversion, deadline)
        if key.masked_for:
            from fetchwell.net.masking import masked_document

            mask = partial(masked_document, converted.whole, self._credentials)
            converted = await _with_main(await in_thread_if_large(len(converted.whole.markdown), mask))
        is_part = converted.whole.format == "html" and converted.whole.kind == "extracted"
        converted = self._remember(key if is_part else key.whole, converted)
        if store and (items := await self.items_for(download, converted)):
            await self._cache.put(items, self._cache.kept_seconds)
        return converted

    def _remember(self, key: DocumentKey, converted: Converted) -> Converted:
        converted = converted._replace(key=key)
        self._recent.put(key, converted)
        return converted


def _weight(converted: Converted) -> int:
    whole = converted.whole
    return len(whole.markdown) + len(whole.reference.markdown if whole.reference else "") + _OVERHEAD_CHARS


async def _with_main(whole: Document) -> Converted:
    return Converted(whole, await in_thread_if_large(len(whole.markdown), whole.main_content))
