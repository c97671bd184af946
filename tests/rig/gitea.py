"""A real Gitea on loopback, offline, with its data in a temporary folder."""

import contextlib
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import httpx2
import pytest

from tests.rig.programs import free_port, require_program, running

PASSWORD = "a-password-for-tests"
OWNER = "owner"
_CONFIG = """\
RUN_USER = {user}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$1$16
[oauth2]
ENABLED = false
JWT_SIGNING_ALGORITHM = HS256
; The work that follows a push is done before the push returns.
[queue.push_update]
TYPE = immediate
[actions]
ENABLED = false
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
"""


class Link(str):
    """As a file's content in `Gitea.push`: the target of a symbolic link."""


class Gitea:
    """`OWNER` is its administrator, and owns the repositories that `create` makes."""

    def __init__(self, port, folder):
        self.host = f"127.0.0.1:{port}"
        self.url = f"http://{self.host}"
        self._folder = folder
        self._http = httpx2.Client(base_url=f"{self.url}/api/v1", trust_env=False, timeout=60)

    def api(self, method, path, /, by=OWNER, **json):
        reply = self._http.request(method, path, json=json or None, auth=(by, PASSWORD))
        assert reply.is_success, f"{method} {path}: {reply.status_code} {reply.text}"
        return reply.json() if reply.content else None

    def add_user(self, name):
        user = {"username": name, "email": f"{name}@example.com", "password": PASSWORD}
        self.api("POST", "/admin/users", **user, must_change_password=False)

    def token(self, name):
        scopes = ["read:repository", "read:issue"]
        return self.api("POST", f"/users/{OWNER}/tokens", name=name, scopes=scopes)["sha1"]

    def create(self, name, *commits, **settings):
        """A repository with these commits, as `push` takes them. Returns its page's address."""
        self.api("POST", "/user/repos", name=name, **settings)
        subprocess.run(["git", "init", "-q", "--bare", self._folder / f"{name}.git"], check=True)
        if commits:
            self.push(name, *commits)
        return f"{self.url}/{OWNER}/{name}"

    def push(self, name, *commits):
        """Each commit is (ref, parent or None, message, files). A file of None is deleted."""
        git = ["git", "--git-dir", self._folder / f"{name}.git"]
        stream = b"".join(_commit(*commit) for commit in commits)
        subprocess.run([*git, "fast-import", "--quiet"], input=stream, check=True)
        remote = f"http://{OWNER}:{PASSWORD}@{self.host}/{OWNER}/{name}.git"
        refs = {f"refs/{commit[0]}" for commit in commits}
        subprocess.run([*git, "-c", "http.proxy=", "push", "-q", remote, *sorted(refs)], check=True)


def _commit(ref, parent, message, files):
    def data(content):
        content = content.encode() if isinstance(content, str) else content
        return b"data %d\n%s\n" % (len(content), content)

    stream = f"commit refs/{ref}\ncommitter {OWNER} <{OWNER}@example.com> 1700000000 +0000\n".encode()
    stream += data(message) + (f"from refs/{parent}\n".encode() if parent else b"")
    for path, content in files.items():
        if content is None:
            stream += f"D {path}\n".encode()
        else:
            stream += f"M {120000 if isinstance(content, Link) else 100644} inline {path}\n".encode()
            stream += data(content)
    return stream + b"\n"


@contextlib.contextmanager
def running_gitea():
    pwd = pytest.importorskip("pwd", reason="Gitea is started as a POSIX user.")
    program, port = require_program("gitea"), free_port()
    # Gitea refuses to run as root, and another user cannot enter pytest's own folders.
    user = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
    with tempfile.TemporaryDirectory(prefix="gitea-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        config = folder / "app.ini"
        config.write_text(_CONFIG.format(user=user.pw_name, port=port))
        for path in (folder, config):
            shutil.chown(path, user.pw_uid)
        command = [program, "--work-path", folder, "--config", config]
        process = {"env": {"PATH": os.environ["PATH"], "HOME": name, "USER": user.pw_name}, "cwd": folder}
        if os.geteuid() == 0:
            process |= {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
        with running([*command, "web"], port, stdout=subprocess.DEVNULL, **process):
            owner = ["--username", OWNER, "--password", PASSWORD, "--email", f"{OWNER}@example.com"]
            add_owner = ["admin", "user", "create", "--admin", "--must-change-password=false", *owner]
            subprocess.run([*command, *add_owner], check=True, stdout=subprocess.DEVNULL, **process)
            yield Gitea(port, folder)
