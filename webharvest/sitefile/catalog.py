"""Where site files are found: those bundled with the package, and over them the user's own."""

import os
from collections.abc import Iterator
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

from webharvest.errors import HarvestError
from webharvest.sitefile.reading import site_from
from webharvest.sitefile.site import Site
from webharvest.textfile import read_toml


def site_names() -> list[str]:
    return sorted({name for name, _ in _site_files()})


def load_site(name: str) -> Site:
    paths = [path for found, path in _site_files() if found == name]
    if not paths:
        hint = f"{near_miss(name)} The sites are: {', '.join(site_names())}."
        raise HarvestError(f"There is no site file {user_folder() / name}.toml.{hint}")
    keys: dict[str, Any] = {}
    for path in paths:
        keys = _merged(keys, read_toml(path))
    return site_from(name, keys, Path(str(paths[-1])))


def near_miss(name: str) -> str:
    """A sentence on a file that was likely meant as this site's, as when Notepad has added `.txt`."""
    folder = user_folder()
    for path in sorted(folder.iterdir()) if folder.is_dir() else ():
        if path.is_file() and path.name.lower().partition(".")[0] == name.lower():
            return f" There is {path.name}: rename it to {name}.toml."
    return ""


def users_site(name: str) -> Site:
    """For a spider that the user wrote, to which a bundled file of the same name does not apply."""
    path = user_folder() / f"{name}.toml"
    return site_from(name, read_toml(path), path) if path.is_file() else site_from(name, {})


def _site_files() -> Iterator[tuple[str, Traversable]]:
    for folder in (files("webharvest") / "settings" / "sites", user_folder()):
        for path in folder.iterdir() if folder.is_dir() else ():
            if path.name.endswith(".toml") and not path.name.startswith("."):
                yield path.name.removesuffix(".toml"), path


def user_folder() -> Path:
    if chosen := os.environ.get("WEBHARVEST_SITES"):
        return Path(chosen)
    here = Path.cwd()
    project = next((folder for folder in (here, *here.parents) if (folder / "scrapy.cfg").is_file()), here)
    return sites_of(project)


def sites_of(project: Path) -> Path:
    settings = project / "settings"
    # Where it may make no symbolic link, as on Windows, git writes a file with the link's target.
    if settings.is_file() and os.path.isdir(target := project / settings.read_text("utf-8", "replace")):  # noqa: PTH112
        settings = target
    return settings / "sites"


def _merged(under: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    both = {key for key in over if isinstance(under.get(key), dict) and isinstance(over[key], dict)}
    return under | over | {key: _merged(under[key], over[key]) for key in both}
