"""A mapping of bounded size, which forgets the least recently used items first."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


class Lru(Generic[K, V]):
    def __init__(self, capacity: int, weigh: Callable[[V], int] = lambda _: 1, *, at_least: int = 0) -> None:
        """`capacity` caps the sum of the weights. The newest `at_least` items stay whatever they weigh."""
        self._capacity = capacity
        self._weigh = weigh
        self._at_least = at_least
        self._items: OrderedDict[K, tuple[V, int]] = OrderedDict()
        self._weight = 0

    def get(self, key: K) -> V | None:
        if key not in self._items:
            return None
        self._items.move_to_end(key)
        return self._items[key][0]

    def put(self, key: K, value: V) -> None:
        self.pop(key)
        weight = self._weigh(value)
        self._items[key] = (value, weight)
        self._weight += weight
        while self._weight > self._capacity and len(self._items) > self._at_least:
            self.pop(next(iter(self._items)))

    def pop(self, key: K) -> V | None:
        value, weight = self._items.pop(key, (None, 0))
        self._weight -= weight
        return value

    def clear(self) -> None:
        self._items.clear()
        self._weight = 0
