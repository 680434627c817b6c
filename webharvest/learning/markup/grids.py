"""Records that have no box of their own, only cells of a grid that all look alike. What the cells hold parts them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import islice

from webharvest.document.amounts import shown_amount
from webharvest.document.page import Element
from webharvest.document.text import line_of
from webharvest.learning.markup.destinations import kind_of

MAX_SPAN = 4
"""The most siblings that one record is taken to cover when no example says otherwise."""

_SAMPLED = 12  # records or rows


@dataclass(frozen=True)
class Group:
    """Records of one kind in one place. The cards of all the rows of a grid are one group."""

    heads: tuple[Element, ...]
    """Each record's first element, in document order."""
    span: int = 1
    """How many elements a record covers, as a `dt` and its `dd` cover two."""
    downward: bool = False
    """They are the cells below its first, and not its siblings."""


class _Content(Enum):
    LINK = auto()
    PRICE = auto()
    OTHER = auto()


def cell_records(parent: Element) -> Group | None:
    """The records among a grid's cells, or among those of a table's rows."""
    rows = (row.findall("*") for row in parent.iterchildren("tr"))
    # One cell across the table is a heading or a pager.
    if table := [cells for cells in rows if cells and not cells[0].get("colspan")]:
        return _side_by_side(table) or _down_the_columns(table)
    is_grid = parent.tag != "tr" and len({(each.tag, each.get("class")) for each in parent}) == 1
    return _side_by_side([list(parent)]) if is_grid and len(parent) > MAX_SPAN else None


def _side_by_side(rows: Sequence[Sequence[Element]]) -> Group | None:
    """A header must repeat itself too: a seller and the postage may follow a product and its price."""
    width = max(map(len, rows))
    header = list(map(line_of, rows[0])) if rows[1:] and not _links(rows[0]) else []
    for span in range(2, min(MAX_SPAN, width // 2) + 1):
        if width % span == 0 and header[span:] == header[:-span]:
            runs = [row[start : start + span] for row in rows for start in range(0, len(row), span)]
            if _are_offers(runs):
                return Group(tuple(run[0] for run in runs if _links(run)), span)
    return None


def _down_the_columns(rows: Sequence[Sequence[Element]]) -> Group | None:
    """A row of names, then a row of their prices."""
    for span in (span for span in range(2, MAX_SPAN + 1) if len(rows) % span == 0 and len(rows[0]) > 1):
        runs = [run for start in range(0, len(rows), span) for run in zip(*rows[start : start + span], strict=False)]
        if _are_offers(runs):
            return Group(tuple(run[0] for run in runs if _links(run)), span, downward=True)
    return None


def _are_offers(runs: Iterable[Sequence[Element]]) -> bool:
    """Whether most have a price and a link to one kind of page, in the same order."""
    sample = list(islice((run for run in runs if any(map(line_of, run))), _SAMPLED))
    counts = Counter((kind_of(links[0]), *map(_content, run)) for run in sample if (links := _links(run)))
    return any(
        {_Content.LINK, _Content.PRICE} <= set(usual) and count >= max(3, 0.7 * len(sample))
        for usual, count in counts.most_common(1)
    )


def _content(cell: Element) -> _Content:
    if (amount := shown_amount(cell)) and amount.is_bare:
        return _Content.PRICE
    return _Content.LINK if _links([cell]) else _Content.OTHER


def _links(cells: Iterable[Element]) -> list[str]:
    return [link.get("href", "") for cell in cells for link in cell.iter("a") if line_of(link)]
