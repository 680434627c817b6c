"""The states of a page. Each stage takes a page in one state, and gives it on in the next.

    Queued → Fetched → Clustered → Checked → stored
       │                   │  ↘ Held ↗
       ↓                   ↓     ↓
    Redirected          Refused

The clustering pipeline makes a page Clustered. The rule-learning middleware extracts its rows and makes it Checked,
Held or Refused. The database pipeline stores it, and enters each state that must outlast a kill in the ledger.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from webharvest.document.page import Page
from webharvest.rows import Row
from webharvest.store.copies import Copy, Validators
from webharvest.store.ledger import Entry
from webharvest.templates import Signature


@dataclass(frozen=True)
class Queued:
    url: str
    depth: int


@dataclass(frozen=True)
class Redirected:
    url: str
    target: str
    status: int | None
    """None if no status said so: its record has turned up at the target, say."""


@dataclass(frozen=True)
class Refused:
    """It gave no page, or one that must not replace what is stored of it."""

    url: str
    cause: str
    status: int | None = 200
    rows: Sequence[Row] = ()
    """Where only some fields were misread, its rows without those."""


@dataclass(frozen=True)
class Fetched:
    page: Page
    validators: Validators = field(default_factory=Validators)
    is_stored: bool = False
    """Whether the page is its own stored copy, which the server has said is current."""
    may_be_cut: bool = False
    """Nothing but the end of the connection marked the end of its body."""


@dataclass(frozen=True)
class Clustered:
    fetched: Fetched
    signature: Signature
    template: str | None
    """None while it is like no known template."""


@dataclass(frozen=True)
class Held:
    """It waits for rules, or for other pages to show whether a change in it is the record's."""

    copy: Copy

    @property
    def url(self) -> str:
        return self.copy.name


@dataclass(frozen=True)
class Checked:
    """Its rows are right. They go through the item pipelines, and are then stored with `entry`."""

    entry: Entry
    rows: list[Row]
    copy: Copy | None = None
    """None if the database has the page already: as it was held, or as it was last stored."""
    was_held: bool = False
    is_new: bool = False

    @property
    def url(self) -> str:
        return self.entry.url


Recorded: TypeAlias = Queued | Redirected | Refused | Held | Checked
"""The states that the ledger keeps."""


def rows_of(state: Recorded) -> Sequence[Row]:
    return state.rows if isinstance(state, Checked | Refused) else ()
