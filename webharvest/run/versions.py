"""The versions of a site's rules, for a user to look through and go back to."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Self

from webharvest.errors import HarvestError
from webharvest.run.session import sole_run
from webharvest.store import models, runs
from webharvest.store.database import Database
from webharvest.store.models import Model, Origin, Version


@dataclass(frozen=True)
class Versions:
    database: Database
    site: str

    @classmethod
    def of(cls, database: Database, site: str | None) -> Self:
        """A database of one site needs no name."""
        with database.read() as connection:
            sites = runs.sites(connection)
        if site not in sites and (site is not None or len(sites) != 1):
            raise HarvestError(f"Name one of the sites in {database.safe_url}: {', '.join(sites)}.")
        return cls(database, site or sites[0])

    @property
    def model(self) -> Model:
        with self.database.read() as connection:
            model = models.load(connection, self.site)
        if model is None or not model.versions:
            raise HarvestError(f"No rules have been learned for {self.site} yet.")
        return model

    def get(self, number: int | None) -> Version:
        """By default, the one in use."""
        versions = self.model.versions
        if number is not None and not 1 <= number <= len(versions):
            raise HarvestError(f"The rules of {self.site} have versions 1 to {len(versions)}, not {number}.")
        return versions[number - 1 if number else -1]

    def restore(self, number: int) -> Version:
        with sole_run(self.database, self.site):
            model, note = self.model, f"from version {number}"
            current = self.get(None)
            # It keeps the current teaching, or the next run would find that changed and learn anew.
            copy = Version(
                current.number + 1,
                Origin.RESTORED,
                note,
                None,
                datetime.now(UTC),
                current.teaching,
                self.get(number).text,
            )
            restored = replace(model, versions=(*model.versions, copy), revision=model.revision + 1)
            self.database.transact(lambda connection: models.save(connection, self.site, restored))
        return copy
