"""Lists the files of a unified diff."""

from __future__ import annotations

import re
from itertools import pairwise

from fetchwell.conversion.plain.parts import Part
from fetchwell.core.budget import spend

# Every line of a hunk starts with a mark, so only a pair of names above a hunk can be a header.
_HEADER = re.compile(
    r"^diff --git (?P<both>.+)\n(?:(?:old|new|deleted|similarity|dissimilarity|index|rename|copy) .*\n)*+"
    r"(?:--- .+\n\+\+\+ .+\n)?"
    r"|^(?:diff .+\n)?--- (?P<old>.+)\n\+\+\+ (?P<new>.+)\n(?=@@ )",
    re.MULTILINE,
)
_LAST_NAME = re.compile(r'.* "?b/(.+?)"?|.* (.+)')


def files_of(diff: str) -> list[Part]:
    headers = list(_HEADER.finditer(diff))
    edges = pairwise([*(header.start() for header in headers), len(diff)])
    return [
        Part(_path(header), start, header.end(), end)
        for header, (start, end) in zip(headers, edges, strict=True)
    ]


def _path(header: re.Match[str]) -> str:
    spend()
    if header["both"]:
        names = _LAST_NAME.fullmatch(header["both"].rstrip()[-1_000:])
        return names[1] or names[2] if names else header["both"]
    old, new = (header[side].partition("\t")[0].strip() for side in ("old", "new"))
    return old.removeprefix("a/") if new == "/dev/null" else new.removeprefix("b/")
