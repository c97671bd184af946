"""Which addresses are GitHub's own pages."""

from __future__ import annotations

from fetchwell.policy.urls import Url


def is_github(url: Url) -> bool:
    return url.host in ("github.com", "www.github.com")
