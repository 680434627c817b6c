"""The held pages of a round, and what inspecting each has shown."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from webharvest.rows import Row
from webharvest.run.inspection import Inspector
from webharvest.run.moves import follow_moves
from webharvest.store.ledger import Entry

if TYPE_CHECKING:
    from webharvest.drift.comparison import Assessment


@dataclass(frozen=True)
class Result:
    """What is kept of a held page's inspection. Its tree is not, since a round has thousands."""

    entry: Entry
    rows: list[Row]
    outline: frozenset[tuple[str, str]]
    obstacle: str | None
    is_cut: bool | None
    assessment: "Assessment | None"
    """None if the page had no rows before."""
    contested: frozenset[tuple[str, str]]


class HeldPages:
    """Each is inspected once for each version of the rules."""

    def __init__(self, inspector: Inspector, templates: Mapping[str, str]) -> None:
        self.inspector = inspector
        self.moves = follow_moves(inspector, templates)
        """For each page whose record has turned up at another address, that address."""
        self.templates = {name: template for name, template in templates.items() if name not in self.moves}
        self.pasts = inspector.pasts(self.templates)
        self._results: dict[str, Result] = {}

    def __getitem__(self, name: str) -> Result:
        result = self._results.get(name)
        if result is None or result.entry.rules_version != len(self.inspector.trainer.model.versions):
            page, past = self.inspector.cache.latest(name), self.pasts.get(name)
            assert page
            seen = self.inspector.inspect(page, past)
            assessment = seen.assessment if past and past.row_count else None
            entry, extraction = seen.entry(self.templates[name]), seen.extraction
            facts = seen.obstacle, seen.is_cut, assessment, seen.contested
            result = Result(entry, extraction.rows, extraction.outline, *facts)
            self._results[name] = result
        return result
