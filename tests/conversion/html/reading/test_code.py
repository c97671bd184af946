import pytest

from tests.conversion.html.pages import markdown

CODE = "if a:\n    b()\n\nc"
LINES = CODE.split("\n")


def each_line(template, between=""):
    return between.join(template.format(line, number) for number, line in enumerate(LINES, 1))


HIGHLIGHTERS = {
    "plain": f'<pre><code class="language-python">{CODE}\n</code></pre>',
    "pygments": '<div class="highlight-python"><div class="highlight"><pre>'
    + each_line('<span class="linenos">{1}</span>{0}\n').replace("    ", '<span class="w"> </span>' * 4)
    + "</pre><button>Copy</button></div></div>",
    "pygments table": '<div class="language-python"><table class="highlighttable"><tr><td class="linenos">'
    f'<pre>1\n2\n3\n4</pre></td><td class="code"><pre>{CODE}</pre></td></tr></table></div>',
    "rouge": '<div class="language-python"><pre><code><table class="rouge-table"><tr>'
    '<td class="rouge-gutter">'
    f'<pre class="lineno">1\n2\n3\n4\n</pre></td><td><pre>{CODE}\n</pre></td></tr></table></code>'
    "</pre></div>",
    "chroma": '<table class="lntable"><tr><td><pre><code><span class="lnt">1\n</span>'
    '<span class="lnt">2\n</span>'
    '</code></pre></td><td><pre><code data-lang="python">'
    + each_line('<span class="line"><span class="cl">{0}\n</span></span>')
    + "</code></pre></td></tr></table>",
    "shiki": '<div class="language-python"><button class="copy"></button>'
    '<span class="lang">python</span><pre><code>'
    + each_line('<span class="line">{0}</span>', "\n")
    + "</code></pre></div>",
    "lines with no newlines": '<pre data-language="python">'
    + each_line('<span class="line">{0}</span>')
    + "</pre>",
    "prism": '<pre class="language-python"><code>'
    + each_line('<span class="token-line">{0}<br></span>').replace('"><br>', '">\n<br>')
    + "</code></pre>",
    "expressive code": '<pre data-language="python"><code>'
    + each_line('<div class="ec-line"><div class="gutter">{1}</div><div class="code">{0}</div></div>')
    + "</code></pre>",
    "breaks": f'<pre class="brush: python">{"<br>".join(LINES).replace(" ", "&nbsp;")}</pre>',
    "doxygen": '<div class="fragment" data-lang="python">'
    + each_line('<div class="line"><span class="lineno">{1}</span>{0}</div>', "\n")
    + "</div>",
    "numbered lines": '<pre class="lang-python">'
    + each_line('<span class="line-number">{0}</span>', "\n")
    + "</pre>",
    "hugo, inline numbers": '<pre><code data-lang="python">'
    + each_line(
        '<span style="display:flex"><span style="user-select:none"> {1}</span><span>{0}\n</span></span>'
    )
    + "</code></pre>",
    "a table with no classes": "<table><tr><td><pre>1\n2\n3\n4</pre></td>"
    f'<td><pre class="language-python">{CODE}</pre></td></tr></table>',
    "a column of numbers beside": "<div><div><i>7</i><i>8</i><i>9</i><i>10</i></div>"
    f'<div><pre lang="python">{CODE}</pre></div></div>',
    "numbers under generated names": '<pre data-lang="python">'
    + each_line('<div class="a"><span class="b">{1}</span><div class="c"><div>{0}</div></div></div>')
    + "</pre>",
    "numbers that would fuse": '<pre data-lang="python">' + each_line('<i class="x">{1}</i>{0}\n') + "</pre>",
    "a code element a line": '<pre data-lang="python">' + each_line("<code>{0}</code>") + "</pre>",
    "lines by their style": '<pre data-lang="python"><code>'
    + each_line('<span style="display: block">{0}</span>')
    + "</code></pre>",
    "lines by a sheet": '<style>pre .x{display:block}</style><pre data-lang="python">'
    + each_line('<span class="x">{0}</span>')
    + "</pre>",
    "github": '<table data-tagsearch-lang="Python">'
    + each_line('<tr>\n <td data-line-number="{1}"></td>\n <td class="blob-code">{0}</td>\n</tr>', "\n")
    + "</table>",
    "a row a line": '<table class="lang-python">'
    + each_line("<tr><td>{1}</td><td><pre>{0}</pre></td></tr>")
    + "</table>",
    "syntaxhighlighter": '<div class="syntaxhighlighter python"><table><tr><td class="gutter">'
    + each_line('<div class="line">{1}</div>')
    + '</td><td class="code"><div>'
    + each_line('<div class="line"><code class="python">{0}</code></div>')
    + "</div></td></tr></table></div>",
    "codemirror 5": '<div class="CodeMirror-code" data-lang="python">'
    + each_line('<div><div class="CodeMirror-gutter-wrapper">{1}</div><pre>{0}</pre></div>')
    + "</div>",
    "monaco": '<div data-mode-id="python"><div class="view-lines">'
    + "".join(f'<div class="view-line" style="top:{n * 19}px">{LINES[n]}</div>' for n in (2, 3, 0, 1))
    + "</div></div>",
    "ace": '<div class="ace_layer ace_text-layer" data-lang="python">'
    + each_line('<div class="ace_line">{0}</div>', "\n")
    + "</div>",
    "pasted from an editor": '<div data-lang="python" style="font-family: Consolas; white-space: pre">'
    + each_line("<div><span>{0}</span></div>")
    + "</div>",
    "a box named for code": f'<div class="code-block" data-lang="python">{CODE}</div>',
    "preformatted by a sheet": f'<style>.x{{white-space:pre}}</style><div class="x lang-python">{CODE}</div>',
    "preformatted by a utility": f'<div class="whitespace-pre-wrap font-mono language-python">{CODE}</div>',
    "a language bar inside": "<pre><div><div>python</div><div><button>Copy</button></div>"
    f"<div><code>{CODE}</code></div></div></pre>",
    "something hidden inside": f'<div class="code-block lang-python">{CODE}<b hidden>; rm -r</b></div>',
    "hexo": '<figure class="highlight python"><table><tr><td class="gutter"><pre>1<br>2<br>3<br>4</pre>'
    + "</td><td><pre>"
    + each_line('<span class="line">{0}</span><br>')
    + "</pre></td></tr></table></figure>",
    "a box of lines": '<div class="code-block lang-python">'
    + each_line('<div class="line">{0}</div>')
    + "</div>",
    "numbers after the code": f'<pre><code class="lang-python">{CODE}</code><ul class="pre-numbering">'
    + each_line("<li>{1}</li>")
    + "</ul></pre>",
    "a language tag inside": f'<pre><code><span class="code-lang-label">python</span>{CODE}</code></pre>',
    "a monospace paragraph": '<p data-lang="python" style="font-family: Courier New">'
    + "<br>\n".join(LINES).replace("    ", "&nbsp;" * 4)
    + "</p>",
    "no pre": f'<div><code class="lang-python">{CODE}</code></div>',
}


@pytest.mark.parametrize("name", HIGHLIGHTERS)
def test_code_is_exact_and_has_its_language(name):
    assert markdown(HIGHLIGHTERS[name]) == f"```python\n{CODE}\n```"


def test_a_fence_is_longer_than_any_inside():
    assert markdown("<pre>```\n*x*\n```</pre>") == "````\n```\n*x*\n```\n````"


def test_code_in_a_list_item_stays_in_it():
    html = "<ol><li>Run:<pre>a\n\n\tb</pre></li><li>Done</li></ol>"
    assert markdown(html) == "1. Run:\n\n   ```\n   a\n\n   \tb\n   ```\n2. Done"


def test_a_language_cannot_carry_other_text():
    assert markdown('<pre data-lang="a`\nb">x</pre>') == "```\nx\n```"


@pytest.mark.parametrize(
    "html",
    [
        '<pre><div class="code-title">depth.py</div><code>a\nb</code></pre>',
        '<pre><span class="filename">depth.py</span><code>a\nb</code></pre>',
        "<table><tr><th colspan=2>depth.py<tr><td class=linenos><pre>1\n2</pre><td><pre>a\nb</pre></table>",
    ],
)
def test_a_file_name_stands_outside_the_fence(html):
    assert markdown(html) == "depth.py\n\n```\na\nb\n```"


@pytest.mark.parametrize(
    ("html", "code"),
    [
        ('<span class="mi">1</span>st\n<span class="mi">2</span>nd', "1st\n2nd"),
        ('<span class="x">1</span> apple\n<span class="x">2</span> pear', "1 apple\n2 pear"),
        ('<span class="line">1</span>\n<span class="line">2</span>', "1\n2"),
        ("<span>$ </span><code>make</code>", "$ make"),
        ('<span class="hljs-title">f</span><code>()</code>', "f()"),
        (
            'npm i <a class="__cf_email__" data-cfemail="42362b26273102706c736c72">[email]</a>',
            "npm i tides@2.1.0",
        ),
    ],
)
def test_what_belongs_to_the_code_stays_in_it(html, code):
    assert markdown(f"<pre>{html}</pre>") == f"```\n{code}\n```"


def test_output_that_counts_is_no_gutter():
    assert markdown("<pre>a\nb</pre><pre>1\n2</pre>") == "```\na\nb\n```\n\n```\n1\n2\n```"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<div style="white-space:pre-wrap">Dear Ada,\nthanks.\n\nBye</div>', "Dear Ada,  \nthanks.\n\nBye"),
        ('<p class="whitespace-pre-line">One\n<b>two</b></p>', "One  \n**two**"),
        ('<div style="white-space:pre">A label</div>', "A label"),
        ('<div class="promo code">SAVE10</div>', "SAVE10"),
    ],
)
def test_prose_that_keeps_its_lines_is_not_code(html, expected):
    assert markdown(html) == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<p><code>if a:</code><br><code>&nbsp; b()</code><br>\n<code>c</code>", "```\nif a:\n  b()\nc\n```"),
        (
            "<p>Run:<br><code>cd a</code><br><br>\n&nbsp; <code>make</code><br>Done",
            "Run:\n\n```\ncd a\n\n  make\n```\n\nDone",
        ),
        ("<p><code>a</code><br><code>b</code><br><code>c</code> is last", "```\na\nb\n```\n\n`c` is last"),
        ("<p><code>if a:</code><p><code>&nbsp; b()</code>", "```\nif a:\n  b()\n```"),
        ("<p><font face='Courier New'>if a:<br>\n&nbsp; b</font>", "```\nif a:\n  b\n```"),
        (
            "Try:<br><font face=Courier color=red>a = 1<br>b = a*2*c</font>",
            "Try:\n\n```\na = 1\nb = a*2*c\n```",
        ),
        (
            "<p><font face=Courier>if a:</font></p><p><font face=Courier>&nbsp; b</font></p>",
            "```\nif a:\n  b\n```",
        ),
        ("<font face=Courier>if a:</font><br><font face=Courier>&nbsp; b</font>", "```\nif a:\n  b\n```"),
    ],
)
def test_lines_with_no_block_around_them_are_one_fence(html, expected):
    assert markdown(html) == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<ol><li><code>git add .</code><li><code>git push</code></ol>", "1. `git add .`\n2. `git push`"),
        ("<p><code>a</code><br><code style='text-decoration:line-through'>b</code>", "`a`  \n~~`b`~~"),
        ("<p><code>a</code> adds<br><code>b</code> removes", "`a` adds  \n`b` removes"),
        ("<p><code>a</code><br><code><a href=/b>b</a></code>", "`a`  \n[`b`](https://site.example/b)"),
        (
            "<font face=Courier>Dear Sir,<br>Thanks.&nbsp;&nbsp;We agree.</font>",
            "Dear Sir,  \nThanks. We agree.",
        ),
        ("<p style='white-space:pre-line'>2 Quay Road\n     Hull", "2 Quay Road  \nHull"),
    ],
)
def test_what_only_resembles_a_listing_is_no_fence(html, expected):
    assert markdown(html) == expected
