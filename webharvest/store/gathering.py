"""Which of the children on a record's several pages are shown again, and the order of the rest."""

from collections import Counter, defaultdict
from collections.abc import Container, Hashable, Iterable, Iterator, Mapping, Sequence
from datetime import date
from itertools import chain, groupby, takewhile
from typing import NamedTuple, TypeVar

from webharvest.store.records import StoredRow
from webharvest.store.sources import Provenance
from webharvest.urls import FIRST, Aspect, unpaged, view_of

UNNUMBERED = 10**15
"""The part of a page that may be any of its record's, as a permalink's is. Only subpages come after it."""


class Showing(NamedTuple):
    """A child in one place. That has its page's part and its index there, negated so that the first has the say."""

    record: StoredRow
    place: Provenance

    @property
    def part(self) -> int:
        return -self.place.directness

    @property
    def position(self) -> int:
        return -self.place.fullness


_T = TypeVar("_T", bound=Hashable)
_Page = list[Showing]
_Labels = Mapping[Showing, Hashable]


def gathered(shown: Iterable[Showing], run: int) -> list[Showing]:
    """Each child once, in order. As many are alike as the series of pages shows that shows most of them.

    One that the run has not met stays where it was, since its page may have failed.
    """
    found: dict[Showing, None] = {}
    counts, used = Counter[str](), set[StoredRow]()
    for series in _series(shown):
        met = [page for whole in series if (page := [each for each in whole if each.record.run == run])]
        again = set(_repeats(met))
        own = [each for each in chain.from_iterable(met) if each not in again]
        lacking, more = Counter(each.record.key for each in own) - counts, set[Showing]()
        for each in sorted(own, key=lambda each: each.record not in used)[::-1]:  # first those whose row is free
            if lacking[each.record.key] > 0:
                lacking[each.record.key] -= 1
                more.add(each)
        more.update(_amid_unknown(own, counts))
        counts.update(each.record.key for each in more)
        used.update(each.record for each in more)
        found |= dict.fromkeys(each for each in chain(*series) if each in more or each.record.run != run)
    return list(found)


def _amid_unknown(shown: Sequence[Showing], known: Container[str]) -> Iterator[Showing]:
    """A permalink shows children that follow one another. So one between two that no page has had is new as well."""
    for before, each, after in zip(shown, shown[1:], shown[2:], strict=False):
        if each.part == UNNUMBERED and before.record.key not in known and after.record.key not in known:
            yield each


def _series(shown: Iterable[Showing]) -> list[list[_Page]]:
    """The pages by the pager that they share, the plainest first. Another order or a filter has its own."""
    pages = defaultdict[tuple[int, str], _Page](list)
    for each in sorted(shown, key=lambda each: (each.part, each.place.page, each.position, each.record.id)):
        pages[each.part, each.place.page].append(each)
    pagers = defaultdict[tuple[int, str], list[_Page]](list)
    for (part, url), page in pages.items():
        pager = url if part == UNNUMBERED else view_of(url, any_word=True).home if part % FIRST else unpaged(url)
        pagers[_kind(part), pager].append(page)
    series = sorted(pagers.values(), key=_plainness)
    # A pager's links may spell the address in another way than the first page's own.
    for _, ((opening, *more), *rest) in groupby(series, key=lambda each: _kind(each[0][0].part)):
        if not more and (opened := [later for later in rest if _opens(opening, later)]):
            min(opened, key=lambda later: _shown_again(opening, later)).insert(0, opening)
    return list(map(_in_order, sorted(series, key=_plainness)))


def _opens(page: _Page, series: Sequence[_Page]) -> bool:
    """A filter's page does not: it has parameters of its own, and its children come again."""
    ours, theirs = page[0], series[0][0]
    is_plainer = unpaged(theirs.place.page).startswith(unpaged(ours.place.page))
    return ours.part < theirs.part and _shown_again(page, series) <= (len(page) // 2 if is_plainer else 1)


def _shown_again(page: _Page, series: Sequence[_Page]) -> int:
    """But for those that are pinned to the top."""
    ours, theirs = ([each.record.key for each in shown] for shown in (page, chain(*series)))
    pinned = {a for a, _ in takewhile(lambda pair: pair[0] == pair[1], zip(ours, theirs, strict=False))}
    return len(set(ours).intersection(theirs) - pinned)


def _kind(part: int) -> int:
    """One of the record's numbered pages, any of them, or a subpage."""
    return (part >= UNNUMBERED) + (part > UNNUMBERED)


def _plainness(series: Sequence[_Page]) -> tuple[int, int, int, str]:
    first = series[0][0]
    return first.part, len(unpaged(first.place.page)), -len(series), series[-1][0].place.page


def _in_order(pages: list[_Page]) -> list[_Page]:
    """If page 1 has other children than the plain address, that shows the last page, or the pager counts from 0."""
    plain, rest = pages[0], pages[1:]
    if not rest or rest[0][0].part % UNNUMBERED != FIRST or view_of(plain[0].place.page).aspect is not Aspect.WHOLE:
        return pages
    run = max(each.place.run for each in chain(*pages[:2]))
    ours, theirs = ([(at.record.key, at.place.traits) for at in page if at.place.run == run] for page in pages[:2])
    top = next((at for at, pair in enumerate(zip(ours, theirs, strict=False)) if len(set(pair)) > 1), None)
    if top is None or _overlap(ours[top:], theirs[top:]):
        return pages
    before, after = _gap(plain[-1], rest[0][top]), _gap(rest[-1][-1], plain[top])
    is_first = before < after if before != after else len(rest[-1]) < len(plain) == len(rest[0])
    return pages if is_first else [*rest, plain]


def _repeats(pages: Sequence[_Page]) -> Iterator[Showing]:
    """Those that an earlier page of the series has shown."""
    labels = _labels(pages)
    single = _pinned(labels) | {label for each, label in labels.items() if label != each.record.key}
    rows = [tuple(each.record for each in page if labels[each] not in single) for page in pages]
    counts, met = Counter(each.key for page in set(rows) for each in page), set[Hashable]()
    for page, before, own in zip(pages, [(), *rows], rows, strict=False):
        keys, shared = tuple(each.key for each in own), Counter(_overlap(before, own))
        if keys in met:  # many sites give the last page for any number past it
            shared = Counter(own)
        elif all(counts[each.key] > 2 for each in shared):  # what is often said may meet by chance
            shared.clear()
        for each in page:
            shared[each.record] -= 1
            if shared[each.record] >= 0 or (labels[each] in single and labels[each] in met):
                yield each
        met.update([keys], map(labels.get, page))


def _labels(pages: Sequence[_Page]) -> _Labels:
    """A child's key, with its link or its id if it has one. Ids that count a page's entries, or change, are none."""
    shown = list(chain.from_iterable(pages))
    keys, spellings = defaultdict(set), defaultdict(set)
    for page in pages:
        spellings[page[0].part, tuple(each.record.key for each in page)].add(page[0].place.traits)
    for each in shown:
        keys[each.place.traits].add(each.record.key)
    keys.pop("", None)
    has_ids = all(len(each) == 1 for each in (*keys.values(), *spellings.values()))
    ids = (each.record.address or (has_ids and each.place.traits) for each in shown)
    return {each: (each.record.key, id_) if id_ else each.record.key for each, id_ in zip(shown, ids, strict=True)}


def _pinned(labels: _Labels) -> set[Hashable]:
    """Those at the top that keep to one position, in which no page has another child."""
    holders, positions = defaultdict(set), defaultdict(set)
    for each, label in labels.items():
        holders[each.position].add(label)
        positions[label].add(each.position)
    tops = (holders[at] for at in sorted(holders))
    return set(chain(*takewhile(lambda own: [len(positions[label]) for label in own] == [1], tops)))


def _overlap(one: Sequence[_T], other: Sequence[_T]) -> Sequence[_T]:
    """What two pages share if one starts with all of the other or with its end, as after a new child in mid-crawl."""
    if Counter(one) == Counter(other):
        return one
    for size in range(min(len(one), len(other)), 1, -1):
        for a, b in ((one, other), (other, one)):
            if a[-size] == b[0] and a[-size:] == b[:size] and len(set(b[:size])) > 1:  # one may come again by chance
                return b[:size]
    return ()


def _gap(one: Showing, other: Showing) -> int:
    """The days between two children, as far as they say."""
    pairs = ((value, other.record.values.get(name)) for name, value in one.record.values.items())
    return sum(abs(a.toordinal() - b.toordinal()) for a, b in pairs if isinstance(a, date) and isinstance(b, date))
