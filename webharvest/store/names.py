"""SQL names for tables and fields that may be called anything."""

import unicodedata
from collections.abc import Iterable
from itertools import chain, count

import regex

_MAX_BYTES = 58  # PostgreSQL cuts names at 63, and a number may follow
_UNFIT = regex.compile(r"(?:[^\pL\pM\pN_]|[\U00010000-\U0010ffff])+")  # MySQL takes no name beyond the basic plane
_ACCENT = regex.compile(r"[\u0300-\u036f]")  # not the marks that are letters in Hindi, Thai or Japanese
_RESERVED_TABLES = ("webharvest_", "sqlite_", "pg_")
_RESERVED_COLUMNS = ("tableoid", "xmin", "xmax", "cmin", "cmax", "ctid", "db_row_id", "db_trx_id", "db_roll_ptr")


def table_name(name: str, taken: Iterable[str]) -> str:
    wanted = _plain(name) or "records"
    return _free(f"site_{wanted}" if wanted.startswith(_RESERVED_TABLES) else wanted, taken)


def column_name(name: str, taken: Iterable[str]) -> str:
    return _free(_plain(name) or "field", chain(taken, _RESERVED_COLUMNS))


def folded(name: str) -> str:
    """Equal for any two names that one of the databases might take for the same."""
    return _ACCENT.sub("", unicodedata.normalize("NFKD", name.casefold()))


def _plain(name: str) -> str:
    """In lower case, which is how PostgreSQL reads a name that is typed without quotes."""
    return _UNFIT.sub("_", unicodedata.normalize("NFC", name).lower()).strip("_")


def _free(wanted: str, taken: Iterable[str]) -> str:
    stem = wanted.encode()[:_MAX_BYTES].decode(errors="ignore")
    used = set(map(folded, taken))
    names = chain([stem], (f"{stem}_{number}" for number in count(2)))
    return next(name for name in names if folded(name) not in used)
