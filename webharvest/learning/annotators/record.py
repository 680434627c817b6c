"""One record under study, and the choice among the values that it offers for a field."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from math import exp, log1p
from typing import TypeAlias

from webharvest.learning.annotators.cells import Cell, Form, Mention, cells_of
from webharvest.learning.annotators.declared import Declarations
from webharvest.learning.annotators.outline import YEAR, Outline
from webharvest.learning.examples.passages import letters
from webharvest.learning.weights import Evidence, cost
from webharvest.values.dates import find_date

Offers: TypeAlias = dict[Mention, Evidence]


class Record:
    """A page, or an entry of a list. `fields` is what the annotators have found so far, which later ones go by."""

    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.region = outline.region
        self.fields: dict[str, Mention] = {}
        self.rivals: list[Mention] = []
        """All that was on offer in the last choice, the likeliest first."""
        self.sureness = 0.0
        """The probability that the last choice was better than none."""
        self.cells = list(cells_of(outline))

    @cached_property
    def declared(self) -> Declarations:
        return Declarations(self.region.page if self.region.is_page else None)

    def lines(self, longest: int) -> Iterator[Cell]:
        """The single values of up to so many characters. Of the cells with one text, the innermost stands for all."""
        return (cell for cell in self._values if len(cell.text) <= longest)

    @cached_property
    def _values(self) -> list[Cell]:
        values = (cell for cell in self.cells if cell.form is Form.VALUE and cell.end - cell.start <= 12)
        return list({(cell.start, cell.end): cell for cell in values}.values())

    def cell_of(self, field: str) -> Cell | None:
        return self.fields[field].cell if field in self.fields else None

    @cached_property
    def origin(self) -> int:
        """Where the record starts: at its title, if that is shown. Ask only once the title is known."""
        title = self.cell_of("title")
        return title.start if title else 0

    @property
    def is_headed(self) -> bool:
        """Whether the page shows as its title what its head says."""
        title = self.cell_of("title")
        heads = [self.region.element.findtext(".//title", ""), *(each.text for each in self.declared.metas("name"))]
        return title is not None and letters(title.text) in letters("".join(heads))

    def distance(self, cell: Cell) -> int:
        """How many of the record's own values lie between its title and the cell."""
        return self.outline.steps_between(self.origin, cell.start)

    def choose(self, decision: str, offers: Offers, meaning: Callable[[Mention], Hashable] = id) -> list[Mention]:
        """The mentions of the likeliest value, the best first; none if the record more likely has no such value."""
        odds = {mention: exp(max(-50, min(50, -cost(decision, evidence)))) for mention, evidence in offers.items()}
        self.rivals = sorted(odds, key=lambda mention: -odds[mention])
        alike = defaultdict(list)
        for mention in self.rivals:
            alike[meaning(mention)].append(mention)
        best = max(alike.values(), key=lambda some: sum(map(odds.__getitem__, some)), default=[])
        self.sureness = 1 - 1 / (1 + sum(map(odds.__getitem__, best)))
        return best if self.sureness > 0.5 else []

    def settle(self, mention: Mention) -> Mention:
        """For a value that needs no choice."""
        self.rivals, self.sureness = [mention], 1
        return mention

    def whereabouts(self, cell: Cell) -> dict[str, float]:
        """The evidence in where a value stands, which is the same for every field."""
        is_before = cell.start < self.origin
        return {
            "shown": 1,
            "distance": log1p(self.distance(cell)),
            "before_title": is_before * log1p(self.origin - cell.start if is_before else 0),
            **self.surroundings(cell),
        }

    def in_order(self, cells: Iterable[Cell], most: int) -> dict[Cell, float]:
        """The cells nearest to the title, each with how many of them come between the two, on a scale that flattens."""
        nearest = sorted(cells, key=lambda cell: (self.distance(cell), abs(cell.start - self.origin)))[:most]
        ranks = {start: rank for rank, start in enumerate(dict.fromkeys(cell.start for cell in nearest))}
        return {cell: log1p(ranks[cell.start]) for cell in nearest}

    def surroundings(self, cell: Cell) -> dict[str, float]:
        outline, element = self.outline, cell.anchor
        return {
            "boilerplate": element in outline.boilerplate,
            "sidebar": element in outline.sidebars,
            "reply": element in outline.replies,
            "related": element in outline.related or element in outline.sequels,
            "teaser": element in outline.teasers,
        }


@lru_cache(maxsize=4096)
def fingerprint(text: str) -> str:
    """What two wordings of one value have in common."""
    dated = find_date(text, "") if 6 <= len(text) < 50 and YEAR.search(text) else None
    return str(min(dated.readings.values())) if dated and dated.readings else letters(text[:1500])


def agreement(meanings: Mapping[Mention, Hashable]) -> dict[Mention, float]:
    """For each mention, how often the page says the same elsewhere, on a scale that flattens."""
    counts = Counter(meanings.values())
    return {mention: log1p(min(counts[meaning] - 1, 4)) for mention, meaning in meanings.items()}
