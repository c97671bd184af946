"""How often `query` returns the answer to a question, in how many characters, and how fast the views are.

Two sets of model-labelled questions: the corpus's lookups.jsonl, and more_lookups.jsonl beside this file.
Ranking was tuned on all but the latter's `fresh` and `manuals_held_out` parts. The `sampled` and
`fresh` parts ask about sentences drawn at random. Some fresh pages are not in the corpus: for each of the
Debian 12 packages git-doc, python3.11-doc, postgresql-doc-15, python-django-doc and sqlite3-doc, run
`apt-get download PACKAGE` and `dpkg -x` it into docs/PACKAGE.

The two `manuals` parts ask about rare names, symbols, plain text, preformatted prose, and answers in a
footnote or the next paragraph. They also need bash-doc and haproxy-doc, unpacked in the same way;
docs/bash-doc/bash.info and docs/haproxy/configuration.txt, inflated from those of bash-doc and haproxy; and
the text of RFCs 2616, 3986 and 6455 as docs/rfc/rfcNUMBER.txt.
"""

from __future__ import annotations

import argparse
import json
import random
import re
import statistics
import time
from collections import defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from fetchwell.config.options import ReadOptions
from fetchwell.conversion.convert import convert
from fetchwell.core.document import Document
from fetchwell.core.markup import without_link_targets
from fetchwell.view.excerpt import excerpt
from fetchwell.view.query.code_names import is_name
from fetchwell.view.query.terms import vocabulary

LARGE_PAGE_BYTES = 450_000
PARTS = ["corpus", "dev", "held_out", "sampled", "manuals", "fresh", "manuals_held_out"]


@cache
def read(path: Path) -> Document:
    url, kind = f"https://docs.example/{path.name}", "text/html" if path.suffix == ".html" else "text/plain"
    return convert(path.read_bytes(), url, content_type=kind, scope="full").main_content()


def letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.lower())


def questions(corpus: Path) -> list[dict[str, Any]]:
    files = (corpus / "lookups.jsonl", Path(__file__).with_name("more_lookups.jsonl"))
    lines = (line for file in files for line in file.read_text(encoding="utf-8").splitlines())
    return [{"part": "corpus", **json.loads(line)} for line in lines]


def report_answers(corpus: Path, parts: list[str], model: str | None, max_chars: int | None) -> None:
    found: dict[tuple[str, str], list[tuple[bool, int]]] = defaultdict(list)
    for case in questions(corpus):
        if case["part"] in parts:
            document = read(corpus / "docs" / case["page"])
            asked = {case["part"]: case["question"]}
            if "phrasings" in case:
                asked[f"{case['part']}, with phrasings"] = " | ".join([case["question"], *case["phrasings"]])
            for part, query in asked.items():
                options = ReadOptions(query=query, max_chars=max_chars)
                content = excerpt(document, options, embedder_model=model).content
                is_answered = letters(case["answer"]) in letters(without_link_targets(content))
                for style in (case["style"], "all"):
                    found[part, style].append((is_answered, len(content)))
    for (part, style), replies in sorted(found.items()):
        hits, sizes = zip(*replies, strict=True)
        share = f"{sum(hits):3} of {len(hits):3}  {statistics.mean(hits):4.0%}"
        print(f"{part:21} {style:11} {share}  median {statistics.median(sizes):5,.0f} characters")


def report_names(corpus: Path) -> None:
    """Asks for names in each page's code, and for the same with an ending that the page lacks."""
    chance, present, absent = random.Random(0), [], []
    for page in sorted({case["page"] for case in questions(corpus)}):
        document = read(corpus / "docs" / page)
        names = sorted(filter(is_name, set(re.findall(r"`([\w.:]+)[`(]", document.markdown))))
        for name in chance.sample(names, min(len(names), 5)):
            present.append("no_match" in codes_for(document, name))
            absent.append("words_missing" in codes_for(document, f"{name}Eagerly"))
    print(f"Names: {sum(absent)} of {len(absent)} absent ones reported, {sum(present)} present ones no_match")


def codes_for(document: Document, query: str) -> list[str]:
    return [note.code for note in excerpt(document, ReadOptions(query=query)).notes]


def milliseconds(document: Document, options: ReadOptions) -> float:
    start = time.process_time()
    excerpt(document, options)
    return (time.process_time() - start) * 1000


def unindexed(document: Document) -> Document:
    vocabulary.cache_clear()
    return replace(document, full=document.full and replace(document.full))


def report_times(corpus: Path) -> None:
    asked = defaultdict(list)
    for case in questions(corpus):
        asked[corpus / "docs" / case["page"]].append(ReadOptions(query=case["question"]))
    print("CPU ms, median of 5; each first call is on a document with no index")
    for path, queries in asked.items():
        if not path.exists() or path.stat().st_size < LARGE_PAGE_BYTES:
            continue
        document = read(path)
        section = ReadOptions(section=document.outline[len(document.outline) // 2].anchor)
        firsts = {"section": section, "outline": ReadOptions(outline=True), "find": ReadOptions(find="the")}
        times = {
            name: statistics.median(milliseconds(unindexed(document), options) for _ in range(5))
            for name, options in {**firsts, "first query": queries[0]}.items()
        }
        milliseconds(document, queries[0])
        times["later query"] = statistics.median(milliseconds(document, options) for options in queries[1:])
        figures = "  ".join(f"{name} {value:.1f}" for name, value in times.items())
        print(f"{path.name:22} {path.stat().st_size // 1000:4} KB  {figures}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, required=True)
    parser.add_argument("--model", help="an embedding model, such as Xenova/all-MiniLM-L6-v2")
    parser.add_argument("--parts", nargs="*", default=PARTS)
    parser.add_argument("--max-chars", type=int)
    arguments = parser.parse_args()
    report_times(arguments.corpus)
    report_answers(arguments.corpus, arguments.parts, arguments.model, arguments.max_chars)
    report_names(arguments.corpus)


if __name__ == "__main__":
    main()
