"""A run at a glance. The database does the counting, so a large site costs the reader no more memory than a small."""

from dataclasses import dataclass

import sqlalchemy as sa

from webharvest.store.layout import Layout, slot_key
from webharvest.store.ledger import PAGES, State
from webharvest.store.runs import Run


@dataclass(frozen=True)
class Yield:
    """What one template's pages gave."""

    template: str
    pages: int
    barren: int
    """The pages that gave no row."""
    rows: int


def yields(connection: sa.Connection, run: Run) -> list[Yield]:
    """The largest template first."""
    barren = sa.func.count(sa.case((PAGES.c.row_count == 0, 1)))
    query = sa.select(PAGES.c.template, sa.func.count(), barren, sa.func.sum(PAGES.c.row_count))
    found = connection.execute(query.where(_done(run), PAGES.c.template.is_not(None)).group_by(PAGES.c.template))
    counted = (Yield(template, pages, barren, int(rows or 0)) for template, pages, barren, rows in found)
    return sorted(counted, key=lambda each: (-each.pages, each.template))


def failure_counts(connection: sa.Connection, run: Run) -> dict[str, int]:
    """By cause, the commonest first."""
    query = sa.select(PAGES.c.cause, sa.func.count()).where(_met(run, State.FAILED)).group_by(PAGES.c.cause)
    return dict(connection.execute(query.order_by(sa.func.count().desc(), PAGES.c.cause)).all())


def failed_pages(connection: sa.Connection, run: Run, cause: str, limit: int) -> list[str]:
    return _urls(connection, _met(run, State.FAILED) & (PAGES.c.cause == cause), limit)


def barren_pages(connection: sa.Connection, run: Run, template: str, limit: int) -> list[str]:
    return _urls(connection, _done(run) & (PAGES.c.template == template) & (PAGES.c.row_count == 0), limit)


def barren_like_fruitful(connection: sa.Connection, run: Run, template: str, limit: int) -> tuple[int, list[str]]:
    """How many gave no row although their URLs are as deep as some that did, and the first of them."""
    own = _done(run) & (PAGES.c.template == template)
    depth = sa.func.length(PAGES.c.url) - sa.func.length(sa.func.replace(PAGES.c.url, "/", ""))
    depths = connection.scalars(sa.select(depth).where(own, PAGES.c.row_count > 0).distinct()).all()
    alike = own & (PAGES.c.row_count == 0) & (depth.in_(depths) if depths else sa.true())
    return connection.scalar(sa.select(sa.func.count()).where(alike)) or 0, _urls(connection, alike, limit)


def any_page(connection: sa.Connection, site: str) -> str:
    """One that the site's latest crawl met, to tell where the site is."""
    latest = sa.select(PAGES.c.url).where(PAGES.c._site == site).order_by(PAGES.c.run.desc()).limit(1)
    return str(connection.scalar(latest) or "")


def pages_filling(connection: sa.Connection, layout: Layout, slot: int, limit: int) -> list[str]:
    """The pages of the first current rows that have a value in this field."""
    columns = layout.sql.c
    query = sa.select(columns["_page"]).where(layout.of_site, columns["_gone"].is_(None))
    query = query.where(columns[slot_key(slot)].is_not(None)).order_by(columns["_id"]).limit(limit)
    return list(dict.fromkeys(connection.scalars(query)))


def _met(run: Run, state: State) -> sa.ColumnElement[bool]:
    return (PAGES.c._site == run.site) & (PAGES.c.run == run.id) & (PAGES.c.state == state)


def _done(run: Run) -> sa.ColumnElement[bool]:
    return _met(run, State.DONE) & (PAGES.c.done_in == run.id)


def _urls(connection: sa.Connection, condition: sa.ColumnElement[bool], limit: int) -> list[str]:
    return sorted(connection.scalars(sa.select(PAGES.c.url).where(condition).order_by(PAGES.c.id).limit(limit)))
