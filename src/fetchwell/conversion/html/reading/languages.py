"""The language of a block of code, from the attributes that highlighters give it."""

from __future__ import annotations

import re
from itertools import islice

from turbohtml import Element

from fetchwell.conversion.patterns import lazy_pattern

_LANGUAGE_CLASS = lazy_pattern(
    r"(?:^|\s)(?:language-|lang-|lang:|highlight-(?:source-|text-)?|brush: ?|sourceCode |src src-"
    r"|mw-highlight-lang-|enlighter-l-|hl-(?=ipython))([\w+#.-]+)"
)
_ATTRIBUTES = (
    "data-language", "data-lang", "data-code-language", "data-code-lang", "data-enlighter-language",
    "data-tagsearch-lang", "data-mode-id", "data-highlight-language", "data-syntax", "language", "syntax",
)  # fmt: skip
_LANGUAGE_NAME = lazy_pattern(r"[\w+#.-]{1,30}", re.ASCII)
_HUMAN_LANGUAGE = lazy_pattern(r"(?:en|de|fr|es|it|pt|nl|ru|ja|ko|zh)(?:-\w{2,4})?")
"""A wrapper gives the language of its prose in the same attributes and classes."""
_NO_LANGUAGE = frozenset(
    (
        "default",
        "none",
        "plain",
        "plaintext",
        "text",
        "undefined",
        "auto",
        "rouge",
        "wrap",
        "generic",
        "fallback",
    )
)
WELL_KNOWN = frozenset((
    "bash", "c", "cpp", "csharp", "css", "go", "haskell", "html", "java", "javascript", "js", "json",
    "kotlin", "mermaid", "perl", "php", "python", "r", "ruby", "rust", "sh", "shell", "sql", "swift", "toml",
    "ts", "typescript", "xml", "yaml", "clojure", "dart", "diff", "dockerfile", "elixir", "erlang", "graphql",
    "groovy", "ini", "jsx", "julia", "lisp", "lua", "makefile", "matlab", "nginx", "objectivec", "ocaml",
    "powershell", "py", "scala", "scss", "tsx", "yml", "zig", "zsh",
))  # fmt: skip
_MAX_CLASS_CHARS = 500


def language_of(block: Element) -> str:
    """Highlighters name it on the block, on the `code` inside, or on a wrapper."""
    inner = block.select_one("code, .ql-code-block")
    for element in (inner, block, *islice(block.ancestors, 7)):
        if not isinstance(element, Element):
            continue
        near = element in (inner, block)
        if not near and element.tag in ("body", "html", "main", "article", "section"):
            break
        if not element.attrs:
            continue
        names = (element.attr("class") or "")[:_MAX_CLASS_CHARS]
        if "syntaxhighlighter-pre" in names:
            names = (element.attr("data-syntaxhighlighter-params") or "")[:_MAX_CLASS_CHARS]
        name = next(filter(None, map(element.attr, _ATTRIBUTES)), "")
        if not name and (match := _LANGUAGE_CLASS.search(names)):
            name = match[1]
        if not name and (near or "highlight" in names):
            name = (
                next((word for word in (*names.split(), element.attr("lang")) if word in WELL_KNOWN), "")
                or ""
            )
        if _LANGUAGE_NAME.fullmatch(name) and not _HUMAN_LANGUAGE.fullmatch(name):
            return "" if name.lower() in _NO_LANGUAGE else name.lower()
    line = block.select_one(".line[lang]") if inner else None
    return name if line and (name := line.attr("lang") or "") in WELL_KNOWN else ""
