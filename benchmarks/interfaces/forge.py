"""Cases on a real Gitea, which holds a small and a large repository with an issue and a pull request each."""

from __future__ import annotations

import json
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import httpx2

from benchmarks.interfaces.case import Case, Suite, numbered, numbers, same
from benchmarks.repositories import files_at
from tests.rig.gitea import OWNER, Gitea, running_gitea


class Project(NamedTuple):
    clone: str
    old_tag: str
    new_tag: str
    """The pull request holds what changed between the two."""
    comments: int
    source_file: str
    definition: str
    """A class in that file."""
    guess: str
    """A wrong path for that file."""
    question: str
    answer: str


_PROJECTS = {
    "click": Project(
        "pallets+click",
        "8.3.0",
        "8.3.1",
        comments=5,
        source_file="src/click/testing.py",
        definition="CliRunner",
        guess="click/testing.py",
        question="ask for a password without showing it",
        answer="hide_input",
    ),
    "sqlalchemy": Project(
        "sqlalchemy+sqlalchemy",
        "rel_2_0_0",
        "rel_2_0_30",
        comments=300,
        source_file="lib/sqlalchemy/sql/compiler.py",
        definition="SQLCompiler",
        guess="sqlalchemy/sql/compiler.py",
        question="test a pooled connection before using it",
        answer="pre_ping",
    ),
}


@contextmanager
def suite(repositories: Path) -> Iterator[Suite]:
    rows = defaultdict(list)
    with running_gitea() as gitea, TemporaryDirectory() as folder:
        for name, project in _PROJECTS.items():
            url = _publish(gitea, name, project, repositories / project.clone)
            package = Path(folder, "node_modules", name, "package.json")
            package.parent.mkdir(parents=True)
            package.write_text(json.dumps({"version": "1.0.0", "repository": url}))
            for feature, case in _cases(gitea, name, project, url).items():
                rows[feature].append(case)
        yield Suite(rows, {"FETCHWELL_FORGES": f"gitea {gitea.url}", "FETCHWELL_PROJECT_DIR": folder})


def _publish(gitea: Gitea, name: str, project: Project, clone: Path) -> str:
    """The issue's comments are the project's own commit messages."""
    old, new = (files_at(clone, tag) for tag in (project.old_tag, project.new_tag))
    url = gitea.create(name, ("heads/main", None, "Import", old))
    gitea.push(
        name,
        ("heads/next", "heads/main^0", "Update", dict.fromkeys(old) | new),
        ("tags/v1.0.0", "heads/next", "Release", {}),
    )
    api = f"/repos/{OWNER}/{name}"
    gitea.api("POST", f"{api}/issues", title="What changed", body="Each comment is one change.")
    log = ["git", "-C", clone, "log", "-z", "--format=%B", f"-{project.comments}", project.new_tag]
    for message in subprocess.check_output(log, text=True).split("\0")[:-1]:
        # Gitea would otherwise act on a message that closes an issue.
        gitea.api("POST", f"{api}/issues/1/comments", body=message.replace("#", "no. "))
    gitea.api("POST", f"{api}/pulls", title="Update", base="main", head="next")
    return url


def _cases(gitea: Gitea, name: str, project: Project, url: str) -> dict[str, Case]:
    def new_commit() -> str:
        """Gitea packs the archive here, so that its packing is not timed."""
        branch = f"copy-{next(numbers)}"
        gitea.push(name, (f"heads/{branch}", "heads/next^0", branch, {}))
        commit = gitea.api("GET", f"/repos/{OWNER}/{name}/branches/{branch}")["commit"]["id"]
        archive = f"{gitea.url}/api/v1/repos/{OWNER}/{name}/archive/{commit}.tar.gz"
        httpx2.get(archive, trust_env=False, timeout=60).raise_for_status()
        return f"{url}/src/branch/{branch}"

    fresh, question, files = {"fresh": True}, {"query": project.question}, f"{url}/src/branch/next"
    file, guess = f"{files}/{project.source_file}?{{new}}", f"{files}/{project.guess}"
    return {
        "Issue": Case(numbered(f"{url}/issues/1?{{new}}"), fresh, 5, "API of Gitea"),
        "Pull request with its diff": Case(numbered(f"{url}/pulls/2?{{new}}"), fresh, 3, "API of Gitea"),
        "File's lines": Case(numbered(f"{file}#L1-L40"), fresh, 7, "import"),
        "File's outline": Case(numbered(file), fresh | {"outline": True}, 7, project.definition),
        "Repository, suggestions": Case(same(guess), fresh, 5, project.source_file, fails=True),
        "Repository question": Case(new_commit, question, 3, project.answer, "site"),
        "Repository question, cached": Case(same(files), question, 15, project.answer, "site"),
        "`pkg:` question, cached": Case(same(f"pkg:npm/{name}"), question, 15, project.answer, "package"),
    }
