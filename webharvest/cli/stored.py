"""The commands on what the database holds: export, changes and rules."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO

import typer

from webharvest.cli.options import Db, SiteName, open_database
from webharvest.cli.terminal import emit, say
from webharvest.errors import HarvestError
from webharvest.redaction import printable

if TYPE_CHECKING:
    from webharvest.changes import Change

_SHOWN = 500


class Format(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"
    XLSX = "xlsx"
    PARQUET = "parquet"


def export(
    db: Db = None,
    site: SiteName = None,
    table: Annotated[str | None, typer.Option(metavar="NAME", help="One table. CSV and Parquet hold one only.")] = None,
    format: Annotated[Format | None, typer.Option(help="Default: as --out ends, or jsonl.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Default: standard output.")] = None,
    since: Annotated[
        str | None, typer.Option(metavar="RUN|DATE", help="Only the rows changed after that run, or from that date.")
    ] = None,
    gone: Annotated[bool, typer.Option("--gone", help="Also the rows that the site no longer has.")] = False,
    meta: Annotated[bool, typer.Option("--meta", help="Also each row's id, address and times.")] = False,
) -> None:
    """Write out the current rows.

    Example: webharvest export --table books --out books.xlsx --since 2025-06-01
    """
    from webharvest.export import export

    chosen = format or _format_of(out)
    if chosen in (Format.XLSX, Format.PARQUET) and out is None and sys.stdout.isatty():
        raise HarvestError(f"The format {chosen} cannot be shown in a terminal. Give --out FILE.")
    with open_database(db) as database, replacing(out) as stream:
        count = export(database, stream, chosen, site=site, table=table, gone=gone, since=_moment(since), meta=meta)
    if out:
        say(f"{count:,} rows are in {out}.")


def changes(
    db: Db = None,
    site: SiteName = None,
    table: Annotated[str | None, typer.Option(metavar="NAME", help="One table, and its children.")] = None,
    field: Annotated[str | None, typer.Option(metavar="NAME", help="Only the changes of this field.")] = None,
    since: Annotated[
        str | None, typer.Option(metavar="RUN|DATE", help="After that run, or from that date. Default: the last run.")
    ] = None,
) -> None:
    """List what has changed, the largest changes first: as a table, or into a pipe as JSON Lines.

    Example: webharvest changes --site books --field price --since 2025-06-01
    """
    from webharvest.store import changes, queries, runs

    start = _moment(since)
    with open_database(db) as database, database.read() as connection:
        layouts = queries.chosen(connection, site, table)
        known = dict.fromkeys(column.name for layout in layouts for column in layout.table.columns)
        if field is not None and field not in known:
            raise HarvestError(f"No table has a field {field}. Their fields: {', '.join(known) or 'none'}.")
        chosen = {name: runs.since(connection, name, start) for name in {layout.site for layout in layouts}}
        found = partial(changes.changes, connection, layouts, chosen, None if field is None else [field], start)
        if sys.stdout.isatty():
            _show(list(found(limit=_SHOWN + 1)), len(chosen) > 1, any(len(ids) > 1 for ids in chosen.values()))
        else:
            emit(change.to_json() for change in found())


def _show(found: Sequence["Change"], name_sites: bool, name_runs: bool) -> None:
    from webharvest.cli.tables import show

    if not found:
        say("Nothing has changed.")
        return
    header = ["site"] * name_sites + ["run"] * name_runs + ["record", "change", "old", "new", "%"]
    lines = [
        [change.site] * name_sites
        + [str(change.run)] * name_runs
        + [change.record, change.field or change.kind, *change.texts(40), change.percent_text]
        for change in found[:_SHOWN]
    ]
    show(header, lines, f"These are the first {_SHOWN:,}. A pipe gets all." if found[_SHOWN:] else "", stderr=False)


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
    import tomli_w

    from webharvest.run.versions import Versions

    with open_database(db) as database:
        versions = Versions.of(database, site)
        if rollback is not None:
            say(f"Version {versions.restore(rollback).number} is a copy of version {rollback}, and is now in use.")
        elif save or version is not None:
            with replacing(save) as stream:
                stream.write(versions.get(version).text.encode())
            if save:
                line = tomli_w.dumps({"rules": str(save.resolve())}).strip()
                say(f"To pin these rules, put this at the top of the site file: {line}")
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
    draft = path.with_name(f".{path.name}.partial")
    try:
        with draft.open("wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())  # some file systems tell only now that they are full
        draft.replace(path)
    except OSError as error:
        kept = " The earlier file is as it was." if path.exists() else ""
        raise HarvestError(f"{path} cannot be written: {error.strerror or error}.{kept}") from None
    finally:
        draft.unlink(missing_ok=True)


def _format_of(out: Path | None) -> Format:
    suffix = out.suffix.lower().lstrip(".") if out else ""
    if suffix in ("", "jl", "jsonlines", "ndjson"):
        return Format.JSONL
    if suffix not in list(Format):
        suffixes = ", ".join(f".{known}" for known in Format)
        raise HarvestError(f"No format has the suffix .{suffix}. End the file's name in {suffixes}, or give --format.")
    return Format(suffix)


def _moment(text: str | None) -> int | datetime | None:
    try:
        return None if not text else int(text[:18]) if text.isdecimal() else datetime.fromisoformat(text).astimezone()
    except (ValueError, OverflowError):
        raise HarvestError(f"--since takes a run's number or a date such as 2025-06-01, not {text!r}.") from None
