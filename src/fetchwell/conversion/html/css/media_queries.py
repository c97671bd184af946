"""Decides a sheet's conditions for one reader: a current browser, a wide screen and a light theme.

The patterns search a query that has no spaces. `_BOUND` matches `min-width:600px` or `width>=600px`, and
`_BOUND_BEFORE` matches `(600px<=width`. `_OTHER_READERS` matches a word that rules our reader out, such as
`print` or the `dark` of `prefers-color-scheme:dark`.
"""

from __future__ import annotations

from functools import lru_cache

from fetchwell.conversion.html.css.declarations import pixels
from fetchwell.conversion.patterns import lazy_pattern

SCREEN = {"width": 1280, "height": 720}
_MAX_CHARS = 500
_SIZE = r"(?:device-)?(width|height)"
_LENGTH = r"(\d{0,9}\.?\d{1,9}[a-z]{0,4})"
_BOUND = lazy_pattern(rf"(?:(min|max)-{_SIZE}:|{_SIZE}([<>])=?)(?:calc\()?{_LENGTH}")
_BOUND_BEFORE = lazy_pattern(rf"\({_LENGTH}([<>])=?{_SIZE}")
_OTHER_READERS = lazy_pattern(
    r"print|speech|aural|braille|handheld|projection|tty|tv|dark|:reduce|motion\)|portrait|coarse|active|more|less|resolution|ratio"
    r"|standalone|(?:hover|pointer|scripting):none|colors\)|\\|-ms-|-moz-"
)
_OTHER_BROWSERS = lazy_pattern(r"-ms-|-moz-|-o-|-webkit-touch|-apple-")
_ALTERNATIVES = lazy_pattern(r",|\bor\b")


def holds_on_wide_screen(queries: str | None) -> bool:
    return not queries or _any_holds(queries[:_MAX_CHARS])


@lru_cache(maxsize=512)
def _any_holds(queries: str) -> bool:
    """Sheets repeat a few queries many times."""
    return any(map(_holds, _ALTERNATIVES.split(queries.lower())))


def is_supported(condition: str) -> bool:
    """For `@supports`. Every feature is taken to be there, unless it belongs to another browser."""
    parts = _ALTERNATIVES.split(condition.lower())
    return any(_is_negated(part) == bool(_OTHER_BROWSERS.search(part)) for part in parts)


def _is_negated(condition: str) -> bool:
    return condition.lstrip("( \t\r\n").startswith("not")


def _holds(query: str) -> bool:
    query = "".join(query.split())
    bounds = [
        (limited or compared, limit == "min" or sign == ">", length)
        for limit, limited, compared, sign, length in _BOUND.findall(query)
    ]
    bounds += ((side, sign == "<", length) for length, sign, side in _BOUND_BEFORE.findall(query))
    holds = not _OTHER_READERS.search(query)
    for side, is_least, length in bounds:
        room = SCREEN[side] - (pixels(length) or 0)
        holds = holds and (room >= 0 if is_least else room <= 0)
    return holds != _is_negated(query)
