"""A site's alerts, from a run's end to their targets.

Each change is in the history from its own transaction on. The transaction that ends a run puts a digest in the outbox,
of that run and of any that were cut short before it, and the digest stays there until its target has taken it.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial, reduce
from operator import add

import sqlalchemy as sa

from webharvest.alerts.conditions import told
from webharvest.alerts.digest import Digest
from webharvest.alerts.targets import Target
from webharvest.sitefile import Site
from webharvest.sitefile.alerts import AlertEntry
from webharvest.store import changes, outbox, queries, runs
from webharvest.store.database import Database
from webharvest.store.schema import digest as digest_of


class Alerter:
    def __init__(self, site: Site) -> None:
        """Raises if a target cannot be used, so that this shows before the crawl and not after it."""
        self._site = site.name
        self._entries = site.alerts
        by_url = defaultdict(list)
        for number, (entry, url) in enumerate(zip(site.alerts, site.alert_urls, strict=True), 1):
            by_url[url].append((number, entry))
        # By the words of the site file, so that what waits in the outbox follows a variable that is put right.
        self._targets = {
            digest_of(first.to): (
                Target(url, f"The target of alert {number} of {site.name}"),
                [first, *(e for _, e in rest)],
            )
            for url, ((number, first), *rest) in by_url.items()
        }

    def doubts(self, connection: sa.Connection) -> Iterator[str]:
        """An alert on a table or field that the site does not have would never fire."""
        layouts = queries.tables(connection, self._site)
        for number, entry in enumerate(self._entries, 1) if layouts else ():
            tables = [layout.table for layout in layouts if entry.table in (None, layout.name)]
            fields = [column.name for table in tables for column in table.columns]
            if not tables:
                names = ", ".join(layout.name for layout in layouts)
                yield f"Alert {number} is on the table {entry.table}, which has no rows. The tables: {names}."
            elif entry.field is not None and entry.field not in fields:
                yield f"Alert {number} is on the field {entry.field}, which is none of {', '.join(fields)}."

    def enter(self, connection: sa.Connection, run: int) -> None:
        """In the transaction that has finished the run."""
        untold = runs.with_unfinished_before(connection, self._site, run)
        digests = {key: Digest(self._site, untold[0].id - 1) for key in self._targets}
        for key, (_, alerts) in self._targets.items():
            if _want(alerts, "failed") and untold[-1].outcome is runs.Outcome.FAILED:
                digests[key].failures += (f"Run {run} failed. {error}" for error in untold[-1].summary["errors"])
            if _want(alerts, "repaired"):
                digests[key].repairs += (repair for each in untold for repair in each.summary.get("repairs", ()))
        if any(entry.has_conditions or set(entry.events) - {"failed", "repaired"} for entry in self._entries):
            for change in changes.of_runs(connection, self._site, [each.id for each in untold]):
                for key, (_, alerts) in self._targets.items():
                    if news := next(filter(None, (told(alert, change) for alert in alerts)), None):
                        digests[key].add(news)
        outbox.put(connection, self._site, run, {key: each.dumps() for key, each in digests.items() if each})

    def deliver(self, database: Database) -> list[str]:
        """Send what the outbox has, as one message to each target. Returns what to say of those that failed."""
        troubles = []
        for key, (target, _) in self._targets.items():
            if waiting := database.transact(partial(outbox.waiting, site=self._site, target=key)):
                if _send(target, reduce(add, map(Digest.loads, waiting.values()))):
                    database.transact(partial(outbox.drop, site=self._site, target=key, runs=waiting))
                else:
                    troubles.append(f"{target.name} did not take its message. The next run will send it again.")
        return troubles

    def tell_failure(self, errors: Sequence[str]) -> list[str]:
        """For a run that has not ended: it could not begin, lost its database, or was put off."""
        digest = Digest(self._site, 0, [f"The run failed. {error}" for error in errors])
        wanting = (target for target, alerts in self._targets.values() if _want(alerts, "failed"))
        return [f"{target.name} did not take word of the failure." for target in wanting if not _send(target, digest)]

    def test(self) -> dict[str, bool]:
        """Whether each target has taken a message."""
        text = f"This is a test. The alerts of {self._site} will come here."
        return {target.name: target.send(f"{self._site}: a test", text) for target, _ in self._targets.values()}


def _want(alerts: Sequence[AlertEntry], event: str) -> bool:
    return any(event in alert.events for alert in alerts)


def _send(target: Target, digest: Digest) -> bool:
    return target.send(digest.title, digest.body(target.room), bool(digest.failures))
