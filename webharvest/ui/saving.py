"""Changes a site file and leaves the rest of it, comments included, as its author wrote it."""

import re
import threading
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT

from webharvest.cli.stored import replacing
from webharvest.errors import HarvestError
from webharvest.sitefile import site_from
from webharvest.textfile import read_text, read_toml

_INTRODUCED = re.compile(r"((?:^#.*\n)+)(\[.*\n)", re.MULTILINE)
_writing = threading.Lock()


def save(path: Path, changes: Mapping[str, Any]) -> None:
    """A key whose value is empty is removed. Nothing is written unless the result is a sound site file."""
    with _writing:
        before = read_toml(path) if path.exists() else {}
        keys = {key: value for key, value in {**before, **changes}.items() if value or key not in changes}
        site_from(path.stem, keys, path)
        try:
            document = tomlkit.parse(written := read_text(path) if path.exists() else "")
            _update(document, keys)
            text = _with_introductions(tomlkit.dumps(document), written)
            is_faithful = tomllib.loads(text) == keys
        except (TOMLKitError, tomllib.TOMLDecodeError):
            is_faithful = False
        if not is_faithful:
            raise HarvestError(f"{path} is laid out in a way that the app cannot keep, so it was not changed.")
        path.parent.mkdir(parents=True, exist_ok=True)
        mode = path.stat().st_mode if path.exists() else None
        with replacing(path) as stream:
            stream.write(text.encode())
        if mode is not None:
            path.chmod(mode)


def _with_introductions(text: str, earlier: str) -> str:
    """tomlkit takes the comment above a section for the end of the one before, and moves or deletes it with that."""
    for comment, header in _INTRODUCED.findall(earlier):
        if comment + header not in text and text.count(f"\n{header}") == 1:
            text = text.replace(f"\n{comment}", "\n", 1).replace(f"\n{header}", f"\n{comment}{header}")
    return text


def _update(table: Any, keys: Mapping[str, Any], ordered: bool = False) -> None:
    """An item that is moved or renamed takes its comment along."""
    moves = ordered and list(table) != list(keys)[: len(table)]
    taken = {key: table[key] for key in list(table) if moves or key not in keys}
    for key in taken:
        del table[key]
    for key, value in keys.items():
        if key not in table:
            renamed = (item for old, item in taken.items() if ordered and old not in keys and item == value)
            table[key] = taken[key] if key in taken else next(renamed, _item(value, ordered))
        if isinstance(value, dict) and isinstance(table[key], dict):
            _update(table[key], value, key == "fields")
        elif isinstance(table[key], AoT):
            _update_sections(table[key], value)
        elif table[key] != value:
            table[key] = _item(value, ordered)


def _update_sections(sections: AoT, entries: list[dict[str, Any]]) -> None:
    def subject(entry: Mapping[str, Any]) -> object:
        return entry.get("page"), entry.get("to"), entry.get("record")

    for index, entry in enumerate(entries):
        while len(sections) > len(entries) and subject(sections[index]) != subject(entry):
            del sections[index]
        if index < len(sections):
            _update(sections[index], entry)
        else:
            sections.append(entry)
    del sections[len(entries) :]


def _item(value: Any, is_field: bool) -> Any:
    """Children are written on their field's line, as the manual has them."""
    if not (is_field and isinstance(value, list)):
        return value
    array = tomlkit.array()
    array.extend(value)
    return array
