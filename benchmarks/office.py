"""What we read of Office files, beside what LibreOffice shows: python -m benchmarks.office DIR --cache DIR

LibreOffice prints documents and slides to PDF, which Poppler reads, and exports workbooks to HTML, since
printing cuts off long cells. Each line that it shows is split into words, numbers and signs. One that our
Markdown lacks is lost. Two that are neighbours in a line, and not in our Markdown, are parted. Two lines that
each occur once are swapped if we give them the other way round.

Left out of the comparison are page numbers and the dots that lead to them, bullets, a chart's axes, and the
notice that Excel puts before a thread of comments for programs that do not know threads.
A date in figures is compared by its day, month and year, since we write those in one order.
"""

from __future__ import annotations

import argparse
import re
import subprocess
import time
import unicodedata
import zipfile
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt
from turbohtml import parse

from fetchwell import convert

EXPORTS = {".docx": "pdf", ".pptx": "pdf", ".xlsx": "html", ".xlsm": "html"}
_TOKEN = re.compile(r"\d+(?:[.,:]\d+)*|[\u2e80-\ud7ff]|[^\W\d_\u2e80-\ud7ff]+|\S")
_DATE = re.compile(r"\b(\d{1,4})([-/.])(\d\d?)\2(\d{1,4})\b")
_BULLET = re.compile(r"(?:^|(?<=\s))[•◦▪■●○➢➔❖·§o–»＊-](?=\s|$)")
# Characters of private use are symbols whose meaning the PDF does not give, so they end a line here.
_LINE_END = re.compile(r"[\n\ue000-\uf8ff]")
_FOR_OLD_PROGRAMS = re.compile(r"\[Threaded comment\].*?Comment:|Reply:", re.DOTALL)
_NOT_COMPARED = re.compile(r"[\xad\u200b-\u200f\u202a-\u202e\ufeff]|[._]{4,}")
_AXIS = re.compile(r"[-$€£\d.,% ]+")
_OUR_MARKS = re.compile(r"\^\{([^{}]*)\}|_\{([^{}]*)\}|\[\^(\w+)\]:?")


class Comparison(NamedTuple):
    tokens: int
    lost: list[str]
    parted: list[str]
    swapped: list[str]


def export(files: list[Path], cache: Path) -> None:
    """LibreOffice takes seconds to start, so it gets all the files of a kind at once."""
    profile = f"-env:UserInstallation={(cache / 'profile').resolve().as_uri()}"
    for suffix, format in EXPORTS.items():
        folder = cache / suffix[1:]
        if waiting := [
            file for file in files if file.suffix == suffix and not exported(file, cache).exists()
        ]:
            command = ["soffice", profile, "--headless", "--convert-to", format, "--outdir", folder]
            subprocess.run([*command, *waiting], capture_output=True, check=False)


def exported(file: Path, cache: Path) -> Path:
    return cache / file.suffix[1:] / f"{file.stem}.{EXPORTS[file.suffix]}"


def shown_lines(file: Path, cache: Path) -> Iterator[str]:
    export = exported(file, cache)
    if export.suffix == ".html":
        html = export.read_text(errors="replace").replace("<br>", " ")
        html = _FOR_OLD_PROGRAMS.sub("", html).replace("</comment>", "\n</comment>")
        yield from (line for cell in parse(html).select("td") for line in _LINE_END.split(cell.text))
        return
    has_chart = any("/charts/" in name for name in zipfile.ZipFile(file).namelist())
    # A document is printed in reading order. A slide is printed from back to front, so Poppler sorts it.
    order = ["-raw"] * (file.suffix == ".docx")
    text = subprocess.run(["pdftotext", *order, export, "-"], capture_output=True, check=True).stdout.decode()
    pages = text.split("\f")[:-1]
    for number, page in enumerate(pages, 1):
        page_number = re.compile(
            rf"(?i)\bpage [\d -]+(?:of \d+)?|^\W*{number}(?: ?(?:of|/) ?{len(pages)})?\W*$"
        )
        for line in _LINE_END.split(page):
            if not (has_chart and _AXIS.fullmatch(line)):
                yield page_number.sub("", _BULLET.sub("", line, count=1) if _BULLET.match(line) else line)


def rendered(markdown: str) -> str:
    """The text that a reader of the Markdown sees."""
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("reference")
    words = []
    for block in parser.parse(markdown):
        words.append(
            f" {block.info}{block.markup} " if block.type == "list_item_open" and block.info else " "
        )
        for token in block.children or [block]:
            words.append(" " if token.type.endswith("break") or token.content == "<br>" else token.content)
    return _OUR_MARKS.sub(lambda mark: mark[mark.lastindex], re.sub(r"</?a\b[^<>]*>", "", "".join(words)))


def tokens_of(text: str) -> list[str]:
    text = unicodedata.normalize("NFKC", _NOT_COMPARED.sub(" ", text)).casefold().replace("‐", "-")
    text = _DATE.sub(lambda date: ":".join(sorted(str(int(n) % 100) for n in date.group(1, 3, 4))), text)
    return _TOKEN.findall(re.sub(r"[\^_]", "", text))


def compare(lines: list[str], markdown: str) -> Comparison:
    ours = tokens_of(rendered(markdown))
    known, joined = set(ours), "".join(ours)
    shown = [tokens for line in dict.fromkeys(lines) if (tokens := tokens_of(line))]
    lost, parted, places = [], [], []
    for tokens in shown:
        # A narrow column breaks a word anywhere, so a line may begin and end with part of one.
        ends = [token for token in (tokens[0], tokens[-1]) if token in joined]
        if (place := joined.find(line := "".join(tokens))) >= 0:
            places += [(place, " ".join(tokens))] if len(line) > 8 and joined.rfind(line) == place else []
            # A raised or lowered character may be set apart in print. Only numbers depend on the spaces.
            tokens = [token for token in tokens if token[0].isdigit()]
        else:
            parted += [" ".join(pair) for pair in pairwise(tokens) if "".join(pair) not in joined]
        lost += [token for token in tokens if token not in known and token not in ends]
    swapped = [second for (before, _), (after, second) in pairwise(places) if after < before]
    return Comparison(sum(map(len, shown)), lost, parted, swapped)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds docx, pptx and xlsx files")
    parser.add_argument("--cache", type=Path, required=True, help="keeps what LibreOffice made of them")
    arguments = parser.parse_args()
    files = sorted(file for file in arguments.folder.iterdir() if file.suffix in EXPORTS)
    export(files, arguments.cache)
    results, seconds = [], 0.0
    for file in files:
        if not exported(file, arguments.cache).exists() or not zipfile.is_zipfile(file):
            print(f"{file.name}: not compared, as LibreOffice cannot open it or it is not an archive")
            continue
        start = time.process_time()
        document = convert(file.read_bytes())
        seconds += time.process_time() - start
        result = compare(list(shown_lines(file, arguments.cache)), document.markdown)
        results.append(result)
        if result.lost or result.parted or result.swapped:
            print(file.name, *(f"({note.code})" for note in document.notes))
        for kind in ("lost", "parted", "swapped"):
            if found := getattr(result, kind):
                print(f"  {kind} {len(found)}:", " | ".join(list(dict.fromkeys(found))[:12])[:300])
    print(
        f"{len(results)} files, {sum(result.tokens for result in results):,} tokens, {seconds:.1f} s of CPU"
    )
    for kind in ("lost", "parted", "swapped"):
        counts = [len(getattr(result, kind)) for result in results]
        print(f"{kind}: {sum(counts):,} in {sum(map(bool, counts))} files")


if __name__ == "__main__":
    main()
