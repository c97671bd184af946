import pytest

from fetchwell.config.options import ReadOptions
from fetchwell.conversion.convert import convert, convert_body
from fetchwell.core.body import ConversionOptions
from fetchwell.core.shards import Helpers
from fetchwell.view.excerpt import excerpt
from fetchwell.view.locate import page_range
from tests.conversion.files import lines, pdf

GUIDE = pdf(
    lines("1 Birds", "Birds fly."),
    lines("Some also swim.", "Gills and fins", "Fish swim."),
    lines("Run apt-", "pinning here."),
    bookmarks=[("Birds", 1, 715), ("Fish", 2, 695)],
)


def read(content, section=None, **options):
    document = convert_body(content, "", None, ConversionOptions(pages=page_range(section)))
    return excerpt(document, ReadOptions(section=section, **options))


def test_text_has_page_marks_and_bookmarks_as_headings():
    document = convert(GUIDE)
    assert document.markdown.startswith("[Page 1]\n\n# 1 Birds\n\nBirds fly.\n\n[Page 2]\n\nSome also swim.")
    assert [section.anchor for section in document.outline] == ["birds", "fish"]
    assert (document.kind, document.title, document.metadata["pages"]) == ("extracted", "Field guide", "3")


def test_a_bookmark_whose_title_is_not_printed_starts_at_its_height():
    assert read(GUIDE, "Birds").content.endswith("Some also swim.\n\n")
    assert read(GUIDE, "Fish").content.startswith("# Fish\n\nGills and fins")


def test_pages_are_the_outline_where_there_are_no_bookmarks():
    assert [entry.anchor for entry in read(pdf(lines("a"), lines("b")), outline=True).outline] == [
        "page=1",
        "page=2",
    ]


def test_a_page_range_converts_only_those_pages():
    result = read(GUIDE, "page=2-9")
    assert result.content.startswith("[Page 2]")
    assert (result.offset, result.total_chars) == (0, len(result.content))
    assert (
        "page=2-3 of 3 pages"
        in convert_body(GUIDE, "", None, ConversionOptions(pages=(2, 9))).notes[0].message
    )


def test_a_page_of_the_whole_document():
    assert excerpt(convert(GUIDE), ReadOptions(section="page=1")).content == read(GUIDE, "page=1").content


@pytest.mark.parametrize("section", ["page=0", "page=4"])
def test_a_page_that_is_not_there(section):
    result = read(GUIDE, section)
    assert result.content == convert(GUIDE).markdown
    assert "the last is page=3" in result.notes[0].message


@pytest.mark.parametrize(
    "options", [{"find": "apt-pinning"}, {"find": "aptpinning"}, {"query": "apt pinning"}]
)
def test_a_word_split_over_lines_is_found_and_keeps_its_hyphen(options):
    passage = read(GUIDE, **options).passages[0]
    assert "apt-pinning" in passage.text
    assert passage.anchor == "page=3"


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (GUIDE[:60], "broken_file"),
        (b"<html>Sign in</html>", "broken_file"),
        (pdf(lines("secret"), encrypted=True), "encrypted"),
        (pdf(""), "empty"),
    ],
)
def test_a_file_without_text_says_why(content, code):
    document = convert(content, content_type="application/pdf")
    assert (document.kind, document.format, document.notes[0].code) == ("file", "pdf", code)


def test_the_limit_on_text_holds_over_all_shards(monkeypatch):
    monkeypatch.setattr("fetchwell.conversion.pdf.convert.MAX_TEXT_CHARS", 400)
    book = pdf(*[lines("Abcdefghij")] * 90)
    with Helpers(2, lambda calls: [call() for call in calls]).offered():
        shared = convert(book)
    assert "stops before page 42" in shared.notes[0].message and shared.markdown == convert(book).markdown


def test_text_past_the_limit_is_reported(monkeypatch):
    monkeypatch.setattr("fetchwell.conversion.pdf.convert.MAX_TEXT_CHARS", 5)
    assert "stops before page 2" in convert(GUIDE).notes[0].message


@pytest.mark.parametrize(("kinds", "is_picture"), [(12, True), (1, False)], ids=["letters", "scatter plot"])
def test_text_that_is_drawn_as_shapes_needs_ocr(kinds, is_picture, tmp_path):
    def shape(at):
        corners = "".join(f"{at + step % 5} {400 + step} l " for step in range(12 + at % kinds))
        return f"{at} 400 m {corners}f "

    content = pdf(lines("a.example") + " " + "".join(map(shape, range(250))))
    document = convert_body(content, "", None, ConversionOptions(ocr_data=str(tmp_path)))
    assert [note.code for note in document.notes] == ["needs_ocr"] * is_picture
