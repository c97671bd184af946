import pytest

from tests.conversion.html.pages import markdown


@pytest.mark.parametrize(
    "control",
    [
        "<button>Copy</button>",
        "<button><svg></svg> Copy to clipboard</button>",
        "<button><span>Copy code</span><span>Copied!</span></button>",
        "<div role=button>Copy</div>",
        "<span class=code-copy>复制代码</span>",
        "<a href='#t'>¶</a>",
    ],
)
def test_a_copy_button_or_a_permalink_goes(control):
    assert markdown(f"<p id=t>Text</p>{control}") == "Text"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<h2><button>Copyright and licensing</button></h2>", "## Copyright and licensing"),
        ("<h2><button>Copy</button></h2>", "## Copy"),
        ("<h2>Setup <button>Copy link</button></h2>", "## Setup"),
        ("<button>Copying files between hosts</button>", "Copying files between hosts"),
        ("<button aria-expanded=false>Copy</button>", "Copy"),
        ("<p>Press <button>Copy</button> first.", "Press Copy first."),
        ("<div class=hero-copy>Copy that sells</div>", "Copy that sells"),
        ("<p>Follow this <a href='#a'>link</a>", "Follow this link"),
        ("<p>See <a href='#a'>§</a> 4 and <a href='#b'>#</a>.", "See § 4 and #."),
        ("<ul><li><a href='#anchor'>Anchor</a></ul>", "- Anchor"),
        ("<h2 id=link><a href='#link'>link</a></h2>", "## link"),
        ("<h2 id=a>Drop <a href='#b'>anchor</a></h2>", "## Drop anchor"),
        ("<h1>Trait marker::<a class=trait href='#'>Copy</a></h1>", "# Trait marker::Copy"),
        ("<h2 id=a>Setup <a href='#a'>link</a></h2>", "## Setup"),
    ],
)
def test_what_only_resembles_a_control_stays(html, expected):
    assert markdown(html, links=False) == expected
