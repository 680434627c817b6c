"""The children that one page shows, and the table in which they wait for their parent's other pages.

No page can tell by itself whether its "Thanks!" is another page's, shown again, or that one's twin.
"""

import json
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from itertools import chain
from typing import Any

import sqlalchemy as sa

from webharvest.rows import Row
from webharvest.store.layout import Layout
from webharvest.store.schema import DIGEST, LONG_BYTES, LONG_TEXT, NAME, digest, metadata
from webharvest.store.sightings import Sighting, child_sightings
from webharvest.store.sources import Provenance, Tier
from webharvest.store.statements import batches, upsert

BROODS = sa.Table(
    "webharvest_broods",
    metadata,
    sa.Column("_site", NAME, primary_key=True),
    sa.Column("_table", NAME, primary_key=True),
    sa.Column("_parent", sa.BigInteger, primary_key=True),
    sa.Column("run", sa.BigInteger, primary_key=True),
    sa.Column("place", DIGEST, primary_key=True),
    sa.Column("page", LONG_TEXT, nullable=False),
    sa.Column("brood", LONG_BYTES, nullable=False),
)
PARENTS_AT_ONCE = 50
"""Those that are in memory with all their children."""

_TYPES: dict[str, Callable[[str], object]] = {
    "Decimal": Decimal,
    "datetime": datetime.fromisoformat,
    "date": date.fromisoformat,
}


@dataclass(frozen=True)
class Brood:
    parent: int
    run: int
    page: str
    part: int
    """The order of the page among its parent's."""
    rules_version: int | None
    rows: Sequence[Row]
    keys: Sequence[str] = ()
    """Of rows that were read back, which no longer say which of their dates were "3 days ago"."""

    def children(self, layout: Layout) -> list[Sighting]:
        source = Provenance(self.page, self.run, Tier.ENTRY, -self.part)
        found = child_sightings(self.rows, layout, source, self.rules_version)
        for child, key in zip(found, self.keys, strict=False):
            child.keys = [key]
        return found


class Staging:
    """The broods that wait for one table of children."""

    def __init__(self, connection: sa.Connection, layout: Layout) -> None:
        self._connection = connection
        self._owner = {"_site": layout.site, "_table": layout.name}
        self._ours = layout.owns(BROODS)

    def put(self, broods: Iterable[Brood]) -> None:
        """Of two for one parent, run and page, the later stays."""
        for batch in batches({(each.parent, each.run, each.page): each for each in broods}.values(), 50):
            upsert(self._connection, BROODS, [self._owner | _columns(each) for each in batch])

    def under(self, parents: Iterable[int], run: int | None = None) -> dict[int, list[Brood]]:
        query = sa.select(BROODS.c["_parent"], BROODS.c.run, BROODS.c.page, BROODS.c.brood).where(self._ours)
        query, found = query if run is None else query.where(BROODS.c.run == run), defaultdict(list)
        for ids in batches(parents):
            for parent, of_run, page, packed in self._connection.execute(query.where(BROODS.c["_parent"].in_(ids))):
                part, version, rows, keys = json.loads(zlib.decompress(packed))
                found[parent].append(Brood(parent, of_run, page, part, version, _restored(rows), keys))
        return found

    def having(self, parents: Iterable[int]) -> set[int]:
        """Those of them for which any brood waits."""
        query = sa.select(BROODS.c["_parent"]).where(self._ours).distinct()
        found = (self._connection.scalars(query.where(BROODS.c["_parent"].in_(ids))) for ids in batches(parents))
        return set(chain.from_iterable(found))

    def parents(self) -> dict[int, list[int]]:
        """By run, the earliest first."""
        columns, found = (BROODS.c.run, BROODS.c["_parent"]), defaultdict(list)
        for run, parent in self._connection.execute(
            sa.select(*columns).where(self._ours).distinct().order_by(*columns)
        ):
            found[run].append(parent)
        return found

    def pages(self, run: int) -> set[str]:
        return set(self._connection.scalars(sa.select(BROODS.c.page).where(self._ours, BROODS.c.run == run)))

    def drop(self, parents: Iterable[int]) -> None:
        for ids in batches(parents):
            self._connection.execute(BROODS.delete().where(self._ours, BROODS.c["_parent"].in_(ids)))

    def drop_run(self, run: int) -> None:
        self._connection.execute(BROODS.delete().where(self._ours, BROODS.c.run == run))


def _columns(brood: Brood) -> dict[str, object]:
    packed = zlib.compress(json.dumps([brood.part, brood.rules_version, _plain(brood.rows), brood.keys]).encode(), 1)
    return {"_parent": brood.parent, "run": brood.run, "place": digest(brood.page), "page": brood.page, "brood": packed}


def _plain(value: Any) -> Any:
    """As JSON that names its types, since a column may get another type before the run ends."""
    if isinstance(value, Row):
        reads = None if value.reads is None else sorted(value.reads)
        return {
            "Row": [_plain(dict(value)), value.address, value.traits, value.reply_to, reads, _plain({**value.spans})]
        }
    if isinstance(value, dict):
        return {"dict": {name: _plain(each) for name, each in value.items()}}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return {type(value).__name__: str(value)} if isinstance(value, Decimal | date) else value


def _restored(plain: Any) -> Any:
    if not isinstance(plain, dict):
        return list(map(_restored, plain)) if isinstance(plain, list) else plain
    [(kind, saved)] = plain.items()
    if kind == "Row":
        row = Row(_restored(saved[0]))
        row.address, row.traits, row.reply_to, reads, row.spans = map(_restored, saved[1:])
        row.reads = None if reads is None else frozenset(reads)
        return row
    return {name: _restored(each) for name, each in saved.items()} if kind == "dict" else _TYPES[kind](saved)
