"""A row for each run of a site, with how it ended."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

import sqlalchemy as sa

from webharvest.store.schema import DIGEST, LONG_TEXT, MOMENT, NAME, SERIAL, metadata

RUNS = sa.Table(
    "webharvest_runs",
    metadata,
    sa.Column("id", SERIAL, primary_key=True),
    sa.Column("_site", NAME, nullable=False),
    sa.Column("scope", DIGEST, nullable=False),
    sa.Column("teaching", DIGEST, nullable=False),
    sa.Column("started", MOMENT, nullable=False),
    sa.Column("finished", MOMENT),
    sa.Column("outcome", NAME, nullable=False),
    sa.Column("summary", LONG_TEXT, nullable=False),
    sa.Column("stop_asked", sa.Boolean),
    sa.Index("webharvest_runs_site", "_site", "id"),
)


class Outcome(StrEnum):
    RUNNING = "running"
    """Also what a killed run leaves behind."""
    INTERRUPTED = "interrupted"
    COMPLETE = "complete"
    """Healthy, and it saw the whole site: the only outcome that shows an unlisted row to be gone."""
    PARTIAL = "partial"
    FAILED = "failed"
    SKIPPED = "skipped"
    """It did not start, since another run of the site was under way."""

    @property
    def is_unfinished(self) -> bool:
        return self in (Outcome.RUNNING, Outcome.INTERRUPTED)


@dataclass(frozen=True)
class Run:
    id: int
    site: str
    scope: str
    """A digest of what the run was asked to crawl."""
    teaching: str
    """A digest of what it was taught."""
    started: datetime
    finished: datetime | None
    outcome: Outcome
    summary: Mapping[str, Any]


def begin(connection: sa.Connection, site: str, scope: str, teaching: str, now: datetime) -> Run:
    cells = {"_site": site, "scope": scope, "teaching": teaching, "started": now, "outcome": Outcome.RUNNING}
    key = connection.execute(RUNS.insert().values(summary="{}", **cells)).inserted_primary_key
    assert key
    return Run(key[0], site, scope, teaching, now, None, Outcome.RUNNING, {})


def starts(connection: sa.Connection, site: str) -> dict[int, datetime]:
    return dict(connection.execute(sa.select(RUNS.c.id, RUNS.c.started).where(RUNS.c._site == site)).all())


def skip(connection: sa.Connection, site: str, now: datetime) -> None:
    end(connection, begin(connection, site, "", "", now), Outcome.SKIPPED, {}, now)


def reopen(connection: sa.Connection, run: Run) -> None:
    reopening = RUNS.update().where(RUNS.c.id == run.id)
    connection.execute(reopening.values(outcome=Outcome.RUNNING, finished=None, stop_asked=None))


def ask_to_stop(connection: sa.Connection, run: int) -> None:
    """Its processes look for this, wherever they run."""
    connection.execute(RUNS.update().where(RUNS.c.id == run).values(stop_asked=True))


def is_asked_to_stop(connection: sa.Connection, run: int) -> bool:
    return bool(connection.scalar(sa.select(RUNS.c.stop_asked).where(RUNS.c.id == run)))


def end(connection: sa.Connection, run: Run, outcome: Outcome, summary: Mapping[str, Any], now: datetime) -> None:
    text = json.dumps(summary, ensure_ascii=False)
    connection.execute(RUNS.update().where(RUNS.c.id == run.id).values(outcome=outcome, finished=now, summary=text))


def amend(connection: sa.Connection, run: Run, summary: Mapping[str, Any]) -> None:
    connection.execute(RUNS.update().where(RUNS.c.id == run.id).values(summary=json.dumps(summary, ensure_ascii=False)))


def latest(connection: sa.Connection, site: str | None = None, limit: int = 1) -> list[Run]:
    """The runs that started, of one site or of any, the newest first."""
    reading = sa.select(RUNS).where(RUNS.c.outcome != Outcome.SKIPPED).order_by(RUNS.c.id.desc()).limit(limit)
    return list(map(_run, connection.execute(reading if site is None else reading.where(RUNS.c._site == site))))


def since(connection: sa.Connection, site: str, start: int | datetime | None) -> list[int]:
    """The site's runs after the run of this number, or from this moment on. By default, its last."""
    if start is None:
        return [run.id for run in latest(connection, site)]
    is_later = RUNS.c.id > start if isinstance(start, int) else RUNS.c.finished.is_(None) | (RUNS.c.finished >= start)
    return list(connection.scalars(sa.select(RUNS.c.id).where(RUNS.c._site == site, is_later).order_by(RUNS.c.id)))


def with_unfinished_before(connection: sa.Connection, site: str, run: int) -> list[Run]:
    """The run, after those that were cut short since the last crawl that finished."""
    crawls = (RUNS.c._site == site) & (RUNS.c.scope != "")
    is_finished = RUNS.c.outcome.not_in([outcome for outcome in Outcome if outcome.is_unfinished])
    last = connection.scalar(sa.select(sa.func.max(RUNS.c.id)).where(crawls, is_finished, RUNS.c.id < run)) or 0
    found = connection.execute(sa.select(RUNS).where(crawls, RUNS.c.id > last, RUNS.c.id <= run).order_by(RUNS.c.id))
    return list(map(_run, found))


def get(connection: sa.Connection, run: int) -> Run:
    return _run(connection.execute(sa.select(RUNS).where(RUNS.c.id == run)).one())


def lock(connection: sa.Connection, run: int) -> None:
    """Until this transaction ends, any other that locks the run waits."""
    connection.execute(sa.select(RUNS.c.id).where(RUNS.c.id == run).with_for_update())


def with_scope_of(connection: sa.Connection, run: Run) -> list[int]:
    return list(connection.scalars(sa.select(RUNS.c.id).where(RUNS.c._site == run.site, RUNS.c.scope == run.scope)))


def sites(connection: sa.Connection) -> list[str]:
    return list(connection.scalars(sa.select(RUNS.c._site).distinct().order_by(RUNS.c._site)))


def _run(r: sa.Row[Any]) -> Run:
    return Run(r.id, r._site, r.scope, r.teaching, r.started, r.finished, Outcome(r.outcome), json.loads(r.summary))
