"""The command that opens the web app."""

import os
import signal
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from webharvest.cli.deploy import Folder
from webharvest.cli.options import Db
from webharvest.cli.terminal import say
from webharvest.errors import HarvestError, MissingExtra


def ui(
    folder: Folder = Path(),
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port on 127.0.0.1; by default, a free one.")] = 0,
    db: Db = None,
    no_open: Annotated[bool, typer.Option("--no-open", help="Only print the address.")] = False,
) -> None:
    """Teach sites by clicking, run their crawls and look at their rows, in a browser.

    Example: webharvest ui shops
    """
    check_installed()
    if not folder.is_dir():
        raise HarvestError(f"There is no folder {folder}. `webharvest init {folder}` makes one.")

    import webbrowser
    from threading import Thread

    from webharvest.store.engines import absolute
    from webharvest.ui.project import Project
    from webharvest.ui.server import AppServer

    database = db and absolute(db)
    os.chdir(folder)
    server = AppServer(Project(database), port)
    for number in (signal.SIGINT, signal.SIGTERM):  # after the demo's crawls, they are still Scrapy's
        signal.signal(number, signal.default_int_handler)
    print(server.address, flush=True)
    say("The app is at that address. Ctrl-C closes it; crawls that it has started go on.")
    if not no_open:
        Thread(target=webbrowser.open, args=(server.address,), daemon=True).start()
    server.run()


def check_installed() -> None:
    if not all(map(find_spec, ("flask", "waitress", "tomlkit", "cronsim"))):
        raise MissingExtra("The web app", "ui")
