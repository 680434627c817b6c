"""What a site's crawls have learned of where its records are."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace

import sqlalchemy as sa

from webharvest.store.layout import layouts
from webharvest.store.ledger import Entry, Ledger
from webharvest.store.records import Records
from webharvest.store.reshaping import is_built
from webharvest.store.runs import Run
from webharvest.store.schema import DIGEST, LONG_TEXT, NAME, metadata
from webharvest.store.sightings import SIGHTINGS, place
from webharvest.store.statements import upsert

FOCUS = sa.Table(
    "webharvest_focus",
    metadata,
    sa.Column("_site", NAME, primary_key=True),
    sa.Column("scope", DIGEST, nullable=False),
    sa.Column("teaching", DIGEST, nullable=False),
    sa.Column("plan", LONG_TEXT, nullable=False),
)


@dataclass(frozen=True)
class Plan:
    """A section is all the pages of one shape of URL, with their further pages."""

    records: dict[str, int] = field(default_factory=dict)
    """The shapes of the records' URLs, and how many pages have each. Only for showing."""
    lists: dict[str, int] = field(default_factory=dict)
    """The sections that together list every record, and how many pages each has."""
    fronts: list[str] = field(default_factory=list)
    """The sections that do so with the fewest first pages, where new records show."""
    ways: list[str] = field(default_factory=list)
    """The other URLs by which those are reached."""
    listed: int = 0
    """How many records the lists led to."""
    passed_over: list[int] = field(default_factory=list)
    """The checksums of links that were not followed, which are thus not new."""
    vast: list[str] = field(default_factory=list)
    """The sections with too many such links to keep."""

    def besides(self, other: "Plan") -> "Plan":
        """With the other's lists too."""
        fronts, ways = sorted({*self.fronts, *other.fronts}), sorted({*self.ways, *other.ways})
        return replace(self, lists=other.lists | self.lists, fronts=fronts, ways=ways)


def load(connection: sa.Connection, site: str, scope: str, teaching: str) -> Plan | None:
    """None if it was made for a crawl of other pages, or for other records."""
    same = FOCUS.c._site == site, FOCUS.c.scope == scope, FOCUS.c.teaching == teaching
    text = connection.scalar(sa.select(FOCUS.c.plan).where(*same))
    return Plan(**json.loads(text)) if text else None


def save(connection: sa.Connection, site: str, scope: str, teaching: str, plan: Plan) -> None:
    upsert(connection, FOCUS, [{"_site": site, "scope": scope, "teaching": teaching, "plan": json.dumps(asdict(plan))}])


def pages_with_new_rows(connection: sa.Connection, run: Run) -> set[str]:
    built = (layout for layout in layouts(connection, run.site) if is_built(connection, layout))
    queries = (
        sa.select(each.sql.c["_page"]).where(each.of_site, each.sql.c["_first_seen"] >= run.started) for each in built
    )
    return {page for query in queries for page in connection.scalars(query.distinct())}


def pages_with_owners(connection: sa.Connection, site: str) -> Iterator[tuple[Entry, str | None]]:
    """Each page in the ledger, and the page that its rows' values come from: itself, if any row has a value from it."""
    own: set[str] = set()
    owners: dict[str, str] = {}
    for layout in layouts(connection, site):
        if is_built(connection, layout):
            rows, is_current = layout.sql.c, layout.of_site & layout.sql.c["_gone"].is_(None)
            own.update(connection.scalars(sa.select(rows["_page"]).where(is_current).distinct()))
            for record in Records(connection, layout).with_notes(is_current):
                own.update(record.notes.pages, (source.page for source in record.notes.borrowed.values()))
            shown = sa.select(SIGHTINGS.c.place, rows["_page"]).join(layout.sql, rows["_id"] == SIGHTINGS.c["_id"])
            owners.update(connection.execute(shown.where(layout.owns(SIGHTINGS), is_current)).all())
    for entry in Ledger(site).all(connection):
        yield entry, entry.url if entry.url in own else owners.get(place(entry.url)) if entry.row_count else None
