"""The commands that crawl: crawl and demo."""

from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from webharvest.cli import ui
from webharvest.cli.options import Arguments, Db, Examples, Render, Settings, Target, WriteSite, pairs
from webharvest.cli.terminal import say
from webharvest.crawling.engine.garbage import importing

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
    with importing():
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
    app: Annotated[bool, typer.Option("--ui", help="Then open the web app on them.")] = False,
) -> None:
    """Serve three sample sites on 127.0.0.1, and harvest them.

    Example: webharvest demo
    """
    import tomli_w

    from webharvest.cli import crawls, results
    from webharvest.cli.targets import Crawl
    from webharvest.demo import Blog, PaperSearch, Shop, serve
    from webharvest.sitefile import site_from

    if app:
        ui.check_installed()
    say("Crawling three generated sites on 127.0.0.1: a shop, a blog and a Chinese paper search.")
    with ExitStack() as stack:
        files = {
            f"demo-{sample.name}": {"start_urls": [stack.enter_context(serve(sample))], **sample.teaching()}
            for sample in (Shop(variants=True), Blog(threads=True), PaperSearch())
        }
        db = db or "sqlite:///demo.db"
        overrides = _DEMO_SETTINGS | {"WEBHARVEST_DB": db, "WEBHARVEST_REDIS": ""}
        results.show(crawls.run([Crawl(name, site_from(name, keys)) for name, keys in files.items()], overrides))
        if app:
            folder = Path(stack.enter_context(TemporaryDirectory()))
            (sites := folder / "settings" / "sites").mkdir(parents=True)
            for name, keys in files.items():
                (sites / f"{name}.toml").write_text(tomli_w.dumps(keys | {"settings": _DEMO_SETTINGS}), "utf-8")
            say("The demo's site files last until the app closes. For sites of your own, run `webharvest ui`.")
            ui.ui(folder, db=db)
        else:
            say("To browse these sites and teach them by clicking: webharvest demo --ui")
