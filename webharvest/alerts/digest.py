"""One message. Its text is plain, and stays so in a service that reads markup or mentions into it."""

import json
import re
from dataclasses import asdict, dataclass, field
from typing import Self
from urllib.parse import quote

from webharvest.changes import Change
from webharvest.redaction import printable, redacted
from webharvest.urls import is_web

_CHANGES = 25
_LONGEST_NOTE = 600
_LONGEST_LINK = 500
_LOOKALIKES = str.maketrans("<>@*`~|[]\\", "‹›＠∗ˋ∼∣［］∖")
_EMPHASIS = re.compile(r"(?<![^\W_])_|_(?![^\W_])")
_LEADS_MARKUP = re.compile(r"&(?=#?\w+;)|(?<!\w)[#/](?=\w)|^[#/+-]|:(?=//)")
_LINK = re.compile(r"(https?://\S*[^\s.,;:)])")


@dataclass
class Digest:
    site: str
    since: int
    """The run after which all this has happened."""
    failures: list[str] = field(default_factory=list)
    repairs: list[str] = field(default_factory=list)
    changes: list[str] = field(default_factory=list)
    """The first few, each in words and with its link."""
    count: int = 0

    def __bool__(self) -> bool:
        return bool(self.failures or self.repairs or self.count)

    def __add__(self, later: "Digest") -> "Digest":
        notes = (self.failures + later.failures, self.repairs + later.repairs, self.changes + later.changes)
        return Digest(self.site, self.since, *notes, self.count + later.count)

    def add(self, change: Change) -> None:
        self.count += 1
        if self.count <= _CHANGES:
            self.changes.append(f"{inert(str(change))}\n{_link(change.page)}".strip())

    @property
    def title(self) -> str:
        news = ["a run failed"] * bool(self.failures) + ["the rules were repaired"] * bool(self.repairs)
        news += [f"{self.count:,} change{'s' * (self.count > 1)}"] * bool(self.count)
        return f"{inert(self.site)}: {', '.join(news)}"

    def body(self, room: int) -> str:
        """With as many of the changes as a service has room for."""
        notes = list(map(_note, [*self.failures, *self.repairs]))
        for shown in range(len(self.changes), -1, -1):
            command = f"webharvest changes --site {inert(self.site)} --since {self.since}"
            rest = [f"And {self.count - shown:,} more: {command}"] * (shown < self.count)
            if len(text := "\n\n".join([*notes, *self.changes[:shown], *rest])) <= room:
                break
        return text[:room]

    def dumps(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False)

    @classmethod
    def loads(cls, text: str) -> Self:
        return cls(**json.loads(text))


def inert(text: str) -> str:
    """With lookalikes for the characters of HTML, Markdown, links, commands and mentions."""
    line = _EMPHASIS.sub("＿", " ".join(printable(text).split()).translate(_LOOKALIKES))
    return _LEADS_MARKUP.sub(lambda mark: chr(ord(mark[0]) + 0xFEE0), line)  # its full-width form


def _note(text: str) -> str:
    """One of the product's own messages, which may quote a page and link to it."""
    pieces = _LINK.split(redacted(text)[:_LONGEST_NOTE].replace("`", '"'))
    return " ".join(filter(None, (_link(piece) if n % 2 else inert(piece) for n, piece in enumerate(pieces))))


def _link(url: str) -> str:
    link = quote(redacted(url), safe="/:?&=#%+,;")
    return link if is_web(link) and len(link) <= _LONGEST_LINK else ""
