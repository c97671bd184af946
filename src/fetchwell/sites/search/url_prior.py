"""A prior for each page: how worth reading its address and link text make it, whatever the question."""

from __future__ import annotations

import re

from fetchwell.policy.urls import Url
from fetchwell.sites.file_types import may_be_file
from fetchwell.sites.routes import as_path
from fetchwell.sites.scope import INDEX_FILE, Scope

# An index or a table of contents describes hundreds of pages for one request.
_INDEX = 2.0
_INDEX_NAME = re.compile(r"(book|gen|keyword|permuted|doc|allclasses)[-_]?index|contents|toc|site[-_]?map")
_INDEX_LABEL = re.compile(
    r"(\w+ ){0,2}(index|indices)( of .*)?|(\w+ )?(table of )?contents|site ?map|all (items|pages|classes)|a-z"
)
_SECTION = 0.6
_SECTION_NAME = re.compile(
    r"docs?|documentation|(\w+ ?)?reference|directives|(\w+ )?commands|api|modules|manual"
)
_USEFUL = 0.2
_USEFUL_WORD = re.compile(r"(?<![a-z])(faq|frequently asked|config\w*|options|settings|reference)(?![a-z])")
_WITH_QUERY = -0.3
_OFF_TOPIC = -0.5
_OFF_TOPIC_WORD = re.compile(
    r"(?<![a-z])(change ?log|changes|release ?(notes|log)?s?|relnotes|news|licen[cs]e|copyright|credits"
    r"|acknowledge?ments|log ?in|sign ?in|_modules|src)(?![a-z])"
)
# The whole site again on one page is slow to read, and its passages are better cited where they belong.
COPY = -4.0
_PDF = -1.0
_PERHAPS_A_FILE = -0.5
_COPY_MARK = re.compile(r"(^|/)print\.html$|(single|one) page|print this")


def url_prior_of(url: Url, scope: Scope, label: str) -> float:
    """Zero for an ordinary page. The best match that a question has among links counts about 3."""
    path = "/" + as_path(url).path[len(scope.root.path) :].lower()
    folder = INDEX_FILE.sub("", path)
    name = folder.rstrip("/").rpartition("/")[2].partition(".")[0]
    is_command = label.isupper() and " " in label  # DROP INDEX is no index.
    label = label.lower()
    if _COPY_MARK.search(path) or _COPY_MARK.search(label):
        return COPY
    prior = _USEFUL * folder.endswith("/") + _WITH_QUERY * bool(url.query) + _PDF * path.endswith(".pdf")
    prior += _PERHAPS_A_FILE * may_be_file(url)
    if _OFF_TOPIC_WORD.search(path):
        return prior + _OFF_TOPIC
    # An index with a number covers only one release, or one part of the alphabet.
    is_index = _INDEX_LABEL.fullmatch(label) and not is_command and not any(map(str.isdigit, label))
    if path == "/" or _INDEX_NAME.fullmatch(name) or is_index:
        return prior + _INDEX
    if _SECTION_NAME.fullmatch(name) or _SECTION_NAME.fullmatch(label):
        return prior + _SECTION
    return prior + _USEFUL * bool(_USEFUL_WORD.search(f"{name} {label}"))
