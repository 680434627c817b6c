"""What the rest of a crawl needs to know of a site's spider."""

from scrapy import Spider

from webharvest.crawling.frontier import Frontier
from webharvest.crawling.frontier.coverage import Coverage
from webharvest.sitefile import Site


class BaseSiteSpider(Spider):  # no ABC: zope.interface gives that an attribute on which the feed exporter trips
    """Any other spider is another project's."""

    site: Site
    frontier: Frontier
    coverage: Coverage

    @property
    def covers_site(self) -> bool:
        """Whether this kind of run sees the whole site. `coverage.gaps` says what this one has missed."""
        return self.site.follow and not self.site.search
