"""What `webharvest explain` needs: the page, the site that it belongs to, and that site's rules."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sa

from webharvest.cli.options import open_database
from webharvest.cli.targets import Crawl, site_name_of
from webharvest.crawling.fetching.scope import Scope
from webharvest.crawling.fetching.urls import normalised, origin_of
from webharvest.document.page import Page
from webharvest.errors import HarvestError
from webharvest.folder import PageFolder
from webharvest.rules import RuleSet, file
from webharvest.sitefile import Render, Site, load_site, read_site, site_from, site_names
from webharvest.store import models, overview, runs
from webharvest.store.copies import Copies, Copy
from webharvest.store.ledger import Entry, Ledger
from webharvest.store.models import Model
from webharvest.urls import is_web


@dataclass(frozen=True)
class Question:
    page: str
    site: str | None
    db: str | None
    rules: Path | None
    fetch: bool
    render: bool
    overrides: Mapping[str, str]


@dataclass(frozen=True)
class Stored:
    """What the database knows of the site and the page."""

    site: str | None = None
    model: Model | None = None
    entry: Entry | None = None
    copy: Copy | None = None


@dataclass(frozen=True)
class Case:
    page: Page
    page_origin: str
    rules: RuleSet
    rules_origin: str
    stored: Stored


def prepared(question: Question) -> Case:
    saved = _saved_page(question.page)
    url = _url(question.page) if saved is None else _url(saved.base_url) if is_web(saved.base_url) else None
    name, files = _site_files(question.site, url)
    stored = _stored(question, name, files, url)
    site = next((site for site in files if stored.site in (None, site.name)), None)
    rules, rules_origin = _rules(question, site, stored)
    if saved:
        return Case(saved, "a saved file", rules, rules_origin, Stored(stored.site, stored.model))
    if stored.copy and not question.fetch and not question.render:
        return Case(
            stored.copy.page(), "the stored copy; --fetch gets the page as it is now", rules, rules_origin, stored
        )
    assert url
    return Case(_fetched(url, site, question), "fetched now", rules, rules_origin, stored)


def _saved_page(target: str) -> Page | None:
    if "://" in target:
        return None
    if not Path(target).is_file():
        raise HarvestError(f"{target} is no saved page. Give a file, or a URL in full, as in https://shop.example/")
    return next(iter(PageFolder(Path(target))))


def _url(text: str) -> str:
    try:
        return normalised(text)
    except ValueError as error:
        raise HarvestError(f"The page's address cannot be used: {error}.") from None


def _site_files(named: str | None, url: str | None) -> tuple[str | None, list[Site]]:
    """The name that was given, if any, and the site files that may be meant."""
    if named and named.lower().endswith(".toml"):
        site = read_site(Path(named))
        return site.name, [site]
    if named:
        return named, [load_site(named)] if named in site_names() else []
    sites = []
    for name in site_names() if url else ():
        with suppress(HarvestError):  # a mistake in another site's file is no concern here
            if url and _owns(site := load_site(name), url):
                sites.append(site)
    return None, sites


def _owns(site: Site, url: str) -> bool:
    return Scope(site.start_urls or site.urls).owns(origin_of(url))


def _stored(question: Question, name: str | None, files: Sequence[Site], url: str | None) -> Stored:
    own = next((site.settings["WEBHARVEST_DB"] for site in files if "WEBHARVEST_DB" in site.written_settings), None)
    chosen = question.db or os.environ.get("WEBHARVEST_DB") or own
    try:
        database = open_database(chosen)
    except HarvestError:
        if chosen:
            raise
        return Stored(name)  # pinned rules and a rules file need none
    with database, database.read() as connection:
        name = name or _site_of(connection, files, url)
        if name is None:
            return Stored()
        entry = _entry(connection, name, url) if url else None
        # A page that a browser clicked through to is named with a fragment, which `url` has lost.
        names = [question.page, *([entry.url] if entry else [])]
        copy = next(filter(None, (Copies(name).get(connection, each) for each in names)), None)
        return Stored(name, models.load(connection, name), entry, copy)


def _site_of(connection: sa.Connection, files: Sequence[Site], url: str | None) -> str | None:
    """The site that met the page last; else the one whose file or pages share its host; else the only one."""
    sites = runs.sites(connection)
    if url is None:
        return sites[0] if len(sites) == 1 else None
    met = {site: entry.run for site in sites if (entry := _entry(connection, site, url))}
    if met:
        return max(met, key=met.__getitem__)
    on_host = [site.name for site in files if site.name in sites] or [
        site for site in sites if site_name_of(overview.any_page(connection, site)) == site_name_of(url)
    ]
    if len(on_host) > 1:
        raise HarvestError(f"{url} may belong to {' or '.join(on_host)}. Name one with --site.")
    return next(iter(on_host), None)


def _entry(connection: sa.Connection, site: str, url: str) -> Entry | None:
    entry = Ledger(site).entries(connection, [url]).get(url)
    if entry and entry.leads_to:
        return Ledger(site).entries(connection, [entry.leads_to]).get(entry.leads_to, entry)
    return entry


def _rules(question: Question, site: Site | None, stored: Stored) -> tuple[RuleSet, str]:
    if question.rules:
        return file.load(question.rules), str(question.rules)
    if site and site.rules:
        return site.rules, f"pinned in {site.origin}"
    if stored.model and (version := stored.model.version):
        return version.rules, f"version {version.number} of {stored.site}, {version.origin}"
    if name := site.name if site else stored.site:
        raise HarvestError(f"No rules are stored for {name}. Crawl it first, name its --db, or give --rules FILE.")
    raise HarvestError(f"No site is known for {question.page}. Give --site NAME and its --db, or --rules FILE.")


def _fetched(url: str, site: Site | None, question: Question) -> Page:
    from webharvest.cli import samples  # Scrapy is slow to import, and a stored copy needs none of it

    # A site's headers, cookies and settings are for its own hosts only.
    if site is None or not _owns(site, url):
        site = site_from(site_name_of(url), {})
    alone = {"start_urls": (question.page.strip(), *site.start_urls), "examples": (), "follow": False}
    site = site.model_copy(update=alone | {"render": site.render or (Render() if question.render else None)})
    sampling = samples.fetch(Crawl(site.name, site), question.overrides, more=1)
    if page := sampling.pages.get(sampling.name_of(url)):
        return page
    raise HarvestError(f"{url} could not be fetched: {sampling.failures.get(url, 'stopped').replace('_', ' ')}.")
