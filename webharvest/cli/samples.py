"""Fetches a few of a site's pages as a crawl would, and leaves no trace of it."""

from collections.abc import Mapping

from webharvest.cli import crawls
from webharvest.cli.targets import Crawl
from webharvest.crawling.engine import outcome
from webharvest.errors import HarvestError
from webharvest.middlewares.sampling import PAGES_SETTING, Sampling, SamplingAddon

_HARVESTING = "webharvest.addon.Addon"
_NO_TRACE = {
    "FEEDS": {},
    "HTTPCACHE_ENABLED": False,
    "ITEM_PIPELINES": {},
    "JOBDIR": None,
    "WEBHARVEST_REDIS": "",
    "WEBHARVEST_SITEMAPS": False,
}


def fetch(crawl: Crawl, overrides: Mapping[str, object], more: int) -> Sampling:
    """The example pages, and up to `more` others."""
    (crawler,) = crawls.run([crawl], {**overrides, **settings(more)})
    if errors := outcome.errors(crawler):
        raise HarvestError("\n".join(map(str, errors)))
    return Sampling.of(crawler)


def settings(more: int, addon: type[SamplingAddon] = SamplingAddon) -> dict[str, object]:
    addons = crawls.project_settings().getdict("ADDONS") | {_HARVESTING: None, addon: 500}
    return {**_NO_TRACE, "ADDONS": addons, PAGES_SETTING: more}
