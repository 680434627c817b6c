"""From a spider and its settings to the Job that the harvest works on."""

import json
import os
from urllib.parse import urljoin, urlsplit

from scrapy import Spider
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from webharvest import DEFAULT_DATABASE
from webharvest.alerts import Alerter
from webharvest.crawling.fetching.urls import named
from webharvest.crawling.spider import BaseSiteSpider
from webharvest.errors import HarvestError
from webharvest.run.job import Job
from webharvest.sitefile import Site, users_site

_ITEM_LIMITS = ("CLOSESPIDER_ITEMCOUNT", "CLOSESPIDER_PAGECOUNT_NO_ITEM", "CLOSESPIDER_TIMEOUT_NO_ITEM")
_EARLY = 100  # pages
_BOUNDS = ("DEPTH_LIMIT", "WEBHARVEST_MAX_PAGES", "WEBHARVEST_IGNORE_TRAPS", "WEBHARVEST_SITEMAPS")


def site_of(spider: Spider) -> Site:
    """Another project's spider is taught by that project's site file of its name, if there is one."""
    return spider.site if isinstance(spider, BaseSiteSpider) else users_site(spider.name)


def anchored(site: Site, first_url: str | None) -> Site | None:
    """The site with its examples' pages in full. None if that takes the crawl's first URL, which is yet to come."""
    if site.start_urls or all(urlsplit(example.page).netloc for example in site.examples):
        return site
    if first_url is None:
        return None
    examples = (e.model_copy(update={"page": urljoin(first_url, e.page.strip())}) for e in site.examples)
    return site.model_copy(update={"examples": tuple(examples)})


def database_url(settings: BaseSettings) -> str:
    return _address(settings, "WEBHARVEST_DB") or DEFAULT_DATABASE


def redis_url(settings: BaseSettings) -> str:
    """Empty for a crawl by one process."""
    return _address(settings, "WEBHARVEST_REDIS")


def _address(settings: BaseSettings, name: str) -> str:
    """`-s` wins over the environment, which wins over any file."""
    is_given = (settings.getpriority(name) or 0) >= SETTINGS_PRIORITIES["cmdline"]
    return str((None if is_given else os.environ.get(name)) or settings[name] or "")


def job_of(spider: Spider, site: Site, settings: BaseSettings) -> Job:
    scope = [site.start_urls, site.allow, site.deny, site.follow, site.urls, [settings[name] for name in _BOUNDS]]
    scope += [site.search.url, site.queries] if site.search else []
    can_resume = isinstance(spider, BaseSiteSpider)  # the callbacks of another project's cannot be taken up midway
    only_new = settings.getbool("WEBHARVEST_ONLY_NEW")
    try:
        return Job(
            site.name,
            site.teaching(lambda page: named(site.url_of(page))),
            site.rules,
            site.keys,
            scope=json.dumps(scope, default=str),
            learn_after=_learn_after(settings),
            storage=settings.getint("WEBHARVEST_STORED_PAGES_MB", Job.storage // 2**20) * 2**20,
            resume=settings.getbool("WEBHARVEST_RESUME", True) and can_resume and not only_new,
            only_new=only_new,
            is_search=can_resume and bool(site.search and site.follow),
            relearn=settings.getbool("WEBHARVEST_RELEARN"),
            shared=bool(redis_url(settings)),
            alerter=Alerter(site) if site.alerts else None,
        )
    except ValueError as error:
        raise HarvestError(f"A WEBHARVEST_* setting or an example's page cannot be used: {error}") from None


def _learn_after(settings: BaseSettings) -> int | None:
    if settings.get("WEBHARVEST_LEARN_AFTER") not in (None, ""):
        return max(settings.getint("WEBHARVEST_LEARN_AFTER"), 1)
    return _EARLY if any(map(settings.getint, _ITEM_LIMITS)) else None  # Scrapy's limits that count items need some
