"""The first stage: each page's layer strings, by which DSED places it in a template.

Scrapy runs item pipelines after spider middleware, which is too late for this one. So it is not in ITEM_PIPELINES:
the rule-learning middleware passes each page through it.
"""

from dataclasses import replace
from typing import Self

from scrapy.crawler import Crawler

from webharvest.document.page import Page
from webharvest.errors import HarvestError
from webharvest.templates import Measure, Signature


class ClusteringPipeline:
    def __init__(self, measure: Measure) -> None:
        self.measure = measure

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        settings = crawler.settings
        try:
            form = Measure.published() if settings.getbool("WEBHARVEST_DSED_PUBLISHED") else Measure()
            layers = settings.getint("WEBHARVEST_DSED_LAYERS", form.layers)
            x = settings.getfloat("WEBHARVEST_DSED_X", form.x)
            threshold = settings.getfloat("WEBHARVEST_DSED_THRESHOLD", form.threshold)
        except ValueError as error:
            raise HarvestError(f"A WEBHARVEST_DSED_* setting cannot be used: {error}") from None
        return cls(replace(form, layers=layers, x=x, threshold=threshold))

    def process_item(self, page: Page) -> Signature:
        return self.measure.signature(page)
