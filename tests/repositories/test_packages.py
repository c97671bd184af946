import json

import pytest

from fetchwell import FetchwellError, Settings
from fetchwell.repositories.packages import installed_package
from tests.rig.packages import install_for_npm, install_for_python

HOME = "https://github.com/o/r"


def package(url, project):
    return installed_package(url, Settings(project_dir=str(project)))


@pytest.mark.parametrize(
    "declared",
    [
        "o/r",
        "github:o/r#main",
        "git+https://user:secret@github.com/o/r.git",
        "git+ssh://git@github.com/o/r.git",
        "git+ssh://git@github.com:o/r.git",
        "ssh://git@github.com:22/o/r",
        "git@github.com:o/r.git",
        {"type": "git", "url": "git://github.com/o/r.git"},
    ],
    ids=json.dumps,
)
def test_each_form_of_a_remote_becomes_its_web_address(tmp_path, declared):
    install_for_npm(tmp_path, "@acme/pump", "1.2.3", declared)
    found = package("pkg:npm/%40acme/pump", tmp_path)
    assert (str(found.repository), found.version) == (HOME, "1.2.3")
    assert package("pkg:npm/@acme/pump@2.0", tmp_path).version == "2.0"


@pytest.mark.parametrize(
    "fields",
    [
        f"Project-URL: Homepage, https://github.com/o/site\nProject-URL: Source Code, {HOME}/",
        f"Home-page: {HOME}",
        f"Project-URL: Funding, https://github.com/sponsors/o\nProject-URL: Changes, {HOME}/blob/main/NEWS",
    ],
)
def test_a_python_package_names_its_repository_in_many_ways(tmp_path, fields):
    install_for_python(tmp_path / ".venv", "pump_core", "1.0", fields)
    assert str(package("pkg:pypi/Pump.Core", tmp_path).repository) == HOME


def test_a_virtual_environment_has_another_layout_on_windows(tmp_path):
    install_for_python(tmp_path / ".venv", "pump", "1.0", f"Home-page: {HOME}", layout="Lib")
    assert package("pkg:pypi/pump", tmp_path).version == "1.0"


def test_the_project_comes_before_the_active_environment(tmp_path, monkeypatch):
    install_for_python(tmp_path / "active", "pump", "1.0", f"Home-page: {HOME}")
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "active"))
    assert package("pkg:pypi/pump", tmp_path / "project").version == "1.0"
    install_for_python(tmp_path / "project" / "env", "pump", "2.0", f"Home-page: {HOME}")
    assert package("pkg:pypi/pump", tmp_path / "project").version == "2.0"


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("pkg:pypi/click", "not installed"),
        ("pkg:npm/bare", "names no repository"),
        ("pkg:npm/local", "names no repository"),
        ("pkg:npm/../bare", "not the URL"),
        ("pkg:npm/@a/..%2F..%2Fbare", "not the URL"),
        ("pkg:cargo/serde", "not the URL"),
    ],
)
def test_a_package_that_cannot_be_found_asks_for_the_address(tmp_path, monkeypatch, url, words):
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    install_for_npm(tmp_path, "bare", "1.0.0", None)
    install_for_npm(tmp_path, "local", "1.0.0", "file:///etc")
    with pytest.raises(FetchwellError) as caught:
        package(url, tmp_path)
    assert words in caught.value.message and "address" in caught.value.hint
