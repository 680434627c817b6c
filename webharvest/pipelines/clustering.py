"""The first stage: DSED places each page in one of the site's templates.

Scrapy runs item pipelines after spider middleware, which is too late for this one. So it is not in ITEM_PIPELINES:
the rule-learning middleware passes each page through it.
"""

from dataclasses import replace
from typing import Self

from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings

from webharvest.errors import HarvestError
from webharvest.run.clusterer import Clusterer
from webharvest.run.states import Clustered, Fetched
from webharvest.templates import Measure


class ClusteringPipeline:
    def __init__(self, measure: Measure) -> None:
        self.clusterer = Clusterer(measure)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(measure_of(crawler.settings))

    def process_item(self, item: Fetched) -> Clustered:
        return self.clusterer.place(item)


def measure_of(settings: BaseSettings) -> Measure:
    try:
        form = Measure.published() if settings.getbool("WEBHARVEST_DSED_PUBLISHED") else Measure()
        layers = settings.getint("WEBHARVEST_DSED_LAYERS", form.layers)
        x = settings.getfloat("WEBHARVEST_DSED_X", form.x)
        threshold = settings.getfloat("WEBHARVEST_DSED_THRESHOLD", form.threshold)
    except ValueError as error:
        raise HarvestError(f"A WEBHARVEST_DSED_* setting cannot be used: {error}") from None
    return replace(form, layers=layers, x=x, threshold=threshold)
