"""A table's cells by column, as a reader sees them where some cover several rows or columns."""

from functools import lru_cache
from itertools import chain

from webharvest.document.tree import Element

_WIDEST = 1000  # as in browsers


def cell_at(row: Element, column: int) -> Element | None:
    """The cell that starts in a column, counted from 1. It may reach down from an earlier row."""
    return columns_of(row).get(column)


def columns_of(row: Element) -> dict[int, Element]:
    section = row.getparent()
    return {} if section is None else _grid(section).get(row, {})


def covering(row: Element) -> list[Element]:
    """For each of the row's columns, the cell that covers it."""
    return [cell for _, cell in sorted(columns_of(row).items()) for _ in range(_span(cell, "colspan"))]


def column_of(cell: Element) -> list[Element]:
    """The cells of its table's column, from the top down."""
    row, table = cell.getparent(), next(cell.iterancestors("table"), None)
    if row is None or table is None or cell not in (ours := covering(row)):
        return []
    at, rows = ours.index(cell), (each for part in table for each in (part, *part) if each.tag == "tr")
    return list(dict.fromkeys(other for each in rows for other in covering(each)[at : at + 1]))


def cell_below(cell: Element, rows: int) -> Element | None:
    """The cell that starts in the same column, so many rows further down."""
    row = cell.getparent()
    if row is None:
        return None
    column = next((at for at, each in columns_of(row).items() if each is cell), None)
    lower = next((each for down, each in enumerate(chain([row], row.itersiblings("tr"))) if down == rows), None)
    return None if column is None or lower is None else cell_at(lower, column)


def has_spans(row: Element) -> bool:
    """Whether a cell's place among its siblings may differ from its column."""
    return any(cell.getparent() is not row or row.index(cell) != at - 1 for at, cell in columns_of(row).items())


@lru_cache(maxsize=4)  # the rows of one section are asked for in turn, each with its headings
def _grid(section: Element) -> dict[Element, dict[int, Element]]:
    grid: dict[Element, dict[int, Element]] = {}
    hanging: dict[int, tuple[Element, int]] = {}
    for number, row in enumerate(section.iterchildren("tr")):
        hanging = {at: (cell, end) for at, (cell, end) in hanging.items() if end > number}
        cells = grid[row] = {at: cell for at, (cell, _) in hanging.items()}
        at = 1
        for cell in row.iterchildren("td", "th"):
            while at in cells:
                at += _span(cells[at], "colspan")
            cells[at], hanging[at] = cell, (cell, number + _span(cell, "rowspan"))
            at += _span(cell, "colspan")
    return grid


def _span(cell: Element, attribute: str) -> int:
    given = cell.get(attribute, "").strip()
    return min(int(given[:6]) or 1, _WIDEST) if given.isdecimal() else 1
