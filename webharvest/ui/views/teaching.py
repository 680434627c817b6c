"""Teaching by clicking: the screen, the page inside it, and the requests of its script."""

from contextlib import suppress
from typing import Any

import flask
from flask import request
from werkzeug import Response

from webharvest.cli.targets import site_name_of
from webharvest.document.page import Page
from webharvest.errors import HarvestError
from webharvest.rows import FieldType
from webharvest.textfile import read_toml
from webharvest.ui import assets, choices, frame, preview
from webharvest.ui.assets import Assets
from webharvest.ui.draft import Draft
from webharvest.ui.edits import Pick
from webharvest.ui.views import project, render

routes = flask.Blueprint("teaching", __name__)


@routes.post("/teach")
def begin() -> Response:
    form = request.form
    if name := form.get("site"):
        path = project().file_of(name)
        draft = Draft(name, read_toml(path), path)
    else:
        url = _typed_url()
        keys: dict[str, Any] = {"start_urls": [url]} | ({"render": True} if "render" in form else {})
        if login := form.get("login", "").strip():
            pairs = zip(form.getlist("login_field"), form.getlist("login_variable"), strict=False)
            keys["login"] = {"url": login, "fields": {field: f"${{{name}}}" for field, name in pairs if field and name}}
        draft = Draft(site_name_of(url).partition(":")[0], keys)
    project().keep(draft)
    page, field = form.get("page") or None, form.get("field") or None
    return flask.redirect(flask.url_for(".screen", key=draft.key, page=page, field=field), 303)


@routes.get("/teach/<key>/")
def screen(key: str) -> str:
    draft = _draft(key)
    return render("teach.html", draft=draft, url=request.args.get("page") or draft.first_url, types=list(FieldType))


@routes.post("/teach/<key>/open")
def open_page(key: str) -> dict[str, Any]:
    draft, url = _draft(key), _typed_url()
    if not (draft.path or draft.pages) and url != draft.first_url:
        draft.start_at(url)
    return _state(draft, draft.open(url))


@routes.post("/teach/<key>/sample")
def sample(key: str) -> dict[str, Any]:
    draft = _draft(key)
    draft.sample(page := _page(draft))
    return _state(draft, page)


@routes.get("/teach/<key>/page")
def shown_page(key: str) -> Response:
    draft = _draft(key)
    with draft.lock:
        markup = frame.markup(_page(draft), _assets(key))
    policy = frame.policy(_assets(key))
    return flask.Response(markup, headers={"Content-Security-Policy": policy, "Referrer-Policy": "no-referrer"})


@routes.get(f"{assets.PREFIX}<key>")
def asset(key: str) -> Response:
    found = _draft(key).asset(request.args["url"])
    headers = {
        "Content-Security-Policy": "sandbox; default-src 'none'",
        "Cache-Control": "private, max-age=3600",
        "Access-Control-Allow-Origin": request.origin or "null",  # for fonts
    }
    return flask.Response(Assets(request.base_url).body(found), headers=headers, content_type=found.content_type)


@routes.post("/teach/<key>/offers")
def offers(key: str) -> list[dict[str, Any]]:
    draft, form = _draft(key), request.form
    with draft.lock:
        page, number = _page(draft), _element_number(draft)
        found = choices.search(page, form["words"]) if number is None else choices.at(page, number, form["words"])
    return [offer._asdict() for offer in found]


@routes.post("/teach/<key>/edit")
def edit(key: str) -> dict[str, Any]:
    draft = _draft(key)
    with draft.lock:
        if request.form["action"] == "undo":
            draft.undo()
        else:
            with draft.editing():
                _apply(draft)
        return _state(draft, _page(draft))


@routes.post("/teach/<key>/save")
def save(key: str) -> dict[str, Any]:
    draft = _draft(key)
    with draft.lock:
        project().save(draft, request.form.get("name", "").strip())
    return {"next": flask.url_for("sites.site", name=draft.name)}


def _apply(draft: Draft) -> None:
    form = {name: value.strip() for name, value in request.form.items()}
    editor, field = draft.editor(form.get("table", ""), form.get("child", "")), form.get("field", "")
    match form["action"]:
        case "pick" | "none" as action:
            page, number = _page(draft), _element_number(draft)
            element = None if number is None else frame.elements(page)[number]
            value, how = (request.form["value"], request.form["how"]) if action == "pick" else ("", "value")
            draft.pick(editor, page, Pick(field, value.strip(), how, element))
        case "column":
            editor.retype(field, request.form["type"])
            editor.rename(field, request.form["name"].strip())
        case "left" | "right" as side:
            draft.move(editor, field, 1 if side == "right" else -1)
        case "remove":
            editor.remove(field)
        case "rename_table":
            editor.rename_table(request.form["name"].strip())
        case "remove_table":
            editor.remove_table()
        case "forget":
            with suppress(LookupError, ValueError):
                del draft.keys["examples"][int(form["example"])]
        case _:
            flask.abort(400)


def _state(draft: Draft, page: Page) -> dict[str, Any]:
    with draft.lock:
        tables = preview.previews(draft, page)
        return {
            "page": page.name,
            "panel": render("panel.html", draft=draft, tables=tables, shown=page),
            "marks": [mark._asdict() for mark in preview.marks(draft, page)],
            "tables": [
                {
                    "table": each.editor.table,
                    "child": each.editor.child,
                    "has_rows": bool(each.count),
                    "fields": [column.name for column in each.columns],
                    "urls": [column.name for column in each.columns if column.type is FieldType.URL],
                    "lists": [column.name for column in each.columns if column.many],
                }
                for each in tables
            ],
            "has_rows": bool(draft.found.get(page.name)),
            "can_undo": bool(draft.earlier),
            "is_saved": draft.is_saved,
        }


def _typed_url() -> str:
    url = request.form["url"].strip()
    return url if "://" in url else f"https://{url}"


def _draft(key: str) -> Draft:
    if key not in project().drafts:
        raise HarvestError("This draft is no longer open. Start again from the list of sites.")
    return project().drafts[key]


def _assets(key: str) -> Assets:
    """Under the app's other name: a browser opens only six connections to one, and a click must not wait for images."""
    host, _, port = request.host.partition(":")
    return Assets(f"http://{'127.0.0.1' if host == 'localhost' else 'localhost'}:{port}{assets.PREFIX}{key}")


def _page(draft: Draft) -> Page:
    return draft.pages.get(request.values["page"]) or flask.abort(404)


def _element_number(draft: Draft) -> int | None:
    number = request.form.get("element", type=int)
    return number if number is None or 0 <= number < len(frame.elements(_page(draft))) else flask.abort(400)
