"""Finds the repository and the version of a package that the user's project has installed.

Only the package's metadata files are read. Whoever published the package wrote them, so the address that
they give is no more trusted than a link on a page.
"""

from __future__ import annotations

import contextlib
import json
import os
import posixpath
import re
from collections.abc import Iterator
from email.parser import HeaderParser
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from fetchwell.config.settings import Settings
from fetchwell.core.errors import FetchwellError
from fetchwell.policy.forges import WELL_KNOWN_FORGES, configured_forges
from fetchwell.policy.urls import Url, parse_url

_PACKAGE_URL = re.compile(
    r"pkg:(?:(?P<pypi>pypi/[a-z\d](?:[\w.-]*[a-z\d])?)|(?P<npm>npm/(?:@[a-z\d][\w.-]*/)?[a-z\d][\w.-]*))"
    r"(?:@(?P<version>[\w.+!-]+))?",
    re.IGNORECASE | re.ASCII,
)
_LONGEST_PACKAGE_URL = 300
_MOST_METADATA_BYTES = 2**20
_SITE_PACKAGES = ("lib/*/site-packages", "Lib/site-packages")
_SOURCE_LABELS = ("repository", "source", "sourcecode", "sources", "code", "github", "gitlab", "git", "repo")
_SHORTHAND_HOSTS = {"": "github.com", "github": "github.com", "gitlab": "gitlab.com"}
_SHORTHAND = re.compile(r"(?:(github|gitlab):)?([\w-]+(?:/[\w.-]+)+)(?:#.*)?")
_OVER_SSH = re.compile(r"(?:(?:git\+)?ssh://|git://|(?=[^/]*@))(?:[^/]*@)?([\w.-]+)(?::\d+/|:/?|/)(.+)")
_OVER_HTTP = re.compile(r"(?:git\+)?(https?://)(?:[^/]*@)?(.+)")
_OTHER_PAGE = re.compile(r"/(?:-/)?(?:issues|releases|discussions|pulls|wiki|actions|blob|tags)(?:/.*)?$")
_ASK = "Pass the address of its repository instead, with version."


class Package(NamedTuple):
    name: str
    version: str
    repository: Url
    folder: str = ""
    """Where it lies in a repository of many."""


def is_package_url(url: str) -> bool:
    return url.strip().lower().startswith("pkg:")


def plain_name(name: str) -> str:
    """Package names are compared without regard to letter case or the choice of `-`, `_` and `.`."""
    return re.sub(r"[-_.]+", "-", name.lower())


def installed_package(url: str, settings: Settings) -> Package:
    found = _PACKAGE_URL.fullmatch(unquote(url.strip())) if len(url) < _LONGEST_PACKAGE_URL else None
    if not found:
        hint = "Write pkg:pypi/NAME or pkg:npm/NAME, or pass the address of the repository."
        raise FetchwellError("invalid_url", "This is not the URL of a Python or npm package.", hint)
    name = (found["pypi"] or found["npm"]).partition("/")[2]
    project = Path(settings.project_dir or ".").expanduser().absolute()
    package = _from_python(name, project, settings) if found["pypi"] else _from_npm(name, project)
    if package is None:
        hint = f"{_ASK} If the project is elsewhere, the operator can set project_dir."
        raise FetchwellError("invalid_url", f"The package {name} is not installed in the project.", hint)
    return package._replace(version=found["version"] or package.version)


def _from_npm(name: str, project: Path) -> Package | None:
    try:
        data: Any = json.loads(_text_of(project / "node_modules" / name / "package.json"))
        version, declared = str(data["version"]), data.get("repository")
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return None
    declared = declared if isinstance(declared, dict) else {"url": declared}
    if not (repository := _address(str(declared.get("url") or ""))):
        raise _names_no_repository(name)
    folder = posixpath.normpath(f"/{declared.get('directory') or ''}").strip("/")
    return Package(name, version, repository, folder)


def _from_python(name: str, project: Path, settings: Settings) -> Package | None:
    for folder in _site_packages(project):
        for record in sorted(folder.glob("*.dist-info")):
            if plain_name(record.stem.rpartition("-")[0]) == plain_name(name):
                with contextlib.suppress(OSError):
                    return _python_package(name, _text_of(record / "METADATA"), settings)
    return None


def _site_packages(project: Path) -> Iterator[Path]:
    """Of the project's virtual environments, whatever they are called, and then of the active one."""
    markers = sorted(project.glob("*/pyvenv.cfg"), key=lambda marker: (marker.parent.name != ".venv", marker))
    active = [Path(os.environ["VIRTUAL_ENV"])] if os.environ.get("VIRTUAL_ENV") else []
    for environment in (
        project / ".venv",
        project / "venv",
        *(each.parent for each in markers),
        project,
        *active,
    ):
        for pattern in _SITE_PACKAGES:
            yield from sorted(environment.glob(pattern))


def _python_package(name: str, metadata: str, settings: Settings) -> Package:
    """A link that is not labelled as the source counts only if it leads to a known forge."""
    fields = HeaderParser().parsestr(metadata)
    links = [link.partition(",")[::2] for link in fields.get_all("Project-URL", [])]
    links.insert(0, ("homepage", fields.get("Home-page", "")))
    hosts = {*WELL_KNOWN_FORGES, *(base.host for _, base in configured_forges(settings.forges))}
    ranked = []
    for label, link in links:
        label = re.sub(r"[^a-z]", "", label.lower())
        url = _address(link) if ":" in link else None
        if url and label in _SOURCE_LABELS:
            ranked.append((0, url))
        elif url and url.host in hosts and url.path.count("/") > 1 and not url.path.startswith("/sponsors/"):
            ranked.append((1 if label.startswith("home") else 2, url))
    if not ranked:
        raise _names_no_repository(name)
    return Package(name, fields.get("Version", "").strip(), min(ranked, key=lambda each: each[0])[1])


def _address(declared: str) -> Url | None:
    """The web address of a Git remote, without any user or password."""
    declared = declared.strip()
    if web := _OVER_HTTP.fullmatch(declared):
        declared = web[1] + web[2]
    elif short := _SHORTHAND.fullmatch(declared):
        declared = f"https://{_SHORTHAND_HOSTS[short[1] or '']}/{short[2]}"
    elif remote := _OVER_SSH.fullmatch(declared):
        declared = f"https://{remote[1]}/{remote[2]}"
    else:
        return None
    try:
        url = parse_url(declared)
    except FetchwellError:
        return None
    owner = re.match(r"(?:/[^/]*){0,2}", url.path)
    start = owner[0] if owner else ""
    path = (start + _OTHER_PAGE.sub("", url.path[len(start) :])).rstrip("/").removesuffix(".git")
    return url._replace(path=path or "/", query="", fragment="")


def _text_of(path: Path) -> str:
    if not path.is_file():  # Reading a pipe would never end.
        raise FileNotFoundError(path)
    with path.open("rb") as file:
        return file.read(_MOST_METADATA_BYTES).decode("utf-8-sig", errors="replace")


def _names_no_repository(name: str) -> FetchwellError:
    return FetchwellError("invalid_url", f"The package {name} names no repository.", _ASK)
