"""Orders the entries of a reference for a question.

An API's operations share most of their words, so the ranking of passages cannot tell them apart. What does
is the method, and how little the summary and path say that the question does not: "Delete a repository" fits
that question better than "Delete a repository secret". The weights are rounded from a fit to the `tuning`
questions of benchmarks/api_references.py.
"""

from __future__ import annotations

import re
from typing import NamedTuple

import numpy as np

from fetchwell.core.budget import spend
from fetchwell.core.document import Document
from fetchwell.core.markup import without_link_targets
from fetchwell.core.sections import Section
from fetchwell.view.operations import operations_of
from fetchwell.view.query.bm25 import Bm25
from fetchwell.view.query.collection import Collection, Scores
from fetchwell.view.query.index import index_of_texts
from fetchwell.view.query.question import Question, function_words
from fetchwell.view.query.static_embeddings import embedding_scores
from fetchwell.view.query.terms import known_numbers
from fetchwell.view.query.word_vectors import word_vectors

_SUMMARY_CHARS = 200
_DESCRIPTION_CHARS = 600
_TEXT_CHARS = 8_000
# A word that is not the question's own counts for this much, by its cosine with one that is.
_COSINES, _LIKENESSES = (0.15, 0.55), (0.0, 0.8)
_VARIABLE = re.compile(r"\{[^{}]*\}")
_HOW_TO = r"\W*(?:how (?:do|can|to) (?:i |you |we )?)?"
_METHODS_ASKED_FOR = (
    (r"(?:get|list|read|show|download|find|search|fetch|view|check|compare|which|what|who)\b", "GET"),
    (r"(?:delete|remove)\b", "DELETE"),
    (r"(?:update|edit|change|modify|set|replace)\b", "PUT PATCH POST"),
    (r"(?:create|add|open|post|make)\b", "POST PUT"),
    # Any other verb with an object, as in "star a repository", asks for something to be done.
    (r"\w+ (?:(?!of )\w+ )?(?:an?|the|my) ", "POST PUT PATCH DELETE"),
)


class _Texts(NamedTuple):
    summary: str
    path: str
    names: str
    description: str
    whole: str


class Entries:
    """Each operation, and each other section without the sections inside it."""

    def __init__(self, reference: Document) -> None:
        text, operations = reference.markdown, set(operations_of(reference))
        next_starts = [*(section.offset for section in reference.outline[1:]), len(text)]
        self.sections: list[Section] = []
        rows, end = [], 0
        for section, next_start in zip(reference.outline, next_starts, strict=True):
            spend()
            if section.offset < end:
                continue
            end = section.offset + section.chars if section in operations else next_start
            body = text[section.offset : min(end, section.offset + _TEXT_CHARS)].partition("\n")[2].strip()
            if body or section in operations:
                self.sections.append(section._replace(chars=end - section.offset))
                rows.append(_texts(section, without_link_targets(body), section in operations))
        # A webhook has a name where an operation has a path, and is nothing that a reader can call.
        calls = (each.title.partition(" /") if each in operations else ("", "", "") for each in self.sections)
        self._methods = np.array([method if path else "" for method, path, _ in calls])
        self._columns = [Collection([index_of_texts(column)]) for column in zip(*rows, strict=True)]

    def ranked(self, query: str) -> list[Section]:
        """The best first. It is empty if no word of the query occurs."""
        question = Question(query, ["en"])
        summaries, paths, names, descriptions, wholes = self._columns
        if not (keywords := Bm25(wholes, question)).has_match():
            return []
        by_keywords = keywords.topic_scores()
        scores = (
            3.5 * by_keywords / by_keywords.max()
            + 3.0 * embedding_scores(summaries, np.arange(len(summaries)), question)[0]
            + 4.0 * _Overlap(names, question).share_of_question()
            + 1.5 * _Overlap(descriptions, question).share_of_question()
            - 1.2 * np.log1p(_Overlap(summaries, question).other_words())
            - 4.0 * np.log1p(_Overlap(paths, question).other_words())
            + 3.0 * np.isin(self._methods, _methods_asked_for(query))
            + 2.5 * (self._methods != "")
        )
        return [self.sections[at] for at in np.argsort(-scores, kind="stable") if by_keywords[at] > 0]


def _texts(section: Section, body: str, is_operation: bool) -> _Texts:
    request = body.partition("\n\nResponses:")[0]
    description = body.partition("- Operation:")[0][:_DESCRIPTION_CHARS]
    if not is_operation:
        return _Texts(section.title, section.title, section.title, description, f"{section.title} {body}")
    summary = description.partition("\n")[0].partition(". ")[0][:_SUMMARY_CHARS] or section.anchor
    # Only its words count. As terms, `/repos` would be a flag and `//` an operator.
    path = _VARIABLE.sub("", section.title.partition(" ")[2]).replace("/", " ")
    return _Texts(
        summary, path, f"{summary} {path} {section.anchor}", description, f"{section.title} {request}"
    )


def _methods_asked_for(query: str) -> list[str]:
    asked = (methods for words, methods in _METHODS_ASKED_FOR if re.match(_HOW_TO + words, query.lower()))
    return next(asked, "").split()


class _Overlap:
    """How alike each word of a question is to each word of some short texts."""

    def __init__(self, texts: Collection, question: Question) -> None:
        spend()
        asked = np.array([term for term in question.weights if term not in function_words()], np.uint32)
        says_something = ~np.isin(texts.terms, list(function_words()))
        self._count = len(texts)
        self._owners = np.repeat(np.arange(len(texts)), texts.term_counts)[says_something]
        words, self._places = np.unique(texts.terms[says_something], return_inverse=True)
        ours, theirs = known_numbers(asked), known_numbers(words)
        cosines = word_vectors().directions(ours) @ word_vectors().directions(theirs).T
        likeness = np.interp(cosines, _COSINES, _LIKENESSES) * np.outer(ours >= 0, theirs >= 0)
        self._likeness = np.maximum(likeness, asked[:, None] == words)

    def share_of_question(self) -> Scores:
        """How much of the question each text has. A rare word counts for more."""
        best = np.zeros((len(self._likeness), self._count))
        for row, likeness in zip(best, self._likeness, strict=True):
            np.maximum.at(row, self._owners, likeness[self._places])
        rarity = np.log1p(self._count / (1 + best.sum(axis=1)))
        shares: Scores = rarity @ best / (rarity.sum() or 1)
        return shares

    def other_words(self) -> Scores:
        """How many of each text's words the question does not have."""
        unlike = 1 - self._likeness.max(axis=0, initial=0)
        return np.bincount(self._owners, unlike[self._places], self._count).astype(np.float64)
