"""Makes a Document of a repository's file. Its text stays as it is, so that its lines are the file's own."""

from __future__ import annotations

from contextlib import suppress

from fetchwell.conversion.convert import convert_body
from fetchwell.conversion.decoding import decode
from fetchwell.conversion.markdown import read_markdown
from fetchwell.conversion.plain.definitions import definitions_of
from fetchwell.conversion.plain.parts import blocks_of
from fetchwell.core.body import ConversionOptions
from fetchwell.core.document import Document
from fetchwell.core.errors import FetchwellError
from fetchwell.repositories.file_kinds import FileKind
from fetchwell.repositories.headings import manual_blocks

CODE_KINDS = ("source", "example", "test")

_MARKDOWN = (".md", ".markdown", ".mdx", ".mdoc", ".qmd", ".rmd")


def is_notebook(path: str) -> bool:
    """A notebook is converted, as `fetch` converts it, and so is cited by section and not by line."""
    return path.endswith(".ipynb")


def is_markdown(path: str) -> bool:
    return path.lower().endswith(_MARKDOWN) or is_notebook(path)


def text_of(path: str, content: bytes) -> str:
    if is_notebook(path):
        with suppress(FetchwellError):  # One file must not fail the whole repository.
            return convert_body(content, "application/x-ipynb+json", None, ConversionOptions()).markdown
    return decode(content, "text/plain")


def document_of(path: str, text: str, kind: FileKind, *, with_definitions: bool = True) -> Document:
    if is_markdown(path):
        return read_markdown(text, mdx=path.endswith(".mdx"))
    if kind in ("manual", "changelog", "copy"):
        return Document(text, manual_blocks(path, text, is_changelog=kind == "changelog"))
    definitions = definitions_of(text, path) if with_definitions else []
    return Document(text, blocks_of(definitions, len(text)) if definitions else [])
