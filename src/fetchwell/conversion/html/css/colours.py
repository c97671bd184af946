"""Compares CSS colours, however they are written.

`_NO_ALPHA` matches a colour that is wholly transparent, such as `#fff0` or `rgb(0 0 0 / 0%)`.
"""

from __future__ import annotations

from functools import lru_cache

from fetchwell.conversion.patterns import lazy_pattern

WHITE = "#fff"
_MAX_CHARS = 60
_MAX_DIFFERENCE = 6
"""Of 255 in each channel. Text that differs so little from its background cannot be read."""
_HEX = lazy_pattern(r"#(?:[0-9a-f]{3}){1,2}")
_BARE_HEX = lazy_pattern(r"[0-9a-f]{6}")
_NO_ALPHA = lazy_pattern(r"transparent|#\w{3}0|#\w{6}00|\w+\((?:[^,]+,[^,]+,[^,]+,|[^/]+/) ?0[.0%]* ?\)")


def colour(value: str) -> str:
    """Its shortest spelling. HTML's attributes may leave out the number sign."""
    return value and _shortest(value[:_MAX_CHARS])


@lru_cache(maxsize=512)
def _shortest(value: str) -> str:
    # It is slow to import, and many pages name no colour.
    from turbohtml.clean import minify_css_inline

    value = value.strip().lower()
    return minify_css_inline(f"color:{'#' * bool(_BARE_HEX.fullmatch(value))}{value}").partition(":")[2]


def is_transparent(value: str) -> bool:
    return _NO_ALPHA.fullmatch(value[:_MAX_CHARS]) is not None


def look_alike(first: str, second: str) -> bool:
    """For colours in their shortest spelling. One that is partly transparent shows on itself."""
    if not (_HEX.fullmatch(first) and _HEX.fullmatch(second)):
        return first == second and first.isalpha()
    pairs = zip(_channels(first), _channels(second), strict=True)
    return all(abs(one - other) <= _MAX_DIFFERENCE for one, other in pairs)


def _channels(code: str) -> bytes:
    return bytes.fromhex(code[1:] if len(code) > 4 else "".join(digit * 2 for digit in code[1:]))
