"""Like children on several pages: one that is shown again, or twins, as two of a writer's "Thanks!" are.

No page can tell by itself. So they share a row, which notes each further place, until all of the pages are in.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from webharvest.store.records import StoredRow
from webharvest.store.siblings import UNNUMBERED
from webharvest.store.sightings import Sighting
from webharvest.store.sources import Provenance

_Shown = Mapping[Provenance, StoredRow]


def note_echo(record: StoredRow, child: Sighting) -> bool:
    """Note the later place, where nothing but its values says that a page's child is another page's."""
    places = (child.source, record.source)
    parts = {-each.directness for each in places}
    if child.address or child.source.traits or record.source.run != child.source.run:
        return False
    if len(parts) == 1 or UNNUMBERED in parts:
        return False
    later = min(places, key=lambda each: each.directness)
    others = (each for each in record.notes.echoes if each.run == later.run and each.directness != later.directness)
    record.notes.echoes = [*others, later]
    return True


def twins(siblings: Iterable[StoredRow], run: int) -> Iterator[tuple[StoredRow, Provenance]]:
    """Each place at which the run took a child for its twin, with that twin."""
    series = defaultdict[bool, dict[Provenance, StoredRow]](dict)
    for record in siblings:
        for place in (record.source, *record.notes.echoes):
            if place.run == run and -place.directness != UNNUMBERED:
                series[-place.directness > UNNUMBERED][place] = record
    for shown in series.values():
        pinned, met = _pinned(shown), set[StoredRow]()
        for page in _pages(shown):
            again = [place for place in page if shown[place] in met and shown[place] not in pinned]
            # Different messages do not come again together by chance: such pages overlap.
            if len({shown[place].key for place in again}) == 1:
                yield from ((shown[place], place) for place in again)
            met.update(shown[place] for place in page)


def _pinned(shown: _Shown) -> set[StoredRow]:
    """Those that keep to one position, in which no page has another child."""
    holders, positions = defaultdict(set), defaultdict(set)
    for place, record in shown.items():
        holders[place.fullness].add(record)
        positions[record].add(place.fullness)
    return {record for record, own in positions.items() if len(own) == len(holders[min(own)]) == 1}


def _pages(shown: _Shown) -> Iterable[Sequence[Provenance]]:
    """In order. Many sites give the last page for any number past it, so of copies only the one with the rows."""
    pages = defaultdict(list)
    for place in sorted(shown, key=lambda each: (-each.directness, each.page, -each.fullness)):
        pages[place.page].append(place)
    copies = defaultdict(list)
    for page in pages.values():
        copies[tuple(shown[place].key for place in page)].append(page)
    return [max(each, key=lambda page: sum(shown[place].source == place for place in page)) for each in copies.values()]
