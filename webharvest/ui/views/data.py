"""The stored rows: a table, a record, a run's changes, and downloads."""

import tempfile
from contextlib import ExitStack
from itertools import islice

import flask
import sqlalchemy as sa
from flask import request
from werkzeug import Response

from webharvest.errors import HarvestError
from webharvest.export import export
from webharvest.report.plots import StepPlot
from webharvest.report.tables import shown_columns
from webharvest.rows import NUMBERS
from webharvest.store import browsing, changes, queries, runs
from webharvest.store.layout import Layout
from webharvest.store.records import Records
from webharvest.store.roles import roles_of
from webharvest.ui.views import project, render

routes = flask.Blueprint("data", __name__)

_ROWS = 50
_CHILDREN = 200
_CHANGES = 500
_RUNS = 30


@routes.get("/table")
def table() -> str:
    asked = request.args
    texts = {name: asked.get(name, "").strip() for name in ("words", "field", "test", "value", "sort")}
    search = browsing.Lookup(**texts, descending="descending" in asked, gone="gone" in asked)
    start = min(max(asked.get("start", 0, int), 0), 2**31)
    with project().reading(asked["name"]) as connection:
        layout = _layout(connection)
        try:
            records, error = browsing.find(connection, layout, search, start, _ROWS + 1), ""
        except HarvestError as mistake:
            records, error = [], str(mistake)
        return render(
            "table.html",
            layout=layout,
            layouts=queries.tables(connection, layout.site),
            columns=[column for _, column in shown_columns(layout)],
            rows=[(record, Records(connection, layout).as_row(record)) for record in records[:_ROWS]],
            search=search,
            error=error,
            tests=browsing.TESTS,
            start=start,
            step=_ROWS,
            has_more=len(records) > _ROWS,
            link=lambda **changed: flask.url_for(".table", **{**asked.to_dict(), "start": None, **changed}),
        )


@routes.get("/record")
def record() -> str:
    id_ = min(abs(request.args.get("id", 0, int)), 2**62)
    with project().reading(request.args["name"]) as connection:
        layout = _layout(connection)
        nest = queries.nest(connection, layout)
        found = nest.records.with_ids([id_]).get(id_) or flask.abort(404, "There is no such record.")
        children = [
            (
                child.layout,
                [column for _, column in shown_columns(child.layout)],
                [(each, child.records.as_row(each)) for each in islice(siblings, _CHILDREN)],
                len(siblings),
            )
            for child in nest.children.values()
            for siblings in child.records.under([id_]).values()
        ]
        history = browsing.history(connection, layout, id_)
        columns = [column for _, column in shown_columns(layout) if column.name not in nest.children]
        plots = {
            column.name: steps
            for column in columns
            if column.type in NUMBERS and not column.many
            if (steps := StepPlot.of([(e.seen, e.new) for e in history if e.field == column.name], found.last_seen))
        }
        return render(
            "record.html",
            layout=layout,
            layouts=queries.tables(connection, layout.site),
            record=found,
            row=nest.records.as_row(found),
            title=next(filter(None, map(found.values.get, roles_of(columns).label)), f"Record {id_}"),
            columns=columns,
            children=children,
            history=[entry for entry in reversed(history) if not entry.is_first],
            plots=plots,
            has_file=project().has_file(layout.site),
        )


@routes.get("/changes")
def run_changes() -> str:
    name = request.args["name"]
    with project().reading(name) as connection:
        latest = runs.latest(connection, name, _RUNS) or flask.abort(404, f"{name} has not been crawled yet.")
        run = next((each for each in latest if each.id == request.args.get("run", type=int)), latest[0])
        return render(
            "run.html",
            layouts=queries.tables(connection, name),
            runs=latest,
            run=run,
            changes=list(changes.of_runs(connection, name, [run.id], _CHANGES)),
            count=changes.count(connection, name, run.id),
        )


@routes.get("/download")
def download() -> Response:
    """Written whole before it is sent, so that a failure is an error and not a short file."""
    name, table, format = (request.args[key] for key in ("name", "table", "format"))
    with ExitStack() as unless_sent, project().database(name) as database:
        file = unless_sent.enter_context(tempfile.TemporaryFile())
        export(database, file, format, site=name, table=table)
        file.seek(0)
        response = flask.send_file(file, "application/octet-stream", True, f"{' '.join(table.split())}.{format}")
        unless_sent.pop_all()
    return response


def _layout(connection: sa.Connection) -> Layout:
    return queries.chosen(connection, request.args["name"], request.args["table"])[0]
