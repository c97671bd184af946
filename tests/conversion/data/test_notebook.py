import json
import random

import pytest

from fetchwell.conversion.convert import convert


def notebook(*cells):
    return json.dumps({"cells": cells, "metadata": {"language_info": {"name": "python"}}, "nbformat": 4})


def code(source, *outputs):
    return {"cell_type": "code", "source": source, "outputs": outputs}


def prose(source):
    return {"cell_type": "markdown", "source": source}


def result(forms):
    return {"output_type": "execute_result", "data": forms}


def stream(text):
    return {"output_type": "stream", "name": "stdout", "text": text}


def test_cells_and_outputs():
    plot = result({"image/png": "QUJD" * 999, "text/plain": "<Figure size 640x480>"})
    document = convert(
        notebook(prose(["# Tides\n", "Ebb."]), code(["plot()"], stream("a"), stream("b\n"), plot))
    )
    assert document.markdown == (
        "# Tides\nEbb.\n\n```python\nplot()\n```\n\n```output\nab\n```\n\n[Output not shown: image/png]\n"
    )
    assert (document.format, document.title, document.notes[0].code) == ("notebook", "Tides", "left_out")


@pytest.mark.parametrize(
    ("output", "text"),
    [
        (stream("1%\r50%\r100%\r\ndone"), "```output\n100%\ndone\n```"),
        (stream("```\n# not a heading"), "````output\n```\n# not a heading\n````"),
        ({"output_type": "error", "traceback": ["\x1b[0;31mKeyError\x1b[0m: 3"]}, "\nKeyError: 3\n"),
        (result({"text/plain": "<class 'int'>"}), "<class 'int'>"),
        (result({"text/plain": "<HTML object>", "text/html": "<b>Done</b>"}), "Output:\n\n**Done**"),
        (result({"text/plain": "a b", "text/html": "<table><tr><th>a<th>b<tr><td>1<td>2"}), "| 1 | 2 |"),
        (result({"text/plain": "x**2", "text/latex": "$x^2$"}), "$x^2$"),
        (result({"application/json": {"a": float("nan")}}), '"a": NaN'),
    ],
)
def test_outputs_that_are_text(output, text):
    assert text in convert(notebook(code("x", output))).markdown


def test_prose_holds_no_base64_and_cannot_swallow_later_cells():
    document = convert(notebook(prose(f"![a](data:image/png;base64,{'A' * 999})\n```\nx"), prose("# Next")))
    assert "AAAA" not in document.markdown
    assert [section.title for section in document.outline] == ["Next"]


@pytest.mark.parametrize("text", [notebook(code("x"))[:-5], '{"cells": [{"cell_type": 3}]}', '{"cells": []}'])
def test_json_that_is_not_a_notebook_stays_verbatim(text):
    document = convert(text, "https://a.example/a.ipynb", content_type="text/plain")
    assert (document.format, document.markdown) == ("json", text)


def test_raw_scope_has_the_source():
    assert convert(notebook(code("x")), content_type="text/plain", scope="raw").markdown == notebook(
        code("x")
    )


def test_a_value_of_the_wrong_type_never_crashes():
    chance = random.Random(1)
    for _ in range(200):
        odd = [chance.choice([None, 3, "a\ud800", [], [1], {}, {"a": 1}]) for _ in range(3)]
        cells = [code("x", result({"text/plain": odd[0]})), code(odd[1]), code("x", odd[2]), prose(odd[0])]
        assert convert(notebook(code("kept"), chance.choice(cells))).markdown.encode().count(b"kept") == 1


def test_format_3_is_converted_and_known_by_its_opening():
    outputs = [
        {"output_type": "stream", "stream": "stdout", "text": ["low\n"]},
        {"output_type": "pyout", "prompt_number": 1, "metadata": {}, "text": ["42"]},
        {"output_type": "display_data", "png": "iVBOR" * 50, "text": ["<Figure>"]},
        {"output_type": "pyerr", "ename": "KeyError", "evalue": "3", "traceback": []},
    ]
    cells = [
        {"cell_type": "heading", "level": 2, "source": ["Tides"]},
        {"cell_type": "markdown", "source": ["Twice ", "a day."]},
        {"cell_type": "code", "language": "python", "input": ["tide(3)"], "outputs": outputs},
    ]
    notebook = {
        "metadata": {"name": ""},
        "nbformat": 3,
        "nbformat_minor": 0,
        "worksheets": [{"cells": cells}],
    }
    assert convert(json.dumps(notebook, indent=1), content_type="text/plain").markdown.split("\n\n") == [
        "## Tides",
        "Twice a day.",
        "```python\ntide(3)\n```",
        "```output\nlow\n```",
        "```output\n42\n```",
        "[Output not shown: image/png]",
        "```output\nKeyError: 3\n```\n",
    ]
