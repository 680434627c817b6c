"""The commands that crawl: crawl and demo."""

from contextlib import ExitStack
from typing import Annotated

import typer

from webharvest.cli.options import Arguments, Db, Examples, Render, Settings, Target, WriteSite, pairs
from webharvest.cli.terminal import say

_DEMO_SETTINGS = {"AUTOTHROTTLE_ENABLED": "0", "HTTPPROXY_ENABLED": "0", "CONCURRENT_REQUESTS_PER_DOMAIN": "8"}


def crawl(
    target: Target,
    example: Examples = None,
    db: Db = None,
    settings: Settings = None,
    argument: Arguments = None,
    render: Render = False,
    write_site: WriteSite = None,
    new: Annotated[bool, typer.Option("--new", help="Fetch only what is new, or known to have changed.")] = False,
) -> None:
    """Crawl a site into the database.

    \b
    Examples:
      webharvest crawl https://shop.example/
      webharvest crawl https://shop.example/lamp --example name="Desk lamp" --example price=19.90
      webharvest crawl books -s DOWNLOAD_DELAY=2
    """
    from webharvest.cli import crawls, results, targets
    from webharvest.sitefile import drafts

    drafts.check_free(write_site)
    chosen = targets.resolve(target, pairs("--example", example), dict(pairs("-a", argument)), render)
    overrides = dict(pairs("-s", settings)) | ({"WEBHARVEST_DB": db} if db else {})
    overrides |= {"WEBHARVEST_ONLY_NEW": "1"} if new else {}
    (finished,) = crawls.run([chosen], overrides)
    results.show([finished])
    if write_site:
        results.draft_site(finished, write_site)
        say(f"A site file with these fields is in {write_site}.")


def demo(
    db: Annotated[str | None, typer.Option(metavar="URL", help="The database. Default: sqlite:///demo.db.")] = None,
) -> None:
    """Serve three sample sites on 127.0.0.1, and harvest them.

    Example: webharvest demo
    """
    from webharvest.cli import crawls, results
    from webharvest.cli.targets import Crawl
    from webharvest.demo import Blog, PaperSearch, Shop, serve
    from webharvest.sitefile import site_from

    say("Crawling three generated sites on 127.0.0.1: a shop, a blog and a Chinese paper search.")
    with ExitStack() as servers:
        sites = [
            site_from(f"demo-{sample.name}", {"start_urls": servers.enter_context(serve(sample)), **sample.teaching()})
            for sample in (Shop(variants=True), Blog(threads=True), PaperSearch())
        ]
        overrides = _DEMO_SETTINGS | {"WEBHARVEST_DB": db or "sqlite:///demo.db", "WEBHARVEST_REDIS": ""}
        results.show(crawls.run([Crawl(site.name, site) for site in sites], overrides))
