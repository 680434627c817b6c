"""XLSX, a worksheet for each table. What exceeds one of Excel's limits goes on in another cell or worksheet."""

import logging
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from decimal import Decimal
from itertools import chain, count, islice
from pathlib import Path
from typing import Any, BinaryIO

from webharvest.changes import decimals
from webharvest.export.cells import MAX_ROWS, MAX_TEXT, cell_text, is_excel_number
from webharvest.export.sheets import Sheet
from webharvest.rows import FieldType, Row, Value, currency_column

_MAX_NAME = 31
_UNFIT_IN_NAME = re.compile(r"[\[\]:*?/\\'\0-\x1f\U00010000-\U0010ffff]")
_FIRST_DATE = date(1900, 3, 1)  # Excel has no earlier dates, or counts them wrong
_COLUMN_WIDTH = 22
_CODE = re.compile("[A-Z]{3}")
_UTC = ("_first_seen", "_last_seen", "_gone")

logger = logging.getLogger(__name__)


def write_xlsx(tables: Sequence[Sheet], out: BinaryIO) -> int:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    # The archive is finished in a file of our own, since a half-made one complains when its stream has been closed.
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "book.xlsx")
        workbook = Workbook(file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        book = _Book(workbook)
        written = sum(book.add(sheet) for sheet in tables)
        book.finish()
        try:
            workbook.close()
        except FileCreateError as error:
            raise error.args[0] from None
        with file.open("rb") as archive:
            shutil.copyfileobj(archive, out)
    return written


class _Book:
    def __init__(self, workbook: Any) -> None:
        self._workbook = workbook
        self._bold = workbook.add_format({"bold": True})
        self._text = workbook.add_format({"num_format": "@"})
        self._whole = workbook.add_format({"num_format": "0"})
        self._date = workbook.add_format({"num_format": "yyyy-mm-dd"})
        self._datetime = workbook.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        self._amounts: dict[str, Any] = {}
        self._names = {"history"}  # Excel keeps this name for itself
        self._overflow: Any = None
        self._overflow_rows = 0

    def add(self, sheet: Sheet) -> int:
        rows = iter(sheet.rows)
        written = self._fill(sheet, rows)
        for first in rows:
            logger.warning("The table %s has more rows than a worksheet holds, and goes on in another.", sheet.name)
            written += self._fill(sheet, chain([first], rows))
        return written

    def finish(self) -> None:
        if self._overflow:
            logger.warning(
                "%d texts are longer than a cell holds. Their rest is in the worksheet %s.",
                self._overflow_rows,
                self._overflow.name,
            )

    def _fill(self, sheet: Sheet, rows: Iterator[Row]) -> int:
        worksheet = self._worksheet(sheet.name, sheet.header)
        number, header = 0, sheet.header
        money = {column.name for column in sheet.table.columns if column.type is FieldType.MONEY}
        for number, row in enumerate(islice(rows, MAX_ROWS - 1), start=1):
            for column, name in enumerate(header):
                value = row.get(name)
                if name in money and isinstance(value, Decimal) and is_excel_number(value):
                    worksheet.write_number(number, column, value, self._money(value, row.get(currency_column(name))))
                elif name in _UTC and isinstance(value, datetime):
                    self._write(worksheet, number, column, value.replace(tzinfo=None))
                else:
                    self._write(worksheet, number, column, value)
        worksheet.autofilter(0, 0, number, len(sheet.header) - 1)
        return number

    def _money(self, amount: Decimal, currency: Value) -> Any:
        code = currency if isinstance(currency, str) and _CODE.fullmatch(currency) else ""
        pattern = f"#,##0.{'0' * decimals(amount, code)}".rstrip(".") + (code and f' "{code}"')
        if pattern not in self._amounts:
            self._amounts[pattern] = self._workbook.add_format({"num_format": pattern})
        return self._amounts[pattern]

    def _worksheet(self, wanted: str, header: Sequence[str]) -> Any:
        stem = _UNFIT_IN_NAME.sub("_", wanted) or "records"
        suffixes = chain([""], (f" {number}" for number in count(2)))
        names = (stem[: _MAX_NAME - len(suffix)] + suffix for suffix in suffixes)
        name = next(name for name in names if name.lower() not in self._names)
        self._names.add(name.lower())
        worksheet = self._workbook.add_worksheet(name)
        worksheet.freeze_panes(1, 0)
        worksheet.set_column(0, len(header) - 1, _COLUMN_WIDTH)
        for column, title in enumerate(header):
            _write_text(worksheet, 0, column, title, self._bold)
        return worksheet

    def _write(self, worksheet: Any, row: int, column: int, value: Value) -> None:
        if is_excel_number(value):
            worksheet.write_number(row, column, value, self._whole if isinstance(value, int) else None)
        elif isinstance(value, date) and _is_excel_date(value):
            worksheet.write_datetime(row, column, value, self._datetime if isinstance(value, datetime) else self._date)
        elif text := cell_text(value):
            first, *rest = _pieces(text)
            # Excel shows a long text in the text format as ####.
            _write_text(worksheet, row, column, first, self._text if len(first) < 256 else None)
            if rest:
                self._continue(worksheet, row, column, rest)

    def _continue(self, worksheet: Any, row: int, column: int, rest: Sequence[str]) -> None:
        from xlsxwriter.utility import xl_rowcol_to_cell

        self._overflow = self._overflow or self._worksheet("long texts", ("worksheet", "cell", "continued"))
        self._overflow_rows += 1
        for number, text in enumerate([worksheet.name, xl_rowcol_to_cell(row, column), *rest]):
            _write_text(self._overflow, self._overflow_rows, number, text, None)


def _write_text(worksheet: Any, row: int, column: int, text: str, style: Any) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would copy this into the file as markup
        worksheet.write_rich_string(row, column, text[:1], text[1:2], text[2:])
    else:
        worksheet.write_string(row, column, text, style)


def _is_excel_date(value: date) -> bool:
    """Excel has no time zones, so a datetime with one stays ISO 8601 text."""
    if isinstance(value, datetime):
        return value.tzinfo is None and value.date() >= _FIRST_DATE
    return value >= _FIRST_DATE


def _pieces(text: str) -> list[str]:
    units = text.encode("utf-16-le")
    size = MAX_TEXT if len(units) == 2 * len(text) else MAX_TEXT // 2  # an emoji counts twice
    return [text] if len(units) <= 2 * MAX_TEXT else [text[at : at + size] for at in range(0, len(text), size)]
