"""Which links are followed at once, and which are set aside for when there is nothing better to do."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import datetime
from math import ceil
from typing import Any, NamedTuple

from webharvest.crawling.fetching.tokens import needs_link_token
from webharvest.crawling.fetching.urls import Link, key_of
from webharvest.crawling.focus.cover import Graph
from webharvest.crawling.focus.exploring import Aside, Section, Sections
from webharvest.crawling.focus.memory import Memory, is_later_page, section_of
from webharvest.document.vocabulary import names
from webharvest.shapes import shape_of, unpaged
from webharvest.store.focus import Plan

WHOLE_SITE = 500
"""Pages, up to which a site that has no plan yet is crawled whole."""
SEARCH_SHARE, LEAST_SEARCH = 0.3, 100
"""How many new links may be tried in vain: for each new record, and in any case."""
TURN_SHARE, LEAST_TURN = 0.04, 3
"""How many links that earlier runs have seen are tried: for each known record, and in any case."""
_NEW_PATIENCE = 10  # new links of one section that a site with a plan may offer in vain
_SOUND = 0.9  # the share of their records that the lists must still lead to
_FEW = 8  # links, which are not worth taking turns with
_WAVE = 16
_LOOKALIKES = 2000
_UNTAUGHT_SITE = 2000  # pages, up to which a site with no examples is crawled whole
_SAMPLES = 20  # pages of each shape, from which an untaught crawl can discover its records
_BLIND_LINKS = 100_000  # that are kept in mind while there are no rules; a larger site gets its plan in its second run


class Forwarded(NamedTuple):
    source: str | None
    url: str
    meta: dict[str, Any]


class Focus:
    def __init__(self, memory: Memory, example_urls: Collection[str], learn_after: int | None = None) -> None:
        """Where no record is known, every link is followed until there are `learn_after` pages to learn from."""
        self._memory = memory
        self._plan = memory.plan or Plan()
        self._ways = set(self._plan.ways)
        self._shapes = {*memory.record_shapes, *map(shape_of, example_urls)}
        self._is_searching = memory.plan is None
        self._has_checked_lists = self._has_had_turn = False
        self._sections = Sections()
        self._graph = Graph()
        self._leads: defaultdict[str, set[str]] = defaultdict(set)
        """The pages that were the first to link to each shape that is not yet known as one of records."""
        self._finders: set[str] = set()
        self._new_records = self._forbidden = 0
        self._is_blind = False
        self._samples = None if self._shapes else Counter[str]()
        self._unfocused = max(WHOLE_SITE, learn_after or _UNTAUGHT_SITE)

    @property
    def passed_over(self) -> list[str]:
        return [link.url for _, link in self._sections.links()]

    @property
    def lacks_records(self) -> bool:
        """Whether links wait, and no record is known by which to choose among them."""
        return not self._shapes and any(self._sections.links())

    def saw(self, url: str, requested: str, links: Sequence[Link], unmet: Sequence[str]) -> None:
        """`unmet` are those of the page's links that this run has not seen before."""
        self._is_blind |= not self._shapes and len(self._graph.sources) > _BLIND_LINKS
        if self._is_blind:
            return
        if requested != url:
            self._graph.sources.setdefault(url, requested)
        # A list may be shaped like a record. Past the first few, such pages are taken for records.
        may_be_list = shape_of(url) not in self._shapes or len(self._graph.links) < _LOOKALIKES
        if may_be_list and not self._memory.is_record(key_of(url)):
            self._graph.add(url, (link.key for link in links))
        else:
            own = self._memory.record_of(key_of(url)) or key_of(url)
            self._graph.also_linked.update(
                link.key for link in links if own not in (link.key, self._memory.record_of(link.key))
            )
        for link in unmet if self._is_searching else filter(self._memory.is_new, unmet):
            if shape_of(link) in self._shapes:
                self._new_records += 1
                self._found_by(url)
            else:
                self._leads[shape_of(link)].add(url)

    def has_changed(self, url: str, modified: datetime | None) -> bool:
        """Whether a sitemap's date is a reason to fetch a page that is not followed otherwise."""
        return False

    def follows(self, source: str | None, url: str, meta: dict[str, Any]) -> bool:
        """If not, the link is set aside. A sitemap's has no `source`."""
        if source is None:
            self._graph.also_linked.add(key_of(url))
        if shape_of(url) not in self._shapes and not self._is_blind:
            self._graph.sources[url] = source or ""
        if self._is_sample(url) or self._is_wanted(source, url):
            return True
        section, is_new = self._sections[section_of(url)], self._is_searching or self._memory.is_new(url)
        is_telling = bool(names("url_content").fullmatch(url.rstrip("/").rpartition("/")[2].rpartition(":")[2]))
        section.prior = max(section.prior, 1 + is_telling)
        if not is_new or not (self._is_searching or source is None or self._may_show_news(source, url)):
            section.old.append(Aside(url, meta))
        else:
            (section.new.appendleft if is_telling else section.new.append)(Aside(url, meta))
        return False

    def is_for_records(self, url: str) -> bool:
        """Whether the page is known or likely to hold any."""
        return key_of(url) in self._memory.needed or self._is_like_a_record(url)

    def reached_sooner(self, url: str, source: str) -> None:
        """Under a depth limit, the way to a list must be its shortest."""
        if url in self._graph.sources:
            self._graph.sources[url] = source

    def forbidden(self) -> None:
        """A link that robots.txt has refused cost no request, and so none of the search's allowance."""
        self._forbidden += 1

    def next_wave(self) -> list[Aside]:
        """For a crawl that has nothing else to fetch."""
        if not self._shapes:
            return []
        self._check_lists()
        size = max(_WAVE, len(self._graph.links) // 20)
        wave = self._sections.most_promising(lambda section: section.is_fruitful, size)
        wave = wave or self._sections.most_promising(self._has_news, min(size, self._allowance()))
        if not wave and not self._has_had_turn:
            self._has_had_turn, memory = True, self._memory
            count = max(LEAST_TURN, ceil(TURN_SHARE * len(memory.needed)))
            count = _FEW if sum(map(len, self._sections.values())) <= _FEW else count
            return self._sections.in_turn(count, lambda name: memory.visited_in.get(name, 0), memory.met_in)
        return wave

    def learn(self, now: Memory, likely: Collection[str] = ()) -> list[Aside]:
        """From the stored rows, and the pages that are `likely` to give some. Returns the links that are like those."""
        shapes = {*now.record_shapes, *map(shape_of, likely)} - self._shapes
        self._shapes |= shapes
        for url in self._graph.links:
            if key_of(url) in now.needed and key_of(url) not in self._memory.needed:
                self._found_by(url)
        for shape in shapes:
            for url in self._leads.pop(shape, ()):
                self._found_by(url)
        if not self._shapes:  # so twice as many pages are looked at
            self._unfocused = len(self._graph.links)
        # A page that only repeated a record is needed once the two say different things.
        records = [
            link
            for _, link in self._sections.links()
            if not self._shapes or self._is_like_a_record(link.url) or key_of(link.url) in now.needed
        ]
        taken = {link.url for link in records}
        for section in self._sections.values() if taken else ():
            section.new = deque(link for link in section.new if link.url not in taken)
            section.old = [link for link in section.old if link.url not in taken]
        self._new_records += len(records)
        return records

    def plan(self, now: Memory, has_depth_limit: bool) -> Plan | None:
        return self._graph.plan(now, self.passed_over, has_depth_limit) if now.needed and not self._is_blind else None

    def _is_sample(self, url: str) -> bool:
        if self._samples is None:
            return False
        self._samples[shape_of(url)] += 1
        self._unfocused -= 1
        return self._samples[shape_of(url)] <= _SAMPLES or (self._unfocused >= 0 and not self._shapes)

    def _is_wanted(self, source: str | None, url: str) -> bool:
        if self._is_blind or "#" in url or self.is_for_records(url):  # nothing is known of a page behind a button
            return True
        if section_of(url) in self._plan.lists or url in self._ways:
            return True
        if source is None or not _is_sequel(source, url):
            return False
        return source in self._finders or (shape_of(source) in self._shapes and self._memory.is_new(url))

    def _is_like_a_record(self, url: str) -> bool:
        return shape_of(url) in self._shapes and key_of(url) not in self._memory.stands_for

    def _may_show_news(self, source: str, url: str) -> bool:
        """A new record brings its own history and feed, and an explored page may have had its link for long."""
        if self._is_like_a_record(source) and key_of(source) not in self._memory.lists:
            return section_of(url) not in self._memory.visited_in
        is_planned = section_of(source) in self._plan.lists or source in self._ways or source not in self._graph.sources
        return is_planned or key_of(source) in self._memory.needed or self._memory.is_new(source)

    def _found_by(self, url: str) -> None:
        if url not in self._finders:
            self._finders.add(url)
            section = self._sections[section_of(url)]
            section.finds, section.barren = section.finds + 1, 0

    def _has_news(self, section: Section) -> bool:
        if self._is_searching:
            return True
        return bool(section.new) and section.barren < _NEW_PATIENCE

    def _allowance(self) -> int:
        whole = WHOLE_SITE - self._new_records if self._is_searching else 0
        waste = max(self._sections.waste - self._forbidden, 0)
        return max(LEAST_SEARCH, whole, int(SEARCH_SHARE * self._new_records)) - waste

    def _check_lists(self) -> None:
        """If the lists have lost their records, the site has changed, and is searched as if it were new."""
        if not self._has_checked_lists and not self._is_searching:
            listed = set().union(*self._graph.records_listed(self._memory).values())
            self._is_searching = len(listed) + LEAST_TURN < _SOUND * self._plan.listed
        self._has_checked_lists = True


class Forwarding(Focus):
    """For all workers but the one that explores: they follow the records' links, and hand the others to that one."""

    def __init__(self, memory: Memory, example_urls: Collection[str], forward: Callable[[Forwarded], None]) -> None:
        super().__init__(memory, example_urls)
        self._forward = forward

    def saw(self, url: str, requested: str, links: Sequence[Link], unmet: Sequence[str]) -> None:
        pass

    def follows(self, source: str | None, url: str, meta: dict[str, Any]) -> bool:
        if self.is_for_records(url) or "#" in url or needs_link_token(url):
            return True
        self._forward(Forwarded(source, url, meta))
        return False


class NewOnly(Focus):
    """Follows a list only as far as it shows something new, and explores nothing."""

    def __init__(self, memory: Memory, example_urls: Collection[str]) -> None:
        super().__init__(memory, example_urls)
        self._lists = set(memory.lists.values())
        self._fronts = self._lists.union(self._plan.fronts)
        self._paged: set[str] = set()
        self.waiting: defaultdict[str, list[Aside]] = defaultdict(list)
        """By page, the links to the later pages of a list whose entries are rows. Only those can tell what is new."""

    def after(self, pages: Collection[str]) -> list[Aside]:
        """The waiting links of these pages, which have given new rows. The others are dropped."""
        links = [link for source, own in self.waiting.items() if source in pages for link in own]
        self.waiting.clear()
        return links

    def saw_pager(self, urls: Iterable[str]) -> None:
        """An address need not show that it is a list's later page. A record's "Next" leads to another record."""
        self._paged.update(url for url in urls if not self._is_record(url))

    def saw(self, url: str, requested: str, links: Sequence[Link], unmet: Sequence[str]) -> None:
        if any(self._is_new_record(link) and not is_later_page(link) and link not in self._paged for link in unmet):
            self._finders.add(url)

    def has_changed(self, url: str, modified: datetime | None) -> bool:
        return bool(modified and key_of(url) in self._memory.needed and self._memory.was_read_before(url, modified))

    def follows(self, source: str | None, url: str, meta: dict[str, Any]) -> bool:
        if source and (_is_sequel(source, url) or url in self._paged):
            goes_on = source in self._finders or self._is_record(source)  # which is read for being new or changed
            if not goes_on and self._lists:
                self.waiting[source].append(Aside(url, meta))
            return goes_on
        if section_of(url) in self._fronts or url in self._ways:
            return source is not None and not is_later_page(url)
        return self._is_new_record(url)

    def _is_record(self, url: str) -> bool:
        return self._memory.is_record(key_of(url)) or (self._is_new_record(url) and section_of(url) not in self._lists)

    def _is_new_record(self, url: str) -> bool:
        """Some lists link to their records only under other URLs than the records' own."""
        is_shaped_so = self._is_like_a_record(url) or shape_of(url) in self._memory.alias_shapes
        return is_shaped_so and self._memory.is_new(url)


def _is_sequel(source: str, url: str) -> bool:
    """Whether it is a further page of the list or the record at `source`."""
    return is_later_page(url) and unpaged(url.partition("#")[0]) == unpaged(source.partition("#")[0])
