"""The pages that the learner sees: a sample of each template."""

import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias, TypeVar
from urllib.parse import unquote

from webharvest.document.page import Page
from webharvest.learning.markup.destinations import kind_of
from webharvest.shapes import shape_of
from webharvest.urls import is_web

_T = TypeVar("_T")
Follow: TypeAlias = Callable[[str], Page | None]
"""The page at a link's URL, also if no sample has it."""

SAMPLE_SIZE = 30
_PAGES_SHARED = 400
_SMALLEST_SAMPLE = 2
_FULL_SAMPLES = 5
_ONE_ODD_IN = 6
_ONE_TAB_IN = 3
_MOST_TABS = 12  # of a record


@dataclass(frozen=True)
class PageGroup:
    template: str
    pages: Sequence[Page]
    """At most `SAMPLE_SIZE` of the template's pages, and every example page among them."""
    size: int
    """How many pages of the template were seen."""
    follow: Follow = field(default=lambda _: None, compare=False)
    urls: Callable[[], Iterable[str]] = field(default=tuple, compare=False)
    """Of all those pages."""


def sample(names: Iterable[str], examples: Collection[str] = (), size: int = SAMPLE_SIZE) -> list[str]:
    """The example pages and `size` others, in order of name. The choice is scattered, and the same on every run.

    A record's tabs may outnumber the records, so few are taken, each with its record.
    Beside examples, each form of address has a page: `/terms` may have the products' template, and needs a gate.
    """
    scattered = sorted(names, key=lambda name: (zlib.crc32(_path_of(name).encode(errors="replace")), name))
    taught = [name for name in scattered if name in examples]
    others = [name for name in _records_first(scattered, size // _ONE_TAB_IN) if name not in examples]
    known = set(map(form_of, taught + others[:size]))
    odd = {form: name for name in others[size:] if (form := form_of(name)) not in known} if taught else {}
    odd_ones = list(odd.values())[: size // _ONE_ODD_IN]
    return sorted(taught + others[: size - len(odd_ones)] + odd_ones)


def _records_first(names: Sequence[str], few: int) -> list[str]:
    tabs = _tabs(names)
    rank = {name: index for index, name in enumerate(name for name in names if name not in tabs)}
    chosen = sorted(tabs, key=lambda tab: (rank.get(tabs[tab], len(rank)), _path_of(tab)))
    return [*chosen[:few], *rank, *chosen[few:]]


def _tabs(names: Sequence[str]) -> dict[str, str]:
    """Each with its record. Many pages add the same words to another's address: `/history`, or `?tab=notes`."""
    by_path = {_path_of(name).rstrip("/"): name for name in names}
    by_ending = defaultdict[str, dict[str, str]](dict)
    for path, name in by_path.items():
        for cut in [each.start() for each in re.finditer("/?[/?&]", path)][:-3:-1]:
            if path[:cut] in by_path and not any(map(str.isdigit, path[cut:])):
                by_ending[path[cut:]][name] = by_path[path[:cut]]
    enough = max(_SMALLEST_SAMPLE, len(names) / _MOST_TABS)
    return {tab: record for own in by_ending.values() if len(own) > enough for tab, record in own.items()}


def form_of(name: str) -> tuple[object, ...]:
    """What the addresses of one kind of record share, on any host."""
    last = _path_of(name).strip("/").rpartition("/")[2]
    return *kind_of(name)[1:], any(map(str.isdigit, unquote(last))), ":" in shape_of(name)


def sample_sizes(sizes: Mapping[str, int], favoured: Collection[str]) -> dict[str, int]:
    """The favoured templates and the largest get full samples. The rest share few pages, however many they are."""
    share = max(_SMALLEST_SAMPLE, min(SAMPLE_SIZE, _PAGES_SHARED // max(1, len(sizes))))
    largest = sorted(sizes, key=lambda template: -sizes[template])[:_FULL_SAMPLES]
    return {template: SAMPLE_SIZE if template in favoured or template in largest else share for template in sizes}


def spread(items: Sequence[_T], count: int) -> list[_T]:
    """At most so many of the items, at even distances."""
    count = min(count, len(items))
    return [items[index * len(items) // count] for index in range(count)]


def _path_of(name: str) -> str:
    """A site gives the same tables on whichever host and port it is served."""
    return "/" + "".join(name.split("/", 3)[3:]) if is_web(name) else name
