"""A record as one page shows it, and the table of which pages show which rows."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import sqlalchemy as sa

from webharvest.rows import Column, Row, Value
from webharvest.store.conforming import conformed, storable
from webharvest.store.keys import comparable, keys_of, mark_of, name_of
from webharvest.store.layout import Layout
from webharvest.store.roles import Roles, roles_of
from webharvest.store.schema import DIGEST, NAME, digest, metadata
from webharvest.store.sources import Source, entry_source, is_cut, page_source
from webharvest.store.statements import batches, insert_many, upsert
from webharvest.urls import is_web, place_of

SIGHTINGS = sa.Table(
    "webharvest_sightings",
    metadata,
    sa.Column("place", DIGEST, primary_key=True),
    sa.Column("_site", NAME, primary_key=True),
    sa.Column("_table", NAME, primary_key=True),
    sa.Column("_id", sa.BigInteger, primary_key=True),
    sa.Index("webharvest_sightings_row", "_id"),
    sqlite_with_rowid=False,
)

Link = tuple[str, int]
"""A page's place, and the id of a row that it shows."""


@dataclass(eq=False, slots=True)
class Sighting:
    source: Source
    listed: bool
    address: str | None
    rules_version: int | None
    values: dict[str, Value]
    """Only of the fields that its rule reads, so None means that the page has no value."""
    unparsed: dict[str, str]
    keys: list[str]
    mark: str
    name: str
    roles: Roles
    allows: Callable[[str, Value], bool]
    """As in a Row."""

    @property
    def page(self) -> str:
        return self.source.page

    @property
    def key(self) -> str:
        return self.keys[0]


def sightings_of(rows: Sequence[Row], read: Sequence[Column], layout: Layout, run: int) -> Iterator[Sighting]:
    roles = roles_of(read)
    excerpting = {row["_page"] for row in rows if row.listed and any(is_cut(row.get(name)) for name in roles.stable)}
    for row in rows:
        page = storable(str(row["_page"]))
        address = storable(row.address) if row.address else page if is_web(page) and not row.listed else None
        texts = row.get("_unparsed")
        values, unparsed = conformed(row, texts if isinstance(texts, dict) else {}, read)
        told = [values[name] for name in roles.telling]
        if row.listed:
            source = entry_source(page, run, address, told, row["_page"] in excerpting)
        else:
            source = page_source(page, run, address, told, title_of(values, roles))
        keys = keys_of(layout, values, page, address, row.listed)
        mark, name = mark_of(values, roles.telling), name_of(layout, values, address)
        yield Sighting(
            source, row.listed, address, row.rules_version, values, unparsed, keys, mark, name, roles, row.allows
        )


def title_of(values: Mapping[str, Value], roles: Roles) -> str:
    return "".join(comparable(values.get(name)) for name in roles.name)


@lru_cache(maxsize=1024)
def place(page: str) -> str:
    return digest(place_of(page))


def shown_on(connection: sa.Connection, layout: Layout, places: Iterable[str]) -> defaultdict[str, set[int]]:
    """The ids of the rows that each place showed when it was last read."""
    ids: defaultdict[str, set[int]] = defaultdict(set)
    query = sa.select(SIGHTINGS.c.place, SIGHTINGS.c["_id"]).where(layout.owns(SIGHTINGS))
    for batch in batches(places):
        for found, id_ in connection.execute(query.where(SIGHTINGS.c.place.in_(batch))).all():
            ids[found].add(id_)
    return ids


def relink(connection: sa.Connection, layout: Layout, added: Collection[Link], removed: Collection[Link]) -> None:
    if removed:
        same = (SIGHTINGS.c.place == sa.bindparam("at")) & (SIGHTINGS.c["_id"] == sa.bindparam("id"))
        connection.execute(
            SIGHTINGS.delete().where(layout.owns(SIGHTINGS), same), [{"at": at, "id": id_} for at, id_ in removed]
        )
    insert_many(connection, SIGHTINGS, {"_site": layout.site, "_table": layout.name}, ("place", "_id"), sorted(added))


def link(connection: sa.Connection, layout: Layout, url: str, id_: int) -> None:
    upsert(connection, SIGHTINGS, [{"place": place(url), "_site": layout.site, "_table": layout.name, "_id": id_}])


def hand_over(connection: sa.Connection, layout: Layout, heirs: Mapping[int, int]) -> None:
    """The pages that showed each of these rows now show its heir."""
    query = sa.select(SIGHTINGS.c.place, SIGHTINGS.c["_id"]).where(layout.owns(SIGHTINGS))
    for ids in batches(heirs):
        shown = query.where(SIGHTINGS.c["_id"].in_({*ids, *(heirs[id_] for id_ in ids)}))
        links = {(at, id_) for at, id_ in connection.execute(shown)}
        wanted = {(at, heirs.get(id_, id_)) for at, id_ in links}
        relink(connection, layout, added=wanted - links, removed=links - wanted)
