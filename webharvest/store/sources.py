"""Where a value comes from, and which of two sources has the say. The order of the crawl plays no part in it."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from webharvest.rows import Value
from webharvest.store.parts import TextPart
from webharvest.urls import Aspect, RecordView, address_of, names_record, place_of, view_of, view_of_record

_CUT = re.compile(r"[\[(]?(?:…|\.\.\.)[\])]?(?:\s*\w+ \w+\W{0,3})?$")  # perhaps with a "read more"


class Tier(IntEnum):
    """A source never gives way to one of a lower tier, however old it is."""

    SEQUEL = -1
    """A later page that does not name its record."""
    ENTRY = 0
    OWN_ENTRY = 1
    """An entry on the page that its link leads to, as a message is on its thread."""
    SUBPAGE = 2
    """A page of the record's further children."""
    VIEW = 3
    """A later page of the record, its print view or an old revision."""
    PAGE = 4


class Provenance(NamedTuple):
    page: str
    run: int
    tier: int
    directness: int = 0
    """Higher for the URL that the record itself goes by, and for a list that does not abridge."""
    fullness: int = 0
    """For a numbered page, its number negated."""
    traits: str = ""

    @property
    def view(self) -> RecordView:
        return view_of(self.page, any_word=self.fullness < 0)

    def overrules(self, other: "Provenance", offered: Value = None, held: Value = None) -> bool:
        """Within a tier and a run, a value beats an excerpt, and that beats none. A page always corrects itself."""
        if self.page == other.page and self.tier >= min(other.tier, Tier.SUBPAGE):
            return True
        if self.tier == other.tier == Tier.PAGE and _is_later_part(self, other):
            return False
        if self.tier == other.tier == Tier.PAGE and _is_later_part(other, self):
            return True
        return not is_excerpt(offered, held) and self._rank(offered) >= other._rank(held)

    def _rank(self, value: Value) -> tuple[object, ...]:
        worth = 0 if value is None or value == [] else 1 if is_cut(value) else 2
        return self.tier, self.run, worth, self.directness, self.fullness, _plainness(self.page)


def page_source(page: str, run: int, address: str | None, telling: Sequence[Value], name: str) -> Provenance:
    view = view_of_record(page, name)
    if view.aspect is Aspect.PART and (view.part <= 1 or not view.is_certain):
        return Provenance(page, run, Tier.PAGE, 0, -view.part)
    if view.aspect is not Aspect.WHOLE:
        return Provenance(page, run, Tier.VIEW, -view.aspect.value, -view.part)
    is_canonical = address is None or place_of(address) == place_of(page)
    is_plain = place_of(page).count("=") == view.home.count("=")  # no parameter that the record can do without
    directness = 1 + 4 * is_canonical + 2 * names_record(view.home, name) + is_plain
    return Provenance(page, run, Tier.PAGE, directness, _fullness(telling))


def sequel_source(page: str, run: int) -> Provenance:
    return Provenance(page, run, Tier.SEQUEL, 0, -view_of(page, any_word=True).part)


def subpage_source(page: str, run: int) -> Provenance:
    return Provenance(page, run, Tier.SUBPAGE, 0, -view_of(page).part)


def entry_source(page: str, run: int, address: str | None, telling: Sequence[Value], abridges: bool) -> Provenance:
    is_own = address is not None and view_of(address).home.partition("#")[0] == view_of(page).home
    return Provenance(page, run, Tier.OWN_ENTRY if is_own else Tier.ENTRY, int(not abridges), _fullness(telling))


def is_cut(value: Value) -> bool:
    return isinstance(value, str) and bool(_CUT.search(value[-40:]))


def is_excerpt(short: Value, full: Value) -> bool:
    """Whether a text is the start of another, and ends in an ellipsis."""
    if not isinstance(short, str) or not isinstance(full, str) or short == full or not is_cut(short):
        return False
    start = "".join((short[:-40] + _CUT.sub("", short[-40:])).split()).rstrip(".")
    return bool(start) and "".join(full.split()).startswith(start)


@dataclass(slots=True)
class Notes:
    """What is kept of the pages that have a part in a row, besides the leading one."""

    borrowed: dict[str, Provenance] = field(default_factory=dict)
    """The sources of the values that come from them."""
    gathered: dict[str, tuple[int, list[str]]] = field(default_factory=dict)
    """For a field that lists add to, the last run in which any did, and the items of that run as texts."""
    stretches: dict[str, list[TextPart]] = field(default_factory=dict)
    """For a text that runs over several pages."""
    pages: dict[str, int] = field(default_factory=dict)
    """The pages that have added to those lists and texts, and the subpages, each with the last run in which it did."""


def written_sources(source: Provenance, notes: Notes) -> str:
    """The text of `_sources`, which has braces only with notes. The leading page and run have columns of their own."""
    if notes.borrowed or notes.gathered or notes.stretches or notes.pages:
        saved = [*source[2:], notes.borrowed, notes.gathered, notes.stretches, notes.pages]
        return json.dumps(saved, ensure_ascii=False)
    return f'[{source.tier:d}, {source.directness}, {source.fullness}, "{source.traits}"]'


def read_sources(text: str | None, page: str, run: int, listed: bool) -> tuple[Provenance, Notes]:
    if text is None:
        return Provenance(page, run, Tier.ENTRY if listed else Tier.PAGE), Notes()
    tier, directness, fullness, traits, *more = json.loads(text)
    notes = Notes()
    if more:
        notes.borrowed = {name: Provenance(*saved) for name, saved in more[0].items()}
        notes.gathered = {name: (last, items) for name, (last, items) in more[1].items()}
        notes.stretches = {name: [TextPart(*each) for each in saved] for name, saved in more[2].items()}
        notes.pages = more[3]
    return Provenance(page, run, tier, directness, fullness, traits), notes


def _is_later_part(source: Provenance, first: Provenance) -> bool:
    return source.view.part > 1 and source.view.home == address_of(first.page)


def _fullness(values: Sequence[Value]) -> int:
    return sum(len(value) if isinstance(value, str | list) else value is not None for value in values)


@lru_cache(maxsize=1024)
def _plainness(page: str) -> tuple[int, list[int]]:
    """Highest for the shortest URL, and among those for the first in the alphabet."""
    return -len(page), [-ord(char) for char in page]
