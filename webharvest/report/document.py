"""Puts the findings into HTML. The page has no script, and its policy lets it load nothing."""

import base64
import hashlib
from datetime import UTC, datetime, timedelta
from importlib.resources import files
from urllib.parse import unquote, urlsplit

import jinja2
from markupsafe import Markup

from webharvest.changes import words
from webharvest.errors import HarvestError
from webharvest.redaction import redacted
from webharvest.report.findings import Findings
from webharvest.report.health import Health
from webharvest.report.plots import Plot
from webharvest.store import runs
from webharvest.store.database import Database
from webharvest.urls import is_web

_LONGEST_LINK = 2083


def render(database: Database, site: str | None = None, name_database: bool = True) -> str:
    """The report on one site, or on all: the least healthy first.

    With `name_database`, the commands that it suggests have a `--db` option.
    """
    with database.read() as connection:
        known = runs.sites(connection)
        if site is not None and site not in known:
            raise HarvestError(f"There is no run of {site} in {database.safe_url}. Its sites: {', '.join(known)}.")
        found = [Findings.of(connection, name) for name in ([site] if site else known)]
    named = database.safe_url if name_database else None
    sites = sorted(((each, Health.of(each, named)) for each in found if each), key=lambda pair: -pair[1].level)
    if not sites:
        raise HarvestError(f"The database {database.safe_url} holds no run yet. Run a crawl first.")
    style = (files(__package__) / "markup" / "report.css").read_text("utf-8")
    page = environment().get_template("report.html")
    html = page.render(
        sites=sites,
        database=database.safe_url,
        now=datetime.now(UTC),
        style=Markup(style),
        style_digest=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
    )
    return redacted(html)


def environment() -> jinja2.Environment:
    shared = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "markup"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    shared.filters |= {
        "clip": _clip,
        "count": _count,
        "duration": _duration,
        "moment": "{:%Y-%m-%d %H:%M} UTC".format,
        "number": "{:,}".format,
        "percent": _percent,
        "place": _place,
        "plot": Plot.of,
        "series": lambda items, name: [None if item is None else getattr(item, name) for item in items],
        "words": words,
    }
    shared.tests["linkable"] = lambda url: is_web(url) and len(url) <= _LONGEST_LINK
    return shared


def _clip(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length].rstrip()}…"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _duration(time: timedelta) -> str:
    minutes, seconds = divmod(max(round(time.total_seconds()), 1), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min {seconds} s" if minutes else f"{seconds} s"


def _percent(share: float) -> str:
    """Only none is 0%, and only all is 100%."""
    return f"{min(max(share, 0.01), 0.99) if 0 < share < 1 else share:.0%}"


def _place(page: str) -> str:
    """A page as people know it within its site: by its path, or by its file's name."""
    parts = urlsplit(page)
    if parts.scheme == "file":
        return unquote(parts.path.rpartition("/")[2])
    path = parts._replace(scheme="", netloc="").geturl()
    return path if "\ufffd" in (readable := unquote(path)) else readable
