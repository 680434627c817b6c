"""AutoThrottle speeds up on status 200 alone, so it would keep a recrawl of unchanged pages at its starting pace."""

from scrapy.core.downloader import Slot
from scrapy.extensions import throttle
from scrapy.http import Response


class AutoThrottle(throttle.AutoThrottle):
    def _adjust_delay(self, slot: Slot, latency: float, response: Response) -> None:
        super()._adjust_delay(slot, latency, response.replace(status=200) if response.status == 304 else response)
