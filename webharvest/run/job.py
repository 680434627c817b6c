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
    learn_after: int = 2000
    """How many pages are held before a round."""
    discovers_early: bool = False
    """Whether that also holds for the round that finds the tables of an untaught site, which else waits for all."""
    storage: int = 1024 * 2**20
    """How many bytes the stored pages may take."""
    resume: bool = True
    relearn: bool = False
    only_new: bool = False
    """It fetches only what is new, and so may rightly find nothing."""
    shared: bool = False
    """Other workers take part in the same run."""
    alerter: Alerter | None = None
