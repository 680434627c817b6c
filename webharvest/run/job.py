"""What a run is asked to do, and what it is handed as it goes."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from webharvest.document.page import Page
from webharvest.learning.teaching import Teaching
from webharvest.rows import Row
from webharvest.rules import RuleSet
from webharvest.store.copies import Validators
from webharvest.templates import Measure, Signature


@dataclass(frozen=True)
class Job:
    site: str
    teaching: Teaching = field(default_factory=Teaching)
    pinned: RuleSet | None = None
    keys: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    scope: str = ""
    """Describes what is crawled. Only a run of the same scope resumes another, or finds its rows gone."""
    measure: Measure = field(default_factory=Measure)
    learn_after: int = 100
    """How many pages are held before they are studied."""
    storage: int = 1024 * 2**20
    """How many bytes the stored pages may take."""
    resume: bool = True
    relearn: bool = False
    shared: bool = False
    """Other workers take part in the same run."""


@dataclass(frozen=True)
class Visit:
    page: Page
    signature: Signature
    validators: Validators = field(default_factory=Validators)
    is_stored: bool = False
    """Whether the page is its own stored copy, which the server has said is current."""


@dataclass(frozen=True)
class Failure:
    cause: str
    status: int | None = None


@dataclass
class Batch:
    """What has happened since the last batch. It is committed whole or not at all."""

    links: dict[str, int] = field(default_factory=dict)
    """The URLs that were queued, and their depths."""
    visits: list[Visit] = field(default_factory=list)
    redirects: dict[str, str] = field(default_factory=dict)
    failures: dict[str, Failure] = field(default_factory=dict)
    rows: list[Row] = field(default_factory=list)
    """Released earlier, and now back to be stored."""
    returned: Counter[str] = field(default_factory=Counter)
    """How many of each page's released rows are accounted for: in `rows`, or dropped on the way."""
