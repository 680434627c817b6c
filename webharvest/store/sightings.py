"""A record as one page shows it, and the table of which pages show which rows."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import sqlalchemy as sa

from webharvest.rows import Column, Row, Value
from webharvest.store.conforming import conformed, storable
from webharvest.store.keys import address_key, child_key, comparable, keys_of, mark_of, name_of, opening
from webharvest.store.layout import Layout
from webharvest.store.roles import Roles, roles_of
from webharvest.store.schema import DIGEST, NAME, digest, metadata
from webharvest.store.sources import Provenance, entry_source, is_cut, page_source, sequel_source, subpage_source
from webharvest.store.statements import batches, insert_many, upsert
from webharvest.urls import address_of, is_web, place_of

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
    source: Provenance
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
    children: Mapping[str, Sequence[Row]]
    """Only of the fields that its rule reads."""
    reply_to: int | None = None
    is_partial: bool = False
    """As in a Row."""

    @property
    def page(self) -> str:
        return self.source.page

    @property
    def key(self) -> str:
        return self.keys[0]


def sightings_of(rows: Sequence[Row], read: Sequence[Column], layout: Layout, run: int) -> Iterator[Sighting]:
    roles = _roles(tuple(read))
    excerpting = {row["_page"] for row in rows if row.listed and any(is_cut(row.get(name)) for name in roles.stable)}
    for row in rows:
        page = storable(str(row["_page"]))
        address = storable(row.address) if row.address else page if is_web(page) and not row.listed else None
        values, unparsed = _conformed(row, read)
        told = [values[name] for name in roles.telling]
        if row.listed:
            source = entry_source(page, run, address, told, row["_page"] in excerpting)
        elif row.is_sequel:
            source = sequel_source(page, run)
        elif row.subpage:
            source = subpage_source(page, run)
        else:
            source = page_source(page, run, address, told, title_of(values, roles))
        source = source._replace(traits=row.traits)
        keys = keys_of(layout, values, page, address, row.listed)
        if row.is_sequel:
            home = f"http://{source.view.home}"
            keys = [address_key(layout, home), *keys_of(layout, {}, home, home, listed=False), *keys]
        mark, name = mark_of(values, roles.telling), name_of(layout, values, address, roles.codes * row.listed)
        identity = (keys, mark, name, roles, row.allows)
        origin = (source, row.listed, address, row.rules_version, values, unparsed)
        yield Sighting(*origin, *identity, _children(row, layout), is_partial=row.is_partial)


def child_sightings(
    rows: Sequence[Row], layout: Layout, source: Provenance, rules_version: int | None
) -> list[Sighting]:
    """A child's key is the first that tells it from its siblings: declared fields, its link, its codes, its texts."""
    read = [column for column in layout.table.columns if rows and column.name in rows[0]]
    roles = _roles(tuple(read))
    conformed_rows = [_conformed(row, (c for c in read if row.reads is None or c.name in row.reads)) for row in rows]

    def texts(names: Sequence[str], text: Callable[[Value], str] = comparable) -> list[str]:
        """Without a time such as "3 days ago", which is another each day."""
        pairs = zip(rows, conformed_rows, strict=True)
        told = ([text(values.get(name)) for name in names if name not in row.spans] for row, (values, _) in pairs)
        return ["\0".join(each).strip("\0") for each in told]

    addresses = [address_of(storable(row.address)) if row.address else "" for row in rows]
    choices = [(each, Counter(each)) for each in (texts(layout.declared_key), addresses, texts(roles.codes))]
    found = []
    for index, (row, (values, unparsed), stable) in enumerate(
        zip(rows, conformed_rows, texts(roles.stable, opening), strict=True)
    ):
        telling = next((each[index] for each, counts in choices if each[index] and counts[each[index]] == 1), stable)
        identity = ([child_key(layout, telling)], mark_of(values, roles.telling), "", roles, row.allows)
        address = storable(row.address) if row.address else None
        origin = (source._replace(fullness=-index, traits=row.traits), True, address, rules_version, values, unparsed)
        reply_to = row.reply_to if 0 <= (row.reply_to or 0) < len(rows) else None
        found.append(Sighting(*origin, *identity, _children(row, layout), reply_to))
    return found


_roles = lru_cache(maxsize=64)(roles_of)


def _conformed(row: Row, read: Iterable[Column]) -> tuple[dict[str, Value], dict[str, str]]:
    texts = row.get("_unparsed")
    return conformed(row, texts if isinstance(texts, dict) else {}, read)


def _children(row: Row, layout: Layout) -> dict[str, list[Row]]:
    """A null, unlike an empty list, says nothing of them."""
    return {name: row.children(name) for name in layout.children if isinstance(row.get(name), list)}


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
