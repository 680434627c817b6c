"""From a database's URL, as a user types it, to an engine."""

import re
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from webharvest.errors import HarvestError, MissingExtra

_DRIVERS = {
    "sqlite": "sqlite",
    "postgres": "postgresql+psycopg",
    "postgresql": "postgresql+psycopg",
    "mysql": "mysql+pymysql",
    "mariadb": "mysql+pymysql",
}
_EXTRAS = {"postgresql": "postgres", "mysql": "mysql"}
_URL_FORMS = "Give a file's path, sqlite:///FILE, postgresql://USER@HOST/NAME or mysql://USER@HOST/NAME."
_PASSWORD = re.compile(r"(?<=://)([^:/]*:)(.*)(?=@)")
_OPTIONS = re.compile(r"\?\w+=.*")
# What is no URL is taken for a file's path, unless it looks like a URL that has gone wrong.
_CREDENTIALS = re.compile(r"(?:password|passwd|pwd)\s*=|..:.*@", re.IGNORECASE)
_SCHEME = re.compile(rf"\W*(?:{'|'.join(_DRIVERS)})(?:\+\w+)?(?::|\W.*@|\W//)", re.IGNORECASE)
_CONNECT_SECONDS = 10


def parse_url(text: str) -> sa.URL:
    """No message here repeats the text, since a password cannot be found in a URL that is malformed."""
    text, malformed = text.strip(), HarvestError(f"The database URL is malformed. {_URL_FORMS}")
    if "://" not in text:
        if not text or _CREDENTIALS.search(text) or _SCHEME.match(text):
            raise malformed
        return sa.URL.create("sqlite", database=text)
    try:
        text = _OPTIONS.sub(lambda match: match[0].replace("@", "%40"), text)
        url = sa.make_url(_PASSWORD.sub(lambda match: match[1] + match[2].replace("@", "%40"), text))
    except (sa.exc.ArgumentError, ValueError):
        raise malformed from None
    if _has_stray_secret(url):
        raise malformed
    backend = url.get_backend_name().lower()
    if backend not in _DRIVERS:
        raise HarvestError(f"Databases of the kind {backend} are not supported. {_URL_FORMS}")
    if backend == "sqlite" and url.host:
        raise HarvestError(f"A SQLite URL has three slashes before the file's path, as in sqlite:///{url.host}.")
    if backend in ("mysql", "mariadb") and not url.database:
        raise HarvestError(f"The database URL names no database. {_URL_FORMS}")
    return url.set(drivername=_DRIVERS[backend])


def _has_stray_secret(url: sa.URL) -> bool:
    """Whether a slip may have put the password in a part that messages show, ours or the server's."""
    if url.get_backend_name().lower() == "sqlite":
        return bool(url.username or _CREDENTIALS.search(url.database or ""))
    user = "" if url.password else url.username
    return bool(re.search(r"[@;&=,\s]", f"{user or ''}{url.host or ''}") or re.search("[@:;&=]", url.database or ""))


def without_secrets(url: sa.URL) -> str:
    """Options are left out too: a password may stand among them."""
    if url.get_backend_name() == "sqlite":
        return f"sqlite:///{url.database or ''}"
    return url.set(drivername=url.get_backend_name(), query={}).render_as_string(hide_password=True)


def file_of(url: sa.URL) -> Path | None:
    if url.get_backend_name() != "sqlite" or not url.database or url.database == ":memory:":
        return None
    return Path(url.database).expanduser().resolve()


def create_engine(url: sa.URL, lock_seconds: float) -> sa.Engine:
    """An engine whose statements fail when they have waited `lock_seconds` for a lock."""
    backend = url.get_backend_name()
    try:
        engine, setup = {"sqlite": _sqlite, "postgresql": _postgresql, "mysql": _mysql}[backend](url, lock_seconds)
    except ImportError as error:
        if url.get_driver_name() in ("psycopg", "pymysql"):
            raise MissingExtra(f"The database {without_secrets(url)}", _EXTRAS[backend]) from None
        raise HarvestError(f"The driver for {without_secrets(url)} is missing ({error}).") from None

    @sa.event.listens_for(engine, "connect")
    def set_up(connection: Any, _: object) -> None:
        for statement in setup.split("; "):
            connection.cursor().execute(statement)
        connection.commit()

    return engine


def _sqlite(url: sa.URL, lock_seconds: float) -> tuple[sa.Engine, str]:
    file = file_of(url)
    engine = sa.create_engine(
        url.set(database=str(file or ":memory:"), query={}),
        # The driver would begin its transactions late, and none for a change of schema. `Database` begins them.
        connect_args={"isolation_level": None, "timeout": lock_seconds, "check_same_thread": False},
        # A connection's cache is void once another has written, so the last one used is used again.
        **({"poolclass": sa.QueuePool, "pool_use_lifo": True} if file else {"poolclass": sa.StaticPool}),
        hide_parameters=True,
    )
    # Keys are digests, so each batch touches pages all over the indexes: cache 16 MB, and checkpoint every 40 MB.
    return engine, "PRAGMA synchronous = NORMAL; PRAGMA cache_size = -16000; PRAGMA wal_autocheckpoint = 10000"


def _postgresql(url: sa.URL, lock_seconds: float) -> tuple[sa.Engine, str]:
    # A prepared statement fails once another connection has changed the type of one of its columns.
    engine = _server_engine(url, {"client_encoding": "utf8", "tcp_user_timeout": "60000"}, prepare_threshold=None)
    # A table that a crawl is filling has no statistics yet, and the planner would scan all of it for each batch.
    plans = "SET enable_seqscan = off; SET jit = off"
    # The locks of a machine that has lost its power or its network are freed in a minute, not in two hours.
    probes = "SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3"
    # A connection that holds a site's lock idles while the crawl goes on. Servers before version 14 lack the setting.
    idle = "SELECT set_config(name, '0', false) FROM pg_settings WHERE name = 'idle_session_timeout'"
    return engine, f"SET lock_timeout = {max(1, round(lock_seconds * 1000))}; {plans}; {probes}; {idle}"


def _mysql(url: sa.URL, lock_seconds: float) -> tuple[sa.Engine, str]:
    seconds = max(1, round(lock_seconds))
    # A connection that holds a site's lock idles for as long as the crawl takes: up to 24 days, the most allowed.
    setup = f"SET innodb_lock_wait_timeout = {seconds}, lock_wait_timeout = {seconds}, wait_timeout = 2147483"
    return _server_engine(url.update_query_dict({"charset": "utf8mb4"}), {}), setup


def _server_engine(url: sa.URL, defaults: dict[str, str], **connect_args: object) -> sa.Engine:
    return sa.create_engine(
        url.set(query={"connect_timeout": str(_CONNECT_SECONDS), **defaults, **url.query}),
        connect_args=connect_args,
        isolation_level="READ COMMITTED",  # a writer that waited for a lock must see what its holder wrote
        pool_pre_ping=True,
        hide_parameters=True,
    )


def absolute(url: str) -> str:
    """The same database from any folder."""
    parsed = parse_url(url)
    file = file_of(parsed)
    return parsed.set(database=str(file)).render_as_string() if file else url
