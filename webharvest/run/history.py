"""What earlier runs know of the pages that this one meets."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from webharvest.rows import Row
from webharvest.run.journal import Journal
from webharvest.store.database import Database
from webharvest.store.ledger import Entry
from webharvest.store.models import Model, Origin


@dataclass(frozen=True)
class Past:
    entry: Entry
    rows: Sequence[Row]


class History:
    def __init__(self, database: Database, journal: Journal, run: int) -> None:
        self.run = run
        self._database = database
        self._journal = journal
        self._ledger = journal.ledger
        self._taught = self._taught_in = self._chosen = 0
        self._done: dict[bool, Counter[str]] = {}
        self.is_binding = False
        """Whether pages are held against their stored rows. Not in the run in which a user teaches anew."""

    def follow(self, model: Model) -> None:
        taught, chosen = model.taught, model.latest(Origin.PINNED, Origin.RESTORED)
        self._taught = taught.number if taught else 0
        self._chosen = chosen.number if chosen else 0
        first = taught or next(iter(model.versions), None)
        self._taught_in = (first and first.run) or 0
        self.is_binding = first is not None and first.run != self.run

    def pasts(self, names: Collection[str]) -> dict[str, Past]:
        """Of the pages that were ever done. Rows from before the latest teaching are no evidence."""
        with self._database.read() as connection:
            entries = {url: e for url, e in self._ledger.entries(connection, names).items() if e.template}
            rows = self._journal.rows.on_pages(connection, [url for url, entry in entries.items() if entry.row_count])
        return {
            url: Past(entry, [row for row in rows.get(url, ()) if (row.rules_version or 0) >= self._taught])
            for url, entry in entries.items()
        }

    def were_overruled(self, rows: Sequence[Row]) -> bool:
        """Whether the user has pinned or restored other rules since these rows were read."""
        return all((row.rules_version or 0) < self._chosen for row in rows)

    def was_barren(self, past: Past) -> bool:
        """Whether the page gave no row, under the teaching that still holds."""
        return past.entry.row_count == 0 and (past.entry.done_in or 0) >= self._taught_in

    def take_stock(self, connection: sa.Connection) -> None:
        """Call it where a round lists its held pages. Sound ones that other workers add later would outweigh those."""
        if self.is_binding:
            self._done = {rows: self._ledger.census(connection, self.run, rows) for rows in (False, True)}

    def done_now(self, with_rows: bool = False) -> Counter[str]:
        """How many pages of each template this run had let through when the round began."""
        under_way = Counter(e.template or "" for e in self._journal.released if e.row_count or not with_rows)
        return under_way + self._done[with_rows]

    def samples_now(self, size: int) -> dict[str, Past]:
        """Some pages of each template that this run has done."""
        templates = self.done_now()
        with self._database.read() as connection:
            names = [name for t in sorted(templates) for name in self._ledger.sample(connection, t, self.run, size)]
        return self.pasts(names)
