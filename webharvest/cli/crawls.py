"""Runs Scrapy for the command line, from any folder."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import nullcontext

from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.settings import Settings
from scrapy.utils.project import get_project_settings

from webharvest import settings as defaults
from webharvest.cli.progress import progress
from webharvest.cli.targets import Crawl
from webharvest.crawling.engine import outcome
from webharvest.errors import HarvestError
from webharvest.spiders.site import SiteSpider


def run(crawls: Sequence[Crawl], overrides: Mapping[str, object], shows_progress: bool = True) -> list[Crawler]:
    """Scrapy's own log is shown only if a LOG_ setting asks for it."""
    settings = project_settings()
    settings.setdict(dict(overrides), priority="cmdline")
    wants_log = any(name.startswith("LOG_") for name in overrides)
    settings.set("LOG_INSTALL_ROOT_HANDLER", wants_log, priority="cmdline")
    if wants_log:
        logging.getLogger().handlers.clear()
    else:
        logging.getLogger(outcome.__name__).addFilter(lambda record: bool(record.exc_info))  # said at the end
    process = AsyncCrawlerProcess(settings)
    if not wants_log:
        logging.getLogger("scrapy").setLevel(logging.WARNING)  # or each page makes records that nothing shows
    started = {}
    for crawl in crawls:
        crawler = process.create_crawler(crawl.name if crawl.site is None else SiteSpider)
        started[crawler] = {**crawl.arguments, **({"site": crawl.site} if crawl.site else {})}
    with progress(list(started)) if shows_progress else nullcontext():
        status = outcome.run(process, started)
    if status and not any(map(outcome.errors, started)):
        raise HarvestError("The crawl could not start.")
    return list(started)


def project_settings() -> Settings:
    """Those of the webharvest project around this folder, if there is one."""
    settings = get_project_settings()
    if settings["SPIDER_LOADER_CLASS"] != defaults.SPIDER_LOADER_CLASS:
        settings = Settings()
        settings.setmodule(defaults, priority="project")
    return settings
