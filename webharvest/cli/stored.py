"""The commands on what the database holds: export and rules."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated, BinaryIO

import typer

from webharvest.cli.options import Db, SiteName, open_database
from webharvest.cli.terminal import printable, say
from webharvest.errors import HarvestError


class Format(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"
    XLSX = "xlsx"


def export(
    db: Db = None,
    site: SiteName = None,
    table: Annotated[str | None, typer.Option(metavar="NAME", help="One table. CSV holds one only.")] = None,
    format: Annotated[Format | None, typer.Option(help="Default: as --out ends, or jsonl.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Default: standard output.")] = None,
    since: Annotated[
        str | None, typer.Option(metavar="RUN|DATE", help="Only the rows changed after that run, or from that date.")
    ] = None,
    gone: Annotated[bool, typer.Option("--gone", help="Also the rows that the site no longer has.")] = False,
) -> None:
    """Write out the current rows.

    Example: webharvest export --table books --out books.xlsx --since 2025-06-01
    """
    from webharvest.export import export

    suffix = out.suffix.lower().lstrip(".") if out else ""
    chosen = format or next((known for known in Format if known == suffix), Format.JSONL)
    if chosen is Format.XLSX and out is None and sys.stdout.isatty():
        raise HarvestError("A workbook cannot be shown in a terminal. Give --out FILE.")
    with open_database(db) as database, replacing(out) as stream:
        count = export(database, stream, chosen, site, table, gone, _moment(since) if since else None)
    if out:
        say(f"{count:,} rows are in {out}.")


def rules(
    site: Annotated[str | None, typer.Argument(metavar="[SITE]", help="Needed if the database has several.")] = None,
    db: Db = None,
    version: Annotated[int | None, typer.Option(metavar="N", help="The version to print or save.")] = None,
    save: Annotated[Path | None, typer.Option(metavar="FILE", help="Save the rules, to edit and pin them.")] = None,
    rollback: Annotated[int | None, typer.Option(metavar="N", help="Go back to this version.")] = None,
) -> None:
    """List, save or roll back the versions of a site's rules.

    \b
    Examples:
      webharvest rules books
      webharvest rules books --save books.rules
      webharvest rules books --rollback 2
    """
    from webharvest.run.versions import Versions

    with open_database(db) as database:
        versions = Versions.of(database, site)
        if rollback is not None:
            say(f"Version {versions.restore(rollback).number} is a copy of version {rollback}, and is now in use.")
        elif save or version is not None:
            with replacing(save) as stream:
                stream.write(versions.get(version).text.encode())
            if save:
                say(f'To pin these rules, put this at the top of the site file: rules = "{save.resolve()}"')
        else:
            model = versions.model
            for each in model.versions:
                mark = "*" if each is model.version else " "
                print(printable(f"{mark}{each.number:3}  {each.created:%Y-%m-%d %H:%M}  {each.origin} {each.note}"))


@contextmanager
def replacing(path: Path | None) -> Iterator[BinaryIO]:
    """The file, which replaces an older one only when it is whole; or standard output."""
    if path is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    if path.exists() and not path.is_file():  # a device or a pipe
        with path.open("wb") as stream:
            yield stream
        return
    if not path.parent.is_dir():
        raise HarvestError(f"{path} cannot be written: there is no folder {path.parent}.")
    if path.is_file():
        with path.open("rb") as older:
            if older.read(15) == b"SQLite format 3":
                raise HarvestError(f"{path} is a database, and is not overwritten.")
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as stream:
            yield stream
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _moment(text: str) -> int | datetime:
    try:
        return int(text) if text.isdecimal() else datetime.fromisoformat(text).astimezone()
    except ValueError:
        raise HarvestError(f"--since takes a run's number or a date such as 2025-06-01, not {text!r}.") from None
