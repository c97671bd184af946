"""The metadata that installing a package leaves in a project."""

import json


def install_for_npm(project, name, version, repository):
    folder = project / "node_modules" / name
    folder.mkdir(parents=True)
    (folder / "package.json").write_text(json.dumps({"version": version, "repository": repository}))


def install_for_python(environment, name, version, fields, layout="lib/python3.12"):
    folder = environment / layout / "site-packages" / f"{name}-{version}.dist-info"
    folder.mkdir(parents=True)
    (environment / "pyvenv.cfg").touch()
    (folder / "METADATA").write_text(f"Name: {name}\nVersion: {version}\n{fields}\n\nA description.\n")
