"""The app on a loopback port, behind a guard that admits only whoever has its address."""

import logging
import secrets
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment
from wsgiref.util import shift_path_info

import flask
from waitress.server import create_server
from werkzeug.exceptions import HTTPException

from webharvest.errors import HarvestError
from webharvest.redaction import redacted
from webharvest.ui import assets
from webharvest.ui.project import Project
from webharvest.ui.views import data, render, sites, teaching

HOST = "127.0.0.1"

_THREADS = 16
_LARGEST_REQUEST = 2**20
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
}


class AppServer:
    def __init__(self, project: Project, port: int = 0) -> None:
        self._app = _app(project)
        self._token = secrets.token_urlsafe(24)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        try:
            self._server = create_server(
                self._guarded, host=HOST, port=port, threads=_THREADS, max_request_body_size=_LARGEST_REQUEST
            )
        except OSError as error:
            raise HarvestError(f"Port {port} cannot be used: {error.strerror}. Give another with --port.") from None
        port = int(self._server.effective_port)  # type: ignore[union-attr]
        self._hosts = {f"{HOST}:{port}", f"localhost:{port}"}
        # A cookie would go to every port of this host, so the token stays in the path.
        self.address = f"http://{HOST}:{port}/{self._token}/"

    def run(self) -> None:
        """Until Ctrl-C."""
        self._server.run()

    def _guarded(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        origins = (None, *(f"http://{host}" for host in self._hosts))
        is_own = environ.get("HTTP_HOST") in self._hosts and environ.get("HTTP_ORIGIN") in origins
        if is_own and (environ["PATH_INFO"].startswith(assets.PREFIX) or self._takes_token(environ)):
            return self._app(environ, start_response)
        refusal = flask.Response("Open the address that `webharvest ui` printed.\n", 403, mimetype="text/plain")
        return refusal(environ, start_response)

    def _takes_token(self, environ: WSGIEnvironment) -> bool:
        return secrets.compare_digest((shift_path_info(environ) or "").encode(), self._token.encode())


def _app(project: Project) -> WSGIApplication:
    app = flask.Flask(__package__)
    app.extensions["project"] = project
    for views in (sites, data, teaching):
        app.register_blueprint(views.routes)
    app.after_request(_with_headers)
    app.register_error_handler(HarvestError, lambda error: _failure(str(error), 400))
    app.register_error_handler(HTTPException, lambda error: _failure(error.description, error.code))
    return app


def _with_headers(response: flask.Response) -> flask.Response:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    return response


def _failure(message: str, status: int) -> flask.Response:
    if "text/html" in flask.request.accept_mimetypes.values():
        return flask.make_response(render("failure.html", message=message), status)
    return flask.Response(redacted(message), status, mimetype="text/plain")
