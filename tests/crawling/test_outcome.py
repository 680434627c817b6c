"""Site files as spiders, and the exit status of `scrapy crawl`."""

import pytest

from tests.support.commands import FULL_SPEED, free_port, project, run
from tests.support.fetching import fetch
from tests.support.server import Reply, Server, html, redirect

OWN_SPIDERS = """
import scrapy
from webharvest.spiders.site import SiteSpider

class Shop(SiteSpider):
    name = "shop"

    def parse(self, response):
        print("own class", self.site.deny, self.settings["COLOUR"], self.settings["SIZE"], self.season)

class Plain(scrapy.Spider):
    name = "plain"
"""
FAULTY = """
import os
from scrapy import signals
from webharvest.errors import HarvestError

def reach(stage):
    if os.environ["STAGE"] == stage:
        raise HarvestError("The disk is full.") if os.environ["KIND"] == "known" else ZeroDivisionError

class Faulty:
    @classmethod
    def from_crawler(cls, crawler):
        reach("build")
        faulty = cls()
        crawler.signals.connect(faulty.received, signals.response_received)
        return faulty

    def received(self):
        reach("signal")

    def open_spider(self):
        reach("open")

    def close_spider(self):
        reach("close")

    def process_spider_input(self, response):
        reach("page")

    def process_request(self, request):
        reach("download")
"""
WITH_ADDON = 'ADDONS={"webharvest.Addon": 1}'


def assert_refused(status, log, message):
    assert status == 1
    assert log.count(message) == 1, log
    assert "Traceback" not in log


def test_site_files_are_spiders_and_a_class_of_the_same_name_runs_in_their_place(tmp_path):
    (tmp_path / "own.py").write_text(OWN_SPIDERS)
    own = ("-s", "SPIDER_MODULES=own", "-s", "ADDONS={}")
    with Server({"/": html()}) as server:
        shop = 'start_urls = ["http://shop.test/"]\ndeny = ["x"]\n[settings]\nCOLOUR = "red"\nSIZE = "S"'
        project(tmp_path, shop=shop, broken="start_urls = [")
        listed = run(tmp_path, "scrapy", "list", *own).stdout.split()
        arguments = ("-s", "SIZE=L", "-a", "season=May", "-a", f"start_urls={server.url()}")
        done = run(tmp_path, "scrapy", "crawl", "shop", *own, *FULL_SPEED, *arguments)
    assert {"shop", "broken", "plain", "books", "wanfang"} <= set(listed)
    assert done.stdout == "own class ('x',) red L May\n"


def test_an_unknown_spider_is_told_from_the_known(tmp_path):
    done = run(project(tmp_path), "scrapy", "crawl", "boks", "-s", "ADDONS={}", check=False)
    assert_refused(done.returncode, done.stderr, "The spiders are: books, ")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("denny = []", "site.toml: denny"),
        ('headers = { Key = "${UNSET_KEY}" }', "site.toml: headers.Key"),
        ('headers = { Key = "two\\nlines" }', "site.toml: headers.Key"),
        ('settings = { DOWNLOAD_TIMEOUT = "slow" }', "site.toml: settings.DOWNLOAD_TIMEOUT: write a number"),
        ("settings = { download_delay = 2 }", "in capitals, as DOWNLOAD_DELAY"),
        ('settings = { LOG_LEVEL = "loud" }', "site.toml: settings.LOG_LEVEL"),
        ('settings = { WEBHARVEST_IGNORE_TRAPS = ["calender"] }', "'calender' is not among"),
    ],
)
def test_a_mistake_in_a_site_file_is_named(tmp_path, keys, message):
    fetched = fetch(tmp_path, "http://shop.test/", keys)
    assert_refused(fetched.status, fetched.log, message)


def test_an_unreachable_site_fails_the_crawl(tmp_path):
    url = f"http://127.0.0.1:{free_port()}/"
    fetched = fetch(tmp_path, url)
    assert_refused(fetched.status, fetched.log, f"Cannot crawl {url}: Connection was refused")


@pytest.mark.parametrize(
    ("routes", "message"),
    [
        ({"/robots.txt": "User-agent: *\nDisallow: /"}, "robots.txt forbids it. If the site is yours"),
        ({"/robots.txt": Reply(status=500)}, "so what it allows is unknown. Try again"),
        ({"/": Reply(status=403)}, "it answers 403"),
        ({"/": redirect("http://elsewhere.test/")}, "http://elsewhere.test/. If that is the site"),
    ],
)
def test_a_start_url_that_gives_no_page_fails_the_crawl(tmp_path, routes, message):
    with Server({"/": html()} | routes) as server:
        fetched = fetch(tmp_path, server.url())
    assert_refused(fetched.status, fetched.log, message)
    assert not fetched.complete


@pytest.mark.parametrize("kind", ["known", "bug"])
@pytest.mark.parametrize(
    ("stage", "setting"),
    [
        ("build", "ITEM_PIPELINES"),
        ("open", "ITEM_PIPELINES"),
        ("download", "DOWNLOADER_MIDDLEWARES"),
        ("page", "SPIDER_MIDDLEWARES"),
        ("signal", "EXTENSIONS"),
        ("close", "ITEM_PIPELINES"),
    ],
)
def test_an_error_in_any_component_fails_the_crawl(tmp_path, stage, setting, kind):
    (tmp_path / "faulty.py").write_text(FAULTY)
    with Server({"/": html()}) as server:
        env = {"STAGE": stage, "KIND": kind}
        fetched = fetch(tmp_path, server.url(), "", "-s", WITH_ADDON, env=env, **{setting: '{"faulty.Faulty": 400}'})
    if kind == "known":
        assert_refused(fetched.status, fetched.log, "The disk is full.")
    else:
        assert fetched.status == 1
        assert "ZeroDivisionError" in fetched.log


@pytest.mark.parametrize("stage", ["open", "close"])
def test_a_failure_shows_in_the_exit_status_of_scrapys_own_command(tmp_path, stage):
    (tmp_path / "faulty.py").write_text(FAULTY)
    (tmp_path / "own.py").write_text("import scrapy\nclass Own(scrapy.Spider): name = 'own'")
    settings = ("TELNETCONSOLE_ENABLED=0", "REMOTE_CONTROL_ENABLED=0", 'ITEM_PIPELINES={"faulty.Faulty": 1}')
    settings += (WITH_ADDON,)
    arguments = [word for setting in settings for word in ("-s", setting)]
    env = {"STAGE": stage, "KIND": "known", "PYTHONPATH": str(tmp_path)}
    done = run(tmp_path, "scrapy", "runspider", "own.py", *arguments, env=env, check=False)
    assert_refused(done.returncode, done.stderr, "The disk is full.")
