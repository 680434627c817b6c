"""Components that work together find each other on their crawler. Scrapy's own look-up needs a finished engine."""

from collections.abc import Callable
from typing import TypeVar

from scrapy.crawler import Crawler

T = TypeVar("T")


def shared(crawler: Crawler, kind: type[T], make: Callable[[], T]) -> T:
    """One for each crawl, made by whoever asks first."""
    if (component := find(crawler, kind)) is None:
        component = vars(crawler)[kind.__qualname__] = make()
    return component


def find(crawler: Crawler, kind: type[T]) -> T | None:
    return vars(crawler).get(kind.__qualname__)
