"""Each page's depth by the shortest way to it, so that a depth limit does not depend on the order of fetching."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from webharvest.crawling.fetching.urls import Link, key_of


class Expansion(NamedTuple):
    url: str
    depth: int
    links: Sequence[Link]
    sooner: Sequence[Link] = ()
    """Those that had been met before, by a longer way."""


class Depths:
    def __init__(self) -> None:
        self._depths: dict[int, int] = {}
        self._fetched: dict[int, tuple[str, Sequence[Link]]] = {}

    def arrived(self, url: str, requested: str, depth: int, links: Sequence[Link]) -> Iterator[Expansion]:
        """The page itself, then each earlier one to which it has shown a shorter way."""
        self._fetched[key := key_of(requested)] = url, links
        self._depths.setdefault(key, depth)
        waiting = deque([key])
        while waiting:
            (url, links), depth = self._fetched[waiting[0]], self._depths[waiting.popleft()]
            sooner = [link for link in links if self._depths.setdefault(link.key, depth + 1) > depth + 1]
            self._depths.update((link.key, depth + 1) for link in sooner)
            waiting.extend(link.key for link in sooner if link.key in self._fetched)
            yield Expansion(url, depth, links, sooner)
