"""From a file to a Site, with errors that name the file and the key."""

from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from webharvest.errors import HarvestError
from webharvest.sitefile.alerts import AlertEntry
from webharvest.sitefile.site import ExampleEntry, FeaturesEntry, Login, Render, Search, Site, TableEntry
from webharvest.textfile import read_toml

_FROM_THE_FILE_NAME = ("name", "path")
_KEYS = [
    field.alias or key
    for section in (Site, ExampleEntry, FeaturesEntry, TableEntry, Render, Login, Search)
    for key, field in section.model_fields.items()
    if key not in _FROM_THE_FILE_NAME
]
_PLAIN_WORDS = {
    "missing": "this key is required",
    "tuple_type": "this must be a list; a repeated section has double brackets, as in [[examples]]",
    "model_type": "this must be a table of keys and values",
    "dict_type": "this must be a table of keys and values",
    "too_short": "name at least one field",
}


def read_site(path: Path) -> Site:
    return site_from(path.stem, read_toml(path), path)


def read_teaching(path: Path) -> Site:
    """A site file, or a file with nothing but its examples or features."""
    keys = read_toml(path)
    if not keys:
        raise HarvestError(f"{path}: the file is empty; it should hold [[examples]]")
    return site_from(path.stem if "start_urls" in keys else "records", keys, path)


def site_from(name: str, keys: Mapping[str, Any], path: Path | None = None) -> Site:
    origin = path or name
    for key in _FROM_THE_FILE_NAME:
        if key in keys:
            raise HarvestError(f"{origin}: {key}: unknown key; a site is named after its file")
    for key in keys.get("settings", ()):
        if key in _KEYS:
            raise HarvestError(f"{origin}: settings.{key}: move this key above the first [section]")
    if isinstance(search := keys.get("search"), dict) and "://" in str(search.get("url")):
        keys = {"start_urls": ["/".join(search["url"].partition("?")[0].split("/")[:3])], **keys}
    try:
        return Site.model_validate({**keys, "name": name, "path": path})
    except ValidationError as error:
        raise HarvestError("\n".join(f"{origin}: {_describe(fault)}" for fault in error.errors())) from None


def _describe(fault: ErrorDetails) -> str:
    key = "".join(f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in fault["loc"] if step != "[key]")
    if fault["type"] == "extra_forbidden":
        message = f"unknown key{_suggestion(str(fault['loc'][-1]), key.startswith('.alerts'))}"
    else:
        message = _PLAIN_WORDS.get(fault["type"], fault["msg"].removeprefix("Value error, "))
    return f"{key[1:]}: {message}" if key else message


def _suggestion(key: str, is_in_alert: bool) -> str:
    if is_in_alert and key not in _KEYS:
        return f"; an alert has {', '.join(AlertEntry.model_fields)}"
    if key in _KEYS:
        return " in this section; a key of the whole site goes above the first [section]"
    if key.isupper():
        return "; Scrapy's settings go under [settings]"
    return "".join(f"; did you mean {match}?" for match in get_close_matches(key.lower(), _KEYS, n=1))
