"""The alerts that their targets have not taken yet."""

from collections.abc import Iterable, Mapping

import sqlalchemy as sa

from webharvest.store.schema import DIGEST, LONG_TEXT, NAME, metadata
from webharvest.store.statements import upsert

OUTBOX = sa.Table(
    "webharvest_outbox",
    metadata,
    sa.Column("_site", NAME, primary_key=True),
    sa.Column("target", DIGEST, primary_key=True),
    sa.Column("run", sa.BigInteger, primary_key=True),
    sa.Column("message", LONG_TEXT, nullable=False),
)


def put(connection: sa.Connection, site: str, run: int, messages: Mapping[str, str]) -> None:
    rows = [{"_site": site, "target": target, "run": run, "message": text} for target, text in messages.items()]
    upsert(connection, OUTBOX, rows)


def waiting(connection: sa.Connection, site: str, target: str) -> dict[int, str]:
    """By run, the oldest first."""
    query = sa.select(OUTBOX.c.run, OUTBOX.c.message).where(OUTBOX.c._site == site, OUTBOX.c.target == target)
    return dict(connection.execute(query.order_by(OUTBOX.c.run)).all())


def drop(connection: sa.Connection, site: str, target: str, runs: Iterable[int]) -> None:
    connection.execute(OUTBOX.delete().where(OUTBOX.c._site == site, OUTBOX.c.target == target, OUTBOX.c.run.in_(runs)))
