import pytest

from fetchwell.sources.forges.diffs import files_in, lines_about


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "a/x b/y b/x b/y\nold mode 100644\nnew mode 100755\n",
            ("x b/y", "x b/y", "", "", "mode 100644 to 100755"),
        ),
        (
            '"a/n\\303\\251\\"" "b/n\\303\\251\\""\ndeleted file mode 100644\n',
            ('né"', 'né"', "deleted", "", ""),
        ),
        ("a/a b/b c\nsimilarity index 100%\ncopy from a\ncopy to b c\n", ("b c", "a", "copied", "", "")),
        (
            "a/i b/i\nnew file mode 100644\nBinary files /dev/null and b/i differ\n",
            ("i", "i", "added", "", "binary"),
        ),
        (
            "a/a b/a\n@@ -0,0 +1 @@\n+diff --git a/b b/b\n",
            ("a", "a", "", "@@ -0,0 +1 @@\n+diff --git a/b b/b\n", ""),
        ),
    ],
)
def test_a_files_header(text, expected):
    assert [file[:5] for file in files_in(f"diff --git {text}")] == [expected]


def test_a_page_in_a_diffs_place_is_not_an_empty_diff():
    with pytest.raises(ValueError, match="not a diff"):
        files_in("<html>Sign in</html>")


def test_a_comment_has_all_the_lines_of_its_range():
    patch = "@@ -10,7 +20,7 @@\n a\n b\n c\n d\n e\n-f\n+g\n h"
    assert lines_about(patch, (21, 25), is_old_side=False) == " b\n c\n d\n e\n-f\n+g"
    assert lines_about(patch, (15, 15), is_old_side=True) == " c\n d\n e\n-f"
