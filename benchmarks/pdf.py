"""Measures PDF conversion: CPU time, words lost against PDFium's own text, bookmarks, OCR and growth.

    python -m benchmarks.pdf --corpus DIR [--out FOLDER] [--ocr] [--peer] [--growth]

One-page files are measured together, as opendataloader-bench's pages are. `--out` saves their Markdown for
that benchmark's scorer. Each longer file gets a line of its own. `--peer` needs pymupdf4llm, which is under
the AGPL and so is no dependency of this project.
"""

from __future__ import annotations

import argparse
import io
import re
import resource
import time
import unicodedata
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import pypdfium2 as pdfium

from fetchwell import Document, convert
from fetchwell.conversion.pdf.writing_systems import UNSPACED, as_typed

T = TypeVar("T")

_WORD = re.compile(rf"{UNSPACED.pattern}|(?:(?!{UNSPACED.pattern})[^\W\d_])+|\d+")
_HYPHEN_IN_WORD = re.compile(r"(?<=[^\W\d])[-\xad\x02\ufffe]\s*(?=[^\W\d])")
_SPACE_IN_WORD = re.compile(r"(?=([\u4e00-\u9fff]{2} [\u4e00-\u9fff]{2}))")
_PAGE_MARK = re.compile(r"^\[Page \d+\]\n\n", re.MULTILINE)
_OCR_PAGES = 10
_OCR_DPI = 200


def words(text: str) -> Counter[str]:
    """A Chinese character counts as a word. Hyphens are closed up, since mending a broken word is no loss."""
    return Counter(_WORD.findall(_HYPHEN_IN_WORD.sub("", unicodedata.normalize("NFKC", text).casefold())))


def timed(job: Callable[[], T]) -> tuple[T, float]:
    start = time.process_time()
    return job(), time.process_time() - start


def read(content: bytes) -> Document:
    return convert(content, links="none")


def pdfium_texts(content: bytes, *, bounded: bool = False) -> list[str]:
    """All of each page's text, or only what lies within its edges."""
    pages = (page.get_textpage() for page in pdfium.PdfDocument(content))
    return [page.get_text_bounded() if bounded else page.get_text_range() for page in pages]


def losses(texts: list[str], pages: list[str]) -> str:
    wanted = list(map(words, texts))
    lost = [(page - words(found)).total() for page, found in zip(wanted, pages, strict=True)]
    share, place = max((lost[at] / max(page.total(), 1), at + 1) for at, page in enumerate(wanted))
    overall = sum(lost) / sum(page.total() for page in wanted)
    return f"words lost {overall:.2%}, and {share:.1%} on the worst page ({place})"


def report_pages(files: dict[Path, bytes], out: Path | None, peer: bool) -> None:
    documents, seconds = timed(lambda: list(map(read, files.values())))
    texts, bare = timed(lambda: [pdfium_texts(content)[0] for content in files.values()])
    pages = [_PAGE_MARK.sub("", document.markdown) for document in documents]
    each = 1000 / len(files)
    print(f"{len(files)} pages: {seconds * each:.1f} ms each, bare {bare * each:.1f}; {losses(texts, pages)}")
    within = [pdfium_texts(content, bounded=True)[0] for content in files.values()]
    print(f"Within the pages' edges: {losses(within, pages)}")
    if out:
        out.mkdir(parents=True, exist_ok=True)
        for path, markdown in zip(files, pages, strict=True):
            (out / f"{path.stem}.md").write_text(markdown, "utf-8")
    if peer:
        import pymupdf4llm

        _, theirs = timed(lambda: [pymupdf4llm.to_markdown(str(path), use_ocr=False) for path in files])
        print(f"pymupdf4llm: {theirs * each:.0f} ms each, {theirs / seconds:.0f} times as long")


def report_book(path: Path, content: bytes) -> None:
    document, seconds = timed(lambda: read(content))
    # Repeated running heads are left out on purpose, so losses are counted where they are kept.
    texts, pages = pdfium_texts(content), _PAGE_MARK.split((document.full or document).markdown)[1:]
    bookmarks = len(list(pdfium.PdfDocument(content).get_toc()))
    printed = " ".join(as_typed(" ".join(texts)).replace("\r\n", "").split())
    tableless = re.sub(r"(?m)^[#|].*", "", document.markdown)
    spaces = sum(pair not in printed for pair in _SPACE_IN_WORD.findall(tableless))
    print(
        f"{path.name}: {len(pages)} pages in {seconds:.2f} s; {losses(texts, pages)}; "
        f"{len(document.outline)} headings for {bookmarks} bookmarks; {spaces} spaces put into Chinese prose"
    )


def rasterised(content: bytes) -> bytes:
    source, scan, file = pdfium.PdfDocument(content)[0], pdfium.PdfDocument.new(), io.BytesIO()
    page, image = scan.new_page(*source.get_size()), pdfium.PdfImage.new(scan)
    image.set_bitmap(source.render(scale=_OCR_DPI / 72, grayscale=True))
    image.set_matrix(pdfium.PdfMatrix().scale(*source.get_size()))
    page.insert_obj(image)
    page.gen_content()
    scan.save(file)
    return file.getvalue()


def report_ocr(contents: list[bytes]) -> None:
    chosen = contents[:: max(len(contents) // _OCR_PAGES, 1)][:_OCR_PAGES]
    scans = list(map(rasterised, chosen))
    pages, seconds = timed(lambda: [read(scan).markdown for scan in scans])
    texts = [pdfium_texts(content, bounded=True)[0] for content in chosen]
    print(f"{len(scans)} scans at {_OCR_DPI} dpi: {seconds / len(scans):.2f} s each; {losses(texts, pages)}")


def report_growth(content: bytes) -> None:
    source = pdfium.PdfDocument(content)
    for count in (250, 1000, 4000):
        book, file = pdfium.PdfDocument.new(), io.BytesIO()
        book.import_pages(source, [page % len(source) for page in range(count)])
        book.save(file)
        document, seconds = timed(lambda file=file: read(file.getvalue()))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"{count} pages: {seconds:.1f} s, {len(document.markdown):,} characters, peak {peak:.0f} MiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--corpus", type=Path, required=True)
    parser.add_argument("--out", type=Path)
    for flag in ("--ocr", "--peer", "--growth"):
        parser.add_argument(flag, action="store_true")
    arguments = parser.parse_args()
    files = {path: path.read_bytes() for path in sorted(arguments.corpus.rglob("*.pdf"))}
    pages = {path: content for path, content in files.items() if len(pdfium.PdfDocument(content)) == 1}
    books = {path: content for path, content in files.items() if path not in pages}
    import liteparse  # noqa: F401 - so that no measurement includes the import

    read(min(files.values(), key=len))
    if pages:
        report_pages(pages, arguments.out, arguments.peer)
    for path, content in books.items():
        report_book(path, content)
    if arguments.ocr:
        report_ocr(list(pages.values()))
    if arguments.growth:
        report_growth(max(books.values(), key=len))


if __name__ == "__main__":
    main()
