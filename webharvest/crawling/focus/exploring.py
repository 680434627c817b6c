"""The links that were set aside, and which of them to try next."""

import heapq
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

_PATIENCE = 20  # pages in a row that lead to no new record, after which a section that has done so is left


class Aside(NamedTuple):
    url: str
    meta: dict[str, Any]


@dataclass
class Section:
    new: deque[Aside] = field(default_factory=deque)
    old: list[Aside] = field(default_factory=list)
    """Links that earlier runs have seen too."""
    tries: int = 0
    finds: int = 0
    """Pages that have led to a new record."""
    barren: int = 0
    """Tries since the last find."""
    prior: int = 1

    def __len__(self) -> int:
        return len(self.new) + len(self.old)

    @property
    def is_fruitful(self) -> bool:
        return self.finds > 0 and self.barren < max(_PATIENCE, self.finds // 4)

    @property
    def promise(self) -> float:
        """The chance of a find, by the rule of succession."""
        return (self.finds + self.prior) / (self.tries + 2)

    def take(self) -> Aside:
        self.tries, self.barren = self.tries + 1, self.barren + 1
        return self.new.popleft() if self.new else self.old.pop()


class Sections(defaultdict[str, Section]):
    def __init__(self) -> None:
        super().__init__(Section)

    @property
    def waste(self) -> int:
        return sum(max(section.tries - section.finds, 0) for section in self.values())

    def links(self) -> Iterator[tuple[str, Aside]]:
        return ((name, link) for name, section in self.items() for link in (*section.new, *section.old))

    def most_promising(self, is_open: Callable[[Section], bool], count: int) -> list[Aside]:
        """Filters and sort orders make any number of sections of one path, so the path's own record counts too."""
        paths = defaultdict[str, Section](Section)
        for name, section in self.items():
            path = paths[name.partition("?")[0]]
            path.tries, path.finds = path.tries + section.tries, path.finds + section.finds

        def rank(name: str) -> tuple[float, str]:
            return -self[name].promise * paths[name.partition("?")[0]].promise, name

        queue = [rank(name) for name, section in self.items() if section and is_open(section)]
        heapq.heapify(queue)
        taken: list[Aside] = []
        while queue and len(taken) < count:
            section = self[name := heapq.heappop(queue)[1]]
            taken.append(section.take())
            if section and is_open(section):
                heapq.heappush(queue, rank(name))
        return taken

    def in_turn(self, count: int, visited_in: Callable[[str], int], met_in: Callable[[str], int]) -> list[Aside]:
        """One from each section before two from any. Those that have waited longest come first, then the nearest."""
        turns = []
        for name, section in self.items():
            section.old.sort(key=lambda link: (met_in(link.url), link.meta.get("depth", 0), link.url), reverse=True)
            for turn, link in enumerate(reversed(section.old[-count:])):
                turns.append((turn, visited_in(name), link.meta.get("depth", 0), -section.prior, name))
        return [self[name].take() for *_, name in sorted(turns)[:count]]
