"""The read that every dialect makes."""

from __future__ import annotations

from fetchwell.config.call import Call
from fetchwell.config.options import ReadOptions
from fetchwell.core.body import ConversionOptions
from fetchwell.core.results import Page
from fetchwell.tools.tool import Invocation

# The tools that dialects replace pass notebooks, feeds and sitemaps on as they were served.
CONVERSION = ConversionOptions(verbatim_data=True)


async def read_page(
    invocation: Invocation,
    options: ReadOptions,
    conversion: ConversionOptions = CONVERSION,
    *,
    any_age: bool = False,
    reads_on: int = 0,
) -> Page:
    """Read the call's URL and ignore its fragment, as the original tools do."""
    call = Call(
        conversion,
        use_fragment=False,
        any_age=any_age,
        reads_on=reads_on,
        large_documents=False,
        id=invocation.call_id,
    )
    return await invocation.client.read(invocation.arguments["url"], options, call)
