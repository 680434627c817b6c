"""Data goes to standard output; everything else goes to standard error, with a page's text made harmless."""

import logging
import os
import sys
from collections.abc import Iterable, Mapping
from typing import Any, TextIO

from webharvest.redaction import printable, redacted


def emit(records: Iterable[Mapping[str, Any]]) -> None:
    from webharvest.jsontext import to_json

    sys.stdout.buffer.writelines(f"{to_json(record)}\n".encode(errors="replace") for record in records)
    sys.stdout.buffer.flush()


def say(text: str = "") -> None:
    try:
        print(printable(redacted(text)), file=sys.stderr)
    except OSError:  # nobody is listening any more, and the work goes on
        silence(sys.stderr)


def silence(stream: TextIO) -> None:
    """For a stream whose reader has gone. Python would otherwise fail to flush it at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def log_to_stderr() -> None:
    logging.getLogger().addHandler(_Warnings(logging.WARNING))


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(f"{record.levelname.capitalize()}: {self.format(record)}")
