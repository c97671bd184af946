"""Ranks the last repository's files for a new question while the forge is asked whether its ref has moved.

The two take about as long as each other. The early answer is used only if the forge then shows that the
question is on those very files.
"""

from __future__ import annotations

import asyncio
import copy
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from fetchwell.core.deadline import Deadline
from fetchwell.core.site_results import SiteResult

if TYPE_CHECKING:
    from fetchwell.repositories.checkout import Checkout


class HeadStart:
    def __init__(self, earlier: Checkout, answer: Callable[[Checkout], Awaitable[SiteResult]]) -> None:
        self._earlier = copy.copy(earlier)
        self._earlier.deadline = Deadline(earlier.deadline.seconds)
        self._task = asyncio.ensure_future(answer(self._earlier))

    async def answer_for(self, checkout: Checkout) -> SiteResult | None:
        """Checkouts share their priors only if they have the same commit, ref, folder and rules."""
        if checkout.priors is self._earlier.priors:
            return await self._task
        await self.aclose()
        return None

    async def aclose(self) -> None:
        self._task.cancel()
        await asyncio.gather(self._task, return_exceptions=True)
