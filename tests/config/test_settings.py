import os

import pytest

from fetchwell import FetchwellError, Settings
from fetchwell.config.options import ReadOptions


@pytest.fixture
def config(tmp_path):
    return tmp_path / "empty.toml"


def test_argument_then_variable_then_file(config, monkeypatch):
    config.write_text('timeout = 1\nmax_bytes = 2\ndeny = ["a.example"]\n')
    monkeypatch.setenv("FETCHWELL_TIMEOUT", "3")
    monkeypatch.setenv("FETCHWELL_MAX_BYTES", "4")
    monkeypatch.setenv("FETCHWELL_ALLOW_PRIVATE", "wiki, 10.0.0.0/8,")
    settings = Settings(timeout=5)
    assert (settings.timeout, settings.max_bytes, settings.deny) == (5, 4, ("a.example",))
    assert settings.allow_private == ("wiki", "10.0.0.0/8")
    assert [settings.sources[name] for name in ("max_bytes", "deny")] == ["FETCHWELL_MAX_BYTES", str(config)]


def test_no_file_is_read_from_the_working_folder(tmp_path, monkeypatch):
    for name in ("config.toml", "fetchwell.toml"):
        (tmp_path / name).write_text('allow_private = ["0.0.0.0/0"]')
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FETCHWELL_CONFIG")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "elsewhere"))
    assert "0.0.0.0/0" not in Settings().allow_private


def test_a_file_as_windows_saves_it(config):
    config.write_bytes("\ufeff# café\r\n\r\ntimeout = 7\r\n".encode())
    assert Settings().timeout == 7


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (b"timout = 1", "timout"),
        (b"Timeout = 1", "Timeout"),
        (b"timeout = 'soon'", "timeout"),
        (b"timeout = ", "line 1|end of document"),
        ("timeout = 1".encode("utf-16"), "utf-8"),
    ],
)
def test_a_bad_file_names_the_cause(config, content, named):
    config.write_bytes(content)
    with pytest.raises(FetchwellError, match=named):
        Settings()


def test_a_named_file_must_exist(tmp_path):
    with pytest.raises(FetchwellError, match="missing"):
        Settings(config=tmp_path / "missing.toml")


def test_a_mistyped_variable_is_an_error_but_kubernetes_own_are_not(monkeypatch):
    monkeypatch.setenv("FETCHWELL_SERVICE_PORT_HTTP", "80")
    monkeypatch.setenv("FETCHWELL_PORT_80_TCP", "tcp://x")
    Settings()
    monkeypatch.setenv("FETCHWELL_DENNY", "a.example")
    with pytest.raises(FetchwellError, match="FETCHWELL_DENNY") as caught:
        Settings()
    assert "deny" in caught.value.hint


def test_secrets_are_not_shown():
    settings = Settings(
        model_key="hunter2", proxy="http://ann:hunter2@p:1", cache_url="redis://c?password=hunter2"
    )
    assert "hunter2" not in repr(settings) and "p:1" in repr(settings)


def test_a_preset_yields_to_the_operator(monkeypatch):
    assert Settings().with_preset(robots=True).robots
    monkeypatch.setitem(os.environ, "FETCHWELL_ROBOTS", "off")
    assert not Settings().with_preset(robots=True).robots


def test_options_as_models_send_them():
    sent = {
        "max_chars": "5000",
        "offset": 3.0,
        "fresh": "false",
        "query": "",
        "section": None,
        "scope": "Full",
    }
    assert ReadOptions.parse(sent) == ReadOptions(max_chars=5000, offset=3, scope="full")


@pytest.mark.parametrize(
    "sent",
    [
        {"offset": -1},
        {"offset": 1.5},
        {"offset": True},
        {"max_chars": "nan"},
        {"scope": "all"},
        {"fresh": "perhaps"},
        {"allow_private": "x"},
        {"query": "a", "find": "b"},
        {"query": ["a"]},
    ],
)
def test_a_bad_option_is_named(sent):
    with pytest.raises(FetchwellError, match=next(iter(sent))) as caught:
        ReadOptions.parse(sent)
    assert caught.value.code == "invalid_option"


def test_a_comma_between_braces_does_not_end_a_rule(monkeypatch):
    monkeypatch.setenv("FETCHWELL_DENY", "a.example,FetchURL(https://b.example/{x,y}/**), c.example")
    assert Settings().deny == ("a.example", "FetchURL(https://b.example/{x,y}/**)", "c.example")
