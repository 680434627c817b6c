"""Rows that are parts of records, joined as a crawl's are, in a database that lasts only for that."""

from collections.abc import Sequence
from datetime import UTC, datetime

from webharvest.rows import Row
from webharvest.store.children import settled_but_for
from webharvest.store.database import Database
from webharvest.store.partial import NOWHERE, located
from webharvest.store.rows import RowStore
from webharvest.urls import is_web, view_of


def whole_rows(parts: Sequence[Row]) -> list[Row]:
    # A browser names a saved page by its title, and only the address inside tells which of the pages it is.
    goes_by_address = any(_number(row.address) > _number(str(row["_page"])) for row in parts if not row.listed)
    names = {}
    for row in parts:
        name, address = str(row["_page"]), row.address and located(row.address)
        url = address if goes_by_address and address and not row.listed and not is_web(name) else located(name)
        names[url], row["_page"], row.address = name, url, address
    store, now = RowStore("parts"), datetime.now(UTC)
    with Database("sqlite://") as database:
        database.transact(lambda connection: store.write(connection, 1, parts, now))
        database.transact(lambda connection: store.settle(connection, 1, now, {}))
        database.transact(lambda connection: store.gather_children(connection, 1, now, settled_but_for(())))
        with database.read() as connection:
            rows = list(store.whole(connection, names, orphans=True))
    for row in rows:
        row["_page"], row.address = names[str(row["_page"])], row.address and row.address.removeprefix(NOWHERE)
    return rows


def _number(url: str | None) -> int:
    return view_of(located(url), any_word=True).part if url else 1
