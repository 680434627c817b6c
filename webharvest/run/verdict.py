"""What a round of study decides. Pages that are neither cleared nor withheld wait for the next."""

from dataclasses import dataclass, field

from webharvest.store.models import Model


@dataclass
class Verdict:
    model: Model
    cleared: dict[str, str | None] = field(default_factory=dict)
    """The pages that may go, each with any cause to doubt that the crawl is complete."""
    withheld: dict[str, str] = field(default_factory=dict)
