"""The pages that the learner sees: a sample of each template."""

import re
import zlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from webharvest.document.page import Page

_T = TypeVar("_T")

SAMPLE_SIZE = 30
_PAGES_SHARED = 400
_SMALLEST_SAMPLE = 2
_FULL_SAMPLES = 5
_ORIGIN = re.compile(r"^https?://[^/]*")  # a site gives the same tables on whichever host and port it is served


@dataclass(frozen=True)
class PageGroup:
    template: str
    pages: Sequence[Page]
    """At most `SAMPLE_SIZE` of the template's pages, and every example page among them."""
    size: int
    """How many pages of the template were seen."""


def sample(names: Iterable[str], examples: Collection[str] = (), size: int = SAMPLE_SIZE) -> list[str]:
    """The example pages and `size` others, in order of name. The choice is scattered, and the same on every run."""
    scattered = sorted(names, key=lambda name: (zlib.crc32(_ORIGIN.sub("", name).encode(errors="replace")), name))
    others = [name for name in scattered if name not in examples]
    return sorted([name for name in scattered if name in examples] + others[:size])


def sample_sizes(sizes: Mapping[str, int], favoured: Collection[str]) -> dict[str, int]:
    """The favoured templates and the largest get full samples. The rest share few pages, however many they are."""
    share = max(_SMALLEST_SAMPLE, min(SAMPLE_SIZE, _PAGES_SHARED // max(1, len(sizes))))
    largest = sorted(sizes, key=lambda template: -sizes[template])[:_FULL_SAMPLES]
    return {template: SAMPLE_SIZE if template in favoured or template in largest else share for template in sizes}


def spread(items: Sequence[_T], count: int) -> list[_T]:
    """At most so many of the items, at even distances."""
    count = min(count, len(items))
    return [items[index * len(items) // count] for index in range(count)]
