"""A site file's `[search]`: each query's pages of results, the records that they lead to, and what found each."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple
from urllib.parse import quote, quote_plus, unquote

from w3lib.url import url_query_parameter

from webharvest.crawling.fetching.urls import STEPS, Link, key_of, named
from webharvest.crawling.frontier.reasons import children_ending, is_marked_as_command
from webharvest.crawling.navigation.listing import PagedList
from webharvest.crawling.navigation.pagers import is_pager_link
from webharvest.document.obstacles import titles_of
from webharvest.document.page import Element, Page
from webharvest.document.roles import is_boilerplate, is_related
from webharvest.document.text import line_of, text_of
from webharvest.rules.subpages import own_subpages, subpage_at
from webharvest.shapes import shape_of
from webharvest.sitefile import Site
from webharvest.sitefile.site import QUERY
from webharvest.urls import Aspect, place_of, unpaged, view_of, view_of_record

RESULTS = "webharvest_results"
"""The meta key of a request for a page of results: its query, and its number from 1."""


class Ranking(NamedTuple):
    query: str
    rank: int | None


class SearchNotes:
    """Values as JSON has them, by name. Workers share theirs, since any of them may store a page's rows."""

    def __init__(self) -> None:
        self._values: dict[str, object] = {}

    def get(self, name: str) -> Any:
        return self._values.get(name)

    def set(self, name: str, value: object) -> None:
        self._values[name] = value


class Searches:
    def __init__(self, site: Site) -> None:
        assert site.search
        self._url = site.url_of(site.search.url)
        self._queries = site.queries
        self.most_pages = site.search.pages
        self._examples = list(map(named, site.example_urls))
        self._example_shapes = {shape_of(url.partition("#")[0]) for url in self._examples}
        self._is_taught = bool(site.examples or site.features or site.rules_path)
        self._is_taught_by_records = bool(site.examples) and not site.features and not site.rules_path
        self._follows = site.follow
        self._open = set(self._queries)
        self.notes = SearchNotes()
        self._shown: defaultdict[str, set[int]] = defaultdict(set)
        self._records: dict[int, str] = {}
        self._leads: defaultdict[str, set[int]] = defaultdict(set)
        self._rows: Counter[tuple[str, int, str]] = Counter()
        self._entries: defaultdict[str, list[int]] = defaultdict(list)
        self._result_shapes = {shape_of(named(self._url.replace(QUERY, "x")))}

    def first_pages(self) -> Iterator[tuple[str, dict[str, Any]]]:
        for query in self._queries:
            address, mark, parameters = self._url.partition("?")
            url = address.replace(QUERY, quote(query, safe="")) + mark + parameters.replace(QUERY, quote_plus(query))
            steps = "" if QUERY in self._url else f"#query={quote(query, safe='')}"
            yield named(url.partition("#")[0] + steps), {RESULTS: [query, 1]}

    def read(self, meta: Mapping[str, Any], pages: Sequence[Page], links: Iterable[tuple[Link, Element]]) -> bool:
        """Take in a page of results, and any that a browser turned to. Returns whether it has shown anything new."""
        query, first = meta[RESULTS]
        if QUERY in self._url and first == 1 and "redirect_urls" in meta and self._is_record(pages[0].name):
            self._add_hit(pages[0].name, query, 1)  # the site has led straight to the only result
            return False
        self._result_shapes.add(shape_of(pages[0].name.partition("#")[0]))
        has_rows = not self._is_taught_by_records or not self._example_shapes.isdisjoint(self._result_shapes)
        known, entries = len(self._shown[query]), list[Element]()
        for number, page in enumerate(pages, first):
            listing = PagedList(page)
            self.notes.set(f"results {page.name}", [query, number, self._entries[query][:]] if has_rows else [])
            self._entries[query].append(len(listing.entries))
            self._shown[query] |= listing.fingerprints() if listing else {hash(text_of(page.root))}
            entries += listing.entries
        for link in self._leading_to_records(entries, list(links)) if self._follows else ():
            self._records.setdefault(link.key, link.url)
            if link.key not in self._leads[query]:
                self._leads[query].add(link.key)
                self._add_hit(link.url, query, len(self._leads[query]))
        return len(self._shown[query]) > known

    def end(self, meta: Mapping[str, Any]) -> list[str]:
        """A query has no more pages. After the last, returns the pages to fetch: each row then gets all its hits."""
        if (query := meta[RESULTS][0]) not in self._open:
            return []
        self._open.remove(query)
        return [] if self._open else [*self._examples, *self._records.values()]

    def moved(self, url: str, target: str) -> None:
        for query, rank in self._hits(url).items() if key_of(url) != key_of(target) else ():
            self._add_hit(target, query, rank)

    def is_results(self, url: str) -> bool:
        return shape_of(url.partition("#")[0]) in self._result_shapes

    def further_pages(self, page: Page, links: Iterable[tuple[Link, Element]]) -> list[Link]:
        """Those on which a record goes on: its numbered pages, and those of its reviews or comments."""
        home = view_of_record(page.name, " ".join(titles_of(page))).home

        def goes_on(url: str, anchor: Element) -> bool:
            view = view_of(url, any_word=True)
            if view.aspect is Aspect.PART and (view.home == home or unpaged(url) == unpaged(page.name)):
                return view.is_certain or is_pager_link(anchor) or str(view.part) in line_of(anchor).split()
            ending = "" if view.aspect is Aspect.COPY else children_ending(page.name, url)
            return bool(ending) and own_subpages(page, ending) == {subpage_at(url, ending)}

        return [link for link, anchor in links if goes_on(link.url, anchor) and not is_marked_as_command(anchor)]

    def only_leads_to_records(self, page: str) -> bool:
        """Whether it is a page of results, while the examples teach the records' own pages."""
        return bool(self.notes.get(f"results {page}") == [])

    def hits_of_next_row(self, page: str, table: str) -> list[Ranking]:
        """Rows come in page order. A rank is None if this run has not walked to the page."""
        if note := self.notes.get(f"results {page}"):
            query, number, entries = note
            self._rows[query, number, table] += 1
            before = sum(self._rows[query, n, table] or count for n, count in enumerate(entries, 1))
            return [Ranking(query, before + self._rows[query, number, table])]
        if hits := self._hits(page):
            return [Ranking(*hit) for hit in hits.items()]
        return [Ranking(written, None)] if (written := self._query_in(page)) else []

    def _hits(self, url: str) -> dict[str, int]:
        return self.notes.get(f"hits {place_of(url)}") or {}

    def _add_hit(self, url: str, query: str, rank: int) -> None:
        self.notes.set(f"hits {place_of(url)}", {query: rank} | self._hits(url))

    def _is_record(self, url: str) -> bool:
        return shape_of(url) in self._example_shapes and shape_of(url) not in self._result_shapes

    def _query_in(self, url: str) -> str | None:
        if (steps := STEPS.search(url)) and steps["query"]:
            return unquote(steps["query"])
        parameters = (pair.partition("=") for pair in self._url.partition("?")[2].split("&"))
        return next((url_query_parameter(url, name) for name, _, value in parameters if value == QUERY), None)

    def _leading_to_records(self, entries: Sequence[Element], links: Sequence[tuple[Link, Element]]) -> list[Link]:
        """Those that are shaped like an example's page; with no teaching, each entry's longest."""
        boxes, by_entry = set(entries), defaultdict[Element | None, list[tuple[Link, Element]]](list)
        for link, anchor in links:
            by_entry[next((box for box in (anchor, *anchor.iterancestors()) if box in boxes), None)].append(
                (link, anchor)
            )
        others = by_entry.pop(None, [])
        if not self._is_taught:
            return [max(found, key=lambda pair: len(text_of(pair[1])))[0] for found in by_entry.values()]
        listed = [link for found in by_entry.values() for link, _ in found if self._is_record(link.url)]
        alone = (link for link, anchor in others if not is_boilerplate(anchor) and not is_related(anchor))
        return listed or [link for link in alone if self._is_record(link.url)]
