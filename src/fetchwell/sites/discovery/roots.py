"""Decides which folder is the site, given the page at which a caller starts."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from fetchwell.core.errors import FetchwellError
from fetchwell.policy.urls import Url, parse_url
from fetchwell.sites.file_types import is_file
from fetchwell.sites.scope import INDEX_FILE, Scope, folder_of, page_key
from fetchwell.sites.versions import DOCUMENTATION, is_version

_TOP_LINK = re.compile(
    r"""<link\s(?=[^<>]{0,300}rel=["']?(?:home|top|start|contents)\b)[^<>]{0,300}?href=["']([^"'<>]+)""",
    re.IGNORECASE,
)
_MENU_GROWTH = 1.5


def own_folder(start: Url, linked: Sequence[Url]) -> tuple[Url, bool]:
    """The start's folder, and whether the start is a leaf rather than that folder's front page."""
    folder = folder_of(start)
    if INDEX_FILE.search(start.path) or start.path.endswith("/"):
        below = folder
    else:  # `/docs` may stand for the folder `/docs/`.
        below = folder._replace(path=f"{start.path}/")
    own = page_key(start)
    if any(url.path.startswith(below.path) and page_key(url) != own for url in linked):
        return below, False
    return folder, True


def documentation_root(start: Url, html: str, linked: Sequence[Url]) -> Url | None:
    """The root that a leaf page shows: by a `link` element, or by linking to the front of a folder."""
    above = ancestors(start)
    for declared in _TOP_LINK.findall(html[:100_000]):
        try:
            if (folder := folder_of(start.join(declared))) in above[:-1]:
                return folder
        except FetchwellError:
            continue
    # A site's home page is rarely the root of its documentation, so the search ends at a folder that is.
    others = [url for url in linked if page_key(url) != page_key(start)]
    marked = next((at for at, folder in enumerate(above) if _marks_documentation(folder, others)), None)
    is_alone = not any(map(Scope(above[0]).holds, others))
    if marked is not None:
        above = above[: marked + 1]
    elif not (is_alone or start.host.startswith(("docs.", "doc."))):
        above = above[:-1]
    keys = {page_key(url) for url in others}
    if fronts := [folder for folder in above if page_key(folder) in keys]:
        return fronts[-1]
    # A menu leads all over the documentation. A few cross-references to a neighbour show nothing.
    inside = len(set(filter(Scope(above[0]).holds, linked))) if above else 0
    for folder in above[-1:] if marked is not None else above[1:2] if is_alone else []:
        if len(set(filter(Scope(folder).holds, linked))) > inside * _MENU_GROWTH:
            return folder
    return None


def manual_root(base: Url, start: Url) -> Url:
    """A generator's site may have a blog and other versions too, and then its manual is in `docs/2.0/`."""
    root, path = base, base.path
    for name in start.path[len(path) :].split("/")[:-1]:
        path += f"{name}/"
        if is_version(name) or _names_documentation(name):
            root = base._replace(path=path)
        elif root != base:
            break
    return root


def ancestors(url: Url) -> list[Url]:
    """Its folder, and each one above that."""
    folder = folder_of(url)
    ends = [at + 1 for at, character in enumerate(folder.path) if character == "/"]
    return [folder._replace(path=folder.path[:end]) for end in reversed(ends)]


def on_host(start: Url, targets: Iterable[str]) -> list[Url]:
    host, urls = Scope(start._replace(path="/", query="")), []
    for target in targets:
        try:
            if (url := host.address_of(parse_url(target))) and host.holds(url) and not is_file(url):
                urls.append(url)
        except FetchwellError:
            continue
    return urls


def _marks_documentation(folder: Url, linked: Sequence[Url]) -> bool:
    name = folder.path.rstrip("/").rpartition("/")[2]
    if is_version(name):  # A chapter such as `1.2/` links only to the chapters beside it.
        return any(map(Scope(folder).holds, linked))
    return _names_documentation(name)


def _names_documentation(name: str) -> bool:
    return name != "guide" and bool(DOCUMENTATION.fullmatch(name))
