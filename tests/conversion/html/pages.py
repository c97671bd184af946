"""Ways to convert a snippet, and a made-up site to put it in."""

from fetchwell.conversion.html.convert import convert_html
from fetchwell.core.body import ConversionOptions

URL = "https://site.example/guide/page.html"

SENTENCES = (
    "The harbour wall was rebuilt in stages, because the tide left only four working hours each day.",
    "Masons cut the granite inland, numbered every block, and brought it down by a temporary railway.",
    "When the second winter came, a storm moved the unfinished end by almost a metre in one night.",
    "The engineers answered with a wider footing, which still carries the lighthouse that stands there.",
    "Fishing boats have sheltered behind it ever since, although the herring left the bay long ago.",
)


def whole(html, url=URL, **conversion):
    return convert_html(html, url, ConversionOptions(**conversion))


def markdown(html, **conversion):
    return whole(html, **conversion).markdown


def main(html, **conversion):
    return whole(html, **conversion).main_content()


def codes(html):
    return [note.code for note in whole(html).notes]


def section(html, anchor):
    document = whole(html)
    (found,) = (entry for entry in document.outline if entry.anchor == anchor)
    return document.markdown[found.offset : found.offset + found.chars].strip()


def prose(paragraphs=4):
    return "".join(f"<p>{' '.join(SENTENCES[n % 5 :] + SENTENCES[: n % 5])}</p>" for n in range(paragraphs))


def links(*names):
    items = (f'<li class="menu-item"><a href="/{name.lower()}">{name}</a></li>' for name in names)
    return f'<ul class="menu">{"".join(items)}</ul>'


def site(content, head=""):
    """Enough boilerplate that the network, not the rule for plain pages, chooses."""
    return f"""<!doctype html><html lang="en"><head><title>The harbour wall | Coast Notes</title>{head}</head>
<body><div class="page"><header class="site-header"><div class="brand"><a href="/">Coast Notes</a></div>
<nav class="primary">{links("News", "Walks", "Tides", "Shop", "Contact")}</nav></header>
<div class="columns"><main class="content">{content}</main>
<aside class="sidebar"><div class="widget"><h3 class="widget-title">Popular posts</h3>
{links("Ten quiet beaches", "Where to see seals", "A guide to rock pools")}</div>
<div class="newsletter"><p class="pitch">Subscribe to our newsletter for updates.</p></div></aside></div>
<footer class="site-footer"><div class="legal">{links("Privacy", "Terms", "Careers")}
<p class="copyright">© 2026 Coast Notes. All rights reserved.</p></div></footer></div></body></html>"""
