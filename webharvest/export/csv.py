"""CSV that Excel opens as it was meant. The format has no types, so a text that Excel would misread is guarded."""

import codecs
import csv
import logging
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import BinaryIO

from webharvest.export.cells import MAX_ROWS, MAX_TEXT, cell_text, is_excel_number
from webharvest.export.sheets import Sheet
from webharvest.rows import Value

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
# 0123, an ISBN, 1E5, 1.10 and 6-5, which Excel would show as 123, 9.79E+12, 100000, 1.1 and a date.
_TAKEN_FOR_A_NUMBER = re.compile(r"0\d+|\d{12,}|\d+[eE]\d+|\d+\.\d*0|\d{1,4}[-/]\d{1,2}(?:[-/]\d{1,4})?")

logger = logging.getLogger(__name__)


def write_csv(tables: Sequence[Sheet], out: BinaryIO) -> int:
    # Without a byte order mark, Excel reads the file in the system's own encoding.
    writer = csv.writer(codecs.getwriter("utf-8-sig")(out))
    count = longest = 0
    for sheet in tables:
        writer.writerow(map(_cell, sheet.header))
        for row in sheet.rows:
            cells = [_cell(row.get(name)) for name in sheet.header]
            writer.writerow(cells)
            count, longest = count + 1, max(longest, *map(len, cells))
    if count >= MAX_ROWS or longest > MAX_TEXT:
        logger.warning("The file is complete, but has more rows or longer texts than Excel reads. For Excel, use XLSX.")
    return count


def _cell(value: Value) -> str:
    text = cell_text(value)
    if isinstance(value, str | list):
        if _FORMULA.match(text):
            return f"'{text}"
        misread = bool(_TAKEN_FOR_A_NUMBER.fullmatch(text))
    else:
        misread = isinstance(value, int | Decimal) and not is_excel_number(value)
    return f"{text}\t" if misread else text  # Excel takes a cell that ends in a tab as text, and shows no tab
