"""A Scrapy project that knows nothing of webharvest but for one line, and a shop that it reaches by proxy and login."""

import json
from dataclasses import replace
from urllib.parse import urlsplit

import pytest
import tomli_w

from tests.support.commands import run
from tests.support.server import Reply, Server, html
from tests.support.shops import live_shop

SETTINGS = """
SPIDER_MODULES = ["theirs.spiders"]
ITEM_PIPELINES = {"theirs.spiders.Shout": 300}
FEEDS = {"items.jsonl": {"format": "jsonlines", "overwrite": True}}
DOWNLOADER_MIDDLEWARES = {"theirs.spiders.ByProxy": 350}
TELNETCONSOLE_ENABLED = REMOTE_CONTROL_ENABLED = False
LOG_LEVEL = "INFO"
"""
ADOPTION = 'ADDONS = {"webharvest.Addon": 500}\n'
SPIDERS = """
import dataclasses, decimal, os
import scrapy

@dataclasses.dataclass
class Heading:
    text: str
    weight: decimal.Decimal

class Shout:
    def process_item(self, item):
        item.text = item.text.upper()
        return item

class ByProxy:
    def process_request(self, request):
        request.meta["proxy"] = os.environ["PROXY"]

class Books(scrapy.Spider):
    name = "books"  # as a site file that webharvest bundles is named

    async def start(self):
        yield scrapy.Request(os.environ["SHOP"] + "/login", self.log_in)

    def log_in(self, response):
        form = {"token": response.css("[name=token]::attr(value)").get(), "password": "sesame"}
        yield scrapy.FormRequest(response.url, formdata=form)

    def parse(self, response):
        if "/product/" in response.url:
            yield Heading(response.css("h1::text").get(), decimal.Decimal("1.50"))
        for link in response.css("a::attr(href)").getall():
            if link.startswith(("/category/", "/product/")):
                yield response.follow(link + "#top")
"""


class Project:
    def __init__(self, shop, proxy):
        self.shop, self.proxy, self.folder = shop, proxy, shop.folder
        self.settings = SETTINGS + ADOPTION
        (self.folder / "theirs").mkdir()
        (self.folder / "theirs" / "spiders.py").write_text(SPIDERS)
        (self.folder / "scrapy.cfg").write_text("[settings]\ndefault = theirs.settings\n")
        proxy.routes["*"] = self._forward

    def teach(self, **keys):
        (self.folder / "settings" / "sites").mkdir(parents=True, exist_ok=True)
        (self.folder / "settings" / "sites" / "books.toml").write_text(tomli_w.dumps(self.shop.site | keys))

    def crawl(self, *arguments, check=True):
        (self.folder / "theirs" / "settings.py").write_text(self.settings)
        env = {"SHOP": self.shop.server.origin, "PROXY": self.proxy.origin, "PYTHONDONTWRITEBYTECODE": "1"}
        done = run(self.folder, "scrapy", "crawl", "books", *arguments, env=env, check=check)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def export(self):
        return list(map(json.loads, run(self.folder, "webharvest", "export").stdout.splitlines()))

    def feed(self):
        return sorted((self.folder / "items.jsonl").read_text().splitlines())

    def _forward(self, visit):
        if visit.body == b"token=7&password=sesame":
            return Reply(status=302, headers={"Location": "/", "Set-Cookie": "member=yes"})
        if visit.path == "/login":
            return html('<form method="post"><input name="token" value="7"><input name="password"></form>')
        if visit.headers["Cookie"] != "member=yes":
            return Reply("Members only", 403)
        visit = replace(visit, target=urlsplit(visit.target)._replace(scheme="", netloc="").geturl())
        return self.shop.server.routes.get(visit.target) or self.shop.answer(visit)


@pytest.fixture
def project(tmp_path):
    with live_shop(tmp_path, products=24) as shop, Server() as proxy:
        yield Project(shop, proxy)
