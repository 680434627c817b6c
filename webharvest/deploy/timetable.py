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


@dataclass(frozen=True)
class Entry:
    site: str
    schedule: str
    key: str = "schedule"

    @property
    def settings(self) -> dict[str, str]:
        return {"WEBHARVEST_ONLY_NEW": "1"} if self.key == "schedule_new" else {}

    def is_due(self, since: datetime, now: datetime) -> bool:
        # By timestamps, since datetimes of one zone compare by the clock, which is set back each autumn.
        return since.timestamp() < self.next_after(since).timestamp() <= now.timestamp()

    def next_after(self, moment: datetime) -> datetime:
        try:
            return next(CronSim(self.schedule, moment))
        except (CronSimError, StopIteration) as error:
            cause = f" ({error})" if str(error) else ""
            hint = 'Write minute, hour, day, month and weekday, as in "0 3 * * *"'
            where = f"{self.site}.toml: {self.key}"
            raise HarvestError(f"{where}: {self.schedule!r} names no time{cause}. {hint}.") from None


def folder_entries() -> Iterator[Entry | HarvestError]:
    for name in site_names():
        yield from _entries(name, partial(lambda site: vars(load_site(site)), name))


def egg_entries(file: IO[bytes]) -> Iterator[Entry | HarvestError]:
    with zipfile.ZipFile(file) as egg:
        sites = sites_folder(egg)
        for path in sites.iterdir() if sites else ():
            if path.name.endswith(".toml") and not path.name.startswith("."):
                yield from _entries(path.stem, partial(read_toml, path))


def _entries(site: str, read: Callable[[], Mapping[str, object]]) -> Iterator[Entry | HarvestError]:
    """A mistake is passed on, not raised: it must not keep the other sites from running."""
    try:
        keys = read()
        for entry in (Entry(site, str(keys[key]), key) for key in ("schedule", "schedule_new") if keys.get(key)):
            entry.next_after(datetime.now())
            yield entry
    except HarvestError as error:
        yield error
