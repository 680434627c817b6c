"""Puts the sites that are due on scrapyd's queue."""

import logging
import uuid
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from scrapyd.interfaces import IEggStorage, IPoller, ISpiderScheduler
from scrapyd.webservice import spider_list
from twisted.application.service import IServiceCollection
from tzlocal import get_localzone

from webharvest.deploy.timetable import Entry, egg_entries, folder_entries
from webharvest.errors import HarvestError
from webharvest.sitefile import site_names

logger = logging.getLogger(__name__)

FOLDER_PROJECT = "default"


class Schedules:
    """Reads the site files at every tick, so that an edit or a deploy needs no restart."""

    def __init__(self, scrapyd: Any) -> None:
        self._eggs = scrapyd.getComponent(IEggStorage)
        self._poller = scrapyd.getComponent(IPoller)
        self._scheduler = scrapyd.getComponent(ISpiderScheduler)
        self._launcher = scrapyd.getComponent(IServiceCollection).getServiceNamed("launcher")
        self._checked = datetime.now(get_localzone())
        self._names: list[str] = []
        self._reported: set[str] = set()

    def tick(self) -> None:
        try:
            self._queue_due()
        except Exception:  # the timer would stop for good
            logger.exception("The schedules could not be checked")

    def _queue_due(self) -> None:
        if (names := site_names()) != self._names:
            self._names = names
            spider_list.delete(FOLDER_PROJECT)
        now = datetime.now(self._checked.tzinfo)
        for project, entry in sorted(self._timetable(now).values(), key=lambda pair: pair[1].key):  # whole first
            if not entry.is_due(self._checked, now):
                continue
            if entry.site in self._busy():
                logger.warning("%s is due, but its last run has not ended: skipping this one", entry.site)
            else:
                self._scheduler.schedule(project, entry.site, _job=uuid.uuid4().hex, settings=entry.settings)
        self._checked = now

    def _timetable(self, now: datetime) -> dict[tuple[str, str], tuple[str, Entry]]:
        """By site, so that a site that is both in the folder and deployed runs once, as deployed."""
        timetable = {}
        reported = set()
        for project, entry in self._entries():
            reported.add(str(entry))
            if isinstance(entry, Entry):
                timetable[entry.site, entry.key] = project, entry
            if str(entry) in self._reported:
                continue
            if isinstance(entry, Entry):
                logger.info("%s runs at %r, next on %s", entry.site, entry.schedule, entry.next_after(now))
            else:
                logger.error("%s", entry)
        self._reported = reported
        return timetable

    def _entries(self) -> Iterator[tuple[str, Entry | HarvestError]]:
        deployed = self._eggs.list_projects()
        if FOLDER_PROJECT not in deployed:
            yield from ((FOLDER_PROJECT, entry) for entry in folder_entries())
        for project in deployed:
            _, egg = self._eggs.get(project)
            if egg:
                with egg:
                    yield from ((project, entry) for entry in egg_entries(egg))

    def _busy(self) -> set[str]:
        waiting = {job["name"] for queue in self._poller.queues.values() for job in queue.list()}
        return waiting | {process.spider for process in self._launcher.processes.values()}
