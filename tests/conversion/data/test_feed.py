import pytest

from fetchwell.conversion.convert import convert

URL = "https://a.example/feed"


def rss(*items):
    entries = "".join(f"<item>{item}</item>" for item in items)
    return f'<?xml version="1.0"?><rss version="2.0"><channel><title>Notices</title>{entries}</channel></rss>'


def atom(entry):
    return f'<feed xmlns="http://www.w3.org/2005/Atom"><title>Notices</title><entry>{entry}</entry></feed>'


def test_an_entry_has_its_link_date_author_and_text():
    document = convert(
        rss(
            "<title>Gate&nbsp;2 & 3</title><link>/n/2</link><pubDate>Mon, 02 Mar 2026</pubDate>"
            "<dc:creator>Port office</dc:creator><enclosure url='2.mp3'/>"
            "<description>&lt;h1&gt;Why&lt;/h1&gt;It is &lt;a href='map'&gt;shut&lt;/a&gt;.</description>"
        ),
        URL,
    )
    assert [line.rstrip() for line in document.markdown.splitlines() if line] == [
        "# Notices",
        "## Gate 2 & 3",
        "https://a.example/n/2",
        "Mon, 02 Mar 2026 · Port office",
        "Attachment: https://a.example/2.mp3",
        "### Why",
        "It is [shut](https://a.example/n/map).",
    ]
    assert (document.format, document.title, document.metadata) == ("feed", "Notices", {"entries": "1"})


@pytest.mark.parametrize(
    ("feed", "text"),
    [
        (atom("<title>A</title><summary>Use Vec&lt;T&gt; here</summary>"), "Use Vec\\<T> here"),
        (atom("<title type='html'>&lt;i&gt;A&lt;/i&gt; &amp;amp; B</title>"), "## A & B"),
        (
            atom("<content type='xhtml'><div><p>a</p><pre>x\n  y</pre></div></content>"),
            "a\n\n```\nx\n  y\n```",
        ),
        (atom("<link rel='edit' href='/e'/><link href='/p'/>"), "## Untitled\n\nhttps://a.example/p"),
        (atom("<media:group><media:description>A film</media:description></media:group>"), "A film"),
        (atom("<summary>In short.</summary><content>At length.</content>"), "In short.\n\nAt length."),
        (rss("<description>One […]</description><content:encoded>One two</content:encoded>"), "d\n\nOne two"),
        (rss("<description><![CDATA[<!-- a]]></description>", "<title>Second</title>"), "## Second"),
        (rss("<description>One<br>two <b class=x>three</b></description>"), "One  \ntwo **three**"),
        (rss("<title>1 < 2&#11;</title>"), "## 1 < 2\n"),
        ("<rss><channel><item><title>Nameless</title></item></channel></rss>", "## Nameless"),
        ("<rdf:RDF><channel><title>N</title></channel><item><title>Old</title></item></rdf:RDF>", "## Old"),
    ],
)
def test_the_ways_that_feeds_hold_text(feed, text):
    assert text in convert(feed, URL).markdown


def test_without_links_an_entry_keeps_its_address():
    assert "https://a.example/1" in convert(rss("<guid>https://a.example/1</guid>"), links="none").markdown


@pytest.mark.parametrize("feed", [rss("<link>a</b>"), rss("a")[:-9], "<feed><price>3</price></feed>"])
def test_what_cannot_be_read_as_a_feed_stays_verbatim(feed):
    assert convert(feed, content_type="text/xml").markdown == feed


def test_raw_scope_has_the_source():
    assert convert(rss("a"), content_type="application/rss+xml", scope="raw").markdown == rss("a")


def test_warnings_that_a_server_printed_before_the_feed_are_passed_over():
    feed = "<br /><b>Warning</b>: no cache" + rss("<title>Gate</title>")
    assert convert(feed, content_type="application/rss+xml").markdown == "# Notices\n\n## Gate\n"


def test_an_entry_keeps_its_extension_fields():
    feed = """<rss><channel><title>Chandlery</title><item><title>Bilge pump</title><guid>a1</guid>
      <g:title>Bilge pump</g:title><g:price>79.00 USD</g:price><g:empty/>
      <g:shipping><g:country>US</g:country><g:price>5.00 USD</g:price></g:shipping>
      <media:group><media:statistics views="12"/></media:group>
      <terms><![CDATA[<p>No returns</p><p>Cash only</p>]]></terms></item></channel></rss>"""
    lines = convert(feed, content_type="application/rss+xml").markdown.partition("## Bilge pump")[2]
    assert [line.rstrip("\\ ") for line in lines.strip().splitlines()] == [
        "g:price: 79.00 USD",
        "g:shipping: (g:country: US, g:price: 5.00 USD)",
        "media:statistics: (views: 12)",
        "terms: No returns Cash only",
    ]
