"""What happens in a run that its user should know of. The summary, and with it the report, is made from these."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, TypeAlias


@dataclass(frozen=True)
class Advised:
    text: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Repaired:
    version: int
    table: str
    template: str
    fields: Sequence[str]

    def __str__(self) -> str:
        what = f"{', '.join(self.fields)} of {self.table} on template {self.template}"
        return f"The site has changed. Version {self.version} of the rules repairs {what}."


@dataclass(frozen=True)
class RuleBroke:
    """Some pages were refused, since the rules misread them and could not be repaired."""

    table: str
    templates: Sequence[str]
    fields: Sequence[str]
    symptom: str
    page: str
    is_pinned: bool
    is_grave: bool
    """It is more than a few odd pages, so the run fails."""

    def __str__(self) -> str:
        remedy = "Edit the pinned rules" if self.is_pinned else "Teach it again with an example"
        what = f"{', '.join(self.fields)} broke{'' if self.is_grave else ' on a few pages'}: {self.symptom}"
        return f"In {self.table}, {what}. {remedy}, from a page such as {self.page}. Its stored values are kept."


@dataclass(frozen=True)
class Failed:
    text: str

    def __str__(self) -> str:
        return self.text


Event: TypeAlias = Advised | Repaired | RuleBroke | Failed

_KINDS = {kind.__name__: kind for kind in (Advised, Repaired, RuleBroke, Failed)}


def is_error(event: Event) -> bool:
    return isinstance(event, Failed) or (isinstance(event, RuleBroke) and event.is_grave)


def to_json(event: Event) -> dict[str, Any]:
    return {"event": type(event).__name__, **asdict(event)}


def from_json(stored: Mapping[str, Any]) -> Event:
    details = dict(stored)
    event: Event = _KINDS[details.pop("event")](**details)
    return event
