"""What a user's clicks do to the keys of a site file. They only write examples: the learner does the rest."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from webharvest.document.page import Element
from webharvest.errors import HarvestError
from webharvest.learning.annotators.examples import as_typed
from webharvest.rows import child_table
from webharvest.rules.apply import worded
from webharvest.rules.extraction import Match

Fields: TypeAlias = dict[str, Any]


@dataclass(frozen=True)
class Pick:
    field: str
    value: str
    """Empty if the record has none."""
    how: str
    """`value`; `item` of a list of values; `record`, which the rules do not find yet; or `confirm` what they read."""
    element: Element | None


@dataclass(frozen=True)
class TableEditor:
    keys: dict[str, Any]
    default_table: str
    table: str
    child: str = ""

    @property
    def name(self) -> str:
        return child_table(self.table, self.child) if self.child else self.table

    @property
    def columns(self) -> list[str]:
        names = (name for fields in self._records() for name, value in fields.items() if not _is_children(value))
        return list(dict.fromkeys(names))

    @property
    def children(self) -> list[str]:
        names = (name for fields in self._records() for name, value in fields.items() if _is_children(value))
        return list(dict.fromkeys(names))

    def pick(self, pick: Pick, page: str, spellings: Sequence[str], found: Sequence[Match]) -> None:
        """`spellings` are those by which examples name the page, and `found` is what the table's rules read there."""
        known = [entry["fields"] for entry in self._entries() if entry.get("page") in spellings]
        is_new = pick.how == "record"
        fields, match = _example_of(pick, known, found, is_new and not self.child)
        if not any(fields is each for each in known):
            self.keys.setdefault("examples", []).append({"page": page, "table": self.table, "fields": fields})
        if self.child:
            siblings = fields[self.child] = fields.get(self.child) or []
            fields, match = _example_of(pick, siblings, match.children.get(self.child, ()) if match else (), is_new)
            siblings += [] if any(fields is each for each in siblings) else [fields]
        if pick.how == "confirm" and match:
            fields[pick.field] = _values(match).get(pick.field, "")
        elif pick.how == "item":
            given = fields.get(pick.field) or []
            fields[pick.field] = list(dict.fromkeys([*(given if isinstance(given, list) else [given]), pick.value]))
        else:
            fields[pick.field] = pick.value

    def rename(self, old: str, new: str) -> None:
        if new != old and new in (*self.columns, *self.children):
            raise HarvestError(f"{self.name} has a column {new} already.")
        for fields in (*self._records(), self._section().get("types", {})):
            _refill(fields, {new if name == old else name: value for name, value in fields.items()})
        if old in self._key():
            self._section()["key"] = [new if name == old else name for name in self._key()]
        for alert in self.keys.get("alerts", ()):
            if alert.get("field") == old and alert.get("table", self.name) == self.name:
                alert["field"] = new

    def retype(self, field: str, type: str) -> None:
        if type:
            self.keys.setdefault("tables", {}).setdefault(self.name, {}).setdefault("types", {})[field] = type
        else:
            self._section().get("types", {}).pop(field, None)

    def complete_first(self, found_on: Callable[[str], Sequence[Match]]) -> None:
        """Give the first example every column, as the rules read it there: it is that example which orders them."""
        first = next(iter(self._entries()), {})
        if not self.child and "page" in first and (found := found_on(first["page"])):
            match = max(found, key=lambda each: _agreement(first["fields"], each))
            for field in match.rule.fields:
                if field.name in self.columns:
                    first["fields"].setdefault(field.name, _values(match).get(field.name, ""))

    def move(self, field: str, step: int) -> None:
        order = self.columns
        if field in order:
            place = max(order.index(field) + step, 0)
            order.remove(field)
            order.insert(place, field)
        for fields in self._records():
            _refill(fields, {name: fields[name] for name in (*order, *fields) if name in fields})

    def remove(self, field: str) -> None:
        for fields in (*self._records(), self._section().get("types", {})):
            fields.pop(field, None)
        if field in self._key():  # the rest of a key would make one row of several
            del self._section()["key"]
        self._prune()

    def remove_table(self) -> None:
        for field in self.columns:
            self.remove(field)

    def rename_table(self, new: str) -> None:
        sections = self.keys.get("tables", {})
        if self.child:
            replace(self, child="").rename(self.child, new)
            renamed = {self.name: child_table(self.table, new)}
        else:
            renamed = {child_table(self.table, child): child_table(new, child) for child in self.children}
            renamed[self.table] = new
        _refill(sections, {renamed.get(name, name): section for name, section in sections.items()})
        for entry in (
            *(() if self.child else self._entries()),
            *(each for each in self.keys.get("alerts", ()) if each.get("table") in renamed),
        ):
            entry["table"] = renamed[entry.get("table", self.table)]

    def _entries(self) -> list[dict[str, Any]]:
        entries = (*self.keys.get("examples", ()), *self.keys.get("features", ()))
        return [entry for entry in entries if entry.get("table", self.default_table) == self.table]

    def _records(self) -> list[Fields]:
        own = [entry["fields"] for entry in self._entries()]
        return [child for fields in own for child in fields.get(self.child) or ()] if self.child else own

    def _section(self) -> dict[str, Any]:
        section: dict[str, Any] = self.keys.get("tables", {}).get(self.name, {})
        return section

    def _key(self) -> list[str]:
        key = self._section().get("key", [])
        return [key] if isinstance(key, str) else key

    def _prune(self) -> None:
        """Drop the examples that have nothing left to show, and the sections of tables that are no more."""
        names = [self.name, *(child_table(self.name, child) for child in self.children)]
        for entry in self._entries():
            fields = entry["fields"]
            if children := list(filter(_shows_a_value, fields.get(self.child, ()))):
                fields[self.child] = children
            else:
                fields.pop(self.child, None)
            if not _shows_a_value(fields):
                self.keys["examples" if "page" in entry else "features"].remove(entry)
        for name in () if self._records() else names:
            self.keys.get("tables", {}).pop(name, None)


def _example_of(
    pick: Pick, known: Sequence[Fields], found: Sequence[Match], is_new: bool
) -> tuple[Fields, Match | None]:
    """The example of the record that was clicked in. A new one has a value that tells which record it is."""
    if is_new or not found:
        return known[-1] if known and not is_new else {}, None
    around = () if pick.element is None else (pick.element, *pick.element.iterancestors())
    regions = {match.region: match for match in found}
    match = next((regions[element] for element in around if element in regions), found[0])
    for fields in known:
        if max(found, key=lambda each: _agreement(fields, each)) is match:
            return fields, match
    others = [(name, value) for name, value in _values(match).items() if name != pick.field]
    return dict(others[:1]), match


def _values(match: Match) -> Fields:
    texts = {field.name: worded(field, match.hits[field.name] or ()) for field in match.rule.fields}
    return {name: as_typed(text) if isinstance(text, str) else text for name, text in texts.items() if text}


def _agreement(fields: Mapping[str, Any], match: Match) -> int:
    read = _values(match)
    return sum(value in (read.get(name), match.row.get(name)) for name, value in fields.items())


def _is_children(value: object) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict) for item in value)


def _shows_a_value(fields: Fields) -> bool:
    return any(value not in ("", []) and not _is_children(value) for value in fields.values())


def _refill(table: dict[str, Any], items: Mapping[str, Any]) -> None:
    table.clear()
    table.update(items)
