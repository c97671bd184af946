"""Hides a credential in a reply that repeats it, as error pages, redirects and links can.

Each byte of a secret becomes an asterisk. The length stays, so the offsets inside a file stay right.
"""

from __future__ import annotations

import base64
import binascii
import contextlib
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from html.entities import html5
from urllib.parse import unquote

from fetchwell.core.body import Body
from fetchwell.core.document import Document
from fetchwell.policy.credentials import Credential

_SHORTEST_VALUE = 6
"""A header's value that is shorter, such as a version number, is hidden only after the header's name."""
_SHORTEST_PART = 12
"""A shorter password or cookie could be an ordinary word, and hiding that would change the page."""
_SHORTEST_KEY_AS_USER = 20
_OPENING_CHARS = 10
# Highlighters put tags inside a token, and UTF-16 puts a zero beside each character.
_GAP = rb"(?:\x00|<[^<>]{1,200}>)*?"


def masked(reply: Body, credentials: Iterable[Credential]) -> Body:
    forms = [form for credential in credentials for form in _forms(credential)]
    headers = {name: _hidden_in_text(value, forms) for name, value in reply.headers.items()}
    return replace(reply, headers=headers, content=_hidden(reply.content, forms, len))


def masked_document(document: Document, credentials: Iterable[Credential]) -> Document:
    """For the text of a PDF or an Office file, which was compressed while the reply was masked."""
    forms = [form for credential in credentials for form in _forms(credential)]
    hide = partial(_hidden_in_text, forms=forms)
    return replace(
        document,
        markdown=hide(document.markdown),
        blocks=[
            block._replace(title=title, anchors=()) if (title := hide(block.title)) != block.title else block
            for block in document.blocks
        ],
        title=hide(document.title),
        metadata={name: hide(value) for name, value in document.metadata.items()},
        notes=tuple(replace(note, quote=hide(note.quote)) for note in document.notes),
        left_out_quote=hide(document.left_out_quote),
    )


def _hidden_in_text(text: str, forms: Sequence[tuple[str, bool]]) -> str:
    content = text.encode(errors="replace")
    hidden = _hidden(content, forms, lambda secret: len(secret.decode(errors="replace")))
    return text if hidden == content else hidden.decode(errors="replace")


def _hidden(content: bytes, forms: Sequence[tuple[str, bool]], length: Callable[[bytes], int]) -> bytes:
    for form, is_plain in forms:
        # Capitals do not disguise a long secret. A short one could be a word of the page in other capitals.
        flags = re.IGNORECASE if is_plain and len(form) >= _SHORTEST_PART else re.NOFLAG
        # The pattern for a whole token of 1,500 characters takes half a second to compile.
        if _pattern(form[:_OPENING_CHARS], is_plain, flags).search(content):
            content = _pattern(form, is_plain, flags).sub(lambda found: b"*" * length(found[0]), content)
    return content


def _forms(credential: Credential) -> Iterator[tuple[str, bool]]:
    """Each text to hide, and whether it is a secret itself and not its encoding."""
    for secret in sorted(set(_secrets(credential)), key=len, reverse=True):
        yield secret, True
        if len(secret) >= _SHORTEST_PART:
            yield from ((form, False) for form in (secret.encode().hex(), *_in_base64(secret.encode())))


@lru_cache(maxsize=1024)
def _pattern(form: str, is_plain: bool, flags: re.RegexFlag) -> re.Pattern[bytes]:
    if is_plain:
        return re.compile(_GAP.join(map(_spellings, form)), flags)
    # Literal letters make the search several times as fast.
    return re.compile(b"".join(each.encode() if each.isalnum() else _spellings(each) for each in form))


def _secrets(credential: Credential) -> Iterator[str]:
    """The value, and each part of it that would be enough on its own."""
    value = credential.value
    yield value if len(value) >= _SHORTEST_VALUE else f"{credential.header.title()}: {value}"
    scheme, _, token = value.partition(" ")
    parts = [] if credential.header == "cookie" else [token.strip()]
    if scheme.lower() == "basic":
        with contextlib.suppress(binascii.Error, ValueError):
            pair = base64.b64decode(token).decode()
            yield from (form for form in (token.rstrip("="), pair) if len(form) >= _SHORTEST_VALUE)
            user, _, password = pair.partition(":")
            parts = [password, user] if len(user) >= _SHORTEST_KEY_AS_USER and "@" not in user else [password]
    else:
        parts += (field.partition("=")[2].strip(' "') for field in re.split("[;,]", value))
    yield from (form for part in parts for form in (part, unquote(part)) if len(form) >= _SHORTEST_PART)


@lru_cache(maxsize=256)
def _spellings(character: str) -> bytes:
    """A pattern for one character as it is, and as URLs, HTML, JSON and Markdown escape it."""
    code, encoded = ord(character), character.encode()
    forms = [
        re.escape(encoded),
        b"".join(b"%%(?:25)?(?i:%02x)" % byte for byte in encoded),
        rb"&(?:amp;)?#(?i:0*%d|x0*%x);?" % (code, code),
        rb"\\(?i:u%04x|x%02x)" % (code, code),
    ]
    if not (character.isascii() and character.isalnum()):
        forms.append(rb"\\" + re.escape(encoded))
        forms += (
            b"&" + name.encode() for name, text in html5.items() if text == character and name[-1] == ";"
        )
        forms += [rb"\+"] * (character == " ") + [rb"\x%02x" % code] * (code < 256)
    return b"(?:%s)" % b"|".join(forms)


def _in_base64(secret: bytes) -> set[str]:
    """Inside a longer text a secret has three encodings, by where it starts, in each of two alphabets."""
    whole_groups = [secret[skipped : skipped + (len(secret) - skipped) // 3 * 3] for skipped in range(3)]
    return {
        encode(part).decode()
        for part in whole_groups
        for encode in (base64.b64encode, base64.urlsafe_b64encode)
    }
