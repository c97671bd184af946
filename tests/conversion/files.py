"""Builds the smallest PDF and Office files that parsers accept."""

import io
import zipfile

PICTURE = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 ID x EI Q"
RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
OPEN_XML = "http://schemas.openxmlformats.org"


def lines(*texts):
    """A page's drawing commands. The first line's baseline is at 700, and each is 20 lower."""
    return "BT /F1 12 Tf 20 TL 72 720 Td " + " ".join(f"({text}) '" for text in texts) + " ET"


def text(x, y, words, size=10, font="F1"):
    """Drawing commands for a string. F1 is Helvetica, F2 its bold, F3 Courier, F4 Symbol and F5 Hack."""
    return f"BT /{font} {size} Tf {x} {y} Td ({words}) Tj ET "


def pdf(*pages, bookmarks=(), encrypted=False, page_entries=""):
    """Each bookmark is (title, page number, height). `page_entries` go in each page's dictionary."""
    first_mark = 5 + 2 * len(pages)
    kids = " ".join(f"{5 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R /Outlines 3 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        f"<< /First {first_mark} 0 R >>" if bookmarks else "<< >>",
        "<< /Title (Field guide) >>",
    ]
    names = enumerate(("Helvetica", "Helvetica-Bold", "Courier", "Symbol"), 1)
    fonts = " ".join(f"/F{n} << /Type /Font /Subtype /Type1 /BaseFont /{name} >>" for n, name in names)
    widths = f"/FirstChar 32 /LastChar 126 /Widths [{'600 ' * 95}]"
    fonts += f" /F5 << /Type /Font /Subtype /Type1 /BaseFont /Hack {widths} >>"
    font = f"<< /Font << {fonts} >> >> {page_entries}"
    for drawing in pages:
        contents = f"/Contents {len(objects) + 2} 0 R"
        objects.append(
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources {font} {contents} >>"
        )
        objects.append(f"<< /Length {len(drawing)} >>\nstream\n{drawing}\nendstream")
    for index, (title, page, top) in enumerate(bookmarks, 1):
        following = f"/Next {first_mark + index} 0 R" if index < len(bookmarks) else ""
        objects.append(f"<< /Title ({title}) /Dest [{3 + 2 * page} 0 R /XYZ 0 {top} 0] {following} >>")
    text, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{body}\nendobj\n"
    key = "ab" * 32
    lock = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{key}> /U <{key}> >>" if encrypted else ""
    trailer = f"<< /Size {len(objects) + 1} /Root 1 0 R /Info 4 0 R {lock} >>"
    return (
        f"{text}xref\n0 {len(objects) + 1}\n{table}trailer\n{trailer}\nstartxref\n{len(text)}\n%%EOF".encode()
    )


def archive(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as file:
        for name, text in members.items():
            file.writestr(name, text, zipfile.ZIP_STORED if name == "mimetype" else None)
    return buffer.getvalue()


def relationships(kind, *targets, mode="Internal"):
    entries = "".join(
        f'<Relationship Id="r{number}" Type="{RELATIONSHIPS}/{kind}" Target="{target}" TargetMode="{mode}"/>'
        for number, target in enumerate(targets, 1)
    )
    return f'<Relationships xmlns="{OPEN_XML}/package/2006/relationships">{entries}</Relationships>'


def package(main, text, others):
    types = f'<Types xmlns="{OPEN_XML}/package/2006/content-types"/>'
    root = relationships("officeDocument", main)
    return archive({"[Content_Types].xml": types, "_rels/.rels": root, main: text, **others})


def docx(extra=None, more=""):
    spaces = f'xmlns:w="{OPEN_XML}/wordprocessingml/2006/main" xmlns:r="{RELATIONSHIPS}"'
    body = (
        '<w:p><w:pPr><w:outlineLvl w:val="0"/></w:pPr><w:r><w:t>Leave policy</w:t></w:r></w:p>'
        '<w:p><w:hyperlink r:id="r1"><w:r><w:t>Ask first</w:t></w:r></w:hyperlink></w:p>'
    )
    links = {
        "word/_rels/document.xml.rels": relationships("hyperlink", "https://a.example/", mode="External")
    }
    text = f"<w:document {spaces}><w:body>{body}{more}</w:body></w:document>"
    return package("word/document.xml", text, links | (extra or {}))


def xlsx(rows=None, columns="", state="visible"):
    """A sheet with these rows, which are XML, and a second one in this state."""
    spaces = f'xmlns="{OPEN_XML}/spreadsheetml/2006/main" xmlns:r="{RELATIONSHIPS}"'
    bolts = '<row r="1"><c r="A1" t="inlineStr"><is><t>Bolts</t></is></c><c r="B1"><v>42</v></c></row>'
    parts = {
        "xl/_rels/workbook.xml.rels": relationships("worksheet", "sheet.xml", "/xl/spares.xml"),
        "xl/sheet.xml": f"<worksheet {spaces}>{columns}<sheetData>{rows or bolts}</sheetData></worksheet>",
        "xl/spares.xml": f"<worksheet {spaces}><sheetData>{bolts}</sheetData></worksheet>",
    }
    sheets = f'<sheet name="Stock" r:id="r1"/><sheet name="Spares" state="{state}" r:id="r2"/>'
    return package("xl/workbook.xml", f"<workbook {spaces}><sheets>{sheets}</sheets></workbook>", parts)


def open_document(kind, body, styles=""):
    names = {name: name for name in ("office", "text", "style", "table")}
    names |= {"draw": "drawing", "svg": "svg-compatible"}
    spaces = " ".join(f'xmlns:{k}="urn:oasis:names:tc:opendocument:xmlns:{v}:1.0"' for k, v in names.items())
    content = (
        f"<office:document-content {spaces}><office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document-content>"
    )
    return archive({"mimetype": f"application/vnd.oasis.opendocument.{kind}", "content.xml": content})


def pptx(*texts):
    spaces = (
        f'xmlns:p="{OPEN_XML}/presentationml/2006/main" xmlns:a="{OPEN_XML}/drawingml/2006/main" '
        f'xmlns:r="{RELATIONSHIPS}"'
    )
    names = [f"slides/slide{number}.xml" for number in range(len(texts))]
    parts = {"ppt/_rels/presentation.xml.rels": relationships("slide", *names)}
    for name, text in zip(names, texts, strict=True):
        shape = f"<p:sp><p:txBody><a:p><a:r><a:t>{text}</a:t></a:r></a:p></p:txBody></p:sp>"
        parts[f"ppt/{name}"] = f"<p:sld {spaces}><p:cSld><p:spTree>{shape}</p:spTree></p:cSld></p:sld>"
    ids = "".join(f'<p:sldId id="{256 + index}" r:id="r{index + 1}"/>' for index in range(len(texts)))
    text = f"<p:presentation {spaces}><p:sldIdLst>{ids}</p:sldIdLst></p:presentation>"
    return package("ppt/presentation.xml", text, parts)


def epub(words="It rained."):
    return archive(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container">'
            '<rootfiles><rootfile full-path="book.opf"/></rootfiles></container>',
            "book.opf": '<package xmlns="http://www.idpf.org/2007/opf"><manifest>'
            '<item id="one" href="one.xhtml" media-type="application/xhtml+xml"/></manifest>'
            '<spine><itemref idref="one"/></spine></package>',
            "one.xhtml": '<html xmlns="http://www.w3.org/1999/xhtml">'
            f"<body><h1>Dawn</h1><p>{words}</p></body></html>",
        }
    )
