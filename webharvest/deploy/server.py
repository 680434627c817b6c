"""scrapyd for the project in the current folder, with its site files' schedules."""

import logging
import os
import re
from typing import Any

from scrapyd import webservice
from scrapyd.app import application
from scrapyd.config import Config
from scrapyd.website import Root
from twisted.application.internet import TimerService
from twisted.application.service import IServiceCollection
from twisted.internet.defer import DeferredList
from twisted.internet.error import CannotListenError
from twisted.logger import STDLibLogObserver, globalLogBeginner
from twisted.web.pages import forbidden

from webharvest.deploy.schedules import FOLDER_PROJECT, Dispatcher
from webharvest.errors import HarvestError

logger = logging.getLogger(__name__)

# scrapyd logs each job's command line, with any settings that were posted for it.
_SECRETS = re.compile(r"(://[^/\s:@']*:)[^\s']*(?=@)|((?:pass|password|secret|token|key)=)[^'&]+", re.IGNORECASE)


def serve(port: int | None) -> None:
    """Runs until a signal stops it, then lets its jobs close."""
    from twisted.internet import reactor  # importing it installs it

    config = _configuration(port)
    _log_to_stderr()
    scrapyd = application(config)
    services = scrapyd.getComponent(IServiceCollection)
    TimerService(config.getfloat("poll_interval"), Dispatcher(scrapyd).tick).setServiceParent(services)
    try:
        services.privilegedStartService()
    except CannotListenError as error:
        cause = f"Cannot listen on port {error.port}: {error.socketError}"
        raise HarvestError(f"{cause}. Choose another with --port.") from None
    loop: Any = reactor
    loop.callWhenRunning(services.startService)
    loop.addSystemEventTrigger("before", "shutdown", _stop, services)
    loop.run()


class Website(Root):  # type: ignore[misc]
    """Any web page can make its visitor's browser post to 127.0.0.1, and scrapyd runs the code that is posted to it."""

    def getChildWithDefault(self, path: bytes, request: Any) -> Any:  # noqa: N802
        origin = request.getHeader("Origin")
        return forbidden() if origin is not None else super().getChildWithDefault(path, request)


class Cancel(webservice.Cancel):  # type: ignore[misc]
    """scrapyd's own sends a signal, which on Windows either does nothing or kills the job with its rows unstored."""

    def render_POST(self, request: Any) -> Any:  # noqa: N802
        if b"signal" not in request.args:
            request.args[b"signal"] = [b"0"]  # none
            for job in self.root.launcher.processes.values():
                if job.project.encode() in request.args.get(b"project", ()) and job.job.encode() in request.args.get(
                    b"job", ()
                ):
                    _interrupt(job)
        return super().render_POST(request)


def _configuration(port: int | None) -> Config:
    config = Config()
    if not config.cp.has_option("settings", FOLDER_PROJECT):
        raise HarvestError("This is no project folder: it has no scrapy.cfg with [settings]. Run `webharvest init`.")
    config.cp.read_dict({"scrapyd": {"runner": "webharvest.deploy.runner", "webroot": f"{__name__}.Website"}})
    config.cp.read_dict({"services": {"cancel.json": f"{__name__}.Cancel"}})
    if port is not None:
        os.environ["SCRAPYD_HTTP_PORT"] = str(port)
    address, username, password = (
        os.environ.get(f"SCRAPYD_{name.upper()}") or config.get(name)
        for name in ("bind_address", "username", "password")
    )
    if address not in ("127.0.0.1", "::1", "localhost") and not (username and password):
        raise HarvestError(
            f"Whoever reaches scrapyd can run code on this machine. To listen on {address}, "
            "set SCRAPYD_USERNAME and SCRAPYD_PASSWORD."
        )
    return config


def _stop(services: Any) -> Any:
    services.stopService()
    jobs = list(services.getServiceNamed("launcher").processes.values())
    for job in jobs:
        logger.info("Stopping the crawl of %s", job.spider)
        _interrupt(job)
    return DeferredList([job.deferred for job in jobs])


def _interrupt(job: Any) -> None:
    job.transport.write(b"\n")


class _Masking(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return _SECRETS.sub(r"\1\2***", super().format(record))


def _log_to_stderr() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Masking("%(asctime)s %(levelname)s: %(message)s"))
    logging.basicConfig(level=logging.INFO, handlers=[handler], force=True)
    globalLogBeginner.beginLoggingTo([STDLibLogObserver()], redirectStandardIO=False)  # type: ignore[list-item]
