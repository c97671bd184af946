import pytest

from tests.conversion.html.pages import prose, whole


def test_metadata_from_tags():
    document = whole(
        """<html lang="de"><title> A\n title </title><meta name="Author" content="A. Writer">
        <meta property="article:published_time" content="2024-03-05T10:00:00Z">
        <link rel="canonical" href="/a"><meta property="og:site_name" content="Site"><p>Text"""
    )
    assert document.title == "A title"
    assert document.metadata == {
        "author": "A. Writer",
        "date": "2024-03-05",
        "language": "de",
        "canonical_url": "https://site.example/a",
        "site": "Site",
    }


def test_metadata_from_json_ld():
    data = '{"@graph": [7, {"author": [{"name": "A"}, "B", {"name": 3}], "datePublished": "2020-01-02"}]}'
    html = (
        f'<script type="application/ld+json">{{broken</script>'
        f'<script type="application/ld+json">{data}</script>'
    )
    assert whole(f"{html}<p>Text").metadata == {"author": "A, B", "date": "2020-01-02"}


def test_the_first_heading_stands_in_for_a_missing_title():
    assert whole("<svg><title>Icon</title></svg><h1>Heading</h1>").title == "Heading"


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        ('<meta http-equiv="Refresh" content="0; URL=\'/new\'">', "https://site.example/new"),
        ('<meta http-equiv="refresh" content="0;new.html">', "https://site.example/guide/new.html"),
        ('<meta http-equiv="refresh" content="30; url=/new">', ""),
        ('<meta http-equiv="refresh" content="0">', ""),
        ('<meta name="refresh" content="0; url=/new">', ""),
        ('<noscript><meta http-equiv="refresh" content="0; url=/new"></noscript>', ""),
    ],
)
def test_only_an_immediate_refresh_moves_the_page(head, expected):
    assert whole(head).moved_to == expected


def test_a_markdown_edition_is_offered_only_where_the_page_lacks_content():
    link = '<link rel="alternate" type="text/markdown" href="page.md">'
    assert whole(f'{link}<div id="root"></div>').alternate == "https://site.example/guide/page.md"
    assert whole(link + prose()).alternate == ""
    assert whole(f"{link}<h1>Title</h1><p>Short.</p>").alternate == ""


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (
            '<script type="application/ld+json">[{"author": {"@id": "#a"}},'
            ' {"@id": "#a", "name": "A"}]</script>',
            "A",
        ),
        ('<p itemprop="author"><span itemprop="name">A</span>, editor</p>', "A"),
        ('<div itemprop="review"><p itemprop="author">A</p></div>', None),
        (f'<meta name="author" content="{"a" * 200}">', "a" * 79 + "…"),
    ],
)
def test_the_author_is_the_page_s_own_and_short(html, expected):
    assert whole(html).metadata.get("author") == expected
