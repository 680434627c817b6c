"""An export, from the choice of its rows to the writer of its format."""

from collections.abc import Callable, Sequence
from typing import Any, BinaryIO, NamedTuple

from webharvest.errors import HarvestError
from webharvest.export.csv import write_csv
from webharvest.export.parquet import write_parquet
from webharvest.export.sheets import Choice, Sheet, sheets
from webharvest.export.xlsx import write_xlsx
from webharvest.jsontext import to_json
from webharvest.store.database import Database


class _Exporter(NamedTuple):
    write: Callable[[Sequence[Sheet], BinaryIO], int]
    is_nested: bool = True
    holds_one: bool = False


def export(database: Database, out: BinaryIO, format: str = "jsonl", **choice: Any) -> int:
    """Stream the rows of a `Choice` to `out`, and return their number. A wrong choice fails before any is written."""
    formats = {
        "jsonl": _Exporter(write_jsonl),
        "csv": _Exporter(write_csv, holds_one=True),
        "xlsx": _Exporter(write_xlsx, is_nested=False),
        "parquet": _Exporter(write_parquet, holds_one=True),
    }
    if format not in formats:
        raise HarvestError(f"There is no format {format}. The formats: {', '.join(formats)}.")
    with database.read() as connection:
        tables = sheets(connection, Choice(**choice), formats[format].is_nested)
        if formats[format].holds_one and len(tables) > 1:
            names = ", ".join(sheet.name for sheet in tables)
            raise HarvestError(f"A {format} file holds one table. Choose one with --table: {names}.")
        return formats[format].write(tables, out)


def write_jsonl(tables: Sequence[Sheet], out: BinaryIO) -> int:
    count = 0
    for sheet in tables:
        for row in sheet.rows:
            out.write(f"{to_json(row)}\n".encode())
            count += 1
    return count
