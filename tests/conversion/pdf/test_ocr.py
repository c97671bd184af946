import io

import pypdfium2 as pdfium
import pytest

from fetchwell.conversion.convert import convert_body
from fetchwell.conversion.pdf.ocr_data import find_ocr_data
from fetchwell.core.body import ConversionOptions
from tests.conversion.files import PICTURE, lines, pdf, text
from tests.rig.programs import missing

MIXED = pdf(lines("text"), PICTURE, f"{PICTURE} {lines('3')}", "", PICTURE)


def read(content, folder=""):
    return convert_body(content, "", None, ConversionOptions(ocr_data=str(folder)))


def scanned(content, rotation=0):
    bitmap = pdfium.PdfDocument(content)[0].render(scale=2.5, crop=(50, 640, 250, 60), grayscale=True)
    scan, file = pdfium.PdfDocument.new(), io.BytesIO()
    page, image = scan.new_page(312, 92), pdfium.PdfImage.new(scan)
    image.set_bitmap(bitmap)
    image.set_matrix(pdfium.PdfMatrix().scale(312, 92))
    page.insert_obj(image)
    page.gen_content()
    page.set_rotation(rotation)
    scan.save(file)
    return file.getvalue()


@pytest.mark.parametrize("rotation", [0, 90, 180])
def test_a_scan_is_read_whichever_way_up_and_says_so(rotation):
    if not find_ocr_data():
        missing("tesseract-ocr-eng")
    # Systems draw the font differently, so there is well over the least text by which a page is judged.
    printed = (
        "The harbour gate is shut at night and",
        "opens again when the tide turns, so",
        "that the boats can leave before dawn.",
    )
    document = read(scanned(pdf(lines(*printed)), rotation))
    assert " ".join(printed) in document.markdown
    assert [note.code for note in document.notes] == ["ocr"]


def test_without_language_data_the_pages_are_named_and_nothing_is_fetched(tmp_path, monkeypatch):
    monkeypatch.setattr("liteparse.LiteParse", None)
    (note,) = read(MIXED, tmp_path).notes
    assert note.code == "needs_ocr"
    assert ": pages 2-3, 5. Install language data (apt install tesseract-ocr-eng" in note.message
    assert read(pdf(PICTURE), tmp_path).kind == "file"


def test_a_long_stamp_in_the_margin_does_not_hide_that_a_page_is_a_scan(tmp_path):
    stamp = "Case 24-123, document 45, filed on the fourth of March, and downloaded from the archive in April"
    assert [note.code for note in read(pdf(f"{PICTURE} {text(40, 770, stamp)}"), tmp_path).notes] == [
        "needs_ocr"
    ]


def test_pages_that_time_does_not_allow_are_named(tmp_path, monkeypatch):
    (tmp_path / "eng.traineddata").touch()
    monkeypatch.setattr("fetchwell.conversion.pdf.ocr.seconds_left", lambda: 1)
    document = read(MIXED, tmp_path)
    assert [note.code for note in document.notes] == ["ocr_incomplete"]
    assert document.notes[0].message.endswith(": pages 2-3, 5. Ask for section=page=2-5 to go on.")
    assert "text" in document.markdown


def test_damaged_language_data_is_reported(tmp_path):
    (tmp_path / "eng.traineddata").write_bytes(b"x")
    assert [note.code for note in read(pdf(PICTURE), tmp_path).notes] == ["needs_ocr"]


@pytest.mark.parametrize(
    ("names", "languages"),
    [("deu eng osd", ("eng", "deu")), ("en chi_sim", ("chi_sim",)), ("ara deu eng fra ita", ("eng",))],
)
def test_only_languages_whose_files_are_there_are_used(tmp_path, names, languages):
    for name in names.split():
        (tmp_path / f"{name}.traineddata").touch()
    assert find_ocr_data(str(tmp_path)).languages == languages
