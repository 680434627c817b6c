"""What a process knows of its run that the ledger does not. It is stored as the run goes, to outlast a kill."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import sqlalchemy as sa

from webharvest.run import events
from webharvest.run.events import Advised, Event, Repaired
from webharvest.store import workers


@dataclass(frozen=True)
class RunStats:
    gaps: frozenset[str] = frozenset()
    """The causes for which the crawl may not have seen the whole site."""
    left_out: Mapping[str, int] = field(default_factory=dict)
    unparsed: Mapping[str, int] = field(default_factory=dict)
    events: Sequence[Event] = ()

    @classmethod
    def of_site(cls, connection: sa.Connection, site: str) -> "RunStats":
        """Of all the processes that have had a part in the site's unfinished run."""
        return sum(map(cls.from_json, workers.stats(connection, site)), RunStats())

    def __add__(self, other: "RunStats") -> "RunStats":
        return RunStats(
            self.gaps | other.gaps,
            dict(Counter(self.left_out) + Counter(other.left_out)),
            dict(Counter(self.unparsed) + Counter(other.unparsed)),
            tuple({str(event): event for event in (*self.events, *other.events)}.values()),
        )

    def lasting(self) -> Self:
        """What still holds when the run is resumed. Whatever failed is tried again, but a link left out stays out."""
        told = [event for event in self.events if isinstance(event, Advised | Repaired)]
        return replace(self, gaps=self.gaps.intersection(self.left_out), events=told)

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"gaps": sorted(self.gaps), "events": list(map(events.to_json, self.events))}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        told = tuple(map(events.from_json, stored.get("events", ())))
        return cls(frozenset(stored.get("gaps", ())), stored.get("left_out", {}), stored.get("unparsed", {}), told)
