"""The settings of a site spider's crawl: its own components, then the site file's `[settings]`."""

import logging
import re
from urllib.parse import urlsplit

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings, Settings, iter_default_settings

from webharvest.errors import HarvestError
from webharvest.sitefile import Site

_DEFAULTS = {
    "WEBHARVEST_FOCUS": True,
    "WEBHARVEST_IGNORE_TRAPS": [],
    "WEBHARVEST_MAX_PAGES": 1_000_000,
    "WEBHARVEST_MAX_WAIT": 300,
    "WEBHARVEST_ONLY_NEW": False,
    "WEBHARVEST_SITEMAPS": True,
    # Scrapy starts this many tasks for every response, which costs more than parsing it.
    "CONCURRENT_ITEMS": 1,
    # These say nothing of the page, and the cache would give the same answer to every retry.
    "HTTPCACHE_IGNORE_HTTP_CODES": [304, 408, 429, 500, 502, 503, 504],
    # A page that refreshes later than this is meant to be read.
    "METAREFRESH_MAXDELAY": 11,
    "RETRY_GIVE_UP_LOG_LEVEL": "DEBUG",
    "SCHEDULER_MEMORY_QUEUE": "webharvest.crawling.engine.queue.SpillingQueue",
    "SCHEDULER_PRIORITY_QUEUE": "scrapy.pqueues.ScrapyPriorityQueue",
    "SCHEDULER_START_MEMORY_QUEUE": "webharvest.crawling.engine.queue.SpillingQueue",
    # Downloads pause while responses of this size wait for the harvest. Parsed, they take up to 30 times as much.
    "SCRAPER_SLOT_MAX_ACTIVE_SIZE": 500_000,
    "WARN_ON_GENERATOR_RETURN_VALUE": False,
}

_MIDDLEWARES = {
    "webharvest.middlewares.login.SignIn": 40,
    "webharvest.middlewares.redirects.RedirectGuard": 50,
    "webharvest.middlewares.doubts.DoubtedLinks": 60,
    "webharvest.middlewares.steps.StepsMiddleware": 70,
    "webharvest.middlewares.robots.Robots": 100,
    "webharvest.middlewares.negotiation.Negotiation": 450,
    "webharvest.middlewares.redirects.MetaRefresh": 580,
    "webharvest.middlewares.tokens.TokensInPages": 585,
    "webharvest.middlewares.compression.StrictCompression": 590,
    "webharvest.middlewares.redirects.Redirect": 600,
    "webharvest.middlewares.credentials.Credentials": 700,
    "webharvest.middlewares.pace.Pace": 950,
    "webharvest.middlewares.tokens.TokensInRequests": 990,
}
# Scrapy's components whose work is done by ours or by the frontier, by their modules' names.
_REPLACED = {
    "cookies",
    "httpcompression",
    "metacopy",
    "offsite",
    "redirect",
    "robotstxt",
    "throttle",
    "urllength",
}
# Those that are off unless a setting asks for them.
_OPTIONAL = {"remote_control": "REMOTE_CONTROL_ENABLED", "telnet": "TELNETCONSOLE_ENABLED"}

# Scrapy has read these before any site file is known.
_PROCESS_WIDE = {"ASYNCIO_EVENT_LOOP", "DNS_TIMEOUT", "REACTOR_THREADPOOL_MAXSIZE", "TWISTED_REACTOR"}
_ANONYMOUS = re.compile(r"accept.*|cache-control|dnt|from|pragma|referer|sec-.*|user-agent", re.IGNORECASE)
_SECRET_SETTING = re.compile(r"('\w*(?:PASS|PASSWORD|SECRET|TOKEN|KEY)\w*':\s).*?(?=,\n '|\}$)", re.DOTALL)


def configure(settings: Settings, site: Site) -> None:
    settings.setdict(_DEFAULTS, priority="default")
    settings.setdict(site.settings, priority="spider")
    _check(settings, site)
    _choose_components(settings)
    if site.search:
        settings["ITEM_PIPELINES"].setdefault("webharvest.pipelines.queries.QueriesPipeline", 100)
    logging.getLogger("scrapy.crawler").addFilter(_mask_secrets)


def is_signed_in(settings: BaseSettings, site: Site) -> bool:
    """Whether the site may take the crawl for a user."""
    headers = (*site.headers, *settings.getdict("DEFAULT_REQUEST_HEADERS"))
    has_password = settings["HTTPAUTH_USER"] or any(urlsplit(url).username for url in site.start_urls)
    return bool(
        site.login or site.cookies or site.tokens or has_password or not all(map(_ANONYMOUS.fullmatch, headers))
    )


def _choose_components(settings: Settings) -> None:
    """Edits Scrapy's base lists, so the user's own lists add to the result.

    Scrapy would import even a component that is set to None, and some of these take a tenth of a second.
    """
    unused = _REPLACED | {module for module, switch in _OPTIONAL.items() if not settings.getbool(switch)}
    for name in ("DOWNLOADER_MIDDLEWARES_BASE", "SPIDER_MIDDLEWARES_BASE", "EXTENSIONS_BASE"):
        for path in list(settings[name]):
            if path.split(".")[-2] in unused:
                settings[name][path] = None
    settings["DOWNLOADER_MIDDLEWARES_BASE"].update(_MIDDLEWARES)
    settings["EXTENSIONS_BASE"]["webharvest.crawling.engine.internals.AutoThrottle"] = 0
    settings["EXTENSIONS_BASE"]["webharvest.middlewares.tokens.TokensInLogs"] = 0
    settings["DOWNLOAD_HANDLERS_BASE"].update(dict.fromkeys(("data", "file", "ftp", "s3")))


def _check(settings: Settings, site: Site) -> None:
    for name in site.settings:
        if name in _PROCESS_WIDE:
            raise HarvestError(f"{site.origin}: settings.{name}: this is read as the process starts; give it with -s")
        if name != name.upper():
            raise HarvestError(f"{site.origin}: settings.{name}: write it in capitals, as {name.upper()}")
    for name, default in (dict(iter_default_settings()) | _DEFAULTS).items():
        priority = settings.getpriority(name) or 0
        if priority >= SETTINGS_PRIORITIES["spider"] and (wanted := _mistyped(settings, name, default)):
            where = "-s " if priority > SETTINGS_PRIORITIES["spider"] else f"{site.origin}: settings."
            raise HarvestError(f"{where}{name}: write {wanted}")


def _mistyped(settings: Settings, name: str, default: object) -> str | None:
    """What the setting should be, if it is not."""
    if name == "LOG_LEVEL" and isinstance(settings[name], str) and settings[name] not in logging.getLevelNamesMapping():
        return "DEBUG, INFO, WARNING or ERROR"
    try:
        if isinstance(default, bool):
            settings.getbool(name)
        elif isinstance(default, int | float):
            settings.getfloat(name)
    except (TypeError, ValueError):
        return "true or false" if isinstance(default, bool) else "a number"
    return None


def _mask_secrets(record: logging.LogRecord) -> bool:
    """Scrapy logs every overridden setting, HTTPAUTH_PASS and its like among them."""
    if isinstance(record.args, dict) and "settings" in record.args:
        record.args = {"settings": _SECRET_SETTING.sub(r"\1'***'", str(record.args["settings"]))}
    return True
