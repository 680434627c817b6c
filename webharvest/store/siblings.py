"""Which stored child each of a page's children is, if any."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from itertools import islice

from rapidfuzz import fuzz

from webharvest.document.text import is_sentence
from webharvest.rows import Value
from webharvest.store.identity import conflict
from webharvest.store.keys import comparable
from webharvest.store.neighbours import Neighbours
from webharvest.store.records import StoredRow
from webharvest.store.roles import Roles
from webharvest.store.sightings import Sighting
from webharvest.store.sources import is_excerpt
from webharvest.store.twins import may_be_twins

TRIED = 8
_COMPARED = 2000  # characters


@dataclass(frozen=True)
class Brood:
    """The children that one page shows for one parent."""

    parent: int
    page: str
    part: int
    """The order of the page among its parent's."""
    children: Sequence[Sighting]
    is_partial: bool = False
    """Whether other pages may show more."""


class Siblings:
    """Pairs a page's children with stored ones, in passes that ask for less and less."""

    def __init__(self, brood: Brood, stored: Sequence[StoredRow], run: int) -> None:
        self._brood = brood
        present = {record.key for record in stored if not record.gone}  # a gone twin would come back by chance
        self._stored = [record for record in stored if not record.gone or record.key not in present]
        self._run = run
        self._matches: dict[Sighting, StoredRow] = {}

    def matches(self) -> dict[Sighting, StoredRow]:
        if self._brood.children and self._stored:
            roles = self._brood.children[0].roles
            names = list(self._brood.children[0].values)
            self._pair(lambda seen: (seen.key, seen.reply_to is None, _texts(seen, names), seen.source.traits))
            self._pair(lambda seen: (seen.key, seen.reply_to is None, _texts(seen, names)))
            self._pair(lambda seen: (seen.key, seen.mark))
            self._pair(lambda seen: seen.key)
            self._pair(lambda seen: _texts(seen, roles.stable))
            for edited in roles.stable if len(self._matches) < len(self._brood.children) else ():
                self._pair_edited(edited, roles)
        return self._matches

    def _pair_edited(self, edited: str, roles: Roles) -> None:
        rest = [name for name in roles.stable if name != edited]
        known = {record.key for record in self._stored if record.source.run == self._run}

        def is_edit(child: Sighting, record: StoredRow) -> bool:
            """A message that is reworded is still that message, while a variant in another colour is another."""
            if (
                record.gone
                or record.source.run == self._run
                or child.key in known
                or conflict(child, record, roles.codes)
            ):
                return False
            likeness = fuzz.ratio(*(comparable(seen.values.get(edited))[:_COMPARED] for seen in (child, record)))
            has_its_id = bool(child.source.traits) and child.source.traits == record.source.traits
            is_sure = has_its_id or likeness >= 70 or any(isinstance(child.values.get(name), datetime) for name in rest)
            # The row's own child may have moved on to the next page.
            if self._brood.is_partial and not (is_sure and self._neighbours.is_in_place(child, record)):
                return False
            if isinstance(child.values.get(edited), date) and _is_often_said(child):  # it has been said again
                return False
            if not rest:
                return likeness >= 90
            values = [seen.values.get(name) for name in roles.stable for seen in (child, record)]
            return any(child.values.get(name) is not None for name in rest) and any(map(_is_written, values))

        self._pair(lambda seen: _texts(seen, rest), is_edit)

    def _pair(
        self,
        label: Callable[[Sighting | StoredRow], Hashable],
        accepts: Callable[[Sighting, StoredRow], bool] = lambda *_: True,
    ) -> None:
        if len(self._matches) == len(self._brood.children):
            return
        taken, free = set(self._matches.values()), defaultdict[Hashable, deque[StoredRow]](deque)
        for record in self._stored:
            if record not in taken:
                free[label(record)].append(record)
        for child in self._brood.children:
            for record in self._likeliest(child, free[label(child)]) if child not in self._matches else ():
                if accepts(child, record) and not self._is_another(child, record):
                    self._matches[child] = record
                    free[label(child)].remove(record)
                    break

    def _likeliest(self, child: Sighting, alike: Iterable[StoredRow]) -> list[StoredRow]:
        """Of twins on other pages, first the one that stood among the child's neighbours."""
        tried = list(islice(alike, TRIED))
        own, others = ([each for each in tried if (each.page == child.page) == is_own] for is_own in (True, False))
        return own + (sorted(others, key=lambda each: -self._neighbours.votes(child, each)) if others[1:] else others)

    @cached_property
    def _neighbours(self) -> Neighbours:
        return Neighbours(self._brood.children, self._stored)

    def _is_another(self, child: Sighting, record: StoredRow) -> bool:
        """Those that may be twins share a row only if either could have all that it holds."""
        if child.address:  # an anchor is an id, while a link may hold a token
            return bool(record.address) and child.key != record.key and "#" in child.address
        if record.run != self._run:
            return self._brood.is_partial and self._is_new_twin(child, record)
        if not may_be_twins(child.source, record.source, self._brood.is_partial):
            return self._brood.is_partial and record.page != child.page and _are_unlike(child, record)
        answered = None if child.reply_to is None else self._matches.get(self._brood.children[child.reply_to], record)
        is_elsewhere = record.reply_to != (answered and answered.id)
        return _are_unlike(child, record) or is_elsewhere or any(child.children.values())

    def _is_new_twin(self, child: Sighting, record: StoredRow) -> bool:
        """The row's own child may stand on a page that is still to come, or that has failed."""
        has_moved = (record.page, record.source.fullness) != (child.page, child.source.fullness)
        # A child that has never had a twin has more likely changed.
        is_doubtful = has_moved and _are_unlike(child, record) and self._neighbours.has_twin(record)
        is_astray = is_doubtful and not self._neighbours.is_in_place(child, record)
        return is_astray or self._neighbours.has_other_id(child, record)


def _are_unlike(child: Sighting, record: StoredRow) -> bool:
    return any(_differ(record.values.get(name), value) for name, value in child.values.items())


def _differ(one: Value, other: Value) -> bool:
    return None not in (one, other) and one != other and not is_excerpt(one, other) and not is_excerpt(other, one)


def _texts(seen: Sighting | StoredRow, names: Iterable[str]) -> tuple[str, ...]:
    return tuple(comparable(seen.values.get(name)) for name in names)


def _is_often_said(child: Sighting) -> bool:
    """Such as "Thanks!", which the writer may have said on another page too."""
    texts = (value for name in child.roles.stable if isinstance(value := child.values.get(name), str))
    return not any(map(child.values.get, child.roles.codes)) and not any(map(is_sentence, texts))


def _is_written(value: Value) -> bool:
    return is_sentence(value) if isinstance(value, str) else isinstance(value, date)
