"""Dense ranking: compares chunks with a question by an embedding model, and keeps their vectors."""

from __future__ import annotations

from itertools import groupby

import numpy as np

from fetchwell.view.query.chunks import titles_at
from fetchwell.view.query.collection import Numbers, Scores
from fetchwell.view.query.corpus import Corpus
from fetchwell.view.query.semantic import Embedder
from fetchwell.view.region import block_at

_SAMPLED_CHUNKS = 20


def why_keywords_only(embedder: Embedder, corpus: Corpus, question: str) -> str:
    sample = "".join(map(corpus.text, range(0, len(corpus), len(corpus) // _SAMPLED_CHUNKS + 1)))
    if not (embedder.can_read(question) and embedder.can_read(sample)):
        return "The embedding model does not know this language, so only keywords count."
    return ""


def cosines(embedder: Embedder, corpus: Corpus, chunks: Numbers, phrasings: list[str]) -> Scores:
    asked = embedder.embed(phrasings)
    found = []
    # Vectors are kept a topic at a time, so a query on one section, or one that timed out, wastes nothing.
    for _, members in groupby(chunks.tolist(), corpus.topics.__getitem__):
        topic = list(members)
        known = corpus.indexed_text(topic[0]).document.indexes.setdefault(f"vectors of {embedder.model}", {})
        span = (corpus.span(topic[0])[0], corpus.span(topic[-1])[1])
        if span not in known:
            known[span] = embedder.vectors([_text_to_embed(corpus, chunk) for chunk in topic], len(asked))
        found.append(known[span] @ asked)
    return np.concatenate(found, dtype=np.float64)


def _text_to_embed(corpus: Corpus, chunk: int) -> str:
    document, start = corpus.indexed_text(chunk).document, corpus.span(chunk)[0]
    block = block_at(document, start)
    titles = [] if block and block.title else titles_at(document, start)[-1:]
    text = corpus.text(chunk).replace("`", "").replace("*", "")
    return ": ".join([*(title.partition("(")[0] for title in titles), text])
