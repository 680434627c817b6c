"""A real `scrapy crawl` of a site file with learning and storing switched off, and a record of what it fetched."""

import json
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from scrapy import signals

from tests.support.commands import FULL_SPEED, project, run
from webharvest.crawling.fetching.responses import pages_of
from webharvest.crawling.signals import page_failed, page_moved

CHECKOUT = Path(__file__).resolve().parents[2]
RECORDING = ("-s", "ADDONS={}", "-s", f'SPIDER_MIDDLEWARES={{"{__name__}.Recorder": 500}}')


@dataclass
class Fetched:
    status: int
    log: str
    urls: list
    failed: dict
    """The cause, by the path and query first requested."""
    moved: dict
    stats: dict
    complete: bool

    @property
    def pages(self):
        return sorted(map(target_of, self.urls))

    def counts(self, group):
        prefix = f"webharvest/{group}/"
        return {name.removeprefix(prefix): n for name, n in self.stats.items() if name.startswith(prefix)}


def fetch(folder, start_url, keys="", *arguments, env=None, **settings):
    """`keys` is the rest of the site file."""
    project(folder, site=f'start_urls = ["{start_url}"]\n{keys}')
    record = folder / "fetched.json"
    record.unlink(missing_ok=True)
    overrides = [word for name, value in settings.items() for word in ("-s", f"{name}={value}")]
    command = ("scrapy", "crawl", "site", *FULL_SPEED, *RECORDING, *overrides, *arguments)
    done = run(folder, *command, env={"PYTHONPATH": str(CHECKOUT)} | (env or {}), check=False)
    recorded = json.loads(record.read_text()) if record.exists() else [[], {}, {}, {}, False]
    return Fetched(done.returncode, done.stderr, *recorded)


def target_of(url):
    return urlsplit(url)._replace(scheme="", netloc="").geturl()


class Recorder:
    def __init__(self, crawler):
        self.crawler = crawler
        self.urls, self.failed, self.moved = [], {}, {}
        crawler.signals.connect(self.page_failed, page_failed)
        crawler.signals.connect(self.page_moved, page_moved)
        crawler.signals.connect(self.spider_closed, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler):
        return cls(crawler)

    def process_spider_input(self, response):
        self.urls += [page.name for page in pages_of(response)]

    def page_failed(self, url, cause):
        self.failed[target_of(url)] = cause

    def page_moved(self, url, target):
        self.moved[target_of(url)] = target_of(target)

    def spider_closed(self, spider):
        complete = spider.covers_site and not spider.coverage.gaps
        record = [self.urls, self.failed, self.moved, self.crawler.stats.get_stats(), complete]
        Path("fetched.json").write_text(json.dumps(record, default=str))
