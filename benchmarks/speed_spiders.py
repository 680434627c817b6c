"""The yardsticks of the speed benchmarks, each run as a process of its own. None imports webharvest.

python speed_spiders.py whole SITE URL      a CrawlSpider with hand-written XPaths; writes spider.db and urls.txt
python speed_spiders.py careful SITE URL    the lists and the records alone, at webharvest's pace; writes spider.db
python speed_spiders.py bare                fetches the URLs of urls.txt, and parses nothing
"""

import json
import re
import sqlite3
import sys
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from scrapy import Request, Spider, signals
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.http import Response
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule

SETTINGS = {
    "AUTOTHROTTLE_ENABLED": False,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 16,
    "DOWNLOAD_DELAY": 0,
    "LOG_LEVEL": "WARNING",
    "REMOTE_CONTROL_ENABLED": False,
    "ROBOTSTXT_OBEY": True,
    "TELNETCONSOLE_ENABLED": False,
}
DEFAULT_PACE = {
    "AUTOTHROTTLE_ENABLED": True,
    "AUTOTHROTTLE_START_DELAY": 1.0,
    "AUTOTHROTTLE_TARGET_CONCURRENCY": 2.0,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 4,
}
URLS = Path("urls.txt")
BATCH = 200

Item = dict[str, Any]


def text(response: Response, path: str) -> str | None:
    return response.xpath(f"normalize-space({path})").get() or None


def money(price: str | None) -> float | None:
    return float(price.lstrip("$").replace(",", "")) if price else None


def day(date: str, form: str) -> str:
    return datetime.strptime(date, form).date().isoformat()


def hexo(response: Response) -> Iterator[Item]:
    title = text(response, "//h1[@class='post-title']")
    if title and (date := text(response, "//time[@itemprop='dateCreated datePublished']")):
        tags = response.xpath("//div[@class='post-tags']/a/text()").getall()
        yield {"title": title, "date": date, "tags": [tag.strip() for tag in tags if tag.strip()]}


def hugo(response: Response) -> Iterator[Item]:
    if date := text(response, "//div[@class='single__infos']/time"):
        title = text(response, "//h2[@class='single__title']")
        yield {"title": title, "date": day(date.removeprefix("📅").strip(), "%b %d, %Y")}


def jekyll(response: Response) -> Iterator[Item]:
    if re.search(r"/blog/\d{4}/\d\d/\d\d/[^/]+/", response.url):
        date = text(response, "//div[@id='page-meta']//time[@itemprop='datePublished']")
        yield {"title": text(response, "//h1/span[@itemprop='name']"), "date": date}


def nikola(response: Response) -> Iterator[Item]:
    if post := response.xpath("//article[contains(@class, 'postpage')]"):
        yield {
            "title": text(post, ".//h1[@itemprop='headline name']"),
            "date": text(post, ".//time[@itemprop='datePublished']"),
            "author": text(post, ".//span[@itemprop='author']"),
        }


def opencart(response: Response) -> Iterator[Item]:
    if product := response.xpath("//div[@id='product-product']"):
        yield {
            "name": text(product, ".//h3[@class='product-title']"),
            "price": money(text(product, ".//ul[contains(@class, 'list-unstyled')]/li/h2")),
            "old_price": money(text(product, ".//ul[contains(@class, 'list-unstyled')]//span[@class='price-old']")),
            "code": text(product, ".//span[normalize-space()='Product Code:']/following-sibling::text()"),
        }


def quotes(response: Response) -> Iterator[Item]:
    if name := text(response, "//h3[@class='author-title']"):
        yield {"name": name, "date": day(text(response, "//span[@class='author-born-date']"), "%B %d, %Y")}


def woocommerce(response: Response) -> Iterator[Item]:
    if product := response.xpath("//div[contains(@class, 'product-info')][.//h1]"):
        price = text(product, ".//span[contains(@class, 'amount')][not(ancestor::del)]")
        yield {"name": text(product, ".//h1"), "price": money(price)}


def blog(response: Response) -> Iterator[Item]:
    yield {
        "title": text(response, "//h1"),
        "date": response.css("article time::attr(datetime)").get(),
        "author": text(response, "//span[@class='author']"),
        "tags": response.css("a[rel=tag]::text").getall(),
        "body": "\n\n".join(response.css("div.content p::text").getall()),
    }


class Recipe(NamedTuple):
    """What a user finds out by looking at a site. The CrawlSpider needs only `parse`."""

    parse: Callable[[Response], Iterator[Item]]
    start: str
    lists: str
    records: str
    identity: str = ".+"
    """The part of a record's link that tells it from the others."""
    ending: str = ""
    """What a record's link lacks, and the site would add by a redirect."""


RECIPES = {
    "hexo-iitii-zh": Recipe(hexo, "", "a.extend.next", "a.post-title-link"),
    "hugo-0x0cqq-zh": Recipe(hugo, "posts/", "ul.pagination a[href*='/page/']", "h5.title a"),
    "jekyll-ondataeng": Recipe(jekyll, "blog/", "a.button[href*='/page']", "div.medium-12 > h2 a"),
    "nikola-pypy": Recipe(nikola, "blog/", "li.next a", "h1.p-name a.u-url"),
    "opencart-jwell": Recipe(
        opencart, "", "ul.dropmenu > li > a[href*=category], ul.pagination a", ".caption h4 a", r"product_id=\d+"
    ),
    "toscrape-quotes": Recipe(quotes, "", "li.next a", "a[href^='/author/']", ending="/"),
    "woocommerce-mercantile": Recipe(
        woocommerce, "shop/index.html", "a.wp-block-query-pagination-next", "li.wc-block-product h3 a"
    ),
    "sample-blog": Recipe(blog, "", "nav.pager a", "main h2 a"),
}


class BatchedInsert:
    def open_spider(self) -> None:
        self.connection = sqlite3.connect("spider.db")
        self.items: list[Item] = []

    def process_item(self, item: Item) -> Item:
        self.items.append(item)
        if len(self.items) >= BATCH:
            self.flush()
        return item

    def close_spider(self) -> None:
        self.flush()
        self.connection.close()

    def flush(self) -> None:
        if not self.items:
            return
        names = list(self.items[0])
        rows = [[json.dumps(v) if isinstance(v, list) else v for v in item.values()] for item in self.items]
        with self.connection:
            self.connection.execute(f"CREATE TABLE IF NOT EXISTS records ({', '.join(names)})")
            self.connection.executemany(f"INSERT INTO records VALUES ({', '.join('?' * len(names))})", rows)
        self.items = []


class HandWritten(CrawlSpider):
    name = "hand-written"
    allowed_domains = ("127.0.0.1",)
    rules = (Rule(LinkExtractor(), callback="parse_page", follow=True),)
    recipe: Recipe

    def parse_page(self, response: Response) -> Iterator[Item]:
        if hasattr(response, "text"):
            yield from self.recipe.parse(response)


class Careful(Spider):
    name = "careful"
    allowed_domains = ("127.0.0.1",)
    recipe: Recipe
    seen: set[str]

    def parse(self, response: Response) -> Iterator[Request]:
        for href in response.css(self.recipe.records).xpath("@href").getall():
            if (found := re.search(self.recipe.identity, href)) and found[0] not in self.seen:
                self.seen.add(found[0])
                yield response.follow(href + self.recipe.ending, self.recipe.parse)
        yield from response.follow_all(css=self.recipe.lists)


class Bare(Spider):
    name = "bare"

    def parse(self, response: Response) -> None:
        """Fetching is all."""


def crawl_by_hand(site: str, url: str) -> None:
    process = AsyncCrawlerProcess(SETTINGS | {"ITEM_PIPELINES": {BatchedInsert: 300}})
    crawler, urls = process.create_crawler(HandWritten), []

    def note(request: Request) -> None:
        urls.append(request.url)

    crawler.signals.connect(note, signals.response_received)
    process.crawl(crawler, recipe=RECIPES[site], start_urls=[url])
    process.start()
    URLS.write_text("\n".join(urls))


def crawl_carefully(site: str, url: str) -> None:
    process = AsyncCrawlerProcess(SETTINGS | DEFAULT_PACE | {"ITEM_PIPELINES": {BatchedInsert: 300}})
    process.crawl(Careful, recipe=RECIPES[site], seen=set(), start_urls=[url + RECIPES[site].start])
    process.start()


def fetch() -> None:
    process = AsyncCrawlerProcess(SETTINGS)
    process.crawl(Bare, start_urls=URLS.read_text().splitlines())
    process.start()


if __name__ == "__main__":
    {"whole": crawl_by_hand, "careful": crawl_carefully, "bare": fetch}[sys.argv[1]](*sys.argv[2:])
