"""Learn a site's templates and rules, and turn its pages into typed rows."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from webharvest.addon import Addon
    from webharvest.api import Extractor, learn, load
    from webharvest.errors import HarvestError

__all__ = ["Addon", "Extractor", "HarvestError", "learn", "load"]

DEFAULT_DATABASE = "sqlite:///harvest.db"

_HOMES = {"Addon": "addon", "Extractor": "api", "HarvestError": "errors", "learn": "api", "load": "api"}


def __getattr__(name: str) -> Any:
    """Imported on first use, so that the plain packages load neither Scrapy nor each other."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
