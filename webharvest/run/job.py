"""What a run is asked to do."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from webharvest.alerts import Alerter
from webharvest.learning.teaching import Teaching
from webharvest.rules import RuleSet


@dataclass(frozen=True)
class Job:
    site: str
    teaching: Teaching = field(default_factory=Teaching)
    pinned: RuleSet | None = None
    keys: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    scope: str = ""
    """Describes what is crawled. Only a run of the same scope resumes another, or finds its rows gone."""
    learn_after: int | None = None
    """How many held pages call for a round. With None they all wait for the last, so that their order is no matter."""
    storage: int = 1024 * 2**20
    """How many bytes the stored pages may take."""
    resume: bool = True
    relearn: bool = False
    only_new: bool = False
    """It fetches only what is new, and so may rightly find nothing."""
    is_search: bool = False
    """It fetches only the records that queries find, but all pages of each."""
    shared: bool = False
    """Other workers take part in the same run."""
    alerter: Alerter | None = None
