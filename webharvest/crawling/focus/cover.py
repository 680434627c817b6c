"""Which few lists cover a site's records: a set cover, chosen greedily from the links that a run has seen."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from itertools import islice

from webharvest.crawling.fetching.urls import key_of
from webharvest.crawling.focus.memory import Memory, checksum, is_later_page, section_of
from webharvest.store.focus import Plan

_BEHIND = 2
_WORTHWHILE = 2  # records for each page of a list, if they can be found without it
_FULL_PAGE = 5  # records
_VAST = 2000  # links of one section that are remembered as passed over


class Graph:
    """The links of the pages that hold no record."""

    def __init__(self) -> None:
        self.links: dict[str, array[int]] = {}
        self.sources: dict[str, str] = {}
        """The page on which each URL was first seen; "" for a sitemap."""
        self.also_linked: set[int] = set()
        """The pages that a sitemap or another record links to."""

    def add(self, url: str, keys: Iterable[int]) -> None:
        self.links[url] = array("q", keys)

    def records_listed(self, memory: Memory) -> dict[str, set[int]]:
        """By section."""
        listed = defaultdict[str, set[int]](set)
        for url, keys in self.links.items():
            # A record's reviews or history link back to it, and are no way to find it.
            behind = {memory.record_of(key_of(source)) for source in islice(self._sources_of(url), _BEHIND)}
            records = set(filter(None, map(memory.record_of, keys)))
            records = records if len(records) > 1 else records - behind
            listed[section_of(url)].update(record for record in records if record not in memory.lists)
        return listed

    def plan(self, memory: Memory, passed_over: Collection[str], has_depth_limit: bool) -> Plan:
        for url in [url for url in self.links if memory.is_record(key_of(url))]:
            own = memory.record_of(key_of(url))
            self.also_linked.update(key for key in self.links.pop(url) if memory.record_of(key) != own)
        # The way from record to record may be too long for a depth limit.
        spare = set() if has_depth_limit else set(filter(None, map(memory.record_of, self.also_linked)))
        listed, known = self.records_listed(memory), [*self.links, *passed_over]
        pages = Counter(map(section_of, known))
        fronts = Counter(section_of(url) for url in known if not is_later_page(url))
        starts = {section_of(url) for url in self.links if url not in self.sources}
        lists = cover(listed, spare, pages.__getitem__, starts)
        fronts_of_all = {
            *cover(listed, spare, lambda section: fronts[section] or pages[section], starts),
            *memory.lists.values(),
        }
        skipped = Counter(map(section_of, passed_over))
        vast = {section for section, count in skipped.items() if count > _VAST}
        return Plan(
            records=dict(memory.record_shapes.most_common()),
            lists={section: pages[section] for section in lists},
            fronts=sorted(fronts_of_all),
            ways=sorted(self._ways_to(lists, memory) | self._ways_to(fronts_of_all, memory)),
            listed=len(set().union(*(listed[section] for section in lists))),
            passed_over=sorted(checksum(url) for url in passed_over if section_of(url) not in vast),
            vast=sorted(vast),
        )

    def _ways_to(self, sections: Collection[str], memory: Memory) -> set[str]:
        ways: set[str] = set()
        for url in (url for url in self.links if section_of(url) in sections):
            for source in self._sources_of(url):
                if source in ways or section_of(source) in sections or memory.is_record(key_of(source)):
                    break
                ways.add(source)
        return ways

    def _sources_of(self, url: str) -> Iterator[str]:
        while url := self.sources.get(url, ""):
            yield url


def cover(
    listed: Mapping[str, set[int]], spare: set[int], cost: Callable[[str], int], favoured: Collection[str] = ()
) -> list[str]:
    """`spare` are the records that can be found without any list."""
    left = set().union(*listed.values())
    # The list that the user starts at is the likeliest to show a new record, if it shows all the others.
    whole = [section for section in favoured if listed[section] >= left and len(left) >= _FULL_PAGE * cost(section)]
    if left and whole:
        return [min(whole)]
    chosen: list[str] = []
    while left:
        best = max(sorted(listed), key=lambda section: len(listed[section] & left) / cost(section))
        if chosen and len(listed[best] & left) < _WORTHWHILE * cost(best) and left & spare:
            left -= spare
        else:
            chosen.append(best)
            left -= listed[best]
    # A small list is chosen early for being cheap, and may be within the later ones.
    for section in sorted(chosen, key=cost, reverse=True):
        if listed[section] <= set().union(*(listed[other] for other in chosen if other != section)):
            chosen.remove(section)
    return chosen
