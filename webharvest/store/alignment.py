"""Which of the siblings each child on a series of pages is.

As in Heckel's diff, the children that only one sibling can be are anchors, and the rest are known by their neighbours.
"""

from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, islice, pairwise, takewhile

from webharvest.store.gathering import Page
from webharvest.store.identity import Seen
from webharvest.store.likeness import are_alike, has_other_anchor, is_often_said, keeps_much, may_be_edit, texts
from webharvest.store.siblings import Label, Sibling, Siblings
from webharvest.store.sightings import Sighting

_TRIED = 8  # siblings for each child

_Test = Callable[[Sighting, Sibling], bool]


class Alignment:
    """If the pages are `whole`, they are one, which shows every child. Otherwise a sibling may be on a missing page.

    They are `in_order` if they surely keep that of the siblings, unlike reviews that are sorted by their score.
    """

    def __init__(self, siblings: Siblings, pages: Sequence[Page], *, is_whole: bool, is_in_order: bool) -> None:
        self.pages = pages
        """In the direction of the siblings."""
        self.sure: dict[Sighting, Sibling] = {}
        self.doubtful: dict[Sighting, Sibling] = {}
        """Each is that sibling or its twin, so it neither adds a row nor changes one."""
        self._siblings = siblings
        self._is_whole, self._is_in_order = is_whole, is_in_order
        self._taken: set[Sibling] = set()
        self._children = list(chain.from_iterable(pages))
        counts = Counter(map(_key, self._children))
        singles = (child for child in self._children if counts[child.key] == 1)
        self._anchors = {child: found[0] for child in singles if len(found := siblings.like(child, _key)) == 1}
        self._ids = _Ids(siblings, self._children, self._anchors)
        self._pinned = set() if is_whole else set(chain.from_iterable(map(self._pinned_on, pages)))
        self._anchor()
        if len(self.sure) < len(self._children):
            self._pair_twins()
            self._pair_edits()

    def is_new(self, child: Sighting) -> bool:
        return child not in self.sure and child not in self.doubtful

    def neighbour(self, child: Sighting) -> Sibling | None:
        """Its sibling, if that tells where its page stands."""
        return None if child in self._pinned else self.sure.get(child)

    def has_twins(self, child: Sighting) -> bool:
        """Whether only its neighbours tell it from others."""
        return len(self._siblings.like(child, _key)) > 1 and not self._ids.are_one(child, self.sure[child])

    def _pinned_on(self, page: Page) -> Iterator[Sighting]:
        """Those that head the siblings, and another page too."""
        for child, each in zip(page, self._siblings, strict=False):
            if not _has_key(child, each) or child.page == each.seen.page:
                return
            yield child

    def _anchor(self) -> None:
        self._pair(self._children, _id, lambda child, each: _has_key(child, each) and self._ids.are_one(child, each))
        if not self._is_whole and self._are_reversed():
            self.pages = [page[::-1] for page in reversed(self.pages)]
        for child in self._anchors if self._is_whole else self._anchored(self.pages):
            self._take(child, self._anchors[child], self.sure)

    def _are_reversed(self) -> bool:
        either = {*self._anchored(self.pages), *self._anchored(page[::-1] for page in self.pages)} - self._pinned
        ranks = (each.rank for child, each in self._anchors.items() if child in either)
        return sum((a > b) - (a < b) for a, b in pairwise(ranks)) > 0

    def _anchored(self, pages: Iterable[Page]) -> Iterator[Sighting]:
        """What is often said may be a new twin of one on a missing page, unless it has its old place or neighbour."""
        for page in pages:
            for before, child, after in zip([None, *page], page, [*page[1:], None], strict=False):
                if anchor := self._anchors.get(child):
                    sides, was = ((before, anchor.links[-1]), (after, anchor.links[1])), anchor.seen.source
                    is_unmoved = (child.page, child.source.fullness) == (was.page, was.fullness)
                    is_in_place = is_unmoved or child in self._pinned
                    if is_in_place or any(a and b and _has_key(a, b) for a, b in sides) or not is_often_said(child):
                        yield child

    def _pair_twins(self) -> None:
        self._walk(_is_same, reach=1)
        self._walk(_has_key, reach=_TRIED)
        new, pairs = (set(), self.sure) if self._is_whole else (set(self._past_the_ends()), self.doubtful)
        rest = [child for child in self._children if child not in new]
        self._pair(rest, _key, _is_same, pairs)
        self._pair(rest, _key, _has_key, pairs)
        self._pair(self._children, _texts_of(self._children[0].roles.stable), _has_another_key, pairs)

    def _pair_edits(self) -> None:
        self._pair(self._children, _id, lambda child, each: _is_edit(child, each) and self._ids.are_one(child, each))
        if self._is_whole:
            self._walk(_is_edit, reach=_TRIED)
            for edited in (stable := self._children[0].roles.stable):
                self._pair(self._children, _texts_of(tuple(name for name in stable if name != edited)), _is_sure_edit)
        else:
            self._walk(_is_sure_edit, reach=1)

    def _walk(self, test: _Test, reach: int) -> None:
        """From each child that is known to those beside it, both ways."""
        for step in (1, -1):
            for page in (page[::step] for page in self.pages):
                last, is_placed = None, self._is_whole
                for at, child in enumerate(page):
                    if is_placed and self.is_new(child):
                        near = islice(self._siblings.beyond(last, step), reach)
                        self._step(child, page[at + 1 : at + reach], near, test)
                    if known := self.neighbour(child):
                        last, is_placed = known, True

    def _step(self, child: Sighting, coming: Page, near: Iterable[Sibling], test: _Test) -> None:
        """Past those that have been deleted, but not past one that a `coming` child may be."""
        awaited = {each.key for each in takewhile(self.is_new, coming)} - {child.key}
        free = takewhile(lambda each: each not in self._taken and each.seen.key not in awaited, near)
        if found := [each for each in free if test(child, each) and not self._ids.are_two(child, each)]:
            # Only all the pages can show that a nearer twin has been deleted.
            same = (each for each in found if self._is_whole and _is_same(child, each))
            self._take(child, next(same, found[0]), self.sure)

    def _past_the_ends(self) -> Iterator[Sighting]:
        """Those that come after the last sibling or before the first. They are new, whatever they say."""
        for step in (1, -1) if self._is_in_order else ():
            inwards = list(chain.from_iterable(self.pages))[::-step]
            outermost = next(filter(None, map(self.neighbour, inwards)), None)
            if outermost and not outermost.links[step]:
                yield from takewhile(lambda child: not self.neighbour(child), inwards)

    def _pair(self, children: Page, label: Label, test: _Test, pairs: dict[Sighting, Sibling] | None = None) -> None:
        """Wherever they stand."""
        free: dict[Hashable, deque[Sibling]] = {}
        for child in filter(self.is_new, children):
            if (name := label(child)) and name not in free:
                alike = islice(self._siblings.like(child, label), len(self._children) + _TRIED)
                free[name] = deque(each for each in alike if each not in self._taken)
            for each in islice(free.get(name, ()), _TRIED):
                if test(child, each) and self._take(child, each, self.sure if pairs is None else pairs):
                    free[name].remove(each)
                    break

    def _take(self, child: Sighting, sibling: Sibling, pairs: dict[Sighting, Sibling]) -> bool:
        if is_free := self.is_new(child) and sibling not in self._taken and not self._ids.are_two(child, sibling):
            pairs[child] = sibling
            self._taken.add(sibling)
        return is_free


class _Ids:
    """The ids of the children's elements. Those that count entries, or are made anew for each request, are none."""

    def __init__(self, siblings: Siblings, children: Page, anchors: Mapping[Sighting, Sibling]) -> None:
        self._siblings = siblings
        shown = Counter(filter(None, map(_id, children)))
        pairs = [(child, each.seen) for child, each in anchors.items() if _id(child) and _id(each.seen)]
        changed = [(child, seen) for child, seen in pairs if _id(child) != _id(seen)]
        is_reused = any(siblings.like(child, _id) or _id(seen) in shown for child, seen in changed)
        is_shared = any(shown[_id(each)] > 1 or len(siblings.like(each, _id)) > 1 for each in filter(_id, children))
        self._are_kept = len(pairs) >= max(1, 2 * len(changed)) and not is_reused and not is_shared

    def are_one(self, child: Sighting, sibling: Sibling) -> bool:
        return self._are_kept and bool(_id(child)) and _id(child) == _id(sibling.seen)

    def are_two(self, child: Sighting, sibling: Sibling) -> bool:
        return self._are_kept and bool(_id(child) and _id(sibling.seen)) and not self._siblings.like(child, _id)


def _key(seen: Seen) -> str:
    return seen.key


def _id(seen: Seen) -> str:
    return seen.source.traits


@lru_cache(maxsize=64)  # the siblings keep an index for each label
def _texts_of(names: tuple[str, ...]) -> Label:
    return lambda seen: (names, texts(seen, names))


def _has_key(child: Sighting, sibling: Sibling) -> bool:
    return child.key == sibling.seen.key


def _has_another_key(child: Sighting, sibling: Sibling) -> bool:
    """As when it gains a code, or its link holds a token."""
    return not _has_key(child, sibling) and not has_other_anchor(child, sibling.seen)


def _is_same(child: Sighting, sibling: Sibling) -> bool:
    is_in_kind = (child.reply_to is None) == (sibling.seen.reply_to is None)
    return _has_key(child, sibling) and is_in_kind and are_alike(child, sibling.seen)


def _is_edit(child: Sighting, sibling: Sibling) -> bool:
    return not sibling.shown and may_be_edit(child, sibling.seen)


def _is_sure_edit(child: Sighting, sibling: Sibling) -> bool:
    return _is_edit(child, sibling) and keeps_much(child, sibling.seen)
