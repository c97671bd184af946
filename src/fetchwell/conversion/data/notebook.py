"""Jupyter notebooks as Markdown: prose as it is, code in fences, and each output that is text."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from fetchwell.conversion.data.old_notebook import as_version_4
from fetchwell.conversion.data.snippets import html_as_markdown
from fetchwell.conversion.links import without_links
from fetchwell.conversion.markdown import read_markdown
from fetchwell.conversion.media import Payload
from fetchwell.conversion.text import unconverted, verbatim
from fetchwell.conversion.writing.escape import backticks_around
from fetchwell.core.body import ConversionOptions
from fetchwell.core.budget import spend
from fetchwell.core.document import Document
from fetchwell.core.errors import Note

_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_BASE64 = re.compile(r"(?<=;base64,)[A-Za-z0-9+/=]{100,}")
_SURROGATE = re.compile("[\ud800-\udfff]")
_NAME = re.compile(r"[\w+#./-]{1,60}")
# What Python prints for an object that has only a rich form, such as `<IPython.core.display.HTML object>`.
_PLACEHOLDER = re.compile(r"<[^\n]{0,200}>|")
_FENCE = re.compile(r"`{3,}|~{3,}")
_NOT_SHOWN = Note("left_out", "Outputs that are pictures or widgets are only named. scope=raw has them.")


def convert_notebook(payload: Payload, conversion: ConversionOptions) -> Document:
    text = payload.text()
    writer = _NotebookWriter(payload.url, conversion)
    try:
        # Unlike orjson, this accepts the NaN that Python writes into outputs.
        markdown = "\n\n".join(filter(None, writer.parts(json.loads(text))))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return unconverted(text, "notebook", "json")
    if not markdown:
        return verbatim(text, "json")
    document = read_markdown(_SURROGATE.sub("\ufffd", _BASE64.sub("…", markdown)) + "\n")
    if not conversion.links:
        document = without_links(document)
    document.kind, document.format = "extracted", "notebook"
    document.notes += (_NOT_SHOWN,) * writer.left_out
    return document


class _NotebookWriter:
    def __init__(self, url: str | None, conversion: ConversionOptions) -> None:
        self._url = url
        self._conversion = conversion
        self.left_out = False

    def parts(self, notebook: dict[str, Any]) -> Iterator[str]:
        if "worksheets" in notebook:
            notebook = as_version_4(notebook)
        language = _language(notebook.get("metadata") or {})
        for cell in notebook["cells"]:
            spend()
            source = _joined(cell["source"]).strip("\r\n")
            if cell["cell_type"] == "markdown":
                yield _closed(source)
            else:
                yield _fenced(source, language if cell["cell_type"] == "code" else "")
                yield from self._outputs(cell.get("outputs") or [])

    def _outputs(self, outputs: list[dict[str, Any]]) -> Iterator[str]:
        # A stream arrives in as many pieces as the program flushed.
        for kind, run in groupby(outputs, lambda output: output["output_type"]):
            if kind == "stream":
                yield _printed("".join(_joined(output["text"]) for output in run))
            elif kind == "error":
                yield from map(_error, run)
            else:
                yield from (self._result(output["data"]) for output in run)

    def _result(self, forms: dict[str, Any]) -> str:
        """One output, which the notebook holds in several media types."""
        plain, markup = _joined(forms.get("text/plain", "")), _joined(forms.get("text/html", ""))
        if prose := forms.get("text/markdown") or forms.get("text/latex"):
            return f"Output:\n\n{_closed(_joined(prose))}"
        says_nothing = bool(_PLACEHOLDER.fullmatch(plain))
        # A data frame's plain form wraps and leaves columns out.
        is_better = markup and (says_nothing or "<table" in markup)
        if is_better and (shown := html_as_markdown(markup, self._url, "", self._conversion)):
            return f"Output:\n\n{shown}"
        if says_nothing and "application/json" in forms:
            return _printed(json.dumps(forms["application/json"], ensure_ascii=False, indent=1))
        unshown = [kind for kind in forms if not kind.startswith("text/") and _NAME.fullmatch(kind)]
        self.left_out |= bool(unshown)
        mention = f"[Output not shown: {', '.join(unshown)}]" if unshown else ""
        return "\n\n".join(filter(None, ("" if says_nothing and unshown else _printed(plain), mention)))


def _language(metadata: dict[str, Any]) -> str:
    name = metadata.get("language_info", {}).get("name") or metadata.get("kernelspec", {}).get("language", "")
    return name.lower() if _NAME.fullmatch(name) else ""


def _joined(text: str | list[str]) -> str:
    return text if isinstance(text, str) else "".join(text)


def _error(output: dict[str, Any]) -> str:
    return _printed("\n".join(output.get("traceback") or [f"{output['ename']}: {output['evalue']}"]))


def _printed(text: str) -> str:
    """As a terminal leaves it: without colours, and with only the last state of a progress bar."""
    lines = (line.rstrip("\r").rpartition("\r")[2] for line in _TERMINAL_CODE.sub("", text).split("\n"))
    return _fenced("\n".join(lines).replace("\b", "").strip("\n"), "output")


def _fenced(code: str, language: str) -> str:
    fence = backticks_around(code, 3)
    return f"{fence}{language}\n{code}\n{fence}" if code.strip() else ""


def _closed(prose: str) -> str:
    """Jupyter renders each cell alone, so a fence that a cell leaves open ends with the cell."""
    if "```" not in prose and "~~~" not in prose:
        return prose
    blocks = read_markdown(f"{prose}\n\nafter").blocks
    if blocks and blocks[-1].end > len(prose) + 2 and (fence := _FENCE.search(prose, blocks[-1].start)):
        return f"{prose}\n{fence[0]}"
    return prose
