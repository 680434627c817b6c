"""Puts the sites that are due on scrapyd's queue."""

import logging
import uuid
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from dateutil.tz import tzlocal
from scrapyd.interfaces import IEggStorage, IPoller, ISpiderScheduler
from scrapyd.webservice import spider_list
from twisted.application.service import IServiceCollection

from webharvest.deploy.timetable import Schedule, egg_schedules, folder_schedules
from webharvest.errors import HarvestError
from webharvest.sitefile import site_names

logger = logging.getLogger(__name__)

FOLDER_PROJECT = "default"


class Dispatcher:
    """Reads the site files at every tick, so that an edit or a deploy needs no restart."""

    def __init__(self, scrapyd: Any) -> None:
        self._eggs = scrapyd.getComponent(IEggStorage)
        self._poller = scrapyd.getComponent(IPoller)
        self._scheduler = scrapyd.getComponent(ISpiderScheduler)
        self._launcher = scrapyd.getComponent(IServiceCollection).getServiceNamed("launcher")
        self._checked = datetime.now(tzlocal())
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
        for project, schedule in sorted(self._timetable(now).values(), key=lambda pair: pair[1].key):  # whole first
            if not schedule.is_due(self._checked, now):
                continue
            if schedule.site in self._busy():
                logger.warning("%s is due, but its last run has not ended: skipping this one", schedule.site)
            else:
                self._scheduler.schedule(project, schedule.site, _job=uuid.uuid4().hex, settings=schedule.settings)
        self._checked = now

    def _timetable(self, now: datetime) -> dict[tuple[str, str], tuple[str, Schedule]]:
        """By site, so that a site that is both in the folder and deployed runs once, as deployed."""
        timetable = {}
        reported = set()
        for project, schedule in self._schedules():
            reported.add(str(schedule))
            if isinstance(schedule, Schedule):
                timetable[schedule.site, schedule.key] = project, schedule
            if str(schedule) in self._reported:
                continue
            if isinstance(schedule, Schedule):
                logger.info("%s runs at %r, next on %s", schedule.site, schedule.line, schedule.next_after(now))
            else:
                logger.error("%s", schedule)
        self._reported = reported
        return timetable

    def _schedules(self) -> Iterator[tuple[str, Schedule | HarvestError]]:
        deployed = self._eggs.list_projects()
        if FOLDER_PROJECT not in deployed:
            yield from ((FOLDER_PROJECT, schedule) for schedule in folder_schedules())
        for project in deployed:
            _, egg = self._eggs.get(project)
            if egg:
                with egg:
                    yield from ((project, schedule) for schedule in egg_schedules(egg))

    def _busy(self) -> set[str]:
        waiting = {job["name"] for queue in self._poller.queues.values() for job in queue.list()}
        return waiting | {process.spider for process in self._launcher.processes.values()}
