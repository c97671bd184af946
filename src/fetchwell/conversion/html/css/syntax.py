r"""Reads the text of selectors and declarations, as far as is needed to pass over those that do not matter.

The subject of a selector is its last part, which describes the matched element. The patterns match:

- `_NAME`: a class or an id, with any escapes, such as `.md\:flex` or `#top`.
- `_KEY`: one selector in a text where a comma ends each selector and a brace ends each rule. It captures the
  subject's first class or id, or else its tag, and the ending: `nav li.item.open,` gives `.item` and `,`.
- `_SELECTOR`: one selector of a list, passing over commas in brackets: `a:is(b, c), d` has two.
- `_ARGUMENTS`: a pair of brackets and what they hold, such as `(.open)` or `[type=text]`.
- `_LAST_COMPOUND`: a whole selector, of which it captures the subject: `nav > li.item` gives `li.item`.
- `VARIABLE`: `var(--gap)` or `var(--gap, calc(1px + 2px))`. It captures the name and the fallback.
- `_ESCAPE`: any escape, such as `\:` or `\31`. `_ESCAPED_LETTER` is one for a letter, as in `n\6f ne`.
"""

from __future__ import annotations

import re
import sys
from collections import defaultdict
from string import ascii_lowercase, ascii_uppercase, whitespace

from turbohtml import Element

from fetchwell.conversion.patterns import lazy_pattern

_LETTERS = r"(?:[\w\-\x80-\U0010ffff]++|\\[0-9a-fA-F]{1,6} ?|\\[^}])"
_NAME = lazy_pattern(rf"[.#]{_LETTERS}++")
_KEY = lazy_pattern(
    rf"(?:[^,}}\s>+~\\]*+(?:\\[^}}]\w*+(?:(?<=\d) )?[^,}}\s>+~\\]*+)*+[\s>+~]++(?![,}}]))*+"
    rf"(?:[\w-]*+(?=[.#]))?([.#]?{_LETTERS}*+)[^,}}]*+([,}}])"
)
_SELECTOR = lazy_pattern(
    r"(?:[^,(\[\\]++|\\.|\[[^\[\]]*+\]|\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\))++"
)
_ARGUMENTS = lazy_pattern(
    r"\((?<!\\\()(?:[^()}]++|\((?:[^()}]++|\([^()}]*+\))*+\))*+\)|\[(?<!\\\[)[^\[\]}]*+\]"
)
_LAST_COMPOUND = lazy_pattern(r"(?:((?:[^\s>+~\\]++|\\[0-9a-fA-F]{1,6} ?|\\.)++)[\s>+~]*+)*+")
_ESCAPED_LETTER = lazy_pattern(r"\\(?:(0{0,4}[4-7][0-9a-fA-F])(?![0-9a-fA-F])|([g-zG-Z]))")
_ESCAPE = lazy_pattern(r"\\(?:([0-9a-fA-F]{1,6})\s?|(.))")
VARIABLE = lazy_pattern(r"var\(\s*+(--[\w-]++)\s*+(?:,((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+))?\)")
_LOWER = bytes.maketrans(ascii_uppercase.encode(), ascii_lowercase.encode())
_SPACES = whitespace.encode()


def minified(declarations: str) -> str:
    """In lower case and without spaces or escapes, so that a search needs to know only one spelling."""
    declarations = _ESCAPED_LETTER.sub(_character, declarations) if "\\" in declarations else declarations
    return declarations.encode("ascii", "ignore").translate(_LOWER, _SPACES).decode()


def unescaped(css: str) -> str:
    return _ESCAPE.sub(_character, css) if "\\" in css else css


def _character(escape: re.Match[str]) -> str:
    character = escape[2] or chr(min(int(escape[1], 16), sys.maxunicode))
    # A brace would pass for the end of a rule.
    return "" if character in "{}" else character


def split_selectors(selectors: str) -> list[str]:
    if "," not in selectors:
        return [selectors]
    return _SELECTOR.findall(selectors) if "(" in selectors or "[" in selectors else selectors.split(",")


def without_arguments(selector: str) -> str:
    """A bar stands for whatever was in brackets."""
    return _ARGUMENTS.sub("|", selector) if "(" in selector or "[" in selector else selector


def names_in(selector: str) -> list[str]:
    """The classes and ids that a selector cannot match without, each with its dot or number sign."""
    names = _NAME.findall(without_arguments(selector))
    return list(map(unescaped, names)) if "\\" in selector else names


def subject_of(selector: str) -> str:
    """The last part of a selector, which describes the matched element itself."""
    match = _LAST_COMPOUND.match(without_arguments(selector))
    return (match and match[1]) or ""


def subject_keys(selectors: dict[int, str]) -> dict[str, list[int]]:
    """Each rule, given with its selectors, under keys of which an element that it matches must have one.

    A key is a class, an id or a tag of a selector's subject. It is empty where the subject has none.
    """
    indices: defaultdict[str, list[int]] = defaultdict(list)
    rules, index = list(selectors), 0
    for key, end in _KEY.findall(without_arguments("}".join([*selectors.values(), ""]))):
        indices[key].append(rules[index])
        index += end == "}"
    for key in [key for key in indices if "\\" in key or (key[:1].isalpha() and not key.islower())]:
        indices[unescaped(key) if "\\" in key else key.lower()] += indices.pop(key)
    return indices


def keys_of(element: Element) -> set[str]:
    """The keys under which `subject_keys` puts the rules that may match an element."""
    names = [f".{name}" for name in (element.attr("class") or "").split()]
    return {*names, f"#{element.attr('id')}", element.tag.lower(), ""}
