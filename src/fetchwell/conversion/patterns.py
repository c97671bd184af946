"""Regular expressions that are compiled on first use.

Conversion has over a hundred, and most pages need only a few. Compiling them all as their modules are
imported takes longer than converting a page, and a command would pay that each time that it starts.
"""

from __future__ import annotations

import re
from typing import cast


class _LazyPattern:
    def __init__(self, pattern: str, flags: int) -> None:
        self._arguments = pattern, flags

    def __getattr__(self, name: str) -> object:
        """Python calls this only for what the object lacks, so each method is looked up once."""
        found = self.__dict__[name] = getattr(re.compile(*self._arguments), name)
        return found


def lazy_pattern(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Has the methods of a compiled pattern, but cannot be passed to functions such as `re.search`."""
    return cast("re.Pattern[str]", _LazyPattern(pattern, flags))
