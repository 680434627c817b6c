"""The commands that set up a project folder and serve it."""

import os
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from webharvest.cli.terminal import say
from webharvest.errors import MissingExtra

Folder = Annotated[Path, typer.Argument(help="The project folder.", metavar="[FOLDER]")]


def init(
    folder: Folder = Path(),
    url: Annotated[str, typer.Option(help="The start URL of the first site file.")] = "https://books.toscrape.com/",
) -> None:
    """Make a project folder for `scrapy crawl` and `webharvest serve`. Existing files are kept.

    Example: webharvest init shops --url https://shop.example/
    """
    from webharvest.deploy.project import create_project
    from webharvest.redaction import with_variables
    from webharvest.sitefile import site_from

    written = create_project(folder, with_variables(site_from("--url", {"start_urls": [url]}).start_urls[0]))
    for path in written:
        say(f"Wrote {path}")
    say(f"In {folder.resolve()}, `scrapy list` shows the sites and `scrapy crawl NAME` crawls one.")


def serve(
    folder: Folder = Path(),
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="The port on 127.0.0.1; 6800 by default.")] = None,
) -> None:
    """Run scrapyd for a project folder, with its schedules.

    Example: webharvest serve shops
    """
    if not all(map(find_spec, ("scrapyd", "cronsim", "dateutil"))):
        raise MissingExtra("`webharvest serve`", "scrapyd")
    os.chdir(folder)

    from webharvest.deploy import server

    server.serve(port)
