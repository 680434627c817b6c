"""The versions of the product's own tables. A file in versions/ is named for its revision: 0001_rows.py."""

import tempfile
from importlib import resources
from importlib.resources.abc import Traversable
from pathlib import Path

import sqlalchemy as sa

from webharvest.errors import HarvestError

VERSION = sa.Table("webharvest_version", sa.MetaData(), sa.Column("version_num", sa.String(32), primary_key=True))
"""Alembic's table under a name of our own, since the database may belong to a project that uses Alembic too."""


def head() -> str:
    return max(_scripts())


def current(connection: sa.Connection) -> str | None:
    if not sa.inspect(connection).has_table(VERSION.name):
        return None
    revision: str | None = connection.scalar(sa.select(VERSION.c.version_num))
    if revision is not None and revision not in _scripts():
        raise HarvestError("The database was written by a newer webharvest. Upgrade webharvest to use it.")
    return revision


def upgrade(connection: sa.Connection, up_to: str = "head") -> None:
    """A new database is made by the same scripts that bring an old one up to date."""
    if current(connection) == head():  # another worker was first
        return
    from alembic import command, config  # slow to import, and most runs need no upgrade

    # Alembic reads real files, and the package may be a zipped egg.
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "env.py").write_bytes((resources.files(__name__) / "env.py").read_bytes())
        (folder / "versions").mkdir()
        for script in _scripts().values():
            (folder / "versions" / script.name).write_bytes(script.read_bytes())
        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", name.replace("%", "%%"))
        command.upgrade(settings, up_to)


def _scripts() -> dict[str, Traversable]:
    files = (resources.files(__name__) / "versions").iterdir()
    return {file.name[:4]: file for file in files if file.name[:4].isdigit() and file.name.endswith(".py")}
