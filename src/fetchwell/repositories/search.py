"""One call of `site` on a repository: its files as a set of documents, and passages cited by their lines."""

from __future__ import annotations

import math
import posixpath
import re
from collections.abc import Sequence

from fetchwell.config.site_options import SiteOptions
from fetchwell.core.budget import spend
from fetchwell.core.deadline import Deadline
from fetchwell.core.document import Document
from fetchwell.core.errors import Note
from fetchwell.core.site_results import SitePage, SitePassage, SiteResult
from fetchwell.repositories.archive import MOST_TEXT_BYTES
from fetchwell.repositories.checkout import Checkout
from fetchwell.repositories.citing import cited, shown
from fetchwell.repositories.documents import document_of
from fetchwell.repositories.head_start import HeadStart
from fetchwell.sites.search.document_set import Candidate
from fetchwell.sites.search.quoting import EmbedderFor, Quoting
from fetchwell.sites.search.site_map import map_window
from fetchwell.view.query.index import adopt_index, index_of, index_of_texts
from fetchwell.view.query.ranking import page_scores

_MOST_CHARS = 1.5 * MOST_TEXT_BYTES
"""What a snapshot can grow to, as files are requested one by one."""
_SHARE_FOR_FILES = 0.5
_LEAST_SECONDS_TO_QUOTE = 2.0
_LISTED_UNREAD = 5
_FAILURES_NAMED = 8
_ABOUT_HISTORY = re.compile(
    r"\b((which|what) (version|release)|when (was|were|did)|since when|changelog|release notes"
    r"|breaking change|(what|has|have) changed"
    r"|(added|removed|fixed|new|introduced|deprecated) in|v?\d+\.\d+\.\d)",
    re.IGNORECASE,
)
_FOR_HISTORY = 3.0
"""A changelog mentions most subjects in passing, but is the place for a question about history."""


async def ask(
    checkout: Checkout,
    url: str,
    options: SiteOptions,
    embedder_for: EmbedderFor | None,
    head_start: HeadStart | None,
) -> SiteResult:
    try:
        if options.query:
            early = await head_start.answer_for(checkout) if head_start else None
            result = early or await passages(checkout, url, options, embedder_for)
        else:
            result = _map(checkout, url, options)
    finally:
        await checkout.keep()  # After a timeout, the next call goes on with the files that are not indexed.
    result.root, result.ref, result.commit = checkout.root, checkout.ref.name, checkout.ref.commit
    result.pages_known, result.requests = len(checkout.priors), checkout.requests
    unread = len(checkout.unread())
    result.pages_read = result.pages_known - unread - len(checkout.failed)
    result.notes = [*checkout.notes(unread if options.query else 0), *result.notes]
    kinds = (checkout.snapshot.kinds[path] for path in checkout.priors)
    if _ABOUT_HISTORY.search(options.query or "") and "changelog" not in kinds:
        words = "None of these files is a changelog, so the repository's releases may say more. Releases:"
        result.notes.append(Note("more", words, checkout.releases_url()))
    if failed := list(checkout.failed.items()):
        named = ", ".join(
            f"{path} ({error.status or error.code})" for path, error in failed[:_FAILURES_NAMED]
        )
        result.notes.append(
            Note("pages_failed", f"Files that could not be read, {len(failed):,} in all:", named)
        )
    return result


def _map(checkout: Checkout, url: str, options: SiteOptions) -> SiteResult:
    pages = [SitePage(checkout.url_of(path), "") for path in checkout.priors]
    content, listed, next_offset = map_window(
        pages, checkout.root, options.offset, options.max_chars, options.links
    )
    result = SiteResult(
        url=url, kind="map", content=content, pages=listed, offset=options.offset, next_offset=next_offset
    )
    if not listed:
        words = f"Offset {options.offset} is past the end. The list has {len(pages):,} files."
        result.notes.append(Note("offset_past_end", words))
    return result


async def passages(
    checkout: Checkout, url: str, options: SiteOptions, embedder_for: EmbedderFor | None
) -> SiteResult:
    stages, files = checkout.stages, _Files(checkout)
    await files.read_likeliest(options.query or "", min(options.max_pages, stages.settings.site_max_pages))
    await files.index()
    deadline = Deadline(max(checkout.deadline.remaining, _LEAST_SECONDS_TO_QUOTE))
    quoting = Quoting(files, stages.scheduler, options, deadline, embedder_for, unit="file")
    quoted = await quoting.quotation(is_everything=checkout.has_read_everything)
    result = SiteResult(
        url=url, kind="passages", content=quoted.content, pages=quoted.unread, notes=quoted.notes
    )
    if not quoted.passages:
        return result
    result.passages = await files.cited(quoted.passages, deadline)
    while len(shown(result.passages)) > options.max_chars and len(result.passages) > 1:
        result.passages.pop()
    result.content = shown(result.passages)
    unread = "\n\n## Likely files that were not read" + "".join(f"\n- {page.url}" for page in quoted.unread)
    if quoted.unread and len(result.content + unread) <= options.max_chars:
        result.content += unread
    result.content = result.content[: options.max_chars]
    return result


class _Files:
    """A `DocumentSet`. Each file goes by its place among the checkout's."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._snapshot = checkout.snapshot
        self._paths = list(checkout.priors)
        self._unread: list[str] = []
        self._cited: dict[str, str] = {}
        """The path of each address that has been given out."""

    async def read_likeliest(self, question: str, most: int) -> None:
        """Of the files that only the tree has shown, those whose kind and path suit the question best."""
        checkout = self._checkout
        if not (unread := checkout.unread()):
            return

        def in_order() -> list[str]:
            priors = [checkout.priors[path] for path in unread]
            scores = page_scores([index_of_texts([path]) for path in unread], question, priors)
            ranks = zip(scores, priors, unread, strict=True)
            return [
                path for *_, path in sorted(ranks, key=lambda each: (-each[0], -each[1], each[2].count("/")))
            ]

        self._unread = await checkout.stages.scheduler.look_up(in_order, 100 * len(unread), checkout.deadline)
        if (room := _MOST_CHARS - sum(map(len, self._snapshot.texts.values()))) > 0:
            # The README says what no path does.
            readme = posixpath.join(checkout.folder, "readme").lower()
            first = [path for path in unread if path.lower().startswith(readme)][:1]
            chosen = list(dict.fromkeys([*first, *self._unread]))[:most]
            texts = await checkout.read(
                chosen, Deadline(checkout.deadline.remaining * _SHARE_FOR_FILES), room
            )
            # It is replaced and not changed, as another call may be going through it.
            self._snapshot.texts = self._snapshot.texts | texts
            self._snapshot.has_changed |= bool(texts)

    async def index(self) -> None:
        snapshot = self._snapshot

        def work() -> None:
            for path in waiting:
                spend()
                # Parsing code is slower than indexing it, so that waits until a file is opened.
                document = document_of(
                    path, snapshot.texts[path], snapshot.kinds[path], with_definitions=False
                )
                snapshot.indexes[path] = index_of(document)
                if document.blocks:
                    snapshot.documents[path] = document
                snapshot.has_changed = True

        async with snapshot.indexing:
            waiting = [
                path for path in self._paths if path in snapshot.texts and path not in snapshot.indexes
            ]
            size = sum(len(snapshot.texts[path]) for path in waiting)
            await self._checkout.stages.scheduler.look_up(work, size, self._checkout.deadline)

    async def candidates(self, question: str) -> dict[int, Candidate]:
        indexes, priors, kinds = self._snapshot.indexes, self._checkout.priors, self._snapshot.kinds
        if _ABOUT_HISTORY.search(question):
            priors = {
                path: prior + _FOR_HISTORY * (kinds[path] == "changelog") for path, prior in priors.items()
            }
        return {
            at: Candidate(indexes[path], priors[path])
            for at, path in enumerate(self._paths)
            if path in indexes
        }

    async def open(self, numbers: Sequence[int]) -> dict[int, Document]:
        snapshot, paths = self._snapshot, [self._paths[number] for number in numbers]

        def work() -> None:
            for path in set(paths).difference(snapshot.documents):
                document = document_of(path, snapshot.texts[path], snapshot.kinds[path])
                if document.format != "text" or not document.blocks:  # Definitions change a file's chunks.
                    adopt_index(document, snapshot.indexes[path])
                snapshot.documents[path] = document

        if not snapshot.documents.keys() >= set(paths):
            deadline = Deadline(max(self._checkout.deadline.remaining, _LEAST_SECONDS_TO_QUOTE))
            await self._checkout.stages.scheduler.look_up(work, math.inf, deadline)
        return {number: snapshot.documents[self._paths[number]] for number in numbers}

    def is_indexed(self, number: int) -> bool:
        return self._paths[number] in self._snapshot.indexes

    async def likely_unread(self) -> list[int]:
        unread = [path for path in self._unread if path not in self._snapshot.texts]
        return [self._paths.index(path) for path in unread[:_LISTED_UNREAD]]

    def page(self, number: int) -> SitePage:
        """It has no title, as its address ends in its path."""
        url = self._checkout.url_of(self._paths[number])
        self._cited[url] = self._paths[number]
        return SitePage(url, "")

    def may_store(self, number: int) -> bool:
        return self._checkout.may_store

    async def cited(self, passages: Sequence[SitePassage], deadline: Deadline) -> list[SitePassage]:
        def work() -> list[SitePassage]:
            return [cited(passage, self._cited[passage.url], self._snapshot) for passage in passages]

        size = sum(len(self._snapshot.texts[self._cited[url]]) for url in {each.url for each in passages})
        return await self._checkout.stages.scheduler.look_up(work, size, deadline)
