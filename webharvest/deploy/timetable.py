"""When each site is due, by the `schedule` and `schedule_new` in its site file."""

import zipfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import IO

from cronsim import CronSim, CronSimError

from webharvest.crawling.engine.egg import sites_folder
from webharvest.errors import HarvestError
from webharvest.sitefile import load_site, site_names
from webharvest.textfile import read_toml

_SHORTHANDS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}


@dataclass(frozen=True)
class Schedule:
    site: str
    line: str
    key: str = "schedule"

    @property
    def settings(self) -> dict[str, str]:
        return {"WEBHARVEST_ONLY_NEW": "1"} if self.key == "schedule_new" else {}

    def is_due(self, since: datetime, now: datetime) -> bool:
        # By timestamps, since datetimes of one zone compare by the clock, which is set back each autumn.
        return since.timestamp() < self.next_after(since).timestamp() <= now.timestamp()

    def next_after(self, moment: datetime) -> datetime:
        try:
            return next(CronSim(_SHORTHANDS.get(self.line.strip().lower(), self.line), moment))
        except (CronSimError, StopIteration) as error:
            cause = f" ({error})" if str(error) else ""
            hint = 'Write minute, hour, day, month and weekday, as in "0 3 * * *", or @daily'
            where = f"{self.site}.toml: {self.key}"
            raise HarvestError(f"{where}: {self.line!r} names no time{cause}. {hint}.") from None


def folder_schedules() -> Iterator[Schedule | HarvestError]:
    for name in site_names():
        yield from _schedules(name, partial(lambda site: vars(load_site(site)), name))


def egg_schedules(file: IO[bytes]) -> Iterator[Schedule | HarvestError]:
    with zipfile.ZipFile(file) as egg:
        sites = sites_folder(egg)
        for path in sites.iterdir() if sites else ():
            if path.name.endswith(".toml") and not path.name.startswith("."):
                yield from _schedules(path.stem, partial(read_toml, path))


def _schedules(site: str, read: Callable[[], Mapping[str, object]]) -> Iterator[Schedule | HarvestError]:
    """A mistake is passed on, not raised: it must not keep the other sites from running."""
    try:
        keys = read()
        for schedule in (Schedule(site, str(keys[key]), key) for key in ("schedule", "schedule_new") if keys.get(key)):
            schedule.next_after(datetime.now())
            yield schedule
    except HarvestError as error:
        yield error
