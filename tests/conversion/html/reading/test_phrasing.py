from pathlib import Path

import pytest

from tests.conversion.html.pages import markdown


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<b>bold </b>and<i> slanted</i>", "**bold** and *slanted*"),
        ("<b><i>both</i></b> <i><em>once</em></i>", "***both*** *once*"),
        ("<b>one</b><b>word</b>", "**one**word"),
        ("<b>注意：</b>这里", "注意：这里"),
        ("<del>$20</del> $15", "~~$20~~ $15"),
        ("<code>a`b</code> <kbd>Ctrl</kbd>", "`` a`b `` `Ctrl`"),
        ("<code>os.</code><code>path</code>", "`os.path`"),
        ("10<sup>6</sup> on the 1<sup>st</sup>, H<sub>2</sub>O", "10^6 on the 1st, H_{2}O"),
        ("one<br>two<br><br>three", "one  \ntwo\n\nthree"),
        ("<q>so</q>", "“so”"),
        ("zero\u200bwidth\U000e0041 soft\xadhyphen \x1b[31m", "zerowidth softhyphen [31m"),
    ],
)
def test_inline_markup(html, expected):
    assert markdown(f"<p>{html}</p>") == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<span>1994</span><span>2h 22m</span>", "1994 2h 22m"),
        ("<span>$116.97</span><span>$145</span>", "$116.97 $145"),
        ("<time>May 2025</time><span><b>Ada</b></span>", "May 2025 **Ada**"),
        ("<a href='/a'>Terms</a><a href='/b'>Help</a>", "[Terms](/a) [Help](/b)"),
        ("<span>un</span><span>broken</span>", "unbroken"),
        ("<span>A</span><span>I</span>", "AI"),
        ("<span>12</span><span>.99</span>", "12.99"),
        ("Java<span>Script</span>", "JavaScript"),
        ("<span>site.example/20</span><span>22/a</span>", "site.example/2022/a"),
        ("<span style='font-size:9pt'>20</span><span style='font-size:9pt'>19</span>", "2019"),
    ],
)
def test_labels_are_set_apart_and_words_are_not(html, expected):
    assert markdown(f"<p>{html}</p>", url=None) == expected


@pytest.mark.parametrize(
    "text",
    [
        "posix_spawn and _private",
        "2 * 3 * 4",
        "*args",
        "a[0] and b[1]",
        r"C:\Users\me",
        "AT&T",
        "a < b > c",
        "#hashtag",
        "-1 or 3.5",
        "~/.config",
        "100% of %s",
    ],
)
def test_text_that_would_not_parse_as_markdown_is_not_escaped(text):
    assert markdown(f"<p>{text.replace('&', '&amp;').replace('<', '&lt;')}</p>") == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("__init__", r"\_\_init\_\_"),
        ("# one", r"\# one"),
        ("1. one", r"1\. one"),
        ("[a](b)", r"\[a\](b)"),
        ("&lt;div&gt;", r"\<div>"),
        ("&amp;copy;", r"\&copy;"),
    ],
)
def test_text_that_would_parse_as_markdown_is_escaped(text, expected):
    assert markdown(f"<p>{text}</p>") == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<a href="next.html" title="t">on</a>', "[on](https://site.example/guide/next.html)"),
        ('<base href="/v2/"><a href="../a b">on</a>', "[on](https://site.example/a%20b)"),
        ('<a href="/w/A_(b)">on</a>', "[on](https://site.example/w/A_(b))"),
        ('<a href="/a)b">on</a>', "[on](https://site.example/a%29b)"),
        ('<a href=" JavaScript:go()">on</a> <a href="data:text/html,x">off</a>', "on off"),
        ('<a href="//[bad">on</a>', "on"),
        ('<a href="/x"><svg></svg></a>text', "text"),
        ('<code><a href="/t">Type</a></code>', "[`Type`](https://site.example/t)"),
        ('Wow!<a href="/x">on</a>', r"Wow\![on](https://site.example/x)"),
        ('<a href="/c"><h3>Card</h3><p>Text</p></a>', "### [Card](https://site.example/c)\n\nText"),
        ('<img src="/a.png" alt="A cat">', "![A cat](https://site.example/a.png)"),
        ('<img src="data:," data-src="/a.png" alt="Lazy">', "![Lazy](https://site.example/a.png)"),
        ('<img src="/a.png" style="color:transparent">', "![](https://site.example/a.png)"),
        ('text<img src="/pixel.gif" width="1" height="1">', "text"),
    ],
)
def test_links_and_images(html, expected):
    assert markdown(html) == expected


def test_an_image_with_a_huge_data_uri_gives_its_alt_text_only():
    assert markdown(f'<img alt="Sales chart" src="data:image/png;base64,{"A" * 300_000}">') == "Sales chart"


def test_link_targets_and_images_can_be_left_out():
    html = '<p><a href="/x">on</a> <img src="/a.png" alt="A cat"></p>'
    assert markdown(html, links=False) == "on A cat"
    assert markdown(html, images=False) == "[on](https://site.example/x)"


def test_links_stay_relative_where_the_page_has_no_url():
    assert markdown('<a href="../a.html">on</a>', url=None) == "[on](../a.html)"


@pytest.mark.parametrize(
    "html",
    [
        '<p>Fact<sup id="fnref:1"><a href="#fn:1">1</a></sup></p>'
        '<ol><li id="fn:1"><p>The source. <a href="#fnref:1">↩</a></p></li></ol>',
        '<p>Fact<a class="footnote-reference" href="#id2" id="id1" role="doc-noteref">'
        '<span class="fn-bracket">[</span>1<span class="fn-bracket">]</span></a></p>'
        '<aside id="id2"><span class="label"><span class="fn-bracket">[</span><a href="#id1">1</a>'
        '<span class="fn-bracket">]</span></span><p>The source.</p></aside>',
        '<p>Fact<a class="footnote-reference" href="#id2" id="id1" role="doc-noteref">[1]</a></p>'
        '<aside id="id2"><span class="label">1</span> <span class="backrefs">(<a role="doc-backlink" '
        'href="#id1">1</a>,<a role="doc-backlink" href="#id3">2</a>)</span><p>The source.</p></aside>',
        '<p>Fact<sup id="cite_ref-1" class="reference"><a href="#cite_note-1">[1]</a></sup></p>'
        '<ol><li id="cite_note-1"><span class="mw-cite-backlink"><a href="#cite_ref-1">^</a>'
        "</span> The source.</ol>",
        '<p>Fact<span class="ltx_note ltx_role_footnote"><sup class="ltx_note_mark">1</sup><span>'
        '<sup class="ltx_note_mark">1</sup><span class="ltx_tag_note">1</span>The source.</span></span></p>',
        '<p>Fact<label class="sidenote-number"></label><span class="sidenote">The source.</span></p>',
    ],
)
def test_footnotes(html):
    assert markdown(html) == "Fact[^1]\n\n[^1]: The source."


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (
            '<span class="katex"><span class="katex-mathml"><math><semantics><mi>x</mi>'
            '<annotation encoding="application/x-tex">x_1 * y_2</annotation></semantics></math></span>'
            '<span class="katex-html" aria-hidden="true">x1y2</span></span>',
            "$x_1 * y_2$",
        ),
        (r'<span class="math notranslate">\(a^2\)</span>', "$a^2$"),
        (r'<div class="math">\[\sum_i a_i\]</div>', r"$$\sum_i a_i$$"),
        ('<p><script type="math/tex; mode=display">e^x</script>', "$$e^x$$"),
        ("<math><mfrac><mi>a</mi><msup><mi>b</mi><mn>2</mn></msup></mfrac></math>", r"$\frac{a}{b^{2}}$"),
        (
            r'<span data-math="\frac{a}{b}"><span class=katex><span class=katex-html>ba</span></span>',
            r"$\frac{a}{b}$",
        ),
        ('<span class="ztext-math" data-tex="a^2">a2</span>', "$a^2$"),
        (r"<math-renderer>$a_1$</math-renderer>", "$a_1$"),
        (r'<script src="mathjax.js"></script><p>\(a_1 * b_1\) for $5 or $6', "$a_1 * b_1$ for $5 or $6"),
        (
            '<span class="MathJax" data-mathml="<math><msup><mi>a</mi><mn>2</mn></msup></math>">a2</span>',
            "$a^{2}$",
        ),
        ('<span class="math">algebra</span>', "algebra"),
    ],
)
def test_maths_is_tex(html, expected):
    assert markdown(html) == expected


@pytest.mark.parametrize("renderer", ["mathjax-svg", "mathjax-html", "katex"])
def test_a_formula_with_no_source_is_read_from_its_drawing(renderer):
    html = (Path(__file__).parent / "formulas" / f"{renderer}.html").read_text("utf-8")
    assert markdown(html) == r"$$\frac{a}{b}+x_{i}^{2}+\sqrt{10}+\sqrt[3]{y}+\sum_{k}^{n}z_{1}$$"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("See <span data-tex='x^2'><i>x</i><sup>2</sup></span>", "See $x^2$"),
        ("<div data-latex='e^2'></div>", "$$e^2$$"),
        ("<p data-tex='\\alpha+1'>α+1", "$\\alpha+1$"),
        ("<img data-tex='x_1' src=a.png alt=equation>", "$x_1$"),
        ("<math-field>w^2</math-field>", "$w^2$"),
        ("<div data-latex=true>true</div>", "true"),
        ("<span data-tex='oak_1'>Boilerplate</span>", "Boilerplate"),
    ],
)
def test_tex_in_an_attribute_needs_no_class(html, expected):
    assert markdown(html) == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("0.<span style='text-decoration:overline'>3</span>", "0.$\\overline{3}$"),
        ("<style>.b{text-decoration:overline}</style><span class=b>CS</span>", "$\\overline{CS}$"),
        ("Pull <span class=overline>RESET</span> low", "Pull $\\overline{RESET}$ low"),
        ("<math><mover><mi>x</mi><mo>¯</mo></mover></math>", "$\\overline{x}$"),
        ("√<span style='border-top:1px solid'>x+1</span>", "√(x+1)"),
        ("√<span style='text-decoration:overline'>2</span>", "√2"),
        ("<span style='text-decoration:overline'>Welcome</span>", "Welcome"),
        ("<span class=overline>NEWS</span>", "NEWS"),
    ],
)
def test_a_line_over_a_sign_is_kept(html, expected):
    assert markdown(html) == expected
