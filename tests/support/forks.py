"""Console scripts run in forks of a process that has the libraries loaded: importing is most of a short crawl."""

import atexit
import gc
import multiprocessing
import os
import re
import signal
import sys
import tempfile
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.metadata import distribution
from pathlib import Path

# `.ci/installed` starts the commands from nothing.
PACKAGES = (
    "scrapy.commands",
    "scrapy.core",
    "scrapy.downloadermiddlewares",
    "scrapy.extensions",
    "scrapy.spidermiddlewares",
    "webharvest",
)
LEFT_OUT = re.compile(r"\.(?:__main__|coordinator|deploy|env|http|parquet|rendering|settings|statsmailer|ui|workers)\b")
MODULES = """playwright.async_api psycopg pydantic.type_adapter pymysql pytest redis
scrapy.cmdline scrapy.dupefilters scrapy.logformatter scrapy.pqueues scrapy.squeues""".split()


def fork(command, folder, env, out, err):
    """`out` and `err` are the paths of the files that take its output."""
    process = _context().Process(target=_become, args=(command, folder, env, out, err))
    process.start()
    return process


@cache
def _context():
    context = multiprocessing.get_context("forkserver")
    modules = [module for package in PACKAGES for module in _modules_of(package)]
    context.set_forkserver_preload([*MODULES, *modules, "tests.support.warm_up"])
    return context


def _modules_of(package):
    folder = Path(import_module(package).__path__[0])
    names = (".".join([package, *file.relative_to(folder).with_suffix("").parts]) for file in folder.rglob("*.py"))
    return sorted(name.removesuffix(".__init__") for name in names if not LEFT_OUT.search(name))


def _become(command, folder, env, out, err):
    """Does what starting a new interpreter would."""
    gc.freeze()
    tempfile.tempdir = None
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
