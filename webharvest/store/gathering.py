"""A record's pages sorted into series, each in its order and without the children that it shows again."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from datetime import date
from decimal import Decimal
from itertools import chain, groupby, takewhile
from typing import NamedTuple, TypeVar

from webharvest.store.identity import Seen
from webharvest.store.likeness import is_often_said, texts
from webharvest.store.records import StoredRow
from webharvest.store.sightings import Sighting
from webharvest.urls import FIRST, Aspect, unpaged, view_of

UNNUMBERED = 10**15
"""The part of a page that may be any of its record's, as a permalink's is. Only subpages come after it."""
_LAST = UNNUMBERED - FIRST
"""The part of a plain address that shows the last page."""

Page = list[Sighting]
_T = TypeVar("_T", bound=Hashable)
_Labels = Mapping[Sighting, Hashable]


class Series(NamedTuple):
    pages: list[Page]
    repeats: dict[Sighting, Sighting]
    """The children that were left out of the pages, each with the one that it repeats."""


def part_of(child: Seen) -> int:
    """A child's source has its page's part and its index there, negated so that the first has the say."""
    return -child.source.directness


def series_of(pages: Iterable[Page], stored: Collection[StoredRow]) -> list[Series]:
    """The plainest first. Another order or a filter has its own."""
    last_pages = {row.page for row in stored if part_of(row) == _LAST}
    ordered = [_in_order(each, last_pages) for each in _by_pager(filter(None, pages))]
    found = [_without_repeats(each, ()) for each in ordered]
    if not any(each.repeats for each in found):
        return found
    tallies = [Counter(row.key for row in stored), *(Counter(c.key for c in chain(*each.pages)) for each in found)]
    twins = {key for tally in tallies for key, count in tally.items() if count > 1}
    return [_without_repeats(each, twins) for each in ordered] if twins else found


def _by_pager(pages: Iterable[Page]) -> list[list[Page]]:
    pagers = defaultdict[tuple[int, str], list[Page]](list)
    for page in sorted(pages, key=lambda page: (part_of(page[0]), page[0].page)):
        part, url = part_of(page[0]), page[0].page
        pager = url if part == UNNUMBERED else view_of(url, any_word=True).home if part % FIRST else unpaged(url)
        pagers[_kind(part), pager].append(page)
    series = sorted(pagers.values(), key=_plainness)
    # A pager's links may spell the address in another way than the first page's own.
    for _, ((opening, *more), *rest) in groupby(series, key=lambda each: _kind(part_of(each[0][0]))):
        if not more and (opened := [later for later in rest if _opens(opening, later)]):
            min(opened, key=lambda later: _shown_again(opening, later)).insert(0, opening)
            series.remove([opening])
    return sorted(series, key=_plainness)


def _opens(page: Page, series: Sequence[Page]) -> bool:
    """A filter's page does not: it has parameters of its own, and its children come again."""
    ours, theirs = page[0], series[0][0]
    is_plainer = unpaged(theirs.page).startswith(unpaged(ours.page))
    return part_of(ours) < part_of(theirs) and _shown_again(page, series) <= (len(page) // 2 if is_plainer else 1)


def _shown_again(page: Page, series: Sequence[Page]) -> int:
    """But for those that are pinned to the top."""
    ours, theirs = ([each.key for each in shown] for shown in (page, chain(*series)))
    pinned = {a for a, _ in takewhile(lambda pair: pair[0] == pair[1], zip(ours, theirs, strict=False))}
    return len(set(ours).intersection(theirs) - pinned)


def _kind(part: int) -> int:
    """One of the record's numbered pages, any of them, or a subpage."""
    return (part >= UNNUMBERED) + (part > UNNUMBERED)


def _plainness(series: Sequence[Page]) -> tuple[int, int, int, int, str]:
    first = series[0][0]
    return _kind(part_of(first)), part_of(first), len(unpaged(first.page)), -len(series), series[-1][0].page


def _in_order(pages: list[Page], last_pages: Collection[str]) -> list[Page]:
    """If page 1 has other children than the plain address, that shows the last page, or the pager counts from 0."""
    plain, *rest = pages
    if view_of(plain[0].page).aspect is not Aspect.WHOLE:
        return pages
    has_page_one = bool(rest) and part_of(rest[0][0]) % UNNUMBERED == FIRST
    if not (_comes_last(plain, rest) if has_page_one else plain[0].page in last_pages):
        return pages
    for each in plain:
        each.source = each.source._replace(directness=each.source.directness + FIRST - _LAST)
    return [*rest, plain]


def _comes_last(plain: Page, rest: Sequence[Page]) -> bool:
    ours, theirs = ([(each.key, each.source.traits) for each in page] for page in (plain, rest[0]))
    top = next((at for at, pair in enumerate(zip(ours, theirs, strict=False)) if len(set(pair)) > 1), None)
    if top is None or overlap(ours[top:], theirs[top:], lambda shared: len(set(shared)) > 1):
        return False
    before, after = _gap(plain[-1], rest[0][top]), _gap(rest[-1][-1], plain[top])
    return after < before if before != after else not len(rest[-1]) < len(plain) == len(rest[0])


def _without_repeats(pages: Sequence[Page], twins: Collection[str]) -> Series:
    labels = labels_of(pages)
    again, latest, repeats = set(_repeats(pages, labels, twins)), dict[Hashable, Sighting](), {}
    for each, label in labels.items():
        if each in again and label in latest:
            repeats[each] = latest[label]
        else:
            latest[label] = each
    return Series([rest for page in pages if (rest := [each for each in page if each not in repeats])], repeats)


def _repeats(pages: Sequence[Page], labels: _Labels, twins: Collection[str]) -> Iterator[Sighting]:
    """Those that an earlier page of the series has shown."""
    if len(pages) < 2:
        return
    single = _pinned(labels) | {label for each, label in labels.items() if label != _priced(each)}
    looks = {each: (each.key, texts(each, each.values)) for each, label in labels.items() if label not in single}
    rare = {look for each, look in looks.items() if not is_often_said(each)}

    def is_telling(shared: Sequence[tuple[str, tuple[str, ...]]]) -> bool:
        """What is often said may meet by chance."""
        return not rare.isdisjoint(shared) or (len(set(shared)) > 1 and any(key not in twins for key, _ in shared))

    rows, met = [tuple(looks[each] for each in page if each in looks) for page in pages], set[Hashable]()
    for page, before, own in zip(pages, [(), *rows], rows, strict=False):
        keys = tuple(
            labels[each] for each in page if each in looks
        )  # many sites give the last page for any number past it
        shared = Counter(own if keys in met else overlap(before, own, is_telling))
        for each in page:
            shared.subtract([looks[each]] if each in looks else [])
            if shared[looks[each]] >= 0 if each in looks else labels[each] in met:
                yield each
        met.update([keys], map(labels.get, page))


def labels_of(pages: Sequence[Page]) -> _Labels:
    """A child's key, with its link or its id if it has one. Ids that count a page's entries, or change, are none."""
    shown = list(chain.from_iterable(pages))
    keys, spellings = defaultdict(set), defaultdict(set)
    for page in pages:
        spellings[part_of(page[0]), tuple(each.key for each in page)].add(page[0].source.traits)
    for each in shown:
        keys[each.source.traits].add(each.key)
    keys.pop("", None)
    has_ids = all(len(each) == 1 for each in (*keys.values(), *spellings.values()))
    ids = (each.address or (has_ids and each.source.traits) for each in shown)
    return {each: (each.key, id_) if id_ else _priced(each) for each, id_ in zip(shown, ids, strict=True)}


def _priced(child: Sighting) -> Hashable:
    """A count of likes may change between two pages of a crawl, but an offer at another price is another."""
    return child.key, tuple(value for value in child.values.values() if isinstance(value, Decimal))


def _pinned(labels: _Labels) -> set[Hashable]:
    """Those at the top that keep to one position, in which no page has another child."""
    holders, positions = defaultdict(set), defaultdict(set)
    for each, label in labels.items():
        holders[-each.source.fullness].add(label)
        positions[label].add(each.source.fullness)
    tops = (holders[at] for at in sorted(holders))
    return set(chain(*takewhile(lambda own: [len(positions[label]) for label in own] == [1], tops)))


def overlap(one: Sequence[_T], other: Sequence[_T], is_telling: Callable[[Sequence[_T]], bool]) -> Sequence[_T]:
    """What two pages share if one starts with all of the other or with its end, as after a new child in mid-crawl."""
    if Counter(one) == Counter(other):
        return one
    for size in range(min(len(one), len(other)), 0, -1):
        for a, b in ((one, other), (other, one)):
            if a[-size] == b[0] and a[-size:] == b[:size] and is_telling(b[:size]):
                return b[:size]
    return ()


def _gap(one: Sighting, other: Sighting) -> int:
    """The days between two children, as far as they say."""
    pairs = ((value, other.values.get(name)) for name, value in one.values.items())
    return sum(abs(a.toordinal() - b.toordinal()) for a, b in pairs if isinstance(a, date) and isinstance(b, date))
