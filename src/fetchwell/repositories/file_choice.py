"""Which of a snapshot's files a call reads: those that it asks for and that the rules allow."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import quote

from fetchwell.core.budget import spend
from fetchwell.core.errors import FetchwellError
from fetchwell.policy.policy import Policy
from fetchwell.policy.urls import reparse_url
from fetchwell.repositories.download import is_in
from fetchwell.repositories.file_kinds import PRIORS, kind_of
from fetchwell.repositories.packages import plain_name
from fetchwell.repositories.selection import Selection
from fetchwell.repositories.snapshots import Chosen, Snapshot
from fetchwell.sites.scope import Scope

_OUTSIDE_PACKAGE = -1.5


class FileChoice(NamedTuple):
    snapshot: Snapshot
    selection: Selection
    folder: str
    policy: Policy
    url_of: Callable[[str], str]

    def chosen(self) -> Chosen:
        """A symbolic link stands for the file that it leads to, which is cited under its own path."""
        snapshot, own_folder = self.snapshot, self._package_folder()
        linked = {target for link, target in snapshot.links.items() if self._is_wanted(link)}
        wants_generated = self.selection.include or kind_of(f"{self.folder}/") == "generated"
        too_large = [
            path for path in snapshot.too_large if self._is_wanted(path) and not self._obstacle(path)
        ]
        chosen = Chosen({}, Counter(), too_large)
        for path, kind in snapshot.kinds.items():
            spend()
            is_wanted = self._is_wanted(path) or (path in linked and not self.selection.exclude)
            if not is_wanted or (kind == "generated" and not wants_generated):
                continue
            if obstacle := self._obstacle(path):
                chosen.left_out[obstacle] += 1
            else:
                is_outside = not is_in(own_folder, path) and path not in linked
                chosen.priors[path] = PRIORS[kind] + _OUTSIDE_PACKAGE * is_outside
        return chosen

    def _package_folder(self) -> str:
        """A Python package seldom says where it lies, but its folder has its name and its build file."""
        if (package := self.selection.package) is None:
            return ""
        builds = (path for path in self.snapshot.kinds if path.endswith("/pyproject.toml"))
        folders = map(posixpath.dirname, builds)
        named = (each for each in folders if plain_name(posixpath.basename(each)) == plain_name(package.name))
        return package.folder or next(named, "")

    def _is_wanted(self, path: str) -> bool:
        """A glob may be written from the top of the repository, or from the folder."""
        include, exclude = self.selection.include, self.selection.exclude
        if not (is_in(self.folder, path) and (include or exclude)):
            return is_in(self.folder, path)
        page = reparse_url(self.url_of(""))
        root = page._replace(path=quote(posixpath.join("/", self.folder, "")))
        return Scope(root, include, exclude).wants(page._replace(path=quote(f"/{path}")))

    def _obstacle(self, path: str) -> str | None:
        if not self.policy.has_rules:
            return None
        url, needs_approval = reparse_url(self.url_of(path)), self.selection.needs_approval
        try:
            self.policy.check_rules(url)
        except FetchwellError:
            return "that the operator's rules refuse"
        return "that would need approval" if needs_approval and needs_approval.restricting(url) else None
