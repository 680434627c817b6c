"""Pages as the site's crawl would get them. Scrapy's reactor runs once, so each fetch is a process of its own."""

import pickle
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from webharvest.cli import samples
from webharvest.cli.targets import Crawl
from webharvest.errors import HarvestError
from webharvest.sitefile import site_from
from webharvest.sitefile.site import ExampleEntry

_SECONDS = 300


@dataclass(frozen=True)
class Fetched:
    pages: list[tuple[str, str, str | None, datetime | None]]
    """The arguments of each Page."""
    names: dict[str, str]
    """Of the page that each URL led to."""
    failures: dict[str, str]


def fetch(name: str, keys: Mapping[str, Any], path: Path | None, urls: Sequence[str], more: int) -> Fetched:
    """The pages at `urls`, and up to `more` that are like them."""
    command = [sys.executable, "-P", "-c", f"import {__name__}; {__name__}.main()"]
    order = pickle.dumps((name, keys, path, urls, more))
    try:
        done = subprocess.run(command, input=order, stdout=subprocess.PIPE, timeout=_SECONDS, check=True)
    except subprocess.SubprocessError:
        raise HarvestError("The pages could not be fetched. The terminal of `webharvest ui` may say why.") from None
    answer: Fetched | str = pickle.loads(done.stdout)
    if isinstance(answer, str):
        raise HarvestError(answer)
    return answer


def main() -> None:
    answer: Fetched | str
    try:
        answer = _sample(*pickle.load(sys.stdin.buffer))
    except HarvestError as error:
        answer = str(error)
    pickle.dump(answer, sys.stdout.buffer)


def _sample(name: str, keys: Mapping[str, Any], path: Path | None, urls: Sequence[str], more: int) -> Fetched:
    # Sampling fetches the examples' pages, and then links that resemble theirs.
    examples = tuple(ExampleEntry(page=url, fields={"any": ""}) for url in urls)
    site = site_from(name, keys, path).model_copy(update={"examples": examples})
    sampling = samples.fetch(Crawl(name, site), {}, more)
    pages = [(page.name, page.html, page.url, page.fetched) for page in sampling.pages.values()]
    return Fetched(pages, {url: sampling.name_of(url) for url in urls}, sampling.failures)
