"""What has been learned of each site: its templates, and every version of its rules."""

import json
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from functools import cached_property

import sqlalchemy as sa

from webharvest.rules import RuleSet, file
from webharvest.store.schema import LONG_TEXT, MOMENT, NAME, metadata
from webharvest.store.statements import upsert
from webharvest.templates import Templates

TEMPLATES = sa.Table(
    "webharvest_templates",
    metadata,
    sa.Column("_site", NAME, primary_key=True),
    sa.Column("revision", sa.BigInteger, nullable=False),
    sa.Column("templates", LONG_TEXT, nullable=False),
    sa.Column("studied", LONG_TEXT, nullable=False),
)
RULES = sa.Table(
    "webharvest_rules",
    metadata,
    sa.Column("_site", NAME, primary_key=True),
    sa.Column("version", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("origin", NAME, nullable=False),
    sa.Column("note", LONG_TEXT, nullable=False),
    sa.Column("run", sa.BigInteger),
    sa.Column("created", MOMENT, nullable=False),
    sa.Column("teaching", LONG_TEXT, nullable=False),
    sa.Column("rules", LONG_TEXT, nullable=False),
)


class Origin(StrEnum):
    LEARNED = "learned"
    PROVISIONAL = "provisional"
    """Learned from the few pages of a crawl that was cut short. The next run learns again."""
    EXTENDED = "extended"
    REPAIRED = "repaired"
    PINNED = "pinned"
    RESTORED = "restored"


@dataclass(frozen=True)
class Version:
    """Versions are only ever added. The newest is the one in use, so rolling back adds a copy."""

    number: int
    origin: Origin
    note: str
    run: int | None
    created: datetime
    teaching: str
    """What the site file taught at the time, as JSON."""
    text: str

    @cached_property
    def rules(self) -> RuleSet:
        return file.loads(self.text, f"version {self.number} of the rules")


@dataclass(frozen=True)
class Model:
    templates: Templates
    studied: frozenset[str] = frozenset()
    """The templates on which the rules have been learned or checked."""
    versions: tuple[Version, ...] = ()
    revision: int = 0
    """Counts every change, so that a worker can tell cheaply that another has learned something."""

    @property
    def version(self) -> Version | None:
        return self.versions[-1] if self.versions else None

    @property
    def taught(self) -> Version | None:
        """The last version that was learned from the start."""
        return self.latest(Origin.LEARNED, Origin.PROVISIONAL)

    def latest(self, *origins: Origin) -> Version | None:
        return next((version for version in reversed(self.versions) if version.origin in origins), None)


def revision(connection: sa.Connection, site: str) -> int:
    return connection.scalar(sa.select(TEMPLATES.c.revision).where(TEMPLATES.c._site == site)) or 0


def latest_version(connection: sa.Connection, site: str) -> int:
    return connection.scalar(sa.select(sa.func.max(RULES.c.version)).where(RULES.c._site == site)) or 0


def load(connection: sa.Connection, site: str) -> Model | None:
    state = connection.execute(sa.select(TEMPLATES).where(TEMPLATES.c._site == site)).first()
    if state is None:
        return None
    rows = connection.execute(sa.select(RULES).where(RULES.c._site == site).order_by(RULES.c.version))
    versions = tuple(Version(r.version, Origin(r.origin), r.note, r.run, r.created, r.teaching, r.rules) for r in rows)
    return Model(Templates.loads(state.templates), frozenset(json.loads(state.studied)), versions, state.revision)


def save(connection: sa.Connection, site: str, model: Model) -> None:
    state = {"templates": model.templates.dumps(), "studied": json.dumps(sorted(model.studied))}
    upsert(connection, TEMPLATES, [{"_site": site, "revision": model.revision, **state}])
    for version in model.versions[latest_version(connection, site) :]:
        cells = {name: getattr(version, name) for name in ("origin", "note", "run", "created", "teaching")}
        connection.execute(RULES.insert().values(_site=site, version=version.number, rules=version.text, **cells))
