from fetchwell.repositories.documents import document_of
from fetchwell.repositories.file_kinds import kinds_of

KINDS = {
    "manual": "README.md docs/guide.rst docs/en/a.md docs/tests/how.md pump.1 site/docs/a.mdx doc/v9/b.md",
    "changelog": "CHANGES HISTORY.txt docs/changelogs/3x.md",
    "example": "examples/a.py example_test.go",
    "source": "src/history.ts src/license.py lib/latest.js src/notice.go",
    "test": "tests/a.py a_test.go src/a.spec.ts src/jvmTest/A.kt",
    "copy": "README_ZH.md docs/fr/a.md docs/v1/guide.rst site/docs-v3/b.md versioned_docs/version-1/a.md",
    "generated": "uv.lock pnpm-lock.yaml vendor/x/README.md a.min.js",
    "other": "LICENSE .github/workflows/ci.yml package.json",
}


def test_a_path_shows_what_its_file_is_for():
    expected = {path: kind for kind, paths in KINDS.items() for path in paths.split()}
    assert kinds_of(expected) == expected


def test_manuals_and_changelogs_have_their_headings():
    def titles(path, text, kind="manual"):
        return [(section.level, section.title) for section in document_of(path, text, kind).outline]

    assert titles("a.adoc", "= Pump\n\n== Use\nText.\n") == [(1, "Pump"), (2, "Use")]
    assert titles("a.1", '.SH "OPTIONS"\n.TP\n\\fB\\-q\\fR\nQuiet.\n') == [(1, "OPTIONS"), (2, "-q")]
    log = "Version 2.0 (2024)\n  * Sealed.\n1.9.1:\n  * Primed.\n"
    assert titles("NEWS", log, "changelog") == [(1, "Version 2.0 (2024)"), (1, "1.9.1:")]
