"""What the app works on: the site files of the folder that it runs in, their databases, crawls and drafts."""

import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import sqlalchemy as sa

from webharvest import DEFAULT_DATABASE
from webharvest.cli.crawls import project_settings
from webharvest.deploy.project import ensure_scrapy_cfg
from webharvest.errors import HarvestError
from webharvest.run.session import run_under_way
from webharvest.sitefile import Site, load_site, site_names
from webharvest.sitefile.catalog import user_folder
from webharvest.store import runs
from webharvest.store.database import Database, NoHarvest
from webharvest.store.ledger import Ledger, State
from webharvest.ui.draft import Draft
from webharvest.ui.processes import CrawlProcess

_FILE_NAME = re.compile(r"\w[\w .-]{0,59}")
_DRAFTS = 8
_STATES = (State.DONE, State.HELD, State.QUEUED)


class Project:
    def __init__(self, database: str | None) -> None:
        self.folder = user_folder()
        self.crawls: dict[str, CrawlProcess] = {}
        self.drafts: dict[str, Draft] = {}
        self._given = database or os.environ.get("WEBHARVEST_DB")
        self._default: str = self._given or project_settings()["WEBHARVEST_DB"] or DEFAULT_DATABASE
        self._lock = threading.Lock()

    def names(self) -> list[str]:
        """The sites that have a file here or a run in the database."""
        stored = []
        with suppress(NoHarvest), self.reading() as connection:
            stored = runs.sites(connection)
        return sorted({*stored, *filter(self.has_file, site_names())})

    def has_file(self, name: str) -> bool:
        return name in site_names() and (self.folder / f"{name}.toml").is_file()

    def site(self, name: str) -> Site | None:
        return load_site(name) if self.has_file(name) else None

    def file_of(self, name: str) -> Path:
        if not self.has_file(name):
            raise HarvestError(f"{name} has no site file in {self.folder}.")
        return self.folder / f"{name}.toml"

    def _new_file(self, name: str) -> Path:
        if not _FILE_NAME.fullmatch(name):
            raise HarvestError("A site's name has up to 60 letters, digits, dots and dashes, as in my-shop.")
        if name in site_names():
            raise HarvestError(f"There is a site named {name} already. Choose another name.")
        return self.folder / f"{name}.toml"

    def save(self, draft: Draft, name: str) -> None:
        draft.save(draft.path or self._new_file(name))
        ensure_scrapy_cfg()

    @contextmanager
    def database(self, name: str = "") -> Iterator[Database]:
        """The one that a crawl of this site writes to."""
        site = None if self._given else self.site(name)
        own = site.settings["WEBHARVEST_DB"] if site and "WEBHARVEST_DB" in site.written_settings else None
        with Database(own or self._default, create=False) as database:
            yield database

    @contextmanager
    def reading(self, name: str = "") -> Iterator[sa.Connection]:
        with self.database(name) as database, database.read() as connection:
            yield connection

    def progress(self, name: str) -> str:
        """Of the site's crawl, whoever started it. Empty if there is none."""
        is_starting = name in self.crawls and self.crawls[name].is_running
        with suppress(HarvestError), self.database(name) as database:
            if run := run_under_way(database, name):
                with database.read() as connection:
                    if runs.is_asked_to_stop(connection, run.id):
                        return "Stopping, and storing what it has…"
                    done, held, queued = (Ledger(name).count(connection, run.id, state) for state in _STATES)
                return f"Pages: {done + held:,} fetched, {queued:,} waiting"
        return "Crawling…" if is_starting else ""

    def stop(self, name: str) -> None:
        with suppress(NoHarvest), self.database(name) as database:
            if run := run_under_way(database, name):
                database.transact(lambda connection: runs.ask_to_stop(connection, run.id))
                return
        if name in self.crawls:
            self.crawls[name].cancel()

    def start(self, name: str) -> None:
        self.file_of(name)
        with self._lock:
            if not self.progress(name):
                self.crawls[name] = CrawlProcess(name, self._given)

    def keep(self, draft: Draft) -> None:
        """A draft holds its pages in memory and has a crawler, so only the latest few stay."""
        with self._lock:
            self.drafts[draft.key] = draft
            for key in list(self.drafts)[:-_DRAFTS]:
                self.drafts.pop(key).close()
