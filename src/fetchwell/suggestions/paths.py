"""What a path says of its file: its name, its type, and whether it is a test. A folder's ends in a slash."""

from __future__ import annotations

import re

_EXTENSION = re.compile(r"(?<=[^/])(?:\.d)?\.([a-z][a-z\d]{0,7})$", re.IGNORECASE)
_RUSTDOC_KINDS = "struct|enum|trait|fn|macro|type|constant|primitive|union|keyword"
_KIND_OR_NUMBER = re.compile(rf"^(?:(?:{_RUSTDOC_KINDS})\.|\d+[-_.](?=\D))")
_ROLES = frozenset(("", "index", "_index", "__init__", "mod", "main", "readme", "page", "src", "lib"))
"""A file with such a name stands for its folder, and a folder for its parent."""
_ALIKE_TYPES = (
    {"", "md", "mdx", "markdown", "rst", "txt", "adoc", "html", "htm"},
    {"js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx"},
    {"java", "kt", "scala"},
    {"c", "h", "cc", "cpp", "hpp"},
    {"yml", "yaml", "toml", "json"},
    {"py", "pyi"},
)
_TEST = re.compile(r"(?:\b|_)(?:tests?|specs?|testdata|fixtures?|bench\w*)(?:\b|_)|[a-z]Tests?\b")


def readings(path: str) -> list[tuple[str, str]]:
    """Its name, and the folders above that. `auth/index.html` is first of all `auth`, and then `index`."""
    *folders, last = _EXTENSION.sub("", path).rstrip("/").split("/")
    own = (_KIND_OR_NUMBER.sub("", last), "/".join(folders))
    if last.lower() in _ROLES:
        for at in reversed(range(len(folders))):
            if folders[at].lower() not in _ROLES:
                return [(folders[at], "/".join(folders[:at])), own]
    return [own]


def without_shared_folders(paths: list[str]) -> list[str]:
    """The folders that all paths lie in tell none apart. The last of them is kept, as it may be a name."""
    first, last = (path.split("/")[:-1] for path in (min(paths), max(paths)))
    shared = next((at for at, pair in enumerate(zip(first, last, strict=False)) if pair[0] != pair[1]), None)
    count = min(len(first), len(last)) if shared is None else shared
    start = sum(len(folder) + 1 for folder in first[: max(count - 1, 0)])
    return [path[start:] for path in paths]


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


def is_of_alike_type(one: str, other: str) -> bool:
    types = {_type_of(one), _type_of(other)}
    return len(types) == 1 or any(types <= alike for alike in _ALIKE_TYPES)


def type_likeness(guess: str, path: str) -> float:
    if _type_of(guess) == _type_of(path):
        return 1
    if path.endswith("/"):
        return 0.95 if _type_of(guess) in ("html", "htm") else 0.8
    return 0.95 if is_of_alike_type(guess, path) else 0.65


def _type_of(path: str) -> str:
    found = _EXTENSION.search(path)
    return found[1].lower() if found else ""
