"""fetchwell with a resolver and a dialler that lead every name to one port on loopback.

python -m benchmarks.interfaces.stand_in PORT ARGUMENT...
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import partialmethod
from typing import Any

from fetchwell import Client


def constructor_for(port: int) -> Callable[..., None]:
    """A replacement for `Client.__init__`, as only the library's own callers can pass these two."""

    async def resolve(host: str) -> list[str]:
        return ["127.0.0.1"]

    async def dial(address: str, asked_port: int) -> Any:
        import httpcore2

        return await httpcore2.AnyIOBackend().connect_tcp("127.0.0.1", port)

    return partialmethod(Client.__init__, resolver=resolve, dialler=dial)


if __name__ == "__main__":
    from fetchwell.__main__ import main

    Client.__init__ = constructor_for(int(sys.argv.pop(1)))
    main()
