import pytest

from tests.conversion.html.pages import main

SITE = "https://site.example"


def next_of(html, here="/t/wall"):
    return main(f"<p>Text</p>{html}", url=SITE + here).next_url.removeprefix(SITE)


@pytest.mark.parametrize(
    ("here", "there"),
    [
        ("/t/wall", "/t/wall?page=2"),
        ("/t/wall?page=2", "/t/wall?page=3"),
        ("/t/wall/", "/t/wall/page-2"),
        ("/news/page/4/", "/news/page/5/"),
        ("/story.html", "/story_2.html"),
        ("/viewtopic.php?t=7", "/viewtopic.php?t=7&start=25"),
        ("/thread-4711-1-1.html", "/thread-4711-2-1.html"),
        ("/index.php?/topic/7/", "/index.php?/topic/7/page/2/"),
        ("/r/boats", "/r/boats?after=t3_x"),
    ],
)
@pytest.mark.parametrize(
    "link", ["<link rel=next href='{}'>", "<div class='pagination'><a href='{}'>Next ›</a></div>"]
)
def test_the_next_page_is_declared_or_in_the_pager(here, there, link):
    assert next_of(link.format(there), here) == there


def test_a_pager_of_numbers_alone_gives_the_one_after_this():
    pager = "".join(f"<a href='?page={n}'>{n}</a>" for n in (1, 3, 9))
    assert next_of(pager, "/t/wall?page=2") == "/t/wall?page=3"
    assert next_of(pager, "/t/wall?page=9") == ""


@pytest.mark.parametrize(
    "there",
    [
        "https://other.example/t/wall?page=2",
        "https://site.example.evil.example/t/wall?page=2",
        "https://site.example:8080/t/wall?page=2",
        "https://user@site.example/t/wall?page=2",
        "https://site.example:port/t/wall?page=2",
        "javascript:go('?page=2')",
        "/t/the-next-post",
        "/t/wall#page=2",
    ],
)
def test_another_site_or_another_document_is_no_next_page(there):
    assert next_of(f'<link rel=next href="{there}">') == ""


def test_a_base_on_another_site_does_not_make_it_this_one():
    assert next_of("<base href='https://other.example/t/wall'><a rel=next href='?page=2'>2</a>") == ""


def test_the_address_is_safe_to_print():
    assert next_of("<link rel=next href='?q=a b<`&page=2'>") == "/t/wall?q=a%20b%3C%60&page=2"


@pytest.mark.parametrize(
    ("here", "there"),
    [("forums/name.3/", "forums/name.3/page-2"), ("threads/ebb.7/page-2", "threads/ebb.7/page-3&order=date")],
)
def test_a_forum_may_put_its_path_in_the_query(here, there):
    site = "https://site.example/index.php?"
    assert main(f'<link rel=next href="/index.php?{there}">', url=site + here).next_url == site + there
