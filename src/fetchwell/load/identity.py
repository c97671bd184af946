"""Who a reader is to the cache: what was read with a credential is found only with the same one."""

from __future__ import annotations

from collections.abc import Iterable

from fetchwell.cache.cache import Cache
from fetchwell.policy.credentials import Credential


def identity_of(credentials: Iterable[Credential], cache: Cache) -> tuple[str, ...]:
    """Further parts for a key. There are none for a reader with no credential."""
    return tuple(cache.keyed_hash(f"{each.prefix} {each.header}: {each.value}") for each in credentials)
