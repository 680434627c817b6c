"""The app's screens. They are drawn with the report's templates, filters and styles."""

from functools import cache
from typing import Any

import flask
import jinja2

from webharvest.redaction import redacted
from webharvest.report.document import environment
from webharvest.ui.project import Project


def project() -> Project:
    current: Project = flask.current_app.extensions["project"]
    return current


def render(template: str, **values: Any) -> str:
    return redacted(_environment().get_template(template).render(url_for=flask.url_for, **values))


@cache
def _environment() -> jinja2.Environment:
    loaders = [jinja2.PackageLoader(f"webharvest.{package}", "markup") for package in ("ui", "report")]
    return environment().overlay(loader=jinja2.ChoiceLoader(loaders))
