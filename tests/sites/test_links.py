from fetchwell import convert
from fetchwell.sites.discovery.links import PageLinks

URL = "https://a.example/"


def test_a_link_that_only_the_html_has_is_read_in_the_encoding_of_its_meta_tag():
    page = "<meta charset=gbk><p>正文</p><a hidden href='pumps.html'>水泵</a>".encode("gbk")
    (mention,) = PageLinks(convert(page, URL, scope="full"), page, "text/html", URL).mentions()
    assert (mention.target, mention.context) == (f"{URL}pumps.html", "水泵")
