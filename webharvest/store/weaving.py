"""The children that a run's pages show for one parent, put together with each other and with the stored ones."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from webharvest.store.alignment import Alignment
from webharvest.store.gathering import UNNUMBERED, Page, Series, part_of, series_of
from webharvest.store.records import StoredRow
from webharvest.store.siblings import Sibling, Siblings
from webharvest.store.sightings import Sighting
from webharvest.urls import FIRST, unpaged


class Weave:
    """If the pages are `whole`, they alone give the children and their order, and the stored rows only their ids.

    Otherwise every stored row stays, in its old order, since its page may have failed.
    """

    def __init__(self, stored: Sequence[StoredRow], pages: Sequence[Page], is_whole: bool) -> None:
        self.siblings = Siblings(() if is_whole else stored)
        self._pagers = set() if is_whole else set(map(unpaged, {row.page for row in stored}))
        self._pages = {page[0].page: page for page in pages if page}
        self._of: dict[Sighting, Sibling] = {}
        for series in series_of(pages, stored) if len(pages) > 1 or not is_whole else [Series(list(pages), {})]:
            self._take(series)
        if is_whole and stored:
            shown = [each.shown[0] for each in self.siblings]
            for child, old in Alignment(Siblings(stored), [shown], is_whole=True, is_in_order=True).sure.items():
                self._of[child].row = old.row

    def answered(self, child: Sighting) -> Sibling | None:
        return None if child.reply_to is None else self._of.get(self._pages[child.page][child.reply_to])

    def _take(self, series: Series) -> None:
        if not self._of and not self.siblings.next_to(None, 1):
            for child in chain.from_iterable(series.pages):
                self._of[child] = self.siblings.insert(child, self.siblings.next_to(None, -1))
        else:
            self._weave(series.pages, is_own=any(unpaged(page[0].page) in self._pagers for page in series.pages))
        self._of |= {again: self._of[child] for again, child in series.repeats.items() if child in self._of}

    def _weave(self, pages: Sequence[Page], is_own: bool) -> None:
        """`is_own` if the rows were read from this series. In another, such as a filter's, neighbours may mislead."""
        part = part_of(pages[0][0])
        is_in_order = part == UNNUMBERED or (is_own and part < UNNUMBERED)
        alignment = Alignment(self.siblings, pages, is_whole=False, is_in_order=is_in_order)
        for child, sibling in alignment.sure.items():
            self._of[child] = sibling
            if is_own or not alignment.has_twins(child):
                self.siblings.show(sibling, child)
        new = {child for page in pages for child in _amid_new(page, alignment)}
        pairs = ((child, alignment.neighbour(child)) for child in chain.from_iterable(alignment.pages))
        known = {child: each for child, each in pairs if each and _is_beside(each, child)}
        last = None if is_own else self.siblings.next_to(next(iter(known.values()), None), -1)
        for page in alignment.pages:
            if first := next(filter(None, map(known.get, page)), None):
                last = first.links[-1]
            elif is_own:
                last = self._by_part(part_of(page[0]), last)
            for child in page:
                if child in known:
                    last = known[child]
                elif child in new or alignment.is_new(child):
                    last = self._of[child] = self.siblings.insert(child, last)

    def _by_part(self, part: int, last: Sibling | None) -> Sibling | None:
        """After which sibling a page starts that has no known child. `last` is the end of the page before it."""
        for each in self.siblings.beyond(last, 1) if part != FIRST else ():
            if part_of(each.seen) > part:
                break
            last = each
        return last


def _amid_new(page: Page, alignment: Alignment) -> Iterator[Sighting]:
    """A permalink shows children that follow one another. So one between two that no page has had is new as well."""
    triples: Iterable[tuple[Sighting, ...]] = zip(page, page[1:], page[2:], strict=False)
    for before, child, after in triples if part_of(page[0]) == UNNUMBERED else ():
        if child in alignment.doubtful and alignment.is_new(before) and alignment.is_new(after):
            yield child


def _is_beside(sibling: Sibling, child: Sighting) -> bool:
    """A subpage's children come after those that the record's own pages show."""
    return part_of(sibling.seen) > UNNUMBERED or part_of(child) <= UNNUMBERED
