import pytest

from tests.conversion.html.pages import markdown


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("10<sup>1.5</sup> and 10<sup>−3</sup>", "10^1.5 and 10^−3"),
        ("101<sub>2</sub>, log<sub>2</sub>8", "101_2, log_{2}8"),
        ("2<sup>n + 1</sup>", "2^{n + 1}"),
        ("x<sup>2</sup>y, <span>x<sup>2</sup></span>3", "x^{2}y, x^{2}3"),
        ("<i>a</i><sub><i>i</i></sub><sup>2</sup>", r"*a*_*i*^2"),
        ("<code>n</code><sup>2</sup>", "`n`^2"),
        ("<code>2<sup>31</sup>-1</code>", "`2^{31}-1`"),
        ("2<sup>2<sup>n</sup></sup>", "2^{2^n}"),
        ("<sup>14</sup>C", "^{14}C"),
        ("In 2020.<sup>5</sup> Then", "In 2020.^5 Then"),
        ("In 2020<sup>5,6</sup>", "In 2020^5,6"),
        ("1990<sup> 5</sup>", "1990^5"),
        ("$19<sup>99</sup> or $19<sup>.99</sup>", "$19.99 or $19.99"),
        ("3<sup>1</sup>/<sub>2</sub> cups", "3 1/2 cups"),
        ("In 2020<a href='#r5'>5</a>, 1990<span class=footnote-ref>3</span>", "In 2020^5, 1990^3"),
        ("Na<sup>+</sup>", "Na^+"),
        ("2020<sup><a href='/notes'>5</a></sup>", "2020^5"),
        ("2020<sup>[5]</sup>, Acme<sup>®</sup>, free<sup>†</sup>", "2020[5], Acme®, free†"),
        ("the 21<sup>st</sup>", "the 21st"),
        ("<span lang=fr>le 2<sup>e</sup></span> and 2<sup>e</sup>", "le 2e and 2^e"),
        ("<sub>Small print on its own.</sub>", "Small print on its own."),
        ("10<span style='vertical-align: super'>6</span>", "10^6"),
        ("<style>.c3{vertical-align:sub}</style>101<span class=c3>2</span>", "101_2"),
        ("10<span class='align-super text-xs'>6</span>", "10^6"),
    ],
)
def test_raised_and_lowered_text_never_fuses(html, expected):
    assert markdown(f"<p>{html}</p>", links=False) == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<del>18€</del>12€", "~~18€~~ 12€"),
        ("Now<s>$20</s><b>$15</b>", "Now ~~$20~~ **$15**"),
        ("<h3>Rope <del>$20</del> $15</h3>", "### Rope ~~$20~~ $15"),
        ("<span style='text-decoration:underline line-through red'>9</span> 5", "~~9~~ 5"),
        ("<span style='TEXT-DECORATION-LINE: line-through'>9</span> 5", "~~9~~ 5"),
        (
            "<style>.a .was{text-decoration:line-through}</style><p class=a><b class=was>9</b> 5",
            "~~**9**~~ 5",
        ),
        ("<style>.p{text-decoration:line-through}#n{text-decoration:none}</style><p class=p id=n>5", "5"),
        ("<style>.p{text-decoration:line-through}</style><p class=p style='text-decoration:none'>5", "5"),
        (f"<style>{'.x{top:0}' * 3000}.p{{text-decoration:line-through}}</style><p class=p>9", "~~9~~"),
        ("<div class='text-decoration-line-through'>9</div>5", "~~9~~\n\n5"),
        ("<span class='price--strikethrough'>9</span> 5", "~~9~~ 5"),
        ("<span class='hover:line-through has-strikethrough'>5</span>", "5"),
        ("<ul><li style='text-decoration:line-through'>a<li>b</ul>", "- ~~a~~\n- b"),
        (
            "<table><tr><th>a<th>b<tr class=line-through><td>1<td>2</table>",
            "| a | b |\n| --- | --- |\n| ~~1~~ | ~~2~~ |",
        ),
    ],
    ids=lambda value: value[-60:],
)
def test_what_is_struck_out_never_reads_as_current(html, expected):
    assert markdown(html) == expected
