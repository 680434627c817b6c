"""JavaScript pages. Scrapy downloads a page as ever; a browser then runs it, and fetches only through Scrapy."""

from scrapy.settings import BaseSettings

from webharvest.errors import HarvestError

# Responses pass the middlewares from high numbers to low, so this one sees only final, decompressed pages.
_PRIORITY = 20
_DEFAULTS = {
    "CONCURRENT_REQUESTS": 4,  # each page in flight is a browser tab
    "WEBHARVEST_RENDER_WAIT": 10,
}


def enable(settings: BaseSettings) -> None:
    """Render the pages whose requests have `meta["render"]`."""
    settings.setdict(_DEFAULTS, priority="project")
    try:
        settings.getfloat("WEBHARVEST_RENDER_WAIT")
    except (TypeError, ValueError):
        raise HarvestError("WEBHARVEST_RENDER_WAIT: write a number of seconds") from None
    settings["DOWNLOADER_MIDDLEWARES"].setdefault("webharvest.middlewares.rendering.RenderingMiddleware", _PRIORITY)
