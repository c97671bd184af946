"""What the markup means: the rule for an element, by its classes or else by its tag."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from turbohtml import Element

from fetchwell.conversion.html.normalising import gutters
from fetchwell.conversion.html.normalising.admonitions import ADMONITIONS
from fetchwell.conversion.html.normalising.tabs import LABEL_CLASS, TAB_GROUPS
from fetchwell.conversion.html.reading import (
    boilerplate,
    code,
    code_boxes,
    controls,
    div_tables,
    icons,
    links,
    lists,
    maths,
    phrasing,
    pictures,
    prices,
    structure,
    superscripts,
    tables,
)
from fetchwell.conversion.html.reading.reader import Reader, Rule
from fetchwell.conversion.html.styling import effects
from fetchwell.conversion.html.styling.visibility import HIDDEN
from fetchwell.conversion.patterns import lazy_pattern


def _by_each_name(rows: dict[str, Rule]) -> dict[str, Rule]:
    return {name: rule for names, rule in rows.items() for name in names.split()}


def _where(selector: str, rule: Rule) -> Rule:
    """For a class that other sites use for other things: the rule holds only where the selector matches."""

    def read(reader: Reader, element: Element) -> None:
        (rule if element.matches(selector) else rule_for(element.tag, ""))(reader, element)

    return read


def _gutter(reader: Reader, element: Element) -> None:
    is_gutter = gutters.holds_only_numbers(element)
    (phrasing.skip_but_anchors if is_gutter else rule_for(element.tag, ""))(reader, element)


def _permalink(reader: Reader, element: Element) -> None:
    """Some themes give this class to a link around the whole title."""
    is_sign = len(element.text.strip()) < 2 or not reader.title or bool(reader.inline.parts)
    (links.permalink if is_sign else links.link)(reader, element)


def _former_price(rule: Rule) -> Rule:
    """Shops strike these out, so the name stands in for a style sheet that we do not have."""

    def read(reader: Reader, element: Element) -> None:
        (phrasing.struck(rule) if prices.may_be_struck(reader, element) else rule)(reader, element)

    return read


def _text_area(reader: Reader, element: Element) -> None:
    """A box for typing in is read only if it cannot be typed in, or if an editor is to show its code."""
    names = f"{element.attr('class')} {element.attr('id')}".lower()
    if element.matches("[readonly], [disabled]") or ("code" in names and "\n" in element.text.strip()):
        code.read_code(reader, element)


_BY_TAG = _by_each_name(
    {
        "address article aside body center details dialog div dl fieldset figcaption figure footer form "
        "header hgroup hr legend main nav p search section tbody tfoot thead summary": Reader.read_block,
        "canvas caption datalist head link meta noembed noframes noscript rp rt select source style template "
        "title defs desc metadata symbol clipPath mask pattern": phrasing.skip,
        "h1 h2 h3 h4 h5 h6": structure.heading,
        "ul ol menu dir": lists.item_list,
        "li": lists.item,
        "dt": structure.term,
        "dd": structure.definition_body,
        "blockquote": structure.quotation,
        "pre xmp listing plaintext": code.read_code,
        "textarea": _text_area,
        " ".join(TAB_GROUPS): Reader.read_block,
        "table": tables.table,
        "tr": tables.row,
        "td th": tables.cell,
        "a": links.link,
        "img amp-img": pictures.image,
        "iframe frame video audio embed object lite-youtube lite-vimeo mux-player amp-youtube amp-iframe "
        "amp-video amp-audio": pictures.embed,
        "svg": pictures.drawing,
        "tspan": pictures.text_span,
        "br": phrasing.line_break,
        "b strong": phrasing.emphasis("**"),
        "i em": phrasing.emphasis("*"),
        "del s strike": phrasing.struck(Reader.read_inline),
        "code samp tt": phrasing.inline_code,
        "kbd": phrasing.keys,
        "button clipboard-copy": controls.button,
        "label text foreignObject": phrasing.spaced,
        "span time small": phrasing.span,
        "q": phrasing.quoted,
        "sup": superscripts.shifted("^", Reader.read_inline),
        "sub": superscripts.shifted("_", Reader.read_inline),
        "input": phrasing.checkbox,
        "math mml:math m:math mjx-container math-renderer d-math tex-math math-field": maths.formula,
        "script": maths.script,
    }
)

_ICONS = ("i", "span", "svg")
# `tag.class`, or `.class` for any tag. An ARIA role counts as the class `role-NAME`.
_BY_CLASS = _by_each_name(
    {
        f".{HIDDEN}": tables.hidden_element,
        "i.material-icons span.material-icons span.material-symbols-outlined "
        "span.material-icons-outlined span.material-symbols-rounded": phrasing.skip,
        # Controls that generators put beside headings, signatures and code.
        ".mw-editsection .mw-cite-backlink .viewcode-link a.test-arrow summary.hideme .fn-bracket .copybtn "
        "div.ttc div.crayon-plain-wrap div.CodeMirror-measure div.cm-gutters div.margin-view-overlays "
        "div.urvanov-syntax-highlighter-plain-wrap div.enlighter-raw": phrasing.skip_but_anchors,
        "button.copy button.copy-button button.copyButton button.md-clipboard": controls.copy_button,
        "span.backrefs": _where(":has(> [role=doc-backlink])", phrasing.skip_but_anchors),
        "div.tools": _where(".dp-highlighter *", phrasing.skip_but_anchors),
        "span.num": _where(".frac > *, .sfrac *", superscripts.numerator),
        "span.numerator": _where(":has(+ .denominator)", superscripts.numerator),
        "span.denominator": _where(".numerator + *", superscripts.denominator),
        "span.frac span.fraction": prices.if_it_holds_cents(superscripts.fraction),
        "span.template-chem2-su": superscripts.stacked,
        "span.anchor span.permalink": controls.anchor_sign,
        ".MathJax_Preview": maths.preview,
        "span.den": _where(".frac > *, .sfrac *", superscripts.denominator),
        "img.emoji img.wp-smiley": pictures.emoji,
        "a.src a.srclink": _where("[href*='src/']", phrasing.skip_but_anchors),
        "a.tooltip": _where("[data-notable-ty], .example-wrap > *", phrasing.skip_but_anchors),
        "span.rightside span.out-of-band": _where(":has(.src, .srclink, .since)", phrasing.skip_but_anchors),
        "span.a-text-price": _where("[data-a-strike=true]", phrasing.struck(phrasing.span)),
        "span.lang": _where(":has(+ pre)", phrasing.skip_but_anchors),
        " ".join(f"{tag}.{name}" for name in gutters.GUTTERS for tag in ("td", "pre", "div")): _gutter,
        "td.urvanov-syntax-highlighter-nums": _gutter,
        "a.headerlink a.hash-link a.sl-anchor-link a.copiable-link": _permalink,
        "dt.sig h2.code-header h3.code-header h4.code-header span.structfield div.memproto "
        "div.method-heading div.member-signature div.tsd-signature li.tsd-signature": structure.signature,
        "code.tsd-tag": phrasing.spaced,
        "div.opblock-summary": structure.term,
        "p.src": _where(".top > *, .methods > *", structure.signature),
        ".item-info div.docblock div.impl-items div.memdoc div.method-description "
        "div.tsd-description li.tsd-description": structure.body_if_defined,
        "div.doc": _where("p.src + *", structure.body_if_defined),
        "div.role-heading span.role-heading p.role-heading": structure.heading,
        "span.where span.notable span.role-p span.role-paragraph": Reader.read_block,
        "div.role-list span.role-list section.role-list": lists.item_list,
        "div.role-listitem span.role-listitem p.role-listitem": lists.item,
        "li.checked": _where(".inline-task-list > *", lists.task(done=True)),
        "div.checkbox-on": _where(".to-do-list > li > *", lists.task(done=True)),
        "div.checkbox-off": _where(".to-do-list > li > *", lists.task(done=False)),
        "span.ltx_tag_item": _where(".ltx_itemize > li > *", phrasing.skip),
        " ".join(f"{tag}.{name}" for name in icons.CROSSES for tag in _ICONS): icons.beside_text(
            "✗", "li, td, [role$=cell]"
        ),
        " ".join(f"{tag}.{name}" for name in icons.TICKS for tag in _ICONS): icons.beside_text(
            "✓", "td, [role$=cell]"
        ),
        ".role-table .role-grid .role-treegrid": div_tables.declared_table,
        ".role-row": tables.row,
        ".role-cell .role-gridcell .role-columnheader .role-rowheader": tables.cell,
        " ".join(ADMONITIONS): structure.admonition,
        "p.admonition-title p.markdown-alert-title p.custom-block-title p.starlight-aside__title "
        "div.callout-title p.rubric p.blockquote-tag-title": structure.caption,
        f"div.{LABEL_CLASS}": structure.tab_label,
        # Highlighters and editors that use no `pre`, or one for each line.
        "div.fragment div.highlight": _where(":has(> div.line)", code.read_code),
        "pre.line pre.code-line": code_boxes.line_in_pre,
        "div.cm-content": _where(":has(> div.cm-line, > br)", code.read_code),
        "td.code": _where(".syntaxhighlighter *", code.read_code),
        "div.enlighter": _where(".enlighter-code > *, .enlighter-default > *", code.read_code),
        "div.CodeMirror-code div.crayon-pre div.urvanov-syntax-highlighter-pre div.ace_text-layer "
        "div.w3-code div.codecolorer div.ql-code-block-container div.react-code-lines div.mockup-code "
        "table.js-file-line-container": code.read_code,
        "ol.dp-j ol.dp-c ol.dp-cpp ol.dp-py ol.dp-xml ol.dp-sql ol.linenums": code.read_code,
        "div.view-lines": _where(":has(> .view-line)", code.read_code),
        "span.katex span.math div.math img.math img.latex img.tex img.ee_img .arithmatex .mwe-math-element "
        "img.formulaInl img.formulaDsp img.ql-img-inline-formula img.ql-img-displayed-equation "
        "img.equation_image span.wp-katex-eq span.katex-error div.latex-rendered "
        ".math-inline .math-block .math-display .ztext-math .katex-eq span.ql-formula": maths.formula,
        "span.MathJax div.MathJax_Display span.MathJax_SVG div.MathJax_SVG_Display span.MathJax_CHTML "
        "span.MJXc-display": maths.typeset,
    }
)

# What a style, or a utility class that stands for one, adds to the rule of an element with one of these tags.
_SMALL = "span small b strong i em label time cite code font"
_OVERLINED = "span var i b em font"
_BOXES = "div span code p section blockquote td dd li"
_Restyle = Callable[[Rule], Rule]
_STYLES: dict[str, tuple[str, _Restyle]] = {
    f"{effects.STRUCK} line-through text-decoration-line-through strike strikethrough a-text-strike": (
        f"{_SMALL} {_BOXES} a bdi u ins h2 h3 h4 h5 h6 dt th tr",
        phrasing.struck,
    ),
    "old-price price-old was-price price-was compare-at-price": (f"{_SMALL} {_BOXES} bdi", _former_price),
    f"{effects.PREFORMATTED} whitespace-pre": (
        "div span code p section samp tt",
        partial(code_boxes.if_it_holds_code, preformatted=True),
    ),
    f"{effects.KEEPS_LINES} whitespace-pre-wrap whitespace-pre-line whitespace-break-spaces": (
        _BOXES,
        code_boxes.keeping_lines,
    ),
    f"{effects.MONOSPACED} font-mono font-monospace": ("div p span font", code_boxes.in_monospace),
    effects.TABLE: ("div section ul dl", div_tables.if_it_has_rows),
    f"{effects.IN_LINE} inline d-inline": (
        "div p",
        lambda rule: phrasing.spaced if rule is Reader.read_block else rule,
    ),
    f"{effects.OWN_LINE} block d-block": (_SMALL, phrasing.on_own_line),
    f"{effects.RAISED} align-super superscript sup footnote-ref": (
        "span a small font",
        partial(superscripts.shifted, "^"),
    ),
    f"{effects.LOWERED} align-sub subscript": ("span small font", partial(superscripts.shifted, "_")),
    effects.OVERLINED: (_OVERLINED, maths.overlined),
    # Material Design gives this name to the small label above a title.
    "overline": (_OVERLINED, partial(maths.overlined, only_in_sentence=True)),
    "label": ("span", links.unless_it_numbers_a_footnote),
    "sub": ("span", partial(superscripts.if_it_is_a_mark, "_")),
    "footnote footnote-number footnote-marker footnote-link footnote-anchor footnote-button fn fn-ref fnref "
    "noteref note-ref ref reference citation cite super": (
        "span a cite small button",
        partial(superscripts.if_it_is_a_mark, "^"),
    ),
}
_BY_STYLE = {
    name: (tags.split(), restyle) for names, (tags, restyle) in _STYLES.items() for name in names.split()
}
_KNOWN_NAMES = frozenset((*(name.partition(".")[2] for name in _BY_CLASS), *_BY_STYLE))
_STRUCK_CLASS = lazy_pattern(
    r"(?:^|\s)(?!has|with|no)[\w-]*[-_](?:strike|strikethrough|line-?through)(?:\s|$)"
)


def rule_for(tag: str, classes: str) -> Rule:
    rule = _BY_TAG.get(tag) or (phrasing.spaced if "-" in tag else Reader.read_inline)
    if classes:
        if tag in ("div", "span", "a"):
            rule = _by_words_in_classes(rule, tag, classes)
        if not _KNOWN_NAMES.isdisjoint(names := classes.split()):
            rule = _by_known_names(rule, tag, names)
    is_plain = rule is Reader.read_block or rule is lists.item_list
    return boilerplate.deferred_if_boilerplate(rule, tag, classes) if is_plain else rule


def _by_known_names(rule: Rule, tag: str, names: list[str]) -> Rule:
    names = [name for name in names if name in _KNOWN_NAMES]
    by_class = (_BY_CLASS.get(f".{name}") or _BY_CLASS.get(f"{tag}.{name}") for name in names)
    rule = next(filter(None, by_class), rule)
    styles = (_BY_STYLE[name] for name in names if name in _BY_STYLE)
    for restyle in dict.fromkeys(restyle for tags, restyle in styles if tag in tags):
        rule = restyle(rule)
    return rule


def _by_words_in_classes(rule: Rule, tag: str, classes: str) -> Rule:
    """For kinds of element to which each site gives a name of its own."""
    if "opy" in classes or "lipboard" in classes or "role-button" in classes:
        return controls.unless_it_only_copies(rule)
    if tag == "div" and ("ode" in classes or "hljs" in classes) and code_boxes.CODE_CLASS.search(classes):
        return code_boxes.if_it_holds_code(rule, preformatted=False)
    if tag == "div" and "able" in classes and div_tables.TABLE_NAME.search(classes):
        return div_tables.if_it_has_rows(rule)
    if "math" in classes or "latex" in classes or "equation" in classes or "formula" in classes:
        return maths.if_it_has_source(rule)
    if tag == "span" and ("cent" in classes or "price" in classes) and prices.CENTS_CLASS.search(classes):
        return prices.if_it_holds_cents(rule)
    if tag == "span" and ("strike" in classes or "through" in classes) and _STRUCK_CLASS.search(classes):
        return phrasing.struck(rule)
    return rule
