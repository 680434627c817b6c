"""Data goes to standard output; everything else goes to standard error, with a page's text made harmless."""

import logging
import sys
from collections.abc import Iterable, Mapping
from typing import Any

from webharvest.redaction import printable, redacted


def emit(records: Iterable[Mapping[str, Any]]) -> None:
    from webharvest.jsontext import to_json

    sys.stdout.buffer.writelines(f"{to_json(record)}\n".encode(errors="replace") for record in records)
    sys.stdout.buffer.flush()


def say(text: str = "") -> None:
    print(printable(redacted(text)), file=sys.stderr)


def log_to_stderr() -> None:
    logging.getLogger().addHandler(_Warnings(logging.WARNING))


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(f"{record.levelname.capitalize()}: {self.format(record)}")
