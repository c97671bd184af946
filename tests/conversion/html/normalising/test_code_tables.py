import pytest

from tests.conversion.html.pages import markdown

DIFF = "```\n if late:\n-    wait(5)\n-    ring()\n+    wait(30)\n sail()\n```"
UNIFIED = [
    (" ", "if late:"),
    ("-", "    wait(5)"),
    ("-", "    ring()"),
    ("+", "    wait(30)"),
    (" ", "sail()"),
]
SPLIT = [
    ((" ", "if late:"), (" ", "if late:")),
    (("-", "    wait(5)"), ("+", "    wait(30)")),
    (("-", "    ring()"), (" ", "")),
    ((" ", "sail()"), (" ", "sail()")),
]


def named(sign, added, removed, same=""):
    return {"+": added, "-": removed, " ": same}[sign]


def gitea(sign, code):
    return (
        f'<td class=lines-num data-line-num=7></td><td><span data-type-marker="{sign}"></span></td>\n'
        f"<td class=lines-code><code class=code-inner>{code}\n</code>\n</td>"
    )


def github(sign, code):
    kind = named(sign, "addition", "deletion", "context")
    return (
        f'<td class=blob-num></td><td class="blob-code blob-code-{kind}">\n'
        f"<span class=blob-code-inner>{code}</span></td>"
    )


def gitlab(sign, code):
    kind = named(sign, "new", "old")
    return f'<td>7</td><td class="line_content {kind}"><span class=line>{code}</span>\n</td>'


def mediawiki(sign, code):
    kind, code = named(sign, "addedline", "deletedline", "context"), code.replace("30", "<ins>30</ins>")
    return f'<td data-marker="{named(sign, "+", "−")}"></td><td class=diff-{kind}><div>{code}</div></td>'


def written_signs(sign, code):
    return f"<td>7</td><td>{sign}</td><td><code>{code}</code></td>"


GENERATORS = [gitea, github, gitlab, mediawiki, written_signs]


@pytest.mark.parametrize("cells", GENERATORS)
def test_a_diff_in_one_column_keeps_its_signs_and_indentation(cells):
    assert markdown(f"<table class=diff>{''.join(f'<tr>{cells(*line)}' for line in UNIFIED)}</table>") == DIFF


@pytest.mark.parametrize("cells", GENERATORS)
def test_a_diff_in_two_columns_is_written_in_one(cells):
    rows = "".join(f"<tr>{cells(*old)}{cells(*new)}" for old, new in SPLIT)
    assert markdown(f"<table class=diff>{rows}</table>") == DIFF


def test_a_comment_between_the_lines_is_no_code():
    rows = f"<tr>{gitea('-', 'a = 1')}<tr><td colspan=3><p>Why <code>a</code>?<tr>{gitea('+', 'a = 2')}"
    assert markdown(f"<table>{rows}</table>") == "```\n-a = 1\n```\n\nWhy `a`?\n\n```\n+a = 2\n```"


def test_a_blame_gives_each_commit_before_its_lines():
    lines = [("First", "if late:"), ("", "    wait()"), ("Second", "sail()")]
    rows = "".join(f"<tr><td>{commit}<td class=lines-code><code>{code}</code>" for commit, code in lines)
    assert (
        markdown(f"<table>{rows}</table>")
        == "First\n\n```\nif late:\n    wait()\n```\n\nSecond\n\n```\nsail()\n```"
    )


def test_a_table_of_differences_that_is_no_diff_stays_a_grid():
    html = "<table class=differences><tr><th>Flag<th>Gain<tr class=new><td><code>-O</code><td>12</table>"
    assert markdown(html) == "| Flag | Gain |\n| --- | --- |\n| `-O` | 12 |"
