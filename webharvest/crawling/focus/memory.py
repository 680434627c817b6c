"""What the database says of a site's pages, in a form that is cheap to ask."""

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import datetime
from functools import lru_cache

from webharvest.crawling.fetching.urls import key_of, origin_of
from webharvest.run.gone import PERMANENT
from webharvest.shapes import NAME, PAGE_NUMBER, shape_of, unpaged
from webharvest.store.focus import Plan
from webharvest.store.ledger import UNLINKED, Entry, State
from webharvest.urls import Aspect, view_of

_LASTING = ("not_html", "redirect_denied", "redirect_off_site", "robots")
_RECORD_SHARE = 0.2  # of a shape's pages, that must hold a record of their own for it to be a shape of records


@lru_cache(maxsize=8192)
def section_of(url: str) -> str:
    """Its list's shape. The pages at the top of a site have nothing in common but that, so each is its own."""
    first = unpaged(url.partition("#")[0])
    shape = shape_of(first)
    return first[len(origin_of(first)) :] if shape in (f"/{NAME}", f"/{NAME}.html") else shape


def is_later_page(url: str) -> bool:
    return "#" in url or bool((found := PAGE_NUMBER.search(url)) and int(found[1]) > 1)


def checksum(url: str) -> int:
    """Like `key_of`, but the same in every process."""
    return zlib.crc32(" ".join(sorted(re.split("[?&]", url))).encode())


class Memory:
    """Pages are known by `key_of`."""

    def __init__(
        self,
        pages: Iterable[tuple[Entry, str | None]] = (),
        plan: Plan | None = None,
        starts: Mapping[int, datetime] | None = None,
    ) -> None:
        """`pages` has each with the page that its rows' values come from. `starts` has each run's time."""
        self.plan = plan
        self.needed: set[int] = set()
        """Without these, some row would not be checked."""
        self.lists: dict[int, str] = {}
        """Those of them that show several records, with their sections."""
        self.stands_for: dict[int, int] = {}
        """The pages that only repeat another's record, or have moved to it."""
        self.record_shapes: Counter[str] = Counter()
        self.alias_shapes: set[str] = set()
        self.visited_in: dict[str, int] = {}
        """The last run that fetched a page of each section."""
        self._met_in: dict[int, int] = {}
        self._read_at: dict[int, datetime | None] = {}
        self._passed_over = set(plan.passed_over if plan else ())
        self._vast = set(plan.vast if plan else ())
        self._take(pages, starts or {})

    def met_in(self, url: str) -> int:
        """The last run that asked for it, or 0."""
        return self._met_in.get(key_of(url), 0)

    def is_new(self, url: str) -> bool:
        """Whether no earlier run has seen a link to it."""
        return not self.met_in(url) and checksum(url) not in self._passed_over and section_of(url) not in self._vast

    def was_read_before(self, url: str, moment: datetime) -> bool:
        read_at = self._read_at.get(key_of(url))
        return read_at is not None and read_at < moment

    def _take(self, pages: Iterable[tuple[Entry, str | None]], starts: Mapping[int, datetime]) -> None:
        judged, list_templates, with_rows = Counter[str](), set(), []
        for entry, owner in pages:
            key, section = key_of(entry.url), section_of(entry.url)
            if _is_yet_to_be_read(entry):
                continue
            self._met_in[key], self._read_at[key] = entry.run, starts.get(entry.done_in or 0)
            self.visited_in[section] = max(entry.run, self.visited_in.get(section, 0))
            judged[shape_of(entry.url)] += entry.state is State.DONE
            if owner == entry.url:
                self.needed.add(key)
                self.record_shapes[shape_of(entry.url)] += 1
            elif entry.state is State.REDIRECTED and entry.leads_to and entry.status in PERMANENT:
                self.stands_for[key] = key_of(entry.leads_to)
            if owner:
                with_rows.append((entry, owner))
            if (entry.row_count or 0) > 1:
                list_templates.add(entry.template)
        said = {entry.url: entry.fingerprint for entry, _ in with_rows}
        for entry, owner in with_rows:
            # A record's plain address may come to show the newest of its pages, and no longer the first.
            if entry.fingerprint != said.get(owner) and view_of(entry.url).aspect is Aspect.PART:
                self.needed.add(key_of(entry.url))
            self._place(entry, owner, entry.template in list_templates)
        self.record_shapes = Counter({s: n for s, n in self.record_shapes.items() if n >= _RECORD_SHARE * judged[s]})

    def _place(self, entry: Entry, owner: str, is_list: bool) -> None:
        """A list may give its records fields that their pages lack, and a record may go on over several pages."""
        key = key_of(entry.url)
        if is_list:
            self.lists[key] = section_of(entry.url)
        if is_list or (is_later_page(entry.url) and unpaged(entry.url) == unpaged(owner)):
            self.needed.add(key)
        elif key not in self.needed:
            self.stands_for.setdefault(key, key_of(owner))
            self.alias_shapes.add(shape_of(entry.url))

    def is_record(self, key: int) -> bool:
        """Whether it is one record's page, under any of its URLs."""
        return self.record_of(key) is not None and key not in self.lists

    def record_of(self, key: int) -> int | None:
        """The needed page that this one is, or stands for."""
        for _ in range(3):
            if key in self.needed:
                return key
            key = self.stands_for.get(key, key)
        return None


def _is_yet_to_be_read(entry: Entry) -> bool:
    if entry.depth == UNLINKED and entry.state is not State.DONE:  # so it is news if a link leads there again
        return True
    is_refused = entry.status is not None and 400 <= entry.status < 500 and entry.status not in (408, 429)
    may_pass = entry.state is State.FAILED and not is_refused and entry.cause not in _LASTING
    return not entry.done_in and (may_pass or entry.state in (State.QUEUED, State.HELD))
