"""One parent's children in their order: the stored ones, with those that pages show woven in among them."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

from webharvest.store.identity import Seen
from webharvest.store.records import StoredRow
from webharvest.store.sightings import Sighting

Label = Callable[[Seen], Hashable]


class Sibling:
    """A child, with its row if it has one, and its sightings, of which the first has the say."""

    __slots__ = ("links", "rank", "row", "seen", "shown")

    def __init__(self, seen: Seen, rank: int) -> None:
        self.seen = seen
        self.row = seen if isinstance(seen, StoredRow) else None
        self.shown: list[Sighting] = [] if isinstance(seen, StoredRow) else [seen]
        self.rank = rank
        """Never less than that of the one before it."""
        self.links: dict[int, Sibling | None] = {1: None, -1: None}
        """The next one under 1, and the one before under -1."""


class Siblings:
    """A linked list, so that a page costs no more in a long thread than in a short one."""

    def __init__(self, stored: Iterable[StoredRow] = ()) -> None:
        self._ends: dict[int, Sibling | None] = {1: None, -1: None}
        self._indexes: dict[Label, defaultdict[Hashable, list[Sibling]]] = {}
        for row in stored:
            self.insert(row, self.next_to(None, -1))

    def __iter__(self) -> Iterator[Sibling]:
        return self.beyond(None, 1)

    def next_to(self, sibling: Sibling | None, step: int) -> Sibling | None:
        """None stands before the first and after the last."""
        return self._links(sibling)[step]

    def beyond(self, sibling: Sibling | None, step: int) -> Iterator[Sibling]:
        while sibling := self.next_to(sibling, step):
            yield sibling

    def like(self, seen: Seen, label: Label) -> Sequence[Sibling]:
        if label not in self._indexes:
            self._indexes[label] = defaultdict(list)
            for each in self:
                self._indexes[label][label(each.seen)].append(each)
        return self._indexes[label].get(label(seen), ())

    def insert(self, seen: Seen, before: Sibling | None) -> Sibling:
        after = self.next_to(before, 1)
        sibling = Sibling(seen, (before.rank if before else 0) + (after is None))
        sibling.links = {1: after, -1: before}
        self._links(before)[1] = self._links(after)[-1] = sibling
        for label, index in self._indexes.items():
            index[label(seen)].append(sibling)
        return sibling

    def show(self, sibling: Sibling, child: Sighting) -> None:
        """An edited child is found by its new wording too."""
        if not sibling.shown:
            for label, index in self._indexes.items():
                index[label(child)] += [sibling] * (label(child) != label(sibling.seen))
            sibling.seen = child
        sibling.shown.append(child)

    def _links(self, sibling: Sibling | None) -> dict[int, Sibling | None]:
        return sibling.links if sibling else self._ends
