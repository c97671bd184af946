"""The part of a document that a read asks for, or a model's answer from it."""

from __future__ import annotations

import asyncio
import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from fetchwell.cache.cache import Cache
from fetchwell.client.components import Components
from fetchwell.config.options import TOOL_WINDOW_CHARS, ReadOptions
from fetchwell.core.deadline import Deadline
from fetchwell.core.document import Document
from fetchwell.core.errors import Note
from fetchwell.core.markup import clip
from fetchwell.core.results import Excerpt, Passage
from fetchwell.view.excerpt import excerpt
from fetchwell.view.query.semantic import Embedder

_PASSAGES_MARK = "\n\n--- Passages from further on that match the prompt ---\n\n"
_SHORTEST_WITH_PASSAGES = 1000


class Viewer(NamedTuple):
    """Runs the views of one read, within what is left of its deadline."""

    components: Components
    deadline: Deadline
    url: str
    may_store: bool
    """Whether what is worked out from this page may go in the cache."""

    async def excerpt(self, document: Document, options: ReadOptions) -> Excerpt:
        if not options.prompt:
            return await self._view(document, options)
        from fetchwell.answer.plan import answer

        rest = await self._view(document, replace(options, prompt=None, max_chars=None, max_bytes=None))
        if not rest.content.strip():
            return rest
        # A model has a time limit of its own.
        outcome = await self.deadline.not_counting(
            answer(
                rest.content,
                rest.offset,
                options.prompt,
                title=document.title,
                url=self.url,
                settings=self.components.settings,
                http=self.components.http,
            )
        )
        if isinstance(outcome, Note):
            return await self._without_answer(document, options, outcome)
        return replace(
            outcome, total_chars=rest.total_chars, headings=rest.headings, notes=rest.notes + outcome.notes
        )

    async def _without_answer(self, document: Document, options: ReadOptions, why: Note) -> Excerpt:
        """The title and the page if it fits one window; else its opening and passages on the prompt."""
        room = options.max_chars or TOOL_WINDOW_CHARS
        opening = document.markdown[options.offset : options.offset + 500]
        lacks_title = document.title not in opening and len(document.title) < room // 4
        title = f"# {document.title}\n\n" if lacks_title else ""
        plain = _with_room_for(title, replace(options, prompt=None, max_chars=room))
        result = await self._view(document, plain)
        if result.next_offset is not None and room >= _SHORTEST_WITH_PASSAGES:
            found = await self._view(
                document, replace(plain, query=options.prompt, offset=0, max_chars=room // 3)
            )
            if found.passages:
                tail = _PASSAGES_MARK + "\n\n".join(map(_labelled, found.passages))
                result = await self._view(document, _with_room_for(tail, plain))
                result = replace(result, content=result.content + tail, passages=found.passages)
        return replace(result, content=title + result.content, notes=[why, *result.notes])

    async def _view(self, document: Document, options: ReadOptions) -> Excerpt:
        settings, scheduler = self.components.settings, self.components.scheduler
        if options.query and settings.semantic:
            vectors = CachedVectors(self.components.cache) if self.may_store else None
            work = partial(
                excerpt, document, options, embedder_model=settings.semantic_model, vectors=vectors
            )
            return await scheduler.look_up(work, math.inf, self.deadline)  # A model is too slow for the loop.
        chars = len((document.full or document).markdown)
        work = partial(excerpt, document, options, url=self.url)
        return await scheduler.look_up(work, chars, self.deadline, queues=options.is_lookup)


def _labelled(passage: Passage) -> str:
    """The label names no option, as some of the tools that take a prompt have none."""
    place = "outside the main content" if passage.dropped else f"at character {passage.offset}"
    titles = [clip(title, 60) for title in passage.headings[-1:]]
    return f"[{' | '.join([*titles, place])}]\n{passage.marked_text}"


def _with_room_for(text: str, options: ReadOptions) -> ReadOptions:
    return replace(
        options,
        max_chars=options.max_chars and options.max_chars - len(text),
        max_bytes=options.max_bytes and options.max_bytes - len(text.encode(errors="replace")),
    )


def model_of(components: Components) -> Callable[[bool], Embedder] | None:
    """Where `semantic` is on, gives its model, given whether what that works out may be stored."""
    settings, cache = components.settings, components.cache
    if not settings.semantic:
        return None
    return lambda may_store: Embedder(settings.semantic_model, CachedVectors(cache) if may_store else None)


class CachedVectors:
    """The cache, for the thread in which a view embeds."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._loop = asyncio.get_running_loop()

    def get(self, key: str) -> bytes | None:
        return asyncio.run_coroutine_threadsafe(self._cache.get(f"vectors:{key}"), self._loop).result()

    def put(self, key: str, value: bytes) -> None:
        storing = self._cache.put({f"vectors:{key}": value}, self._cache.kept_seconds)
        asyncio.run_coroutine_threadsafe(storing, self._loop).result()
