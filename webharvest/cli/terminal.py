"""Data goes to standard output; everything else goes to standard error, with a page's text made harmless."""

import logging
import re
import sys
from collections.abc import Iterable, Mapping
from typing import Any

from webharvest.redaction import redacted

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """The text without the characters by which a page could drive the terminal."""
    return _CONTROL.sub(" ", text)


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
