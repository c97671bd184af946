"""Work and output grow in proportion to the page, over seeded trees that nest, repeat and leave tags open.

Work is counted as calls, and never timed.
"""

import random
import sys

import pytest

from fetchwell.conversion.html.page import HtmlPage
from fetchwell.conversion.html.writing.assemble import assemble
from fetchwell.conversion.html.writing.layout import expanded
from fetchwell.core.body import ConversionOptions
from fetchwell.core.budget import Budget, OutOfTime
from fetchwell.core.errors import FetchwellError
from tests.conversion.html.pages import URL, whole

OPENERS = [
    "<div>", "<p>", "<span>", "<b>", "<s>", "<sup>", "<sub>", "<code>", "<pre>", "<h2>", "<dt>", "<dd>",
    "<li>", "<ul>", "<ol type=i reversed>", "<blockquote>", "<table>", "<tr>", "<td>", "<th>",
    "<td rowspan=0>", "<td colspan=999>", "<td hidden>", "<a href=/LONG>", "<a href=#a id=a>",
    "<b class='WORDS'>", "<button>", "<div class='WORDS'>", "<p hidden>", "<div class=x>",
    "<div style='visibility:hidden'>", "<svg><text>", "<div style='font-size:0'>", "<p style='color:#fff'>",
    "<div style='white-space:pre-wrap'>", "<math>", "<span style='display:block'>", "<div role=table>",
    "<div role=row>", "<div role=cell>", "<noscript>", "<div role=tablist>", "<b role=tab>",
    "<div role=tabpanel>", "<div class=tabs>", "<div class=code-block>", "<div class=admonition>",
    "<span class=sidenote>", "<span class=katex>", "<div class='md:hidden'>",
    "<style>.x{display:none}.x b{visibility:visible}</style>", "<img src=a alt=b>", "<br>",
    "<iframe src=a></iframe>", "<font face=Courier>", "<span data-tex=y>", "<div role=columnheader>",
]  # fmt: skip
TEXTS = ["y", "1", "a\nb ", "*", " ", ""]


def generate(seed, size):
    """A few tags, and then a short run of tags and text `size` times. Attributes grow with the page."""
    rng = random.Random(seed)
    opening = "".join(rng.choices(OPENERS, k=rng.randint(0, 3)))
    opening = opening.replace("LONG", "x" * 30 * size).replace("WORDS", "w " * 15 * size)
    tags = rng.choices(OPENERS, k=rng.randint(1, 3))
    unit = "".join(tag + rng.choice(TEXTS) for tag in tags)
    if rng.random() < 0.5:
        unit += "".join(f"</{tag[1:].split('>')[0].split()[0]}>" for tag in reversed(tags))
    return opening + unit * size


def work_and_output(html):
    calls = 0

    def count(*_):
        nonlocal calls
        calls += 1

    sys.setprofile(count)
    try:
        page = HtmlPage(html, URL, ConversionOptions())
        layout = page.layout
        layout.pieces = expanded(layout.pieces)
        markdown, _ = assemble(layout, [True] * len(layout.pieces))
    finally:
        sys.setprofile(None)
    return calls, len(markdown)


@pytest.mark.parametrize("seed", range(120))
def test_three_times_the_page_takes_about_three_times_the_work_and_output(seed):
    small, large = generate(seed, 15), generate(seed, 45)
    (small_work, small_output), (large_work, large_output) = work_and_output(small), work_and_output(large)
    assert large_work < 4.5 * small_work, small
    assert large_output < 4.5 * small_output + 2500, small


@pytest.mark.parametrize(
    "unit",
    [
        "<table class=diff><tr><td>+<td class=lines-code>y",
        "<table><tr><td>1<td class=code>y",
        "<iframe/>y<!-- -->",
        "<iframe srcdoc=y></iframe>",
        "<div style='position:absolute;left:-9999px'>y",
        "<div style='height:0;overflow:hidden'>y",
    ],
)
def test_so_do_three_times_as_many_diffs_frames_and_hidden_boxes(unit):
    # The first run also compiles patterns.
    _, small, large = (work_and_output(unit * size)[0] for size in (15, 15, 45))
    assert large < 4.5 * small


def test_a_link_that_is_never_closed_is_not_written_for_every_paragraph():
    html = f"<p><a href='/{'x' * 27_000}'>" + "<p>y" * 7800
    assert len(whole(html).markdown) < len(html)


def test_a_page_is_refused_once_the_copies_of_such_a_link_add_up_to_a_gigabyte():
    with pytest.raises(FetchwellError, match="unclosed link") as refusal:
        whole(f"<p><a href='/{'x' * 200_000}'>" + "<p>y" * 5100)
    assert refusal.value.code == "too_large"


@pytest.mark.parametrize("opening", ["<b id=LONG>", "<a name=LONG>"])
def test_nor_is_the_anchor_of_an_element_that_is_never_closed(opening):
    document = whole("<p>" + opening.replace("LONG", "x" * 27_000) + "<p>y" * 100)
    assert max(len(anchor) for block in document.blocks for anchor in block.anchors) == 300


def test_a_huge_class_is_not_read_again_for_each_element_under_it():
    page = HtmlPage(f"<div class='{'word ' * 30_000}'>" + "<p hidden>x" * 950, URL, ConversionOptions())
    assert len(page.hidden) == 950
    assert len(page.root.select_one("div").attr("class")) <= 2000


@pytest.mark.parametrize("unit", ["<p>y", "<p hidden>y", "<tr><td><td>", "<i></i>", "<li>"])
def test_a_conversion_stops_when_its_time_is_up(unit):
    with pytest.raises(OutOfTime), Budget(seconds=-1).applied():
        whole(unit * 100)
