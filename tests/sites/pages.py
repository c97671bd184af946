"""Small sites for the tests, on a real origin."""

import hashlib
import json
import zlib

from tests.rig.interfaces import local_client

NOT_PAGES = ("robots.txt", "llms.txt", "sitemap.xml", "objects.inv", "searchindex.js", "search_index.json")


def html(title, text="", links=(), head=""):
    """`links` are addresses, or pairs of an address and its text."""
    pairs = [(link, link) if isinstance(link, str) else link for link in links]
    menu = "".join(f'<li><a href="{address}">{label}</a></li>' for address, label in pairs)
    text = text or f"This page is about {title}, and says so at some length for its readers."
    return (
        f'<!doctype html><html lang="en"><head><title>{title}</title>{head}</head><body>'
        f'<nav><ul>{menu}</ul></nav><main><h1 id="top-of">{title}</h1><p>{text}</p></main></body></html>'
    )


def serve(origin, pages, headers=None):
    """Serve a dict of bodies with ETags. It can be changed afterwards. Gives the paths answered with 200."""
    sent = []

    def answer(exchange):
        body = pages.get(exchange.path)
        if body is None:
            return exchange.reply("No such page.", "text/plain", 404)
        content = body.encode() if isinstance(body, str) else body
        tagged = {"ETag": f'"{hashlib.md5(content).hexdigest()}"', **(headers or {})}
        if exchange.headers.get("If-None-Match") == tagged["ETag"]:
            return exchange.reply(status=304, headers=tagged)
        sent.append(exchange.path)
        is_html = content.startswith(b"<!doctype")
        return exchange.reply(content, "text/html" if is_html else "text/plain", headers=tagged)

    origin.route("*", answer)
    return sent


def page_requests(origin):
    return [request.path for request in origin.requests if not request.path.endswith(NOT_PAGES)]


def paths(origin, pages):
    return sorted(page.url.removeprefix(origin.url()) for page in pages)


async def ask(url, query=None, settings=None, **options):
    async with local_client(**settings or {}) as web:
        return await web.site(url, query, **options)


async def crawl(url, settings=None, **options):
    async with local_client(**settings or {}) as web:
        crawling = web.crawl(url, **options)
        return crawling, [page async for page in crawling]


def note(result, code):
    return next(each.message for each in result.notes if each.code == code)


def files(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def contents(folder):
    return {name: (folder / name).read_text() for name in files(folder) if name.endswith(".md")}


def changes(origin, pages):
    return {page.url.removeprefix(origin.url()): page.change for page in pages if page.change != "unchanged"}


def zoo(count=30):
    """A front page, a page of animals behind it, and many that have nothing to do with them."""
    others = [f"/docs/topic-{number}.html" for number in range(count)]
    pages = {path: html(f"Topic {number}") for number, path in enumerate(others)}
    pages["/docs/"] = html("Handbook", links=[*others, ("animals/", "Animal care"), "/shop/"])
    pages["/docs/animals/"] = html("Animals", links=[("a1.html", "Feeding otters"), ("a2.html", "Badgers")])
    pages["/docs/animals/a1.html"] = html("Otters", "Feed the otters twice a day with fresh trout.", ["../"])
    pages["/docs/animals/a2.html"] = html("Badgers", "Badgers dig their own setts under the hedge.", ["../"])
    pages["/shop/"] = html("Shop", "Otters made of plush are for sale.")
    return pages


def sitemap(urls, tag="url"):
    root = "urlset" if tag == "url" else "sitemapindex"
    entries = "".join(f"<{tag}><loc>{url}</loc></{tag}>" for url in urls)
    return (
        f'<?xml version="1.0"?><{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'
    )


def inventory(lines):
    return b"# Sphinx inventory version 2\n# Project: P\n# Version: 1\n# zlib\n" + zlib.compress(
        lines.encode()
    )


def sphinx(count=60):
    """No link leads to most of its pages."""
    script = '<script src="{}_static/documentation_options.js"></script>'
    names = [f"api/m{number}" for number in range(count)]
    pages = {f"/{name}.html": html(name, head=script.format("../")) for name in names}
    entry = (
        "The function zoo.feed is mentioned here in passing, as zoo.feed often is.</p>"
        '<dl class="py function"><dt class="sig" id="zoo.feed">zoo.feed(animal)</dt>'
        "<dd><p>Gives the animal its ration of trout.</p></dd></dl><p>"
    )
    pages["/api/m41.html"] = html("Keeping", entry, head=script.format("../"))
    pages["/"] = html("Zoo", links=["api/m0.html"], head=script.format(""))
    documents = "".join(f"{name} std:doc -1 {name}.html Module\n" for name in names)
    pages["/objects.inv"] = inventory(f"{documents}zoo.feed py:function 1 api/m41.html#$ -\n")
    terms = {"page": list(range(count)), "ration": 41, "trout": [41]}
    index = {"docnames": names, "titles": ["Module"] * count, "terms": terms, "titleterms": {}}
    pages["/searchindex.js"] = f"Search.setIndex({json.dumps(index)})"
    return pages
