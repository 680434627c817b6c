"""Scrapy's settings for a webharvest project. A site file's `[settings]` and `-s` override them."""

from importlib.metadata import version

from webharvest.document.page import MAX_BYTES

BOT_NAME = "webharvest"
ADDONS = {"webharvest.addon.Addon": 500}
COMMANDS_MODULE = "webharvest.commands"
SPIDER_LOADER_CLASS = "webharvest.spiderloader.SiteLoader"

# Polite
USER_AGENT = f"webharvest/{version('webharvest')} (Scrapy; +https://scrapy.org)"
ROBOTSTXT_OBEY = True
AUTOTHROTTLE_ENABLED = True
AUTOTHROTTLE_START_DELAY = 1.0
AUTOTHROTTLE_TARGET_CONCURRENCY = 2.0
CONCURRENT_REQUESTS_PER_DOMAIN = 4

# Safe
DOWNLOAD_HANDLERS = {"data": None, "file": None, "ftp": None, "s3": None}
DOWNLOAD_MAXSIZE = MAX_BYTES
DOWNLOAD_TIMEOUT = 60
DOWNLOAD_VERIFY_CERTIFICATES = True
REMOTE_CONTROL_ENABLED = False
TELNETCONSOLE_ENABLED = False

# With no Accept-Language, a site answers in its own language, which is the one that its examples are in.
DEFAULT_REQUEST_HEADERS = {"Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"}
FEED_EXPORT_ENCODING = "utf-8"
LOG_LEVEL = "INFO"
RETRY_TIMES = 3
