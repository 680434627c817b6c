"""Reading what has been harvested, for exports and reports."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import TypeAlias

import sqlalchemy as sa

from webharvest.errors import HarvestError
from webharvest.rows import Row
from webharvest.store.history import GONE, HISTORY
from webharvest.store.layout import Layout, layouts
from webharvest.store.nesting import Nest
from webharvest.store.reshaping import is_built
from webharvest.store.statements import batches

Since: TypeAlias = int | datetime | None
"""After the run of this number, or from this moment on."""
_PARENTS = 20  # in memory at a time, with all their children
_OWN = {
    "_id": "id",
    "_parent": "parent",
    "_position": "position",
    "_reply_to": "reply_to",
    "_address": "address",
    "_first_seen": "first_seen",
    "_last_seen": "last_seen",
}


def tables(connection: sa.Connection, site: str | None = None, name: str | None = None) -> list[Layout]:
    """A table once for each site that has it. It may be named as the site file does, or as SQL does."""
    found = [layout for layout in layouts(connection, site) if is_built(connection, layout)]
    if name is None:
        return found
    return [layout for layout in found if layout.name == name] or [each for each in found if each.sql_name == name]


def chosen(connection: sa.Connection, site: str | None, name: str | None) -> list[Layout]:
    """The tables that a user has asked for, and those of their children."""
    of_site, found = tables(connection, site), tables(connection, site, name)
    if site is not None and not of_site:
        sites = sorted({layout.site for layout in tables(connection)})
        raise HarvestError(f"The database has no rows of the site {site}. Its sites: {', '.join(sites) or 'none'}.")
    if name is not None and not found:
        names = sorted({layout.name for layout in of_site})
        raise HarvestError(f"The database has no table {name}. Its tables: {', '.join(names) or 'none'}.")
    for layout in of_site:  # by name, so children follow their parents
        if layout not in found and any((each.site, each.name) == (layout.site, layout.parent) for each in found):
            found.append(layout)
    return found


def nest(connection: sa.Connection, layout: Layout) -> Nest:
    return Nest(connection, layout, tables(connection, layout.site) if layout.children else ())


def count(connection: sa.Connection, layout: Layout) -> int:
    return connection.execute(sa.select(sa.func.count()).select_from(layout.sql).where(_current(layout))).scalar_one()


def fill_counts(connection: sa.Connection, layout: Layout) -> dict[str, int]:
    """How many current rows have a value in each field."""
    counts = [sa.func.count(column) for column in list(layout.sql.columns)[: len(layout.slots)]]
    found = connection.execute(sa.select(*counts).where(_current(layout))).one()
    return {column.name: number for column, number in zip(layout.table.columns, found, strict=True)}


def has_unparsed(connection: sa.Connection, layout: Layout) -> bool:
    return bool(connection.scalar(sa.select(sa.exists().where(layout.of_site, layout.sql.c["_unparsed"].is_not(None)))))


def rows(
    connection: sa.Connection,
    layout: Layout,
    gone: bool = False,
    since: Since = None,
    own: Sequence[str] = (),
    nested: bool = True,
) -> Iterator[Row]:
    """Streams in the order of first sighting, with the product's columns `own`.

    With `gone`, those rows come too, and each row has `_gone`.
    """
    family = nest(connection, layout) if nested else Nest(connection, layout, ())
    conditions = [*([] if gone else [_current(layout)]), *([] if since is None else [_has_changed(family, since)])]
    for records in batches(family.records.in_order(*conditions), _PARENTS):
        for record, row in zip(records, family.rows(records, gone), strict=True):
            for name in own:
                row[name] = layout.site if name == "_site" else getattr(record, _OWN[name])
            yield row


def tally(connection: sa.Connection, layout: Layout, run: int) -> Counter[str]:
    """How many rows a run found `new`, `changed` or `gone`."""
    went = (HISTORY.c.field == GONE) & HISTORY.c.new_value.is_not(None)
    kinds = {"new": HISTORY.c.is_first, "gone": went, "changed": ~HISTORY.c.is_first & ~went}
    counts = [sa.func.count(sa.distinct(sa.case((condition, HISTORY.c["_id"])))) for condition in kinds.values()]
    found = connection.execute(sa.select(*counts).where(layout.owns(HISTORY), HISTORY.c.run == run)).one()
    return +Counter(dict(zip(kinds, found, strict=True)))


def _current(layout: Layout) -> sa.ColumnElement[bool]:
    return layout.of_site & layout.sql.c["_gone"].is_(None)


def _has_changed(family: Nest, since: int | datetime) -> sa.ColumnElement[bool]:
    """The row, or one of its children."""
    layout, id_ = family.layout, family.layout.sql.c["_id"]
    recent = HISTORY.c.seen >= since if isinstance(since, datetime) else HISTORY.c.run + 0 > since
    children = (
        sa.exists().where(child.layout.of_site, child.layout.sql.c["_parent"] == id_, _has_changed(child, since))
        for child in family.children.values()
    )
    return sa.or_(sa.exists().where(layout.owns(HISTORY), HISTORY.c["_id"] == id_, recent), *children)
