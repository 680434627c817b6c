"""Stores the rows of saved pages, as a run of its own that marks nothing gone and changes no rules."""

from collections.abc import Iterable
from datetime import UTC, datetime
from functools import partial
from itertools import groupby

from webharvest.rows import Row
from webharvest.run.session import sole_run
from webharvest.run.summary import Summary, table_summaries
from webharvest.sitefile import Site
from webharvest.store import runs
from webharvest.store.database import Database
from webharvest.store.rows import RowStore
from webharvest.store.runs import Outcome
from webharvest.store.statements import batches

_PAGES_A_BATCH = 100


def store_pages(database: Database, site: Site, found: Iterable[Row], page_count: int) -> Summary:
    store, now = RowStore(site.name, site.keys), datetime.now(UTC)
    pages, row_count = (list(rows) for _, rows in groupby(found, lambda row: row["_page"])), 0
    with sole_run(database, site.name):
        run = database.transact(lambda connection: runs.begin(connection, site.name, "", "", now))
        for batch in batches(pages, _PAGES_A_BATCH):
            rows = [row for page in batch for row in page]
            database.transact(partial(store.write, run=run.id, rows=rows, now=now))
            row_count += len(rows)
        database.transact(lambda connection: store.gather_children(connection, run.id, now, is_settled=None))
        with database.read() as connection:
            summary = Summary(page_count, row_count, tables=table_summaries(connection, run))
        database.transact(lambda c: runs.end(c, run, Outcome.PARTIAL, summary.to_json(), datetime.now(UTC)))
    return summary
