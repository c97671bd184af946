"""Measures how much of a manual's PDF stays whole, with the same manual's HTML as the truth.

    python -m benchmarks.pdf_manuals --root DIR [--show] [NAME ...]

DIR holds these Debian packages, each unpacked with `dpkg -x`: bzip2-doc, debian-policy, debian-reference-en,
developers-reference, r-doc-html, r-doc-pdf and valgrind.

A paragraph is whole if its start and its end lie in one block of Markdown, and a code block if all of it lies
in one fence. Blocks with nothing but a page mark between them count as one. Only letters are compared, since
the two editions number their footnotes and references differently. What the PDF lacks is not counted.
Running blocks together would raise both figures, so the share of paragraphs that start a block is given too.
"""

from __future__ import annotations

import argparse
import gzip
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

import turbohtml

from benchmarks.pdf import pdfium_texts, read, timed
from fetchwell import Document

# Each manual's typesetter, its PDF and its HTML, under usr/share.
MANUALS = {
    "r-intro": ("Texinfo", "R/doc/manual/R-intro.pdf", "R/doc/manual/R-intro.html"),
    "policy": ("Sphinx, XeTeX", "doc/debian-policy/policy.pdf", "doc/debian-policy/policy.html/[acu]*.html"),
    "reference": ("dblatex", "debian-reference/debian-reference.en.pdf", "debian-reference/*.en.html"),
    "valgrind": ("FOP", "doc/valgrind/valgrind_manual.pdf", "doc/valgrind/html/*.html"),
    "bzip2": ("PassiveTeX", "doc/bzip2/manual.pdf", "doc/bzip2/manual.html"),
    "developers": ("Sphinx, pdfTeX", "developers-reference/*.pdf", "developers-reference/*.html"),
}
_NOT_LETTER = re.compile(r"[\W\d_]+")
_SHORTEST_PARAGRAPH = 80
# This many letters at each end identify a paragraph or a code block.
_END_LETTERS = 25
# As many as a page break, with its footnotes, may put between those ends.
_PAGE_LETTERS = 3000
_BETWEEN_BLOCKS = "|"


def letters(text: str) -> str:
    return _NOT_LETTER.sub("", unicodedata.normalize("NFKC", text).casefold())


def truths(pages: list[Path], printed: str) -> tuple[list[str], list[str]]:
    """The paragraphs and the code blocks of several lines that both editions have."""
    trees = [turbohtml.parse(page.read_text("utf-8", "replace")) for page in pages]
    # DocBook puts whole text files, with all of their paragraphs, in one `p` of the class literallayout.
    paragraphs = (letters(node.text) for tree in trees for node in tree.select(":not(.literallayout) > p"))
    code = (letters(node.text) for tree in trees for node in tree.select("pre") if "\n" in node.text.strip())

    def in_print(texts: Iterator[str], shortest: int) -> list[str]:
        long = (text for text in dict.fromkeys(texts) if len(text) >= shortest)
        return [text for text in long if _has_ends(text, printed, f".{{0,{len(text) + _PAGE_LETTERS}}}")]

    return in_print(paragraphs, _SHORTEST_PARAGRAPH), in_print(code, _END_LETTERS)


def block_letters(document: Document, kind: str | None = None) -> str:
    """The letters of all blocks, or of one kind, with a mark between blocks that no page break explains."""
    parts, follows_page_mark = [], False
    for block in document.blocks:
        if block.kind != "page":
            is_wanted = kind in (None, block.kind)
            text = letters(document.markdown[block.start : block.end]) if is_wanted else _BETWEEN_BLOCKS
            parts.append(text if follows_page_mark else _BETWEEN_BLOCKS + text)
        follows_page_mark = block.kind == "page"
    return "".join(parts)


def is_whole(paragraph: str, blocks: str) -> bool:
    """The middle may differ by a reference such as "on page 12"."""
    return _has_ends(paragraph, blocks, f"[^{_BETWEEN_BLOCKS}]{{0,{len(paragraph)}}}")


def _has_ends(text: str, within: str, middle: str) -> bool:
    return text in within or bool(re.search(text[:_END_LETTERS] + middle + text[-_END_LETTERS:], within))


def measure(name: str, pdf: bytes, pages: list[Path], show: bool) -> list[int]:
    document, seconds = timed(lambda: read(pdf))
    paragraphs, code = truths(pages, letters("".join(pdfium_texts(pdf))))
    blocks, fences = block_letters(document), block_letters(document, "code")
    cut_paragraphs = [text for text in paragraphs if not is_whole(text, blocks)]
    cut_code = [text for text in code if text not in fences]
    # A list item's letter, or the term of a definition, may stand before the paragraph.
    starts = {letters(document.markdown[block.start : block.end])[:_END_LETTERS] for block in document.blocks}
    apart = sum(text[:_END_LETTERS] in starts for text in paragraphs)
    counts = [len(paragraphs), len(cut_paragraphs), apart, len(code), len(cut_code)]
    print(f"{name}: {summary(*counts)}; {seconds:.1f} s")
    for text in (*cut_paragraphs, *cut_code) if show else ():
        print(f"  {'code' if text in cut_code else 'paragraph'}: {text[:60]} ... {text[-30:]}")
    return counts


def summary(paragraphs: int, cut_paragraphs: int, apart: int, code: int, cut_code: int) -> str:
    return (
        f"{1 - cut_paragraphs / paragraphs:.1%} of {paragraphs} paragraphs whole, {apart / paragraphs:.1%} "
        f"start a block; {1 - cut_code / max(code, 1):.1%} of {code} code blocks one fence"
    )


def files_of(root: Path, name: str) -> tuple[bytes, list[Path]]:
    _, pdf_pattern, html_pattern = MANUALS[name]
    path = min(root.glob(f"usr/share/{pdf_pattern}*"))
    pdf = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return pdf, sorted(root.glob(f"usr/share/{html_pattern}"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--root", type=Path, required=True)
    parser.add_argument("--show", action="store_true", help="list what is cut")
    parser.add_argument("names", nargs="*", default=list(MANUALS))
    arguments = parser.parse_args()
    counts = [
        measure(f"{name} ({MANUALS[name][0]})", *files_of(arguments.root, name), arguments.show)
        for name in arguments.names
    ]
    print(f"All: {summary(*map(sum, zip(*counts, strict=True)))}")


if __name__ == "__main__":
    main()
