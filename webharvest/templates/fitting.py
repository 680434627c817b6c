"""Sort a site's layouts into templates.

First the site's frame (menus, footer) is dropped, since it makes all pages look alike. Layouts then gather by DSED.
Groups merge if their pages keep their own text in the same places, which heals the splits that optional parts
(comments, a gallery) cause. Last, a group is parted where markup and text differ with the addresses' shape.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple, Self, TypeAlias, TypeVar

from webharvest.shapes import is_variable
from webharvest.templates.index import Index
from webharvest.templates.measure import Measure
from webharvest.templates.signature import Layers, Text

T = TypeVar("T")
Profile: TypeAlias = dict[str, float]
"""The share of a page's own text that sits under each symbol."""

_MOST = 0.9
_TEXT_MARGIN = 0.14  # where text sits is weaker evidence than structure, so it must agree more closely
_MEMBERS_COMPARED = 8
_SHAPE_REACH = 0.08  # between the means of many pages, in which optional parts even out
_TELLING_SYMBOLS = 3  # one or two are an optional line
_FEW_PAGES = 4
_PAGE_NOISE = 0.3  # how much further a single page may stray


@dataclass(frozen=True)
class PageLayout:
    """The pages that have the very same layer strings, and addresses of one shape."""

    layers: Layers
    pages: int
    texts: tuple[tuple[Text, ...], ...]
    """Those of a few of the pages."""
    template: str = ""
    shape: str = ""

    @property
    def key(self) -> tuple[Layers, str]:
        return self.layers, self.shape


def frame_of(layouts: Sequence[PageLayout]) -> str:
    """The symbols that nearly every page has, and that hold no text of the page's own."""
    holders, nearly_all = _holders(layouts), _MOST * size_of(layouts)
    stock = _stock_texts(layouts)
    varying = {text.symbol for text in _all_texts(layouts)} - stock.keys()
    return "".join(symbol for symbol, pages in holders.items() if pages > nearly_all and symbol not in varying)


def without(frame: Mapping[int, None], layers: Layers) -> Layers:
    return tuple([layer.translate(frame) for layer in layers])


def fit(layouts: Sequence[PageLayout], frame: str, measure: Measure) -> list[list[PageLayout]]:
    """The layouts of each template. The order of `layouts` does not matter."""
    reach = measure.reach(sum(layout.pages for layout in layouts))
    dropped = dict.fromkeys(map(ord, frame))
    alike = defaultdict(list)
    for layout in sorted(layouts, key=lambda layout: layout.key):
        alike[without(dropped, layout.layers)].append(layout)
    if measure.plain:  # no tag is rare
        return gather(alike.items(), measure.distance, None, reach)
    groups = gather(alike.items(), measure.distance, "".join, reach)
    stock = _stock_texts(layouts)
    groups = gather([(_profile(g, stock), g) for g in groups], _profile_distance, iter, reach - _TEXT_MARGIN)
    return [part for group in groups for part in _parted(group, stock)]


def size_of(layouts: Iterable[PageLayout]) -> int:
    return sum(layout.pages for layout in layouts)


def gather(
    parts: Iterable[tuple[T, list[PageLayout]]],
    distance: Callable[[T, T], float],
    symbols: Callable[[T], Iterable[str]] | None,
    reach: float,
) -> list[list[PageLayout]]:
    """Average linkage in one pass: largest first, each part joins the nearest group in reach or starts its own.

    Only groups that share rare `symbols` with a part are tried; with None, all are.
    """
    groups: list[list[PageLayout]] = []
    members: list[list[tuple[T, int]]] = []
    index = Index()

    def mean_distance(point: T, group: int) -> float:
        largest = members[group][:_MEMBERS_COMPARED]
        return sum(distance(point, other) * pages for other, pages in largest) / sum(pages for _, pages in largest)

    for point, layouts in sorted(parts, key=lambda part: -size_of(part[1])):
        tried = index.candidates(symbols(point)) if symbols else range(len(groups))
        nearest = min(((mean_distance(point, group), group) for group in tried), default=None)
        if nearest and nearest[0] <= reach:
            groups[nearest[1]] += layouts
            members[nearest[1]].append((point, size_of(layouts)))
        else:
            groups.append(list(layouts))
            members.append([(point, size_of(layouts))])
            index.add(symbols(point) if symbols else ())
    return groups


def _parted(group: Sequence[PageLayout], stock: Mapping[str, int]) -> list[list[PageLayout]]:
    """A plain theme gives products and posts nearly one layout. A small difference counts if the addresses share it."""
    by_shape = defaultdict(list)
    for layout in group:
        by_shape[layout.shape].append(layout)

    parts = [(_Shaped.of(some, stock), some) for _, some in sorted(by_shape.items())]
    return gather(parts, _Shaped.distance, None, _SHAPE_REACH)


class _Shaped(NamedTuple):
    """A group's pages of one shape."""

    pages: int
    """The numbered pages of one address count as one."""
    profile: Profile
    usual: frozenset[str]
    """The symbols that nearly all of them have."""
    known: frozenset[str]
    """Those that more than a few have."""

    @classmethod
    def of(cls, layouts: Sequence[PageLayout], stock: Mapping[str, int]) -> Self:
        pages, holders = size_of(layouts), _holders(layouts)
        usual, known = (frozenset(s for s, n in holders.items() if n > share * pages) for share in (_MOST, 1 - _MOST))
        return cls(pages if is_variable(layouts[0].shape) else 1, _profile(layouts, stock), usual, known)

    def distance(self, other: Self) -> float:
        telling = len(self.usual - other.known) + len(other.usual - self.known)
        if telling < _TELLING_SYMBOLS or max(self.pages, other.pages) <= _FEW_PAGES:
            return 0
        return _profile_distance(self.profile, other.profile) - _PAGE_NOISE / min(self.pages, other.pages)


def _holders(layouts: Iterable[PageLayout]) -> Counter[str]:
    """How many pages have each symbol."""
    holders: Counter[str] = Counter()
    for layout in layouts:
        for symbol in "".join(layout.layers):
            holders[symbol] += layout.pages
    return holders


def _all_texts(layouts: Iterable[PageLayout]) -> Iterable[Text]:
    return chain.from_iterable(page for layout in layouts for page in layout.texts)


def _stock_texts(layouts: Sequence[PageLayout]) -> dict[str, int]:
    """For each symbol that says the same on most of its pages, the digest of what it says."""
    repeats = Counter(_all_texts(layouts))
    uses = Counter(text.symbol for text in _all_texts(layouts))
    return {text.symbol: text.digest for text, count in repeats.items() if count > max(1, uses[text.symbol] / 2)}


def _profile(group: Sequence[PageLayout], stock: Mapping[str, int]) -> Profile:
    profile: defaultdict[str, float] = defaultdict(float)
    pages = size_of(group)
    for layout in group:
        for page in layout.texts:
            own = [text for text in page if stock.get(text.symbol) != text.digest]
            whole = sum(text.weight for text in own) * len(layout.texts) * pages
            for text in own:
                profile[text.symbol] += text.weight * layout.pages / whole
    return profile


def _profile_distance(a: Profile, b: Profile) -> float:
    """Half is how the two differ, and half how far the plainer one is from being a part of the other."""
    both = [(share, b[symbol]) for symbol, share in a.items() if symbol in b]
    inside = max(sum(s for s, t in both if t > s / 4), sum(t for s, t in both if s > t / 4))
    return 1 - (sum(map(min, both)) + inside) / 2
