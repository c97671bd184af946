"""Builds small docx, pptx and xlsx files from the XML that a test cares about. LibreOffice opens them too."""

import posixpath

from tests.conversion.files import OPEN_XML, RELATIONSHIPS, archive

NAMESPACES = {
    "r": RELATIONSHIPS,
    "w": f"{OPEN_XML}/wordprocessingml/2006/main",
    "p": f"{OPEN_XML}/presentationml/2006/main",
    "m": f"{OPEN_XML}/officeDocument/2006/math",
    "mc": f"{OPEN_XML}/markup-compatibility/2006",
    "a": f"{OPEN_XML}/drawingml/2006/main",
    "c": f"{OPEN_XML}/drawingml/2006/chart",
    "dgm": f"{OPEN_XML}/drawingml/2006/diagram",
    "wp": f"{OPEN_XML}/drawingml/2006/wordprocessingDrawing",
    "xdr": f"{OPEN_XML}/drawingml/2006/spreadsheetDrawing",
    "v": "urn:schemas-microsoft-com:vml",
    "o": "urn:schemas-microsoft-com:office:office",
    "x": "urn:schemas-microsoft-com:office:excel",
}
DECLARATIONS = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in NAMESPACES.items())
DECLARATIONS += f' xmlns="{OPEN_XML}/spreadsheetml/2006/main"'
MAIN_TYPES = {
    "word": "wordprocessingml.document",
    "ppt": "presentationml.presentation",
    "xl": "spreadsheetml.sheet",
}


class Part:
    """Each keyword is the id of a relationship, and its kind once any digits are taken off."""

    def __init__(self, tag, content="", **related):
        self.xml = f"<{tag} {DECLARATIONS}>{content}</{tag.split()[0]}>"
        self.related = related


def package(name, main):
    files = {}
    folder = posixpath.dirname(name)

    def relate(source, related, names):
        entries = ""
        for id, part in related.items():
            target = f'{part}" TargetMode="External'
            if not isinstance(part, str):
                target = "/" + names.setdefault(part, f"{folder}/{id}-{len(names)}.xml")
                if isinstance(part, bytes):
                    files[target[1:].replace("xml", "emf")], target = part, target.replace("xml", "emf")
                else:
                    files[target[1:]] = part.xml
                    relate(target[1:], part.related, names)
            kind = id.rstrip("0123456789")
            entries += f'<Relationship Id="{id}" Type="{RELATIONSHIPS}/{kind}" Target="{target}"/>'
        path = posixpath.join(posixpath.dirname(source), "_rels", posixpath.basename(source) + ".rels")
        files[path] = (
            f'<Relationships xmlns="{OPEN_XML}/package/2006/relationships">{entries}</Relationships>'
        )

    relate("", {"officeDocument": main}, {main: name})
    files["[Content_Types].xml"] = (
        f'<Types xmlns="{OPEN_XML}/package/2006/content-types">'
        '<Default Extension="xml" ContentType="application/xml"/>'
        '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        f'<Override PartName="/{name}" '
        f'ContentType="application/vnd.openxmlformats-officedocument.{MAIN_TYPES[folder]}.main+xml"/></Types>'
    )
    return archive(files)


def docx(body, **related):
    return package("word/document.xml", Part("w:document", f"<w:body>{body}</w:body>", **related))


def run(text, properties=""):
    """A text that starts with a tag is the run's XML."""
    content = text if text.startswith("<") else f'<w:t xml:space="preserve">{text}</w:t>'
    return f"<w:r><w:rPr>{properties}</w:rPr>{content}</w:r>"


def paragraph(*content, properties=""):
    runs = "".join(each if each.startswith("<") else run(each) for each in content)
    return f"<w:p><w:pPr>{properties}</w:pPr>{runs}</w:p>"


def pptx(*slides, **related):
    slides = {f"slide{number}": each for number, each in enumerate(slides)}
    ids = "".join(f'<p:sldId id="{256 + number}" r:id="{id}"/>' for number, id in enumerate(slides))
    size = '<p:sldSz cx="10000000" cy="10000000"/>'
    main = Part("p:presentation", f"<p:sldIdLst>{ids}</p:sldIdLst>{size}", **slides, **related)
    return package("ppt/presentation.xml", main)


def slide(*shapes, tag="p:sld", after="", **related):
    return Part(tag, f"<p:cSld><p:spTree>{''.join(shapes)}</p:spTree></p:cSld>{after}", **related)


def lines(*texts):
    """DrawingML paragraphs. A text that starts with a tag is the paragraph's XML."""
    return "".join(f"<a:p>{t if t.startswith('<') else f'<a:r><a:t>{t}</a:t></a:r>'}</a:p>" for t in texts)


def frame(left, top, width, height):
    """In hundredths of the slide."""
    return f'<a:off x="{left}00000" y="{top}00000"/><a:ext cx="{width}00000" cy="{height}00000"/>'


def shape(*texts, at=None, placeholder=None, attributes=""):
    role = "" if placeholder is None else f"<p:ph {placeholder}/>"
    names = f'<p:nvSpPr><p:cNvPr id="2" name="" {attributes}/><p:cNvSpPr/><p:nvPr>{role}</p:nvPr></p:nvSpPr>'
    place = f"<a:xfrm>{frame(*at)}</a:xfrm>" if at else ""
    return f"<p:sp>{names}<p:spPr>{place}</p:spPr><p:txBody><a:bodyPr/>{lines(*texts)}</p:txBody></p:sp>"


def graphic(content):
    return f"<p:graphicFrame><a:graphic><a:graphicData>{content}</a:graphicData></a:graphic></p:graphicFrame>"


def xlsx(*sheets, settings="", **related):
    sheets = {f"worksheet{number}": each for number, each in enumerate(sheets, 1)}
    entries = "".join(f'<sheet name="S{id[9:]}" sheetId="{id[9:]}" r:id="{id}"/>' for id in sheets)
    return package(
        "xl/workbook.xml", Part("workbook", f"{settings}<sheets>{entries}</sheets>", **sheets, **related)
    )


def sheet(cells, before="", after="", hidden=(), **related):
    """`cells` has, by reference, a text, a number, or the XML that follows the reference in the cell."""
    rows = {}
    for reference, value in cells.items():
        if not isinstance(value, str):
            value = f"><v>{value}</v>"
        elif "</" not in value:
            value = f't="inlineStr"><is><t>{value}</t></is>'
        rows.setdefault(int(reference.lstrip("ABCDEFX")), []).append(f'<c r="{reference}" {value}</c>')
    data = "".join(
        f'<row r="{n}" hidden="{int(n in hidden)}">{"".join(row)}</row>' for n, row in sorted(rows.items())
    )
    return Part("worksheet", f"{before}<sheetData>{data}</sheetData>{after}", **related)
