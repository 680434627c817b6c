"""The list of sites, and each site's health, crawl, schedule and alerts."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from importlib.resources import files

import flask
from flask import request
from werkzeug import Response

from webharvest.deploy.timetable import Schedule
from webharvest.errors import HarvestError
from webharvest.redaction import VARIABLE
from webharvest.report.findings import Findings
from webharvest.report.health import Health
from webharvest.sitefile import Site
from webharvest.store import browsing, queries
from webharvest.store.database import NoHarvest
from webharvest.store.layout import Layout
from webharvest.textfile import read_toml
from webharvest.ui import saving
from webharvest.ui.views import project, render

routes = flask.Blueprint("sites", __name__)

_SCHEME = re.compile(r"\w+://")


@dataclass
class SiteStatus:
    """How a site is doing. One that cannot be read has an `error`, and keeps no other from showing."""

    name: str
    has_file: bool
    progress: str
    """Empty unless it is being crawled."""
    file: Site | None = None
    findings: Findings | None = None
    health: Health | None = None
    layouts: list[Layout] = field(default_factory=list)
    next_run: datetime | None = None
    error: str = ""


@routes.get("/")
def index() -> str:
    return render("sites.html", statuses=list(map(_status, project().names())), folder=project().folder)


@routes.get("/report.css")
def report_style() -> Response:
    return flask.Response((files("webharvest.report") / "markup" / "report.css").read_bytes(), mimetype="text/css")


@routes.get("/site")
def site() -> str:
    if (name := request.args["name"]) not in project().names():
        flask.abort(404, f"There is no site named {name}.")
    status = _status(name)
    targets = [_without_secret(alert.to) for alert in status.file.alerts] if status.file else []
    return render("site.html", status=status, targets=targets, broken_fields=list(_broken_fields(status)))


@routes.get("/site/progress")
def progress() -> dict[str, str]:
    return {"text": project().progress(request.args["name"])}


@routes.post("/site/start")
def start() -> Response:
    project().start(request.args["name"])
    return _back()


@routes.post("/site/stop")
def stop() -> Response:
    project().stop(request.args["name"])
    return _back()


@routes.post("/site/schedule")
def schedule() -> Response:
    name, line = request.args["name"], request.form["schedule"].strip()
    if line:
        Schedule(name, line).next_after(datetime.now())
    saving.save(project().file_of(name), {"schedule": line})
    return _back()


@routes.post("/site/alerts")
def alerts() -> Response:
    path, form = project().file_of(request.args["name"]), request.form
    entries = read_toml(path).get("alerts", [])
    if (number := form.get("remove", type=int)) is not None:
        entries = [entry for index, entry in enumerate(entries) if index != number]
    else:
        entry: dict[str, object] = {"to": form["to"].strip()}
        if not VARIABLE.search(form["to"]) and not _SCHEME.match(form["to"].strip()):
            raise HarvestError("An alert goes to an Apprise URL, such as ntfy://topic, or to a ${NAME} that holds one.")
        kind, _, watched = form["about"].partition(":")
        if kind == "on":
            entry["on"] = watched.split()
        elif kind == "field":
            entry["field"] = watched
            entry |= {form["condition"]: form["bound"].strip()} if form.get("bound", "").strip() else {}
        entries.append(entry)
    saving.save(path, {"alerts": entries})
    return _back()


def _broken_fields(status: SiteStatus) -> Iterator[dict[str, str]]:
    """Each with a page on which it has no value."""
    for table in status.findings.tables if status.findings and status.has_file else ():
        for each in table.fields:
            if each.has_dropped or each.unparsed or (each.rules and not each.fill):
                lookup = browsing.Lookup(field=each.column.name, test="is empty")
                with project().reading(status.name) as connection:
                    records = browsing.find(connection, table.layout, lookup, 0, 1)
                yield from ({"table": table.name, "field": each.column.name, "page": r.page} for r in records)


def _back() -> Response:
    return flask.redirect(flask.url_for(".site", name=request.args["name"]), 303)


def _without_secret(target: str) -> str:
    scheme = _SCHEME.match(target)
    return target if VARIABLE.fullmatch(target) else f"{scheme[0] if scheme else ''}…"


def _status(name: str) -> SiteStatus:
    status = SiteStatus(name, project().has_file(name), project().progress(name))
    try:
        status.file = site = project().site(name)
        with suppress(NoHarvest), project().reading(name) as connection:
            status.layouts = queries.tables(connection, name)
            status.findings = None if status.progress else Findings.of(connection, name)
        status.health = Health.of(status.findings, None) if status.findings else None
        lines = filter(None, (site.schedule, site.schedule_new) if site else ())
        status.next_run = min((Schedule(name, line).next_after(datetime.now()) for line in lines), default=None)
    except HarvestError as error:
        status.error = str(error)
    told = status.findings.summary.errors if status.findings else ()
    if name in project().crawls and not told:
        status.error = status.error or project().crawls[name].error
    return status
