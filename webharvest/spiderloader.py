"""Finds spiders: one for each site file, unless a spider class has its name."""

from collections.abc import Mapping
from typing import Self

from scrapy import Request, Spider
from scrapy.settings import BaseSettings
from scrapy.spiderloader import SpiderLoader

from webharvest.crawling.engine.egg import use_deployed_sites
from webharvest.errors import HarvestError
from webharvest.sitefile import site_names
from webharvest.sitefile.catalog import near_miss
from webharvest.spiders.site import SiteSpider


class UnknownSpider(HarvestError, KeyError):
    """A KeyError too, as Scrapy asks of a spider loader."""

    def __str__(self) -> str:
        return str(self.args[0])


class SiteLoader:
    """Site files are only listed here. Each is read when it runs, so that a broken one stops no other."""

    def __init__(self, spiders: Mapping[str, type[Spider]]) -> None:
        self._spiders = spiders

    @classmethod
    def from_settings(cls, settings: BaseSettings) -> Self:
        use_deployed_sites()
        spiders: dict[str, type[Spider]] = {
            name: type("SiteSpider", (SiteSpider,), {"name": name}) for name in site_names()
        }
        for loader in map(SpiderLoader, (BaseSettings({"SPIDER_MODULES": ["webharvest.spiders"]}), settings)):
            spiders |= {name: loader.load(name) for name in loader.list()}
        return cls(spiders)

    def load(self, spider_name: str) -> type[Spider]:
        if spider_name not in self._spiders:
            known = ", ".join(sorted(self._spiders))
            raise UnknownSpider(
                f"There is no spider and no settings/sites/{spider_name}.toml.{near_miss(spider_name)} "
                f"The spiders are: {known}."
            )
        return self._spiders[spider_name]

    def find_by_request(self, request: Request) -> list[str]:
        return [name for name, spider in self._spiders.items() if spider.handles_request(request)]

    def list(self) -> list[str]:
        return [*self._spiders]
