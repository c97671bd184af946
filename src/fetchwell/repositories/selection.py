"""What a caller asks of a repository, beside its address."""

from __future__ import annotations

from typing import NamedTuple

from fetchwell.policy.rules import Rules
from fetchwell.repositories.packages import Package


class Selection(NamedTuple):
    version: str | None
    include: tuple[str, ...]
    exclude: tuple[str, ...]
    package: Package | None = None
    needs_approval: Rules | None = None
