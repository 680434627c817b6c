"""One site on several machines: scrapy-redis shares the requests, and a database server shares all else."""

from importlib.util import find_spec

from scrapy import Spider
from scrapy.settings import BaseSettings

from webharvest.crawling.jobs import database_url, redis_url
from webharvest.crawling.spider import BaseSiteSpider
from webharvest.errors import HarvestError, MissingExtra
from webharvest.store.engines import parse_url, without_secrets


def enable(settings: BaseSettings, spider: Spider) -> None:
    if not isinstance(spider, BaseSiteSpider):
        raise HarvestError(
            "WEBHARVEST_REDIS shares the crawl of a site file. The callbacks of a project's own spider cannot be "
            "queued again when a worker dies, so run this one with -s WEBHARVEST_REDIS="
        )
    if settings.getbool("WEBHARVEST_ONLY_NEW"):
        raise HarvestError("A crawl for what is new is a small one, and runs alone. Give it -s WEBHARVEST_REDIS=")
    if find_spec("scrapy_redis") is None:
        raise MissingExtra("WEBHARVEST_REDIS", "redis")
    url = parse_url(database_url(settings))
    if url.get_backend_name() == "sqlite":
        raise HarvestError(
            f"Workers cannot share the SQLite file {without_secrets(url)}. "
            "With WEBHARVEST_REDIS, set WEBHARVEST_DB to a PostgreSQL or MySQL database."
        )
    from webharvest.crawling.workers.client import Client  # needs the extra

    Client.connected(redis_url(settings)).close()  # Scrapy cannot close a crawl whose scheduler fails to be built
    settings.set("SCHEDULER", f"{__name__}.scheduler.RedisScheduler", "cmdline")
    settings.set("DOWNLOAD_DELAY_JITTER", 0, "addon")  # it would move a request out of its turn
    middlewares = settings["SPIDER_MIDDLEWARES"]
    place = middlewares.pop("webharvest.middlewares.focus.FocusMiddleware")
    middlewares["webharvest.middlewares.coordinator.Coordinator"] = place
