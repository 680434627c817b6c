"""A row for each process that has had a part in a site's unfinished run, and its stats of that part."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import sqlalchemy as sa

from webharvest.store.database import Database
from webharvest.store.locks import LockHeld
from webharvest.store.schema import LONG_TEXT, NAME, SERIAL, metadata

WORKERS = sa.Table(
    "webharvest_workers",
    metadata,
    sa.Column("id", SERIAL, primary_key=True),
    sa.Column("_site", NAME, nullable=False),
    sa.Column("activity", NAME, nullable=False),
    sa.Column("has_seeded", sa.Boolean, nullable=False),
    sa.Column("account", LONG_TEXT, nullable=False),
)


class Activity(StrEnum):
    ALONE = "alone"
    BUSY = "busy"
    SEEDING = "seeding"
    """Busy too, and may be waiting for the others. One whose lifeline was cut for a while has a twin."""
    IDLE = "idle"
    """It has no request under way, and has committed all that it knows."""


@dataclass(frozen=True)
class Worker:
    id: int
    activity: Activity
    has_seeded: bool
    """It has seen the start URLs and the sitemaps through."""


def add(connection: sa.Connection, site: str, activity: Activity) -> int:
    adding = WORKERS.insert().values(_site=site, activity=activity, has_seeded=False, account="{}")
    key = connection.execute(adding).inserted_primary_key
    assert key
    return int(key[0])


def set_activity(connection: sa.Connection, worker: int, activity: Activity, has_seeded: bool) -> None:
    connection.execute(WORKERS.update().where(WORKERS.c.id == worker).values(activity=activity, has_seeded=has_seeded))


def set_stats(connection: sa.Connection, worker: int, stats: Mapping[str, Any]) -> None:
    connection.execute(WORKERS.update().where(WORKERS.c.id == worker).values(account=json.dumps(stats)))


def of_site(connection: sa.Connection, site: str) -> list[Worker]:
    """Those that share a run, dead or alive."""
    reading = sa.select(WORKERS.c.id, WORKERS.c.activity, WORKERS.c.has_seeded)
    rows = connection.execute(reading.where(WORKERS.c._site == site, WORKERS.c.activity != Activity.ALONE))
    return [Worker(id_, Activity(activity), has_seeded) for id_, activity, has_seeded in rows]


def stats(connection: sa.Connection, site: str) -> list[dict[str, Any]]:
    reading = sa.select(WORKERS.c.account).where(WORKERS.c._site == site).order_by(WORKERS.c.id)
    return list(map(json.loads, connection.scalars(reading)))


def clear(connection: sa.Connection, site: str) -> None:
    connection.execute(WORKERS.delete().where(WORKERS.c._site == site))


def lifeline(worker: int) -> str:
    """The name of the lock that a worker holds for as long as it lives."""
    return f"the worker {worker}"


def is_alive(database: Database, worker: int) -> bool:
    try:
        with database.lock(lifeline(worker)):
            return False
    except LockHeld:
        return True


def any_alive(database: Database, site: str) -> bool:
    with database.read() as connection:
        workers = of_site(connection, site)
    return any(is_alive(database, worker.id) for worker in workers)
