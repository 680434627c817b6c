"""Console scripts run in forks of a process that has the libraries loaded: importing is most of a short crawl."""

import atexit
import gc
import multiprocessing
import os
import pkgutil
import signal
import sys
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.metadata import distribution

# The extras stay out, so that a test can still hide one. `.ci/installed` starts the commands from nothing.
PACKAGES = (
    "scrapy.commands",
    "scrapy.core",
    "scrapy.downloadermiddlewares",
    "scrapy.extensions",
    "scrapy.spidermiddlewares",
    "webharvest.drift",
    "webharvest.learning",
    "webharvest.middlewares",
    "webharvest.run",
    "webharvest.store",
)
MODULES = ("pytest", "scrapy.cmdline", "sqlalchemy.dialects.sqlite", "webharvest.cli")


def fork(command, folder, env, out, err):
    """`out` and `err` are the paths of the files that take its output."""
    process = _context().Process(target=_become, args=(command, folder, env, out, err))
    process.start()
    return process


@cache
def _context():
    found = (each.name for name in PACKAGES for each in pkgutil.iter_modules(import_module(name).__path__, f"{name}."))
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([*MODULES, *found])
    return context


def _become(command, folder, env, out, err):
    """Does what starting a new interpreter would."""
    gc.freeze()
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    for number, path in ((1, out), (2, err)):
        os.dup2(os.open(path, os.O_WRONLY | os.O_APPEND), number)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    multiprocessing.set_start_method(None, force=True)
    sys.argv = command
    sys.path[:0] = filter(None, env.get("PYTHONPATH", "").split(os.pathsep))
    sys.modules.pop("sitecustomize", None)
    with suppress(ImportError):
        import_module("sitecustomize")
    package = "scrapyd-client" if command[0] == "scrapyd-deploy" else command[0]
    (script,) = distribution(package).entry_points.select(group="console_scripts", name=command[0])
    try:
        sys.exit(script.load()())
    finally:
        atexit._run_exitfuncs()
