"""Recognises a name that is spelt as code, finds it in a text, and finds names that are spelt like it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from fetchwell.core.budget import spend
from fetchwell.core.document import Document
from fetchwell.core.markup import without_link_targets

_TOKEN = re.compile(r"[$@]?(?!\d)\w++(?:(?:\.|::|-)\w++)*+(?:\(\))?", re.ASCII)
_SPELT_AS_CODE = re.compile(r"\w\w\.[A-Za-z]|\.[A-Za-z]{2}|::|_|[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}|\(\)")
_QUALIFIER = re.compile(r"\.|::")
_HYPHENATED = re.compile(r"-{0,2}[A-Za-z]\w*+(?:-\w++)++|--[A-Za-z]\w++", re.ASCII)
TYPE_ARGUMENTS = re.compile(r"(?:::)?<[^()]*>")
_OTHER_QUALIFIER = re.compile(r"(?<=\w)(?:#|->)(?=\w)")
# A compiler's -D joins on to the name that it defines.
_IN_WORD = re.compile(r"(?:(?<!-)D|[^\W_D])_?\Z", re.ASCII)
# Emphasis, invisible characters, and the end of a line inside a word.
_INTERRUPTION = re.compile(r"[`*\u00ad\u200b-\u200d\u2060]|[-\u2010]\r?\n[ \t]*|(?<=_)\r?\n[ \t]*")
_NOT_A_LETTER = re.compile(r"[\W_]+")
_LONGEST_NAME = 200
_NEAREST = 5
_LEAST_LIKENESS = 0.55
_MOST_COMPARED = 20_000


def bare(token: str) -> str:
    """Without the quotation marks and punctuation that a sentence puts around it."""
    return token.strip().rstrip("?.,;").strip("`'\"")


def is_name(token: str) -> bool:
    """Whether it is one token that is dotted, or has `::`, `_`, camelCase or `()`."""
    return len(token) <= _LONGEST_NAME and bool(_TOKEN.fullmatch(token) and _SPELT_AS_CODE.search(token))


def is_hyphenated(token: str) -> bool:
    """Whether it is spelt as a flag or a setting is. So are some English words, so it is no sure name."""
    return len(token) <= _LONGEST_NAME and bool(_HYPHENATED.fullmatch(token))


def as_listed(token: str) -> str:
    """As a manual would list it: without a flag's value or type arguments, and with `#` or `->` as a dot."""
    name = bare(token)
    if len(name) <= _LONGEST_NAME and not name.startswith("<"):
        name = _OTHER_QUALIFIER.sub(".", TYPE_ARGUMENTS.sub("", name))
    # Rust writes a macro's name with an exclamation mark.
    return name.partition("=")[0] if name.startswith("-") and " " not in name else name.removesuffix("!")


def parts_of(name: str) -> list[str]:
    """A manual may leave out the `$` or `@` with which a name is used."""
    return _QUALIFIER.split(name.lstrip("$@").removesuffix("()"))


def as_read(text: str) -> str:
    """With each name in one piece, wherever markup or typesetting divided it."""
    return _INTERRUPTION.sub("", without_link_targets(text))


def mentions(name: str, text: str) -> Iterator[int]:
    """The offsets at which the whole name stands, in any case, and whatever Markdown puts inside it."""
    spelt = (
        re.escape(part).replace("_", r"\\?_").replace(r"\-", "[-\u2010\u2011]") for part in parts_of(name)
    )
    for match in re.finditer(r"[`*]*(?:\.|::|#|->)[`*]*".join(spelt) + r"(?!\\?_?[^\W_])", text, re.I | re.A):
        spend()
        if not _IN_WORD.search(text, max(match.start() - 2, 0), match.start()):
            yield match.start()


def nearest_names(name: str, documents: Iterable[Document]) -> list[str]:
    import difflib

    names: dict[str, str] = {}
    letters = _letters(name)
    for document in documents:
        spend()
        anchors = (section.anchor for section in document.outline)
        tokens = dict.fromkeys([*_TOKEN.findall(without_link_targets(document.markdown)), *anchors])
        for token in tokens:
            if is_name(token) or _letters(token) == letters:
                names.setdefault(token.lower().removesuffix("()"), token)
    wanted = name.lower().removesuffix("()")
    # Comparing is slow, so it is kept for the names that share three letters in a row with this one.
    last = parts_of(wanted)[-1]
    shares = re.compile("|".join(re.escape(last[at : at + 3]) for at in range(max(len(last) - 2, 1))))
    likely = list(islice(filter(shares.search, names), _MOST_COMPARED))
    # The same words joined in another way come first, and then the same member of another owner.
    nearest = [each for each in names if _letters(each) == letters]
    nearest += [each for each in likely if parts_of(each)[-1] == last][: _NEAREST // 2]
    nearest += difflib.get_close_matches(wanted, likely, _NEAREST, _LEAST_LIKENESS)
    return [names[each] for each in dict.fromkeys(nearest)][:_NEAREST]


def _letters(name: str) -> str:
    return _NOT_A_LETTER.sub("", name.lower())
