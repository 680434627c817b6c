"""`changes` and `export` on a large SQLite database, and what a thread's length costs the store.

python -m benchmarks.reading [ROWS]
"""

import sqlite3
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from benchmarks.running import compile_product, timed_webharvest
from benchmarks.store import BATCH, products
from webharvest.rows import Child, Column, Row, Table
from webharvest.store import runs
from webharvest.store.database import Database
from webharvest.store.rows import RowStore
from webharvest.store.statements import batches

CHANGED = 100  # one row in so many
MESSAGES = Table("threads_messages", (Column("author"), Column("text")))
THREADS = Table("threads", (Column("title"),), (Child("messages", MESSAGES),))
COMMANDS = {
    "changes, the last run": ("changes",),
    "changes, all runs": ("changes", "--since", "0"),
    **{f"export, {kind}": ("export", "--out", f"rows.{kind}") for kind in ("jsonl", "csv", "parquet", "xlsx")},
}


def store_run(database: Database, rows: Iterable[Row], size: int) -> None:
    store, now = RowStore("benchmark"), datetime.now(UTC)
    run = database.transact(lambda connection: runs.begin(connection, store.site, "", "", now))
    for batch in batches(rows, size):
        database.transact(partial(store.write, run=run.id, rows=batch, now=now))
    database.transact(lambda connection: store.settle(connection, run.id, now, {}))
    database.transact(lambda connection: store.gather_children(connection, run.id, now, failed=()))


def thread(length: int, on_a_page: int) -> Iterator[Row]:
    for page, numbers in enumerate(batches(range(length), on_a_page), 1):
        messages = [Row(author=f"Member {number % 50}", text=f"This is message {number}.") for number in numbers]
        row = Row(_page=f"https://forum.example/topic/7?page={page}", title="Tea", messages=messages)
        row.table = THREADS
        yield row


def time_threads() -> None:
    for on_a_page in (20, 10_000):
        for length in (1_000, 10_000):
            with Database("sqlite://") as database:
                start = time.process_time()
                for _ in range(2):
                    store_run(database, thread(length, on_a_page), size=1)
                seconds = time.process_time() - start
                print(f"{length:6,} messages, {min(on_a_page, length):6,} a page, twice {seconds:6.2f} CPU s")


def fill(file: Path, count: int) -> None:
    """The rows that are to change go through the store. The others are copies of them, made in SQL for speed."""
    numbers = range(count // CHANGED)
    with Database(str(file)) as database:
        store_run(database, products(0, numbers), BATCH)
        with closing(sqlite3.connect(file)) as raw, raw:
            for table in ("products", "webharvest_history", "webharvest_sightings"):
                raw.execute(f"UPDATE {table} SET _id = -_id")
                raw.execute(f"UPDATE {table} SET _id = -_id * {CHANGED}")
            for table in ("products", "webharvest_history"):
                own = {"_id": "_id - step", "_key": "'x' || (_id - step)", "_name": "NULL"}
                columns = ", ".join(own.get(name, name) for _, name, *_ in raw.execute(f"PRAGMA table_info({table})"))
                steps = f"WITH steps(step) AS (SELECT 1 UNION SELECT step + 1 FROM steps WHERE step < {CHANGED - 1})"
                raw.execute(f"{steps} INSERT INTO {table} SELECT {columns} FROM {table} CROSS JOIN steps")
            raw.execute("UPDATE webharvest_tables SET last_id = ?", [count])
        store_run(database, products(1, numbers), BATCH)


def time_commands(folder: Path) -> None:
    compile_product()
    for name, arguments in COMMANDS.items():
        usage = timed_webharvest(folder, *arguments, "--db", "harvest.db")
        print(f"{name:24} {usage.cpu:6.1f} CPU s {usage.peak_mb:5.0f} MB", flush=True)
        for file in folder.glob("rows.*"):
            file.unlink()


if __name__ == "__main__":
    # In another process, since a command's peak memory starts from its parent's.
    with tempfile.TemporaryDirectory() as name, ProcessPoolExecutor(1) as pool:
        pool.submit(time_threads).result()
        pool.submit(fill, Path(name, "harvest.db"), int(sys.argv[1]) if sys.argv[1:] else 1_000_000).result()
        time_commands(Path(name))
