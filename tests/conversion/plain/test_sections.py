import random

import pytest

from fetchwell.config.options import ReadOptions
from fetchwell.conversion.convert import convert
from fetchwell.conversion.plain.definitions import definitions_of
from fetchwell.core.budget import Budget, OutOfTime
from fetchwell.view.excerpt import excerpt

PYTHON = '''LIMIT = 3
# Sends requests, même très vite.
@final
class Client:
    # The only way out.
    def send(
        self, request,
    ):
        text = """
def fake():
"""
        return text

    @property
    def url(self): ...
    @url.setter
    def url(self, value): ...

print("done")
'''
SOURCES = {
    "a.py": (PYTHON, "LIMIT Client Client.send Client.url Client.url"),
    "a.js": (
        "export const get = async () => {\n  const local = 1\n}\nclass A {\n  b() {}\n  c = () => 1\n}\n"
        "res.send = function () {}\nit('x', () => {\n  const y = 2\n})\n",
        "get A A.b A.c res.send",
    ),
    "a.ts": ("interface A {\n  b(): void\n}\ntype C<T> = T[]\nexport enum D { E }\n", "A A.b C D"),
    "a.go": (
        "package a\nconst (\n  A = 1\n  B = 2\n)\ntype C[T any] struct{}\n"
        "func (c *C[T]) Do() {\n  var x = 1\n}\n",
        "A B C C.Do",
    ),
    "a.rs": (
        "mod x;\nstruct A<T>(T);\nimpl<T> Clone for A<T> {\n  fn clone(&self) -> Self { todo!() }\n}\n",
        "A impl Clone for A A.clone",
    ),
    "A.java": (
        "class A {\n  A() {}\n  <T> void b(T t) {}\n}\n@interface C {\n  int d();\n}\n",
        "A A.A A.b C C.d",
    ),
    "a.cs": ("namespace N {\nclass A {\n  int B { get; }\n  void C() {}\n}\n}\n", "A A.B A.C"),
    "a.c": ("#define A 1\nstatic char *\nb(void)\n{\n  struct stat s;\n}\nint c(int);\n", "A b c"),
    "a.cpp": ("class A {\n  int &b();\n  int c;\n};\nint &A::b() { return c; }\n", "A A.b A::b"),
    "a.rb": (
        "module A\n  class B\n    def self.c; end\n    def d?\n      e = 1\n    end\n  end\nend\n",
        "A A.B A.B.c A.B.d?",
    ),
    "a.php": ("<?php\nclass A {\n  function b() {}\n}\n", "A A.b"),
    "a.sh": ("a() {\n  echo\n}\n", "a"),
}
DIFF = """From 0123456789012345678901234567890123456789 Mon Sep 17 00:00:00 2001
diff --git a/db/a b.sql b/db/a b.sql
index 1..2 100644
--- a/db/a b.sql
+++ b/db/a b.sql
@@ -1 +1 @@
--- old comment
+++ new comment
diff --git a/old.py b/src/new.py
similarity index 100%
rename from old.py
rename to src/new.py
"""
RFC = """Table of Contents

   1. Introduction ....... 1

1.  Introduction

   Words.

1.1.  Terms

   More words.

2. This line is an item of a list.

2.  Framing

   Frames.
"""


def read(text, path, **options):
    document = convert(text, f"https://code.example/{path}", content_type="text/plain")
    assert document.markdown == text
    return excerpt(document, ReadOptions(**options))


@pytest.mark.parametrize("path", SOURCES)
def test_each_language_names_its_definitions(path):
    text, names = SOURCES[path]
    assert " ".join(each.name for each in definitions_of(text, path)) == names


@pytest.mark.parametrize("name", ["Client.send", "send", "send()", "Client::send"])
def test_a_section_is_a_whole_definition_with_its_comment(name):
    expected = PYTHON[PYTHON.index("    # The only") : PYTHON.index("\n    @property")]
    assert read(PYTHON, "a.py", section=name).content == expected


def test_a_definition_ends_before_the_code_that_follows_it():
    assert read(PYTHON, "a.py", section="Client").content == PYTHON[10 : PYTHON.index("\nprint")]
    assert read(PYTHON, "a.py", section="url").content.count("def url") == 2
    assert read(PYTHON, "a.py", section="L1").content == "LIMIT = 3\n"


def test_namesakes_are_reported():
    result = read("def a(): ...\ndef b(): ...\ndef a(): ...\n", "a.py", section="a")
    assert [note.code for note in result.notes] == ["ambiguous_section"]


def test_damaged_source_gives_blocks_that_cover_it_in_order():
    chance = random.Random(1)
    for path, (text, _) in [*SOURCES.items()] * 20:
        damaged = "".join(chance.choice('{}(\n\r"é ') if chance.random() < 0.05 else each for each in text)
        blocks = convert(damaged, f"https://code.example/{path}", content_type="text/plain").blocks
        assert "".join(damaged[block.start : block.end] for block in blocks) in ("", damaged)


def test_a_deadline_stops_the_parser():
    budget = Budget(0)
    with pytest.raises(OutOfTime), budget.applied():
        definitions_of(PYTHON * 3_000, "a.py")


def test_a_diff_goes_by_file():
    assert [each.title for each in read(DIFF, "1", outline=True).outline] == ["db/a b.sql", "src/new.py"]
    assert read(DIFF, "1", section="src/new.py").content == DIFF[DIFF.index("diff --git a/old") :]
    plain = "--- a/gone.c\t2020\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n"
    assert read(plain, "x.patch", outline=True).outline[0].title == "gone.c"


def test_a_plain_manual_has_its_headings():
    titles = [(each.level, each.title) for each in read(RFC, "rfc1.txt", outline=True).outline]
    assert titles == [(1, "1. Introduction"), (2, "1.1. Terms"), (1, "2. Framing")]
    assert read(RFC, "rfc1.txt", section="section-2").content == "2.  Framing\n\n   Frames.\n"
    from_docbook = RFC.replace(".  ", ".\xa0")
    assert [each.title for each in read(from_docbook, "manual.txt", outline=True).outline][-1] == "2. Framing"
    underlined = "Use\n===\n\na\n\nFlags\n-----\n\nb\n\nBugs\n====\n\nc\n"
    assert [each.level for each in read(underlined, "README", outline=True).outline] == [1, 2, 1]
    assert not read("\n\n1. Eggs\n\n2. Milk\n\n3. Flour\n\n", "list.txt", outline=True).outline
