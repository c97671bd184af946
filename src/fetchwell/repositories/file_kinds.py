"""What a file is for, as its path shows, and how likely that makes it to answer a question."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection
from typing import Literal

from fetchwell.sites.versions import is_version

FileKind = Literal["manual", "changelog", "example", "source", "other", "test", "copy", "generated"]

PRIORS: dict[FileKind, float] = {
    "manual": 0.0,
    "changelog": -1.5,
    "example": -1.2,
    "source": -1.0,
    "other": -2.5,
    "test": -3.5,
    "copy": -4.0,
    "generated": -6.0,
}
"""In the unit of a `Candidate`'s prior. A copy is a translation, or is for another version."""

_BINARY = re.compile(
    r"\.(a?png|jpe?g|gif|svgz?|webp|avif|ico|icns|bmp|tiff?|psd|pdf|eps|woff2?|[ot]tf|eot|mp[34]|mov|webm|ogg|wav"
    r"|t?gz|bz2|xz|zst|zip|tar|7z|jar|whl|exe|dll|so|dylib|class|pyc|wasm|bin|mo|docx?|xlsx?|pptx?)$"
)
_GENERATED = re.compile(
    r"(^|/)(node_modules|vendor|_vendor|vendored|third[-_]?party|site-packages|\.yarn|__generated__)/"
    r"|[.-]lock(\.json|\.ya?ml|file)?$|(^|/)(go\.(work\.)?sum|npm-shrinkwrap\.json|package\.resolved)$"
    r"|\.(min\.(js|css)|(js|css)\.map|snap|pb\.(go|cc|h))$|_pb2(_grpc)?\.pyi?$"
)
_TEST = re.compile(
    r"(^|/)(tests?|__tests__|spec|e2e|testdata|test[-_]\w+|[\w-]+[-_]tests?|_*fixtures?_*|bench(es|marks?)?|fuzz)/"
    r"|(^|/)(test_[^/]*|conftest\.py)$|[._-](test|spec|bench|test-d)s?\.\w+$"
)
_TEST_IN_CAMEL_CASE = re.compile(r"[a-z\d]Tests?(/|\.\w+$)")
_PROSE = re.compile(
    r"\.(mdx?|markdown|mdoc|rst|adoc|asciidoc|asc|org|pod|rdoc|texi|[1-9]|[1-9]\.in|man|qmd|rmd)$"
)
_IN_MANUAL = re.compile(
    r"(^|/)(docs?|documentation|manual|guides?|man)/(.*/)?[^/.]+(\.(txt|html?|xml|sgml|ipynb|ya?ml))?$"
)
_NAMED_PROSE = re.compile(r"(readme|faq|install|usage|manual|guide)(\.txt)?")
_CHANGELOG = re.compile(
    r"(^|/)(change[-_]?logs?|changes|history|news|release[-_]?notes|releases?|whats[-_]?new|blog)([-_.][^/]*)?(/|$)"
)
_EXAMPLE = re.compile(r"(^|/)_?(examples?|samples?|demos?|recipes|cookbook|docs_src)/|(^|/)example_[^/]*$")
_HOUSEKEEPING = re.compile(
    r"(^|/)\.(?!github/readme)|^(licen[cs]e|copying|code[-_]of[-_]conduct|authors|notice)[^/]*$"
)
_SOURCE = re.compile(
    r"\.(pyi?|pyx|[cm]?[jt]sx?|vue|svelte|go|rs|java|kts?|scala|groovy|swift|mm?|cs|fs|c|h|cc|[ch]pp|cxx|rb|php"
    r"|pl|pm|lua|exs?|erl|hs|mli?|clj[sc]?|el|dart|zig|nim|jl|r|sh|bash|ps1|sql|proto|graphql|tf|sol|cu|vim|nix)$"
)
_VERSION_MARK = re.compile(r"(?:^|[-_])(?:v|version-)\d+(?:\.[\dx]+)*$")
_LANGUAGE_MARK = re.compile(r"[._-]((?!en)[a-z]{2}(?:[-_][a-z]{2,4})?)(?=\.\w+$)")
_COPIES = re.compile(r"(^|/)(versioned_docs|i18n|translations?|locales?)/(?!en\b)")


def kind_of(path: str) -> FileKind | None:
    """None for a file that holds no text."""
    lower = path.lower()
    name = posixpath.basename(lower)
    if _BINARY.search(name):
        return None
    if _GENERATED.search(lower):
        return "generated"
    is_prose = _PROSE.search(name) or _NAMED_PROSE.fullmatch(name) or _IN_MANUAL.search(lower)
    is_in_manual = is_prose and lower.startswith("doc")
    if not is_in_manual and (_TEST.search(lower) or _TEST_IN_CAMEL_CASE.search(path)):
        return "example" if name.startswith("example") else "test"
    if _HOUSEKEEPING.search(lower) and (lower[0] == "." or not _SOURCE.search(name)):
        return "other"
    if _CHANGELOG.search(lower) and (is_prose or "." not in name.removesuffix(".txt")):
        return "changelog"
    if is_prose:
        return "copy" if _COPIES.search(lower) else "manual"
    if _SOURCE.search(name):
        return "example" if _EXAMPLE.search(lower) else "source"
    return "other"


def kinds_of(paths: Collection[str]) -> dict[str, FileKind]:
    """Unlike one path, all of them together show which manuals are copies."""
    kinds = {path: kind_of(path) or "generated" for path in paths}
    files = set(map(str.lower, paths))
    folders = {path[: slash.start()] for path in files for slash in re.finditer("/", path)}
    known = files | folders
    for path, kind in kinds.items():
        if kind in ("manual", "changelog") and _has_original(path.lower(), known):
            kinds[path] = "copy"
    return kinds


def _has_original(path: str, known: Collection[str]) -> bool:
    """Whether the repository has the same file or folder without its mark of a language or a version."""
    if _LANGUAGE_MARK.search(path) and _LANGUAGE_MARK.sub("", path) in known:
        return True
    parts = path.split("/")
    for at, folder in enumerate(parts[:-1]):
        before, after = parts[:at], parts[at + 1 :]
        if is_version(folder):
            originals = [[*before, *each, *after] for each in ([], ["en"], ["latest"], ["current"])]
            if folder not in ("en", "latest", "current") and any(
                "/".join(each) in known for each in originals
            ):
                return True
        elif (plain := _VERSION_MARK.sub("", folder)) not in ("", folder) and "/".join(
            [*before, plain]
        ) in known:
            return True
    return False
