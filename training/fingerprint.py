"""Ties a model file to the features that it was trained on.

Weights mean nothing once a word's hash or the order of two columns has changed, yet the network still runs
and gives scores that are only somewhat worse. So training stores a summary of one fixed page's features in
the model file, and a test compares that with what today's code computes.
"""

from __future__ import annotations

import numpy as np

from fetchwell.conversion.html.page import HtmlPage
from fetchwell.conversion.html.selection.scoring.features import describe
from fetchwell.conversion.html.selection.scoring.tree import boxes_of
from fetchwell.conversion.html.selection.text_layout import TextLayout
from fetchwell.core.body import ConversionOptions

# No two columns of features may be equal on this page, or swapping them would go unnoticed.
_PAGE = """<title>Tide tables for 2026</title><meta name="description" content="When the harbour gate opens">
<nav class="topMenu"><ul><li><a href="/">Home</a><li><a href="/tides">Tides</a> »<li>Home</ul></nav>
<main><h1>Tide tables</h1><div class="story"><p>The gate opens (as a rule) at noon, "weather allowing".</p>
<h2>Is it deep enough?</h2><p>Ask the <a href="/office">harbour office</a> for these:</p>
<dl><dt id="depth">depth<dd>From 3 to 5 metres,</dl><pre>tides --zone UTC</pre>
<table><tr><th>Berth<th>Fee<tr><td>North<td>40 €</table><p>潮汐表</p><p>And so on…</p><p>Pier B</p>
<p>Say "slack"</p><p>Since 1887</p><p>100%</p><p>C++</p><p>ebb</p>
</div></main><nav><a href="/a">Ebb</a> <a href="/b">Flood</a>
<a href="/c">Neap</a> <a href="/d">Spring</a></nav>
<footer><p>© Harbour | Legal</p></footer>"""


def fingerprint() -> np.ndarray:
    """A weighted sum of each array, or of each column of a matrix. It changes if two values trade places."""
    page = HtmlPage(_PAGE, "https://harbour.example/guide/tides", ConversionOptions())
    text = TextLayout(page.layout)
    sums = []
    for field in describe(text, boxes_of(text), list(range(len(text.pieces))), page.head):
        values = np.transpose(field) if isinstance(field, tuple) else field
        sums.append(np.atleast_1d(np.sqrt(np.arange(1, len(values) + 1)) @ values))
    return np.concatenate(sums)
