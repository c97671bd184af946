"""Lists a site's pages, one window at a time. Offsets count pages."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from fetchwell.core.site_results import SitePage

_OVERVIEW_SHARE = 0.3


class MapWindow(NamedTuple):
    content: str
    pages: list[SitePage]
    next_offset: int | None


def map_window(pages: list[SitePage], root: str, offset: int, max_chars: int, links: str) -> MapWindow:
    """Pages that do not all fit are grouped by folder, and the first window opens with those folders."""
    folders = {page.url: _folder(page.url, root) for page in pages}
    pages = sorted(pages, key=lambda page: (folders[page.url].split("/"), page.url))
    lines = [_line(page, root, links) for page in pages]
    if not offset and sum(len(line) + 1 for line in lines) <= max_chars + 1:
        return MapWindow("\n".join(lines), pages, None)
    in_order = [folders[page.url] for page in pages]
    content = "" if offset else _overview(in_order, int(max_chars * _OVERVIEW_SHARE))
    end = offset
    while end < len(pages):
        opens_folder = end == offset or in_order[end] != in_order[end - 1]
        text = f"\n\n## ./{in_order[end]}" * opens_folder + f"\n{lines[end]}"
        if len((content + text).lstrip()) > max_chars and end > offset:
            break
        content, end = content + text, end + 1
    return MapWindow(content.lstrip()[:max_chars], pages[offset:end], end if end < len(pages) else None)


def _folder(url: str, root: str) -> str:
    """Relative to the root. An address that ends in a slash is a page in the folder above it."""
    path = url.removeprefix(root).partition("?")[0].rstrip("/") if url.startswith(root) else ""
    return path[: path.rfind("/") + 1]


def _line(page: SitePage, root: str, links: str) -> str:
    is_relative = links != "inline" and page.url.startswith(root)
    address = f"./{page.url.removeprefix(root)}" if is_relative else page.url
    return f"- {address} {page.title}".rstrip()


def _overview(folders: list[str], room: int) -> str:
    """The folders down to the deepest level that fits, or else the largest of the top ones."""
    for depth in (3, 2, 1):
        cut = ["".join(f"{name}/" for name in folder.split("/")[:-1][:depth]) for folder in folders]
        counts = Counter(cut)
        starts = {folder: at for at, folder in reversed(list(enumerate(cut)))}
        lines = {
            name: f"\n- ./{name} {count:,} pages, offset {starts[name]}" for name, count in counts.items()
        }
        if sum(map(len, lines.values())) <= room:
            break
    kept = set()
    for name, _ in counts.most_common():
        if (room := room - len(lines[name])) >= 0:
            kept.add(name)
    return "## Folders" + "".join(lines[name] for name in counts if name in kept) if len(kept) > 1 else ""
