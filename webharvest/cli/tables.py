"""A few rows, as a table that fits the terminal."""

import shutil
from collections.abc import Sequence

from rich import box, table
from rich.console import Console
from rich.text import Text

from webharvest.changes import words
from webharvest.redaction import printable
from webharvest.rows import FieldType, Row, Table, currency_column

_NARROWEST = 14
_WIDEST = 48


def show_rows(shape: Table, rows: Sequence[Row]) -> None:
    if not rows:
        return
    money = {column.name for column in shape.columns if column.type is FieldType.MONEY}
    names = [column.name for column in shape.columns if column.name not in map(currency_column, money)]
    names += [child.name for child in shape.children]
    room = max(_width() // _NARROWEST, 2)
    caption = f"and {', '.join(names[room:])}" if names[room:] else ""
    show(names[:room], [[_cell(row, name, name in money) for name in names[:room]] for row in rows], caption)


def show(header: Sequence[str], lines: Sequence[Sequence[str]], caption: str = "", stderr: bool = True) -> None:
    grid = table.Table(box=box.SIMPLE_HEAD, caption=_text(caption) if caption else None, caption_justify="right")
    titles, cells = list(map(_text, header)), [list(map(_text, line)) for line in lines]
    lengths = [max(cell.cell_len for cell in column) for column in zip(titles, *cells, strict=True)]
    limit = _limit(lengths, _width() - 3 * len(header) - 1)
    for title in titles:
        grid.add_column(title, no_wrap=True, max_width=limit)
    for line in cells:
        grid.add_row(*line)
    Console(stderr=stderr, width=_width()).print(grid)


def _width() -> int:
    return shutil.get_terminal_size((100, 24)).columns


def _limit(lengths: Sequence[int], room: int) -> int:
    """The longest columns are cut first, so that prices and dates stay whole."""
    return next((n for n in range(_WIDEST, 1, -1) if sum(min(length, n) for length in lengths) <= room), 1)


def _cell(row: Row, name: str, is_money: bool) -> str:
    if children := row.children(name):
        return f"{len(children):,} row{'s' * (len(children) > 1)}"
    return words(row.get(name), words(row.get(currency_column(name))) if is_money else None)


def _text(words: str) -> Text:
    return Text(" ".join(printable(words[: 4 * _WIDEST]).split()))
