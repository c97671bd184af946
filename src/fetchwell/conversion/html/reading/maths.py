"""Formulas, as TeX between dollar signs, from whatever source the page's renderer left behind."""

from __future__ import annotations

import json
from contextlib import suppress
from itertools import islice
from urllib.parse import unquote, unquote_plus

from turbohtml import Element, parse

from fetchwell.conversion.html.reading.code_text import remove_unseen
from fetchwell.conversion.html.reading.formula_trees import tex_of
from fetchwell.conversion.html.reading.neighbours import char_before, is_in_sentence, text_after
from fetchwell.conversion.html.reading.reader import Reader, Rule
from fetchwell.conversion.patterns import lazy_pattern
from fetchwell.conversion.writing.escape import one_line

_DELIMITED = lazy_pattern(r"\\\((.*)\\\)|\\\[(.*)\\\]|\$\$(.*)\$\$|\$(.*)\$|(\\begin\{.*\})")
_SOURCE_ATTRIBUTES = (
    "data-math", "data-latex", "data-tex", "data-formula", "data-expr", "data-equation",
    "data-equation-content", "data-katex",
)  # fmt: skip
_COMMENT = lazy_pattern(r"(?<![\\\d])%[^\n%]*(?=\n)")
_SUBSTACK = lazy_pattern(r'"persistentExpression":("(?:[^"\\]|\\.)*")')
_MAX_NAME_CHARS = 300
_BARE = (
    ".math-inline, .math-display, .katex-eq, .katex-error, .wp-katex-eq, .MathJax_Preview, tex-math, "
    "math-field"
)
_TEX_AS_DESCRIPTION = lazy_pattern(
    r"\$\$?([^$]+)\$\$?|(\{\\(?:display|text)style .*|[^\\]{0,40}\\[a-z]{2,}[{_^].*)"
)
_TEX_IN_ADDRESS = lazy_pattern(
    r"(?://latex\.[^?]{1,60}\.(?:latex|image)|/m(?:ime|ath)tex\.cgi)\?(.+)"
    r"|/(?:latex\.php\?latex|math\?math|equation\?tex|chart\?cht=tx&chl)=([^&]+)"
)
_OVERLINED = lazy_pattern(r"(?![A-Z]?[a-z]{4})(?:[^\W_]|[-+−·*/.]| ?[-+−·] ?){1,20}")
_DISPLAYED = ".katex-display, .math-block, .math-display, mjx-container[display=true], .MathJax_Display"


def formula(reader: Reader, element: Element) -> None:
    """For MathML, and for the wrappers of KaTeX, MathJax, Sphinx and MediaWiki."""
    display = element.tag == "div" or element.closest(_DISPLAYED) is not None
    mathml = element if element.tag.rpartition(":")[2] == "math" else element.select_one("math")
    annotation = element.select_one("annotation[encoding*='tex' i]")
    source = annotation.text if annotation else _declared_source(element)
    if mathml is not None:
        remove_unseen(reader, mathml)
        source = source or mathml.attr("alttext") or tex_of(mathml)
        add_formula(reader, element, source, mathml.attr("display") == "block")
    elif match := _DELIMITED.fullmatch(_without_comments(source or _written(element))):
        add_formula(reader, element, match[match.lastindex or 0], match.lastindex in (2, 3, 5))
    elif source:
        add_formula(reader, element, source, display)
    elif element.tag == "mjx-container" or (element.has_class("katex") and element.select_one(".katex-html")):
        add_formula(reader, element, tex_of(element), display)
    elif picture := element if element.tag == "img" else element.select_one("img[alt]"):
        add_formula(reader, element, picture.attr("alt") or "", display)
    elif element.matches(_BARE) and not element.select_one("*"):
        add_formula(reader, element, element.text, display)
    elif not element.text.strip() and (name := element.attr("aria-label") or element.attr("title")):
        add_formula(reader, element, name[:_MAX_NAME_CHARS], display)
    elif element.tag == "div":
        reader.read_block(element)
    else:
        reader.read_inline(element)


def if_it_has_source(rule: Rule) -> Rule:
    def read(reader: Reader, element: Element) -> None:
        is_written = next(element.stripped_strings, "").startswith(("\\(", "\\[", "$$")) and len(element) == 1
        (formula if is_written or any(map(element.attr, _SOURCE_ATTRIBUTES)) else rule)(reader, element)

    return read


def _written(element: Element) -> str:
    return (element.attr("alt") or "") if element.tag == "img" else element.text


def _without_comments(tex: str) -> str:
    """On one line, a comment would swallow the rest of the formula."""
    return one_line(_COMMENT.sub("", tex) if "%" in tex else tex)


def preview(reader: Reader, element: Element) -> None:
    """MathJax 2 shows this until it has drawn the formula. Without the script, it is all that is left."""
    if not element.matches(":has(+ script, + [class*=MathJax], + [class*=MJX])"):
        formula(reader, element)


def _declared_source(element: Element) -> str:
    """Editors keep the TeX in an attribute, on the formula or on a wrapper that holds nothing else."""
    holders = [element, *element.select(":scope > mjx-math, :scope > svg > g > g")[:1]]
    for wrapper in islice(element.ancestors, 3):
        if not isinstance(wrapper, Element) or sum(map(bool, islice(wrapper, 4))) > 3:
            break
        holders.append(wrapper)
    if element.has_class("ql-formula"):
        return element.attr("data-value") or ""
    if element.has_class("latex-rendered") and (match := _SUBSTACK.search(element.attr("data-attrs") or "")):
        with suppress(ValueError):
            return str(json.loads(match[1]))
    sources = (holder.attr(name) for holder in holders for name in _SOURCE_ATTRIBUTES)
    return next(filter(None, sources), "")


def typeset(reader: Reader, element: Element) -> None:
    """MathJax 2's drawing. The script after it has the TeX, unless the page was saved without scripts."""
    following = next((node for node in islice(element.next_siblings, 2) if isinstance(node, Element)), None)
    if following is not None and following.tag == "script":
        return
    holder = element if element.attr("data-mathml") else element.select_one("[data-mathml]")
    if mathml := element.select_one("math") or (
        holder and parse(holder.attr("data-mathml") or "").find("math")
    ):
        add_formula(reader, element, tex_of(mathml), element.tag == "div")
    else:
        remove_unseen(reader, element)
        add_formula(reader, element, element.text, element.tag == "div")


def read_if_formula(reader: Reader, picture: Element, address: str, description: str) -> bool:
    """Reads a picture whose description, or whose address at a service, is TeX. False for any other."""
    if "?" in address and (match := _TEX_IN_ADDRESS.search(address)):
        tex = unquote(match[1] or "").replace("&space;", " ") or unquote_plus(match[2] or "")
    elif match := _TEX_AS_DESCRIPTION.fullmatch(description):
        tex = match[1] or match[2]
    else:
        return False
    add_formula(reader, picture, tex, False)
    return True


def script(reader: Reader, element: Element) -> None:
    """MathJax 2 keeps its TeX in scripts. No other script is for reading."""
    kind = element.attr("type")
    if kind and kind.startswith("math/tex"):
        add_formula(reader, element, element.text, "display" in kind)


def overlined(rule: Rule, only_in_sentence: bool = False) -> Rule:
    """The line marks a repeating decimal, a mean or a negated signal. Over a word it is a decoration."""

    def read(reader: Reader, element: Element) -> None:
        before = char_before(reader)
        if before == "√":
            radicand(reader, element)
            return
        is_sign = _OVERLINED.fullmatch(element.text) and not reader.inline.in_link
        is_plain = element not in reader.ancestors_of_hidden and not element.select_one("a, sub, sup")
        if is_sign and is_plain and (not only_in_sentence or before or is_in_sentence(reader, element)):
            add_formula(reader, element, f"\\overline{{{element.text}}}", False)
        else:
            rule(reader, element)

    return read


def radicand(reader: Reader, element: Element) -> None:
    """Brackets stand for the line that shows how far a root reaches."""
    is_clear = (element.text.isdecimal() or len(element.text) < 2) and not text_after(element)[:1].isalnum()
    reader.inline.parts.extend("" if is_clear else "(")
    reader.read_inline(element)
    reader.inline.parts.extend("" if is_clear else ")")


def add_formula(reader: Reader, element: Element, tex: str, display: bool) -> None:
    if element.tag == "div":
        reader.end_piece()
    reader.note_anchors(element)
    if tex := _without_comments(tex):
        dollars = "$$" if display else "$"
        reader.inline.add_verbatim(f"{dollars}{tex}{dollars}", tex)
    if element.tag == "div":
        reader.end_piece()
