"""CPU time that the store spends on a row: `python -m benchmarks.store [DATABASE_URL]`, on a scratch database."""

import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import UTC, date, datetime
from decimal import Decimal
from functools import partial

from webharvest.rows import Column, FieldType, Row, Table
from webharvest.store.database import Database
from webharvest.store.rows import RowStore
from webharvest.store.statements import batches

ROWS = 10_000
BATCH = 200
PRODUCTS = Table(
    "products",
    (
        Column("name"),
        Column("price", FieldType.MONEY),
        Column("price_currency"),
        Column("sku"),
        Column("added", FieldType.DATE),
        Column("tags", many=True),
        Column("description"),
    ),
)


def products(surcharge: int, numbers: range = range(ROWS)) -> Iterator[Row]:
    for number in numbers:
        row = Row(
            _page=f"https://shop.example/products/item-{number}",
            name=f"Product {number}",
            price=Decimal(number) / 100 + surcharge,
            price_currency="GBP",
            sku=f"S{number}",
            added=date(2024, 1, 1 + number % 28),
            tags=["new", "厨房"],
            description=f"{number} is a fine thing. " * 20,
        )
        row.table = PRODUCTS
        yield row


def main(url: str) -> None:
    store = RowStore("benchmark")
    with Database(url) as database:
        for run, (kind, surcharge) in enumerate([("new", 0), ("unchanged", 0), ("changed", 1)], start=1):
            rows = list(products(surcharge))
            start = time.process_time()
            for batch in batches(rows, BATCH):
                database.transact(partial(store.write, run=run, rows=batch, now=datetime.now(UTC)))
            print(f"{kind:10} {(time.process_time() - start) / ROWS * 1000:.2f} ms a row")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1] if sys.argv[1:] else f"{folder}/harvest.db")
