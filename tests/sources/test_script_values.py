import random

import pytest

from fetchwell.sources.script_values import Script


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("x = {a: 'b\\'\\u0063', \"d\": [true, false], /* e: 1, */ f: g(1, {h: 2}), i: `j`}", None),
        ("window.x = y || 'b' + 'c'", "bc"),
        ("x = 'a' + unknown", None),
        ("x = 'a'.toUpperCase()", None),
        ("y = true; x = y ? 'a' : 'b'", None),
        ("// x = 'a'\ny = \"x = 'b'\"; if (x == 'c') x = 'd'", "d"),
        ("x = x", None),
    ],
)
def test_only_what_is_certain_has_a_value(text, value):
    literal = {"a": "b'c", "d": [True, False], "f": None, "i": "j"}
    assert Script(text).variable("x") == (literal if text.startswith("x = {") else value)


def test_strings_that_double_and_deep_nesting_end():
    doubling = "a0 = 'xx';" + "".join(f"a{n + 1} = a{n} + `${{a{n}}}${{a{n}}}`;" for n in range(30))
    assert Script(doubling).variable("a30") is None
    assert isinstance(Script("x = " + "[{a:" * 2_000).variable("x"), list)


def test_no_script_raises():
    chance = random.Random(0)
    pieces = [*"{}[](),:+/'\"`\\\n=.", "x", "x =", "f(", "||", "JSON.parse(", "/*", "${x}", "\\ud800"]
    for _ in range(500):
        script = Script("x = f(" + "".join(chance.choices(pieces, k=15)))
        assert isinstance(script.arguments("f"), list)
