"""What the command line says when a crawl has ended."""

import shlex
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from scrapy.crawler import Crawler

from webharvest import DEFAULT_DATABASE
from webharvest.cli.tables import show_rows
from webharvest.cli.terminal import say
from webharvest.crawling.engine import outcome
from webharvest.crawling.harvest import Harvest
from webharvest.crawling.jobs import database_url, site_of
from webharvest.errors import HarvestError
from webharvest.middlewares.learning import RuleLearningMiddleware
from webharvest.run.cache import PageCache
from webharvest.sitefile import drafts
from webharvest.store import queries
from webharvest.store.database import Database

_ROWS_SHOWN = 3


def show(crawlers: Sequence[Crawler]) -> None:
    """Each crawl's summary and first rows. Raises if one of them failed."""
    harvests = [harvest for crawler in crawlers if (harvest := Harvest.find(crawler)) and harvest.summary]
    errors = dict.fromkeys(str(error) for crawler in crawlers for error in outcome.errors(crawler))
    with_rows = [harvest for harvest in harvests if harvest.summary and harvest.summary.rows]
    for harvest in harvests:
        assert harvest.summary
        if harvest.summary.pages:
            say(f"\n{harvest.session.job.site}: " + "\n".join(harvest.summary.lines()))
        if harvest in with_rows and not errors:
            _show_tables(harvest, database_url(crawlers[0].settings))
    if errors:
        raise HarvestError("\n".join(errors))
    if harvests and all(map(_found_nothing_new, harvests)):
        say("Nothing is new.")
    elif with_rows:
        url = with_rows[0].database.safe_url
        option = "" if url == DEFAULT_DATABASE else f" --db {shlex.quote(url)}"
        say(f"\nThe rows are in {url}. Next: webharvest export{option}, or webharvest report{option}")
    elif harvests:
        say("No records were found. Show one: --example FIELD=VALUE, with the URL of its page.")


def _found_nothing_new(harvest: Harvest) -> bool:
    """A site's first crawl lists no changes."""
    session, summary = harvest.session, harvest.summary
    return bool(session.job.only_new and session.earlier and summary and not summary.change_count)


def draft_site(crawler: Crawler, path: Path) -> None:
    assert crawler.spider
    session = Harvest.of(crawler).session
    version = RuleLearningMiddleware.from_crawler(crawler).checker.trainer.model.version
    if version is None or not version.rules.rules:
        raise HarvestError(f"No fields were found, so {path} is not written.")
    with Database(database_url(crawler.settings)) as database:
        used = version.rules.templates
        groups = PageCache(database, session.job.site, session.run.id).groups({}, favoured=used)
        pages = [page for group in groups if group.template in used or not used for page in group.pages]
        drafts.write(path, site_of(crawler.spider).start_urls, version.rules, pages)


def _show_tables(harvest: Harvest, url: str) -> None:
    with Database(url) as database, database.read() as connection:
        for layout in queries.tables(connection, harvest.session.job.site):
            show_rows(layout.table, list(islice(queries.rows(connection, layout), _ROWS_SHOWN)))
