"""Dense ranking: scores the likeliest topics again with an embedding model, and keeps their vectors."""

from __future__ import annotations

import re
from itertools import groupby

import numpy as np

from fetchwell.core.markup import without_link_targets
from fetchwell.view.query.chunks import titles_at
from fetchwell.view.query.collection import Numbers, Scores
from fetchwell.view.query.corpus import Corpus
from fetchwell.view.query.question import phrasings_of
from fetchwell.view.query.ranking import Ranking
from fetchwell.view.query.semantic import Embedder

_SAMPLED_CHUNKS = 20
_EMBEDDED_CHUNKS = 500
_KEYWORD_WEIGHT = 0.65
_COSINE_WEIGHT = 7.0
_TOPIC_COSINE_WEIGHT = 5.0
_LEAST_COSINE = 0.25
"""A topic that keywords rule out comes back if a chunk of it reaches this."""
_MARKS = re.compile(r"[`*\\]")


def why_keywords_only(embedder: Embedder, corpus: Corpus, question: str) -> str:
    sample = "".join(map(corpus.text, range(0, len(corpus), len(corpus) // _SAMPLED_CHUNKS + 1)))
    if not (embedder.can_read(question) and embedder.can_read(sample)):
        return "The embedding model does not know this language, so only keywords count."
    return ""


def reranked(embedder: Embedder, corpus: Corpus, question: str, everything: Ranking) -> Ranking:
    """`everything` is the ranking by keywords, with the chunks that they rule out."""
    if not len(everything.chunks):
        return everything
    places = _in_best_topics(corpus, everything.chunks)
    chunks = everything.chunks[places]
    topics = corpus.topics[chunks]
    cosines = _cosines(embedder, corpus, chunks, phrasings_of(question))
    closest = np.full(topics.max() + 1, -1.0)
    np.maximum.at(closest, topics, cosines)
    scores = _KEYWORD_WEIGHT * everything.scores[places]
    scores += _COSINE_WEIGHT * cosines + _TOPIC_COSINE_WEIGHT * closest[topics]
    is_relevant = everything.is_relevant[places] | (closest[topics] >= _LEAST_COSINE)
    return Ranking.of(chunks, scores, is_relevant)


def _in_best_topics(corpus: Corpus, ranked: Numbers) -> Numbers:
    """The places in `ranked` of the chunks of its first topics, in the order of the text."""
    topics = corpus.topics[ranked]
    _, firsts, sizes = np.unique(topics, return_index=True, return_counts=True)
    best_first = np.argsort(firsts)
    fitting = max(int(np.cumsum(sizes[best_first]).searchsorted(_EMBEDDED_CHUNKS, "right")), 1)
    places = np.flatnonzero(np.isin(topics, topics[firsts[best_first[:fitting]]]))
    return places[np.argsort(ranked[places])]


def _cosines(embedder: Embedder, corpus: Corpus, chunks: Numbers, phrasings: list[str]) -> Scores:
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
    titles = [] if corpus.is_title(chunk) else titles_at(document, start)[-1:]
    text = _MARKS.sub("", without_link_targets(corpus.text(chunk)))
    return ": ".join([*(title.partition("(")[0] for title in titles), text])
