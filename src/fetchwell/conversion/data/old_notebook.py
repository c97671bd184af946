"""Restates a notebook of format 3, which IPython wrote until 2015, in the terms of format 4."""

from __future__ import annotations

import json
from typing import Any

from fetchwell.core.budget import spend

Json = dict[str, Any]

_MEDIA_TYPES = {
    "text": "text/plain",
    "html": "text/html",
    "markdown": "text/markdown",
    "latex": "text/latex",
    "json": "application/json",
    "javascript": "application/javascript",
    "pdf": "application/pdf",
    "png": "image/png",
    "jpeg": "image/jpeg",
    "svg": "image/svg+xml",
}


def as_version_4(notebook: Json) -> Json:
    cells = [cell for sheet in notebook["worksheets"] for cell in sheet["cells"]]
    metadata = notebook.get("metadata") or {}
    # IPython calls every cell Python, whatever the kernel is.
    language = metadata.get("language") or next(
        (cell["language"] for cell in cells if "language" in cell), ""
    )
    return {"metadata": {"kernelspec": {"language": language}} | metadata, "cells": list(map(_cell, cells))}


def _cell(cell: Json) -> Json:
    spend()
    source = "".join(cell.get("input") or cell.get("source") or "")
    if cell["cell_type"] == "heading":
        return {
            "cell_type": "markdown",
            "source": f"{'#' * min(cell.get('level', 1), 6)} {' '.join(source.split())}",
        }
    return cell | {"source": source, "outputs": list(map(_output, cell.get("outputs") or []))}


def _output(output: Json) -> Json:
    if output["output_type"] == "stream":
        return output
    if output["output_type"] == "pyerr":
        return output | {"output_type": "error"}
    forms = {
        _MEDIA_TYPES.get(name, name): value
        for name, value in output.items()
        if name in _MEDIA_TYPES or "/" in name
    }
    if "json" in output:
        forms["application/json"] = json.loads("".join(output["json"]))
    return {"output_type": "display_data", "data": forms}
