"""Typed Parquet: decimals, dates, lists, and children as lists of structs."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, date, datetime, time
from decimal import Context, Decimal
from functools import partial
from typing import Any, BinaryIO, NamedTuple

from webharvest.errors import HarvestError, MissingExtra
from webharvest.export.sheets import Sheet
from webharvest.jsontext import to_text
from webharvest.rows import Column, FieldType, Row, Table
from webharvest.store.history import GONE
from webharvest.store.statements import batches

_DIGITS, _PLACES = 38, 10
_EXACT = Context(prec=_DIGITS)
_GROUP_BYTES = 16 * 2**20
_BATCH = 500

logger = logging.getLogger(__name__)


class _ArrowField(NamedTuple):
    name: str
    type: Any
    read: Callable[[Row], Any]


def write_parquet(tables: Sequence[Sheet], out: BinaryIO) -> int:
    try:
        import pyarrow as pa
        import pyarrow.parquet as pq
    except ImportError:
        raise MissingExtra("Parquet", "parquet") from None
    if not tables:
        raise HarvestError("The database has no rows yet, and a Parquet file needs a table's columns.")
    [sheet], typing = tables, _Typing(pa)
    fields = [*typing.fields(sheet.table, GONE in sheet.own), *map(typing.own, sheet.own)]
    schema, count, group = pa.schema(field[:2] for field in fields), 0, []
    with pq.ParquetWriter(out, schema, compression="zstd") as writer:
        for rows in batches(sheet.rows, _BATCH):
            group.append(pa.record_batch([pa.array(map(each.read, rows), each.type) for each in fields], schema))
            count += len(rows)
            if sum(batch.get_total_buffer_size() for batch in group) > _GROUP_BYTES:
                writer.write_table(pa.Table.from_batches(group))
                group.clear()
        writer.write_table(pa.Table.from_batches(group, schema))
    for name, lost in typing.too_large.items():
        logger.warning(
            "%d values of %s are too large for Parquet, and are null there. JSON Lines has them.", lost, name
        )
    return count


class _Typing:
    def __init__(self, arrow: Any) -> None:
        self.too_large = Counter[str]()
        self._arrow = arrow
        self._moment = arrow.timestamp("us", "UTC")

    def fields(self, table: Table, gone: bool) -> Iterator[_ArrowField]:
        for column in table.columns:
            yield self._field(column)
            if column.type is FieldType.DATETIME and not column.many and f"{column.name}_utc" not in table.names:
                yield _ArrowField(f"{column.name}_utc", self._moment, partial(_in_utc, column.name))
        for child in table.children:
            parts = [*self.fields(child.table, gone), *map(self.own, ("_unparsed", *(GONE,) * gone))]
            parts.append(_ArrowField("_reply_to", self._arrow.int64(), lambda row: row.reply_to))
            struct = self._arrow.struct(part[:2] for part in parts)
            yield _ArrowField(child.name, self._arrow.list_(struct), partial(_structs, child.name, parts))

    def own(self, name: str) -> _ArrowField:
        if name in ("_first_seen", "_last_seen", GONE):
            return _ArrowField(name, self._moment, lambda row: row.get(name))
        is_number = name in ("_id", "_parent", "_position", "_reply_to")
        return self._field(Column(name, FieldType.INTEGER if is_number else FieldType.TEXT))

    def _field(self, column: Column) -> _ArrowField:
        arrow, name = self._arrow, column.name
        kinds: dict[FieldType, tuple[Any, Callable[[Any], Any]]] = {
            FieldType.INTEGER: (arrow.int64(), partial(self._integer, name)),
            FieldType.NUMBER: (arrow.decimal128(_DIGITS, _PLACES), partial(self._decimal, name)),
            FieldType.MONEY: (arrow.decimal128(_DIGITS, _PLACES), partial(self._decimal, name)),
            FieldType.DATE: (arrow.date32(), lambda day: day.date() if isinstance(day, datetime) else day),
            FieldType.DATETIME: (arrow.timestamp("us"), _clock_time),
        }
        type_, convert = kinds.get(column.type, (arrow.string(), to_text))

        def read(row: Row) -> Any:
            value: Any = row.get(name)
            return None if value is None else list(map(convert, value)) if column.many else convert(value)

        return _ArrowField(name, arrow.list_(type_) if column.many else type_, read)

    def _integer(self, name: str, number: int) -> int | None:
        return number if abs(number) < 2**63 else self.too_large.update([name])

    def _decimal(self, name: str, number: Decimal | int) -> Decimal | None:
        if abs(number) >= 10 ** (_DIGITS - _PLACES) - 1:
            return self.too_large.update([name])
        return _EXACT.quantize(number, Decimal(10) ** -_PLACES)


def _structs(name: str, parts: Sequence[_ArrowField], row: Row) -> list[dict[str, Any]]:
    return [{part.name: part.read(child) for part in parts} for child in row.children(name)]


def _clock_time(moment: date) -> datetime:
    return moment.replace(tzinfo=None) if isinstance(moment, datetime) else datetime.combine(moment, time())


def _in_utc(name: str, row: Row) -> datetime | None:
    moment = row.get(name)
    return moment.astimezone(UTC) if isinstance(moment, datetime) and moment.tzinfo else None
