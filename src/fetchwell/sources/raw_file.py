"""GitHub shows files inside an application; their raw URLs give the files themselves."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from fetchwell.policy.credentials import Grant
from fetchwell.policy.github import is_github
from fetchwell.policy.urls import Url
from fetchwell.sources.source import Content, Source, successful

if TYPE_CHECKING:
    from fetchwell.sources.reading import Reading

_BLOB = re.compile(r"(?P<repository>/[^/]+/[^/]+/)blob/(?P<file>[^/]+/.+)")


class RawFile(Source):
    name = "the file's raw address"
    may_be_missing = "some or all of the file"

    def takes_address(self, url: Url) -> bool:
        return is_github(url) and bool(_BLOB.fullmatch(url.path))

    def gives_file(self, url: Url) -> bool:
        return True

    async def read(self, reading: Reading) -> Content:
        blob = _BLOB.fullmatch(reading.url.path)
        assert blob
        files = Url("https", "raw.githubusercontent.com", 443, blob["repository"], "")
        grant = Grant(reading.url.join(blob["repository"]), [files])
        reply = await reading.request(files._replace(path=files.path + blob["file"]), grant=grant)
        return Content(successful(reply))
