"""What a process knows of its run that the ledger does not. It is stored as the run goes, to outlast a kill."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import sqlalchemy as sa

from webharvest.store import workers


@dataclass(frozen=True)
class Account:
    gaps: Sequence[str] = ()
    left_out: Mapping[str, int] = field(default_factory=dict)
    unparsed: Mapping[str, int] = field(default_factory=dict)
    repairs: Sequence[str] = ()
    warnings: Sequence[str] = ()
    errors: Sequence[str] = ()
    breaks: Mapping[str, str] = field(default_factory=dict)
    broken: Mapping[str, str] = field(default_factory=dict)

    def __add__(self, other: "Account") -> "Account":
        return Account(
            gaps=_each_once(self.gaps, other.gaps),
            left_out=dict(Counter(self.left_out) + Counter(other.left_out)),
            unparsed=dict(Counter(self.unparsed) + Counter(other.unparsed)),
            repairs=_each_once(self.repairs, other.repairs),
            warnings=_each_once(self.warnings, other.warnings),
            errors=_each_once(self.errors, other.errors),
            breaks={**other.breaks, **self.breaks},
            broken={**other.broken, **self.broken},
        )

    def lasting(self) -> "Account":
        """What still holds when the run is resumed. Whatever failed is tried again, but a link left out stays out."""
        gaps = [gap for gap in self.gaps if gap in self.left_out]
        return Account(gaps, self.left_out, self.unparsed, self.repairs, self.warnings)


def joint_account(connection: sa.Connection, site: str) -> Account:
    """Of all the processes that have had a part in the site's unfinished run."""
    return sum((Account(**stored) for stored in workers.accounts(connection, site)), Account())


def _each_once(some: Sequence[str], more: Sequence[str]) -> list[str]:
    return list(dict.fromkeys([*some, *more]))
