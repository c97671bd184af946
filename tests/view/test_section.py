import random

import pytest

from fetchwell.conversion.convert import convert
from fetchwell.view.locate import page_range
from tests.view.pages import codes, manual, markdown, page, read


@pytest.mark.parametrize(
    "name", ["os.posix_spawn", "#os.posix_spawn", "posix_spawn", "os.posix_spawn:~:text=a"]
)
def test_a_definition_comes_alone_with_its_heading_path(name):
    document = manual()
    result = read(document, section=name)
    assert result.content.startswith("`os.posix_spawn(path, argv)`")
    assert result.content.endswith("for more.\n\n")
    assert result.headings == ("os", "2.1. Processes", "os.posix_spawn(path, argv)")
    assert document.markdown.startswith(result.content, result.offset)
    assert (result.total_chars, result.next_offset, result.notes) == (len(document.markdown), None, [])


@pytest.mark.parametrize("name", ["old-name", "PROCESSES", "## 2.1. Processes", "Old_Name"])
def test_a_heading_by_any_of_its_names(name):
    assert read(manual(), section=name).content == read(manual(), section="processes").content


def test_from_html():
    html = '<h1>API</h1><dl><dt id="f">f(x)<dd><p>Does f.<dt id="g">g(x)<dd><p>Does g.</dl>'
    content = read(convert(html), section="f").content
    assert "Does f." in content
    assert "g(x)" not in content


def test_an_anchor_in_text_reads_to_the_end_of_its_section():
    result = read(manual(), section="remark")
    assert (result.content, codes(result)) == ("A closing remark.\n\n", ["anchor_in_text"])


def test_an_anchor_outside_the_main_content():
    document = manual()
    result = read(document, section="comments")
    assert result.content == document.full.markdown[result.offset :]
    assert (result.total_chars, codes(result)) == (len(document.full.markdown), ["outside_main_content"])


def test_a_missing_section_gives_the_page_and_near_matches():
    result = read(manual(), section="os.posix_spwan")
    assert result.content == manual().markdown
    assert [(note.code, note.quote) for note in result.notes] == [("no_such_section", "os.posix_spawn")]


@pytest.mark.parametrize(
    ("name", "expected"), [("top", []), ("#", []), (":~:text=child", []), ("/files", ["no_such_section"])]
)
def test_fragments_that_name_no_section(name, expected):
    result = read(manual(), section=name)
    assert (result.content, codes(result)) == (manual().markdown, expected)


def test_a_repeated_title_names_the_others():
    document = markdown("# Example\n\none\n\n# Example\n\ntwo")
    assert "example-1" in read(document, section="Example").notes[0].quote
    assert read(document, section="example-1").content == "# Example\n\ntwo"


def test_an_offset_past_the_section():
    assert codes(read(manual(), section="os.kill", offset=len(manual().markdown) - 1)) == ["offset_past_end"]


def test_line_numbers():
    assert read(convert("a\nb\nc\nd", content_type="text/plain"), section="L2-L3").content == "b\nc\n"


@pytest.mark.parametrize(
    ("section", "pages"),
    [("page=3", (3, 3)), ("page=5-3", (3, 5)), ("page=2&zoom=50", (2, 2)), ("pages", None), (None, None)],
)
def test_page_range(section, pages):
    assert page_range(section) == pages


def test_a_section_from_which_extraction_took_text_says_so():
    heading = ("# Notes", "heading", {"level": 1, "anchors": ("notes",)})
    document = page(heading, ("Kept.", "text", {}), ("Aside. " * 50, "text", {"dropped": True}))
    assert codes(read(document, section="notes")) == ["section_trimmed"]


def options():
    terms = ["-s", "-S<string>", "-q", "--quiet", "-o <file>, --output=<file>", "--[no-]color", "--s"]
    pieces = [("# tool", "heading", {"level": 1})]
    for term in terms:
        pieces += [(term, "definition", {}), *[(f"About {term}.", "text", {"depth": 1})] * (term != "-q")]
    return page(*pieces)


@pytest.mark.parametrize(
    ("name", "about"),
    [
        ("-s", "-s."),
        ("-S", "-S<"),
        ("-q", "--quiet"),
        ("--output", "-o "),
        ("--no-color", "--[no"),
        ("--s", "--s."),
    ],
)
def test_a_term_by_its_option(name, about):
    content = read(options(), section=name).content
    assert (content.count("About"), f"About {about}" in content) == (1, True)


def test_an_option_that_is_not_there_is_not_taken_for_another():
    assert codes(read(options(), section="-Q")) == ["no_such_section"]


@pytest.mark.parametrize("seed", range(20))
def test_every_outline_entry_gives_exactly_itself(seed):
    chance = random.Random(seed)
    names = ["Example", "example", "example-1", "-s", "-S", "?", "top", "/a", "#"]
    pieces = []
    for _ in range(30):
        kind = chance.choice(["heading", "definition", "text"])
        anchors = tuple(chance.sample(names, chance.randrange(2)))
        fields = {"level": chance.randint(1, 3), "anchors": anchors, "dropped": chance.random() < 0.2}
        pieces += [
            (chance.choice(names[:-1]), kind, fields),
            ("Text.", "text", {"depth": kind == "definition"}),
        ]
    document = page(*pieces)
    for entry in read(document, outline=True).outline:
        result = read(document, section=f"#{entry.anchor}")
        assert (result.offset, len(result.content)) == (entry.offset, entry.chars)


@pytest.mark.parametrize("more", [{}, {"query": "part"}])
def test_a_brief_miss_gives_near_matches_and_top_sections_alone(more):
    document = markdown("".join(f"# Part {n}\n\n{'word ' * 50}\n\n" for n in range(300)))
    result = read(document, section="Prat 7", brief_miss=True, **more)
    assert (result.content, codes(result)) == ("", ["no_such_section", "sections"])
    assert "part-7" in result.notes[0].quote
    assert sum(len(note.message) for note in result.notes) < 1_600


@pytest.mark.parametrize("name", ["5.1", "Section 5.1", "§5.1."])
def test_a_number_selects_the_title_that_starts_with_it(name):
    document = markdown("## 5.11 Uploads\n\na\n\n### 5.1.1 Names\n\nb\n\n## 5.1. Packages\n\nc")
    assert read(document, section=name).content == "## 5.1. Packages\n\nc"


@pytest.mark.parametrize("name", ["1.9.0", "v1.9.0"])
@pytest.mark.parametrize("title", ["v1.9.0 Stable", "[1.9.0] - 2026-03-01", "Version 1.9.0", "pump@1.9.0"])
def test_a_release_is_found_by_its_version(title, name):
    others = ["11.9.0", "v1.9.0-rc.1", "1.9.0b2", "1.9.0.1", "1.90", "2.0.0 (replaces 1.9.0)"]
    document = markdown("".join(f"## {each}\n\nNotes of {each}.\n\n" for each in [*others, title]))
    result = read(document, section=name)
    assert (result.content.strip(), result.notes) == (f"## {title}\n\nNotes of {title}.", [])
