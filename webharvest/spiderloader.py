"""Finds spiders: one for each site file, unless a spider class has its name."""

from typing import Self

from scrapy import Spider
from scrapy.settings import BaseSettings
from scrapy.spiderloader import SpiderLoader

from webharvest.crawling.engine.egg import use_deployed_sites
from webharvest.errors import HarvestError
from webharvest.sitefile import site_names
from webharvest.spiders.site import SiteSpider


class UnknownSpider(HarvestError, KeyError):
    """A KeyError too, as Scrapy asks of a spider loader."""

    def __str__(self) -> str:
        return str(self.args[0])


class SiteLoader(SpiderLoader):
    """Site files are only listed here. Each is read when it runs, so that a broken one stops no other."""

    @classmethod
    def from_settings(cls, settings: BaseSettings) -> Self:
        use_deployed_sites()
        loader = cls(settings)
        bundled = SpiderLoader(BaseSettings({"SPIDER_MODULES": ["webharvest.spiders"]}))
        sites: dict[str, type[Spider]] = {
            name: type("SiteSpider", (SiteSpider,), {"name": name}) for name in site_names()
        }
        loader._spiders = sites | bundled._spiders | loader._spiders
        return loader

    def load(self, spider_name: str) -> type[Spider]:
        if spider_name not in self._spiders:
            known = ", ".join(sorted(self.list()))
            raise UnknownSpider(
                f"There is no spider and no settings/sites/{spider_name}.toml. The spiders are: {known}."
            )
        return super().load(spider_name)
