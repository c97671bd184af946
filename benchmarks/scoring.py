"""Each page set's own metric, applied to Markdown."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from markdown_it import MarkdownIt
from turbohtml import Element, parse

from benchmarks.corpus import Sample

CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
TOKEN = re.compile(rf"[{CJK}]|[^\W{CJK}]+")
_WORD = re.compile(r"\w+")
_IMAGE = re.compile(r"!\[(?:\\.|[^\]\n])*\]\((?:[^()\s]|\([^()\s]*\))*\)")
_TARGET = re.compile(r"\]\((?:<[^>\n]*>|(?:[^()\s]|\([^()\s]*\))*)(?: \"[^\"\n]*\")?\)")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")

DAMAGED_BELOW = 0.8
"""A page is damaged if it loses over a fifth of its content."""

Counts = tuple[int, int, int]
"""Found, produced and expected."""


def plain(markdown: str) -> str:
    """Without images, link targets and backslash escapes."""
    return _ESCAPE.sub(r"\1", _TARGET.sub("]", _IMAGE.sub("", markdown)))


def count(sample: Sample, markdown: str) -> Counts:
    text = plain(markdown)
    if sample.dataset == "snippets":
        text = " ".join(re.sub(r"[*`\[\]]", "", text).split())
        found, stray = (
            sum(" ".join(re.sub(r"[*`\[\]]", "", snippet).split()) in text for snippet in snippets)
            for snippets in (sample.wanted, sample.unwanted)
        )
        return found, found + stray, len(sample.wanted)
    produced, expected = _bag(sample.dataset, text), _bag(sample.dataset, sample.truth)
    return (produced & expected).total(), produced.total(), expected.total()


def _bag(dataset: str, text: str) -> Counter[tuple[str, ...]]:
    if dataset == "articles":
        return _shingles(_WORD.findall(text), 4)
    if dataset.startswith("chinese"):
        return _shingles(TOKEN.findall(text.lower()), 2)
    return _shingles(_WORD.findall(text.lower()), 1)


def _shingles(tokens: list[str], size: int) -> Counter[tuple[str, ...]]:
    return Counter(zip(*(tokens[step:] for step in range(size)), strict=False))


def rates(counts: Counts) -> tuple[float, float, float]:
    """Precision, recall and F1. Producing nothing where nothing is expected is right."""
    found, produced, expected = counts
    if not produced or not expected:
        return (float(produced == expected),) * 3
    return found / produced, found / expected, 2 * found / (produced + expected)


def f_score(precision: float, recall: float, beta: int) -> float:
    """With a beta of 2, a missing word costs four times as much as an extra one."""
    return (1 + beta**2) * precision * recall / (beta**2 * precision + recall) if precision else 0.0


def summarise(dataset: str, pages: Sequence[Counts]) -> dict[str, float]:
    """Snippets are pooled, articles are scored by their mean rates, and the other sets page by page."""
    each = [rates(page) for page in pages]
    precision, recall, f1 = map(fmean, zip(*each, strict=True))
    f2 = fmean(f_score(*page[:2], 2) for page in each)
    if dataset == "snippets":
        precision, recall, _ = rates(tuple(map(sum, zip(*pages, strict=True))))
    if dataset in ("snippets", "articles"):
        f1, f2 = f_score(precision, recall, 1), f_score(precision, recall, 2)
    # A page whose label is empty has nothing to lose.
    damaged = fmean(found < DAMAGED_BELOW * expected for found, _, expected in pages)
    return {"f2": f2, "f1": f1, "precision": precision, "recall": recall, "damaged": damaged}


def count_documentation(sample: Sample, markdown: str) -> dict[str, tuple[int, int]]:
    """How many of the page's own code blocks came out as identical fences, and how many texts were kept."""
    codes, texts = documentation_parts(sample)
    tokens = MarkdownIt("commonmark", {"maxNesting": 100}).disable("inline").parse(markdown)
    fences = {_trimmed(token.content) for token in tokens if token.type == "fence"}
    letters = letters_of(plain(markdown))
    return {
        "code_exact": (sum(code in fences for code in codes), len(codes)),
        "text_kept": (sum(letters_of(text) in letters for text in texts), len(texts)),
    }


def documentation_parts(sample: Sample) -> tuple[list[str], list[str]]:
    """Its code blocks of several lines; and its paragraphs, terms, headings and cells that hold no other."""
    codes, texts = [], []
    parts = "p, dt, h1, h2, h3, h4, h5, h6, td, th"
    for main in parse(sample.html).select(sample.selector):
        # Controls, gutters and tooltips in the middle of signatures are no part of the text around them.
        main.remove("script, style, button, .viewcode-link, .notable-traits, .listing_lines")
        codes += [code for block in main.select("pre") if "\n" in (code := _trimmed(_laid_out(block)))]
        texts += [part.text for part in main.select(parts) if not part.select_one(f"{parts}, pre, li")]
    return codes, [text for text in texts if letters_of(text)]


def _laid_out(block: Element) -> str:
    for line_end in block.select("br, div"):
        line_end.insert_adjacent_html("afterend", "\n")
    # Javadoc puts a zero-width space where a signature may wrap.
    return block.text.replace("\xa0", " ").replace("\u200b", "")


def _trimmed(code: str) -> str:
    return code.lstrip("\n").rstrip()


def letters_of(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))
