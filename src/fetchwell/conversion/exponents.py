"""The rule for writing an exponent that PDFs and Office files share."""

from __future__ import annotations

import re

# A dash between two numbers is left out, because that is nearly always a range of citations.
_OPERATOR = re.compile(r"[\w)] ?[+−/=×*] ?[\w(]|[^\W\d] ?[-–] ?\w|\d[-–][^\W\d]")
_EXPONENT = re.compile(r"(?!(?:st|nd|rd|th|TM)\b)[\w+−–(-]")


def has_operator(exponent: str) -> bool:
    """Such an exponent needs braces to show where it ends."""
    return bool(_OPERATOR.search(exponent))


def exponent_marks(raised: str, following: str = "") -> tuple[str, str]:
    """What goes before and after raised text. An ordinal's ending or a sign such as ® needs nothing."""
    if not _EXPONENT.match(raised):
        return "", ""
    return ("^{", "}") if has_operator(raised) or following[:1].isalnum() else ("^", "")
