"""A model's answer from a page, in two calls at most: one window verbatim, and a summary of the next."""

from __future__ import annotations

import asyncio
from dataclasses import replace

from fetchwell.answer.marks import marked_text
from fetchwell.answer.models import Completion, Model, configured_model
from fetchwell.answer.questions import ModelRequest, QuotedPage, to_answer, to_summarise
from fetchwell.answer.quotations import missing_quotations
from fetchwell.config.settings import Settings
from fetchwell.core.errors import Note
from fetchwell.core.fence import without_tag_characters
from fetchwell.core.results import Answer, Excerpt
from fetchwell.services.endpoint import EndpointError, HttpSource


async def answer(
    text: str, offset: int, prompt: str, *, title: str, url: str, settings: Settings, http: HttpSource
) -> Excerpt | Note:
    """Answer from `text`, which starts at `offset` in the page. A Note says why there is no answer."""
    model = configured_model(settings, http)
    if model is None:
        return Note("no_model", "No model is set to answer the prompt, so this is the page's own text.")

    size = settings.model_window
    window, overflow = text[:size], text[size : 2 * size]
    source = QuotedPage(title, url, is_split=bool(overflow))
    for_summary = to_summarise(prompt, source, overflow, settings.summary_chars) if overflow else None
    reply, summary = await _ask_together(model, to_answer(prompt, source, window), for_summary)
    if isinstance(reply, EndpointError):
        problem = f"The model {reply.cause}, so this is the page's own text. {reply.hint}"
        return Note("model_failed", problem.rstrip(), reply.quote)

    end, remaining = offset + len(window), len(text) - len(window)
    result = Answer(reply.text, (offset, end), unread_chars=remaining)
    notes = (
        [Note("answer_cut", "The model was stopped before the end of its answer.")] if reply.cut_short else []
    )
    if isinstance(summary, EndpointError):
        problem = f"The summary failed, so {remaining} characters went unread. The model {summary.cause}."
        notes.append(Note("summary_failed", f"{problem} {summary.hint}".rstrip(), summary.quote))
    elif summary:
        kept, covered = summary.text[: settings.summary_chars], len(overflow)
        result = replace(
            result, summary=kept, summarised=(end, end + covered), unread_chars=remaining - covered
        )
        if summary.cut_short or kept != summary.text:
            notes.append(Note("summary_cut", "The summary ran too long and lacks its end."))
    return Excerpt(
        content=marked_text(result)
        + (f"\n\nTo read on verbatim, ask again with offset: {end}" if remaining else ""),
        offset=offset,
        next_offset=end if remaining else None,
        notes=notes + _check_quotations(result, f"{title}\n{window}{overflow}"),
        answer=result,
    )


async def _ask_together(
    model: Model, for_answer: ModelRequest, for_summary: ModelRequest | None
) -> tuple[Completion | EndpointError, Completion | EndpointError | None]:
    answering = asyncio.create_task(_ask(model, for_answer))
    if for_summary is None:
        return await answering, None
    summarising = asyncio.create_task(_ask(model, for_summary))
    try:
        reply = await answering
        return reply, await summarising if isinstance(reply, Completion) else None
    finally:
        summarising.cancel()
        await asyncio.wait([summarising])


async def _ask(model: Model, question: ModelRequest) -> Completion | EndpointError:
    try:
        completion = await model(question)
    except EndpointError as error:
        return error
    return completion._replace(text=without_tag_characters(completion.text))


def _check_quotations(result: Answer, page: str) -> list[Note]:
    missing = missing_quotations(f"{result.text}\n\n{result.summary or ''}", page)
    quoted = " ".join(f"“{quotation}”" for quotation in missing)
    problem = "The model quotes words that are not in the text that it read. Not found:"
    return [Note("unverified_quote", problem, quoted)] if missing else []
