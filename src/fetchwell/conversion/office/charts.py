"""Reads a chart as its titles and labels, and a table of the values that it stores."""

from __future__ import annotations

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from fetchwell.conversion.office.blocks import Block, Paragraph, aside, lines_of
from fetchwell.conversion.office.grid import Grid
from fetchwell.conversion.office.inline import write_text
from fetchwell.conversion.office.number_formats import number_format
from fetchwell.conversion.office.package import Part, integer, is_on, value_of
from fetchwell.conversion.office.shape_text import text_blocks

_Points = dict[int, str]
_HEADER = -1


def chart_blocks(part: Part) -> list[Block]:
    chart = next(part.root.iter("chart"), Element(""))
    # A title that was never typed is shown as these words.
    titles = [_text(part, title) or "Chart Title" for title in chart.findall("title")]
    blocks: list[Block] = [Paragraph(aside("Chart", "".join(titles)) or "[Chart]")]
    # These are the titles and units of the axes, the labels that were typed, and the text boxes on the chart.
    labels = [_text(part, label) for area in chart.findall("plotArea") for label in _labels(area)]
    labels += [_text(part, box) for box in part.related_root("chartUserShapes").iter("sp")]
    blocks += map(Paragraph, dict.fromkeys(filter(None, labels)))
    grid, column, last_categories = Grid(part.package), 0, None
    for name, categories, values in _series(part, chart):
        columns = [("", level) for level in categories if categories != last_categories]
        for heading, points in columns + [(name, points) for points in values]:
            for row, text in {_HEADER: heading, **points}.items():
                grid.put(row, column, write_text(text))
            column += 1
        last_categories = categories or last_categories
    if not grid.rows:
        part.omissions.not_shown["chart that stores no values"] += 1
    return blocks + grid.blocks(has_header=bool(grid.rows.get(_HEADER)))


def _labels(area: Element) -> Iterator[Element]:
    return (element for element in area.iter() if element.tag in ("title", "dLbl", "dispUnitsLbl"))


def _text(part: Part, label: Element) -> str:
    bodies = [body for body in label.iter() if body.tag in ("rich", "txBody")]
    typed = lines_of(block for body in bodies for block in text_blocks(part, body))
    return typed.replace("\n", " ") or write_text(_name(label))


def _name(element: Element) -> str:
    return " ".join(value.text or "" for text in element.findall("tx") for value in text.iter("v"))


def _series(part: Part, chart: Element) -> Iterator[tuple[str, list[_Points], list[_Points]]]:
    """Each one's name, its levels of categories, and its values. A bubble has two values."""
    from_1904 = is_on(part.root, "date1904")

    def read(parent: Element, *tags: str) -> list[_Points]:
        sources = [source for tag in tags for source in parent.findall(tag)]
        return [points for source in sources for points in _levels(source, from_1904)]

    for series in chart.iter("ser"):
        yield _name(series), read(series, "cat", "xVal"), read(series, "val", "yVal", "bubbleSize")
    # The kinds of chart that came with Office 2016 keep their data apart from their series.
    tables = {data.get("id"): data for data in part.root.iter("data")}
    for series in chart.iter("series"):
        if (data := tables.get(value_of(series, "dataId"))) is not None:
            yield _name(series), read(data, "strDim"), read(data, "numDim")


def _levels(source: Element, from_1904: bool) -> Iterator[_Points]:
    """Categories may be grouped, and the outermost level is stored last."""
    for level in reversed(list(source.iter("lvl")) or [source]):
        code = level.findtext(".//formatCode", level.get("formatCode"))
        points = {}
        for point in level.iter("pt"):
            text = point.findtext("v", point.text or "")
            if code is not None or source.tag in ("val", "yVal", "numDim"):
                text = number_format(point.get("formatCode", code or ""), from_1904).number(text) or text
            points[integer(point.get("idx"))] = text
        yield points
