import pytest

from tests.conversion.html.pages import markdown

GIF = "data:image/gif;base64,R0lGODlhAQABAAAAACw="


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<a href=/big><img src=/a.png alt=''></a>", "[![](/a.png)](/big)"),
        ("<a href=/big><div><img src=/a.png alt=''></div></a>", "[![](/a.png)](/big)"),
        ("<b><img src=/a.png></b>", "**![](/a.png)**"),
        ("<a href=/x><img src=/i.png width=16> Go</a>", "[Go](/x)"),
        (
            "<picture><source srcset='/s.webp 1x, /w_2,c/l.webp 2x'><img alt=A></picture>",
            "![A](/w_2,c/l.webp)",
        ),
        (f"<img src='{GIF}' data-srcset='/s.png 300w,/l.png 900w' alt=A>", "![A](/l.png)"),
        ("<img srcset='/only.png' alt=A>", "![A](/only.png)"),
        (f"<p><img src='{GIF}' alt=A><noscript><img src=/a.png alt=A></noscript>", "![A](/a.png)"),
        ("<p><noscript><img src=/a.png alt=A></noscript><img src=/blank.gif alt=A>", "![A](/a.png)"),
        ("<p><img data-src=/a.png alt=A><noscript><img src=/a.png alt=A></noscript>", "![A](/a.png)"),
        ("<figure><noscript><img src=/a.png></noscript></figure>", "![](/a.png)"),
        ("<p>Text<noscript><img src=/count width=1 height=1></noscript>", "Text"),
        ("<p>See<iframe src=/film title='The gate]'>No frames</iframe>", r"See [The gate\]](/film)"),
        ("<iframe src=about:blank data-src=/map></iframe>", "[Embedded page](/map)"),
        ("<video><source src=/a.mp4>Your browser is old.</video>", "[Video](/a.mp4)"),
        (
            "<audio src=/a.mp3></audio> <object data=/a.pdf></object>",
            "[Audio](/a.mp3) [Embedded file](/a.pdf)",
        ),
        ("<p>Text<iframe src=/count width=0></iframe><iframe src=/ad hidden></iframe>", "Text"),
        ("<svg><title>Icon</title><defs><text>No</text></defs><text>12</text><text>34</text></svg>", "12 34"),
        (
            "<svg><text><tspan x=0>high</tspan><tspan x=0>wa</tspan><tspan>ter</tspan></text></svg>",
            "high water",
        ),
        ("<svg><switch><foreignObject><p>Gate</p></foreignObject><text>Ga…</text></switch></svg>", "Gate"),
    ],
)
def test_pictures_and_embeds_keep_an_address(html, expected):
    assert markdown(html, url=None) == expected


@pytest.mark.parametrize(
    ("html", "kept"),
    [
        ("<img src=/a.png alt=''>", False),
        ("<img src=/a.png width=16>", False),
        ("<img src=/a.png alt=Swirl role=presentation>", False),
        ("<a href=/x><img src=/a.png alt=''>Title</a>", False),
        ("<img src=/a.png alt='Gate plan'>", True),
        ("<img src=/a.png>", True),
        ("<figure><img src=/a.png alt=''></figure>", True),
        ("<img src=/a.png alt='' width=800>", True),
        ("<a href=/x><img src=/a.png alt='' width=16></a>", True),
    ],
)
def test_compact_links_drop_only_decorative_images(html, kept):
    assert ("/a.png" in markdown(html, compact_links=True)) == kept
