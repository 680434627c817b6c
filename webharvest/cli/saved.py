"""What the commands for saved pages share: choosing the rules, and applying them to a folder."""

import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from webharvest.cli.cores import on_all_cores
from webharvest.cli.options import open_database
from webharvest.errors import HarvestError
from webharvest.folder import PageFolder
from webharvest.rows import Row
from webharvest.rules import RuleSet
from webharvest.store.partial import marked_rows

if TYPE_CHECKING:
    from webharvest.sitefile import Site

logger = logging.getLogger(__name__)

_PAGES_LOOKED_AT = 20


def site_named(name: str) -> "Site":
    """A site that was crawled by its URL has stored rules, and no site file."""
    from webharvest.sitefile import load_site, site_from, site_names

    return load_site(name) if name in site_names() else site_from(name, {})


def learned_rules(folder: PageFolder, site: "Site | None") -> RuleSet:
    from webharvest.api import NothingLearned, learn_rules
    from webharvest.learning.teaching import Teaching

    try:
        return learn_rules(folder.names, folder.load, site.teaching(folder.find) if site else Teaching())
    except NothingLearned as error:
        raise HarvestError(f"{error}{_obstacles(folder, folder.names)}") from None


def rules_of(site: "Site", folder: PageFolder, db: str | None) -> RuleSet:
    """Pinned rules; else those that the site's teaching gives on these pages; else those that its crawls stored."""
    if site.rules:
        return site.rules
    try:
        if (teaching := site.teaching(folder.find)) or teaching.wanted:
            return learned_rules(folder, site)
    except HarvestError:
        if rules := _stored_rules(site, db):
            return rules
        raise
    if rules := _stored_rules(site, db):
        return rules
    if site.path is None:
        raise HarvestError(f"There is no site file and there are no stored rules for the site {site.name}.")
    return learned_rules(folder, site)


def extracted(folder: PageFolder, rules: RuleSet, raw: bool, stored: bool = False) -> Iterator[list[Row]]:
    """Each page's rows. It is an error if there are none at all."""
    barren: list[str] = []
    unparsed: Counter[str] = Counter()
    count = 0
    for page, rows in folder.each(partial(marked_rows, rules, raw=raw, stored=stored), on_all_cores):
        count += len(rows)
        unparsed.update(name for row in rows if isinstance(texts := row.get("_unparsed"), dict) for name in texts)
        if not rows:
            barren.append(page)
        yield rows
    if not count:
        raise HarvestError(f"The rules find no row in {folder.root}.{_obstacles(folder, barren)}")
    if barren and (obstacles := _obstacles(folder, barren)):
        logger.warning("Some pages gave no row.%s", obstacles)
    for name, number in unparsed.items():
        logger.warning("%d values of %s do not fit its type. Their text is in _unparsed.", number, name)


def placed(row: Row, folder: PageFolder) -> Row:
    """For the database, where another folder's file of the same name is another page."""
    row["_page"] = (folder.root / str(row["_page"])).resolve().as_uri()
    return row


def _stored_rules(site: "Site", db: str | None) -> RuleSet | None:
    from webharvest.store import models

    with suppress(HarvestError), open_database(db) as database, database.read() as connection:
        model = models.load(connection, site.name)
        return model.version.rules if model and model.version else None
    return None


def _obstacles(folder: PageFolder, names: list[str]) -> str:
    from webharvest.document.obstacles import obstacle

    pages = filter(None, map(folder.load, names[:_PAGES_LOOKED_AT]))
    found = {kind: page.name for page in pages if (kind := obstacle(page))}
    return "".join(f" {name} looks {kind.value}." for kind, name in found.items())
