"""The command that tries a site's alerts."""

from pathlib import Path
from typing import Annotated

import typer

from webharvest.cli.terminal import say
from webharvest.errors import HarvestError


def test_alerts(target: Annotated[str, typer.Argument(metavar="NAME|FILE", help="A site's name or file.")]) -> None:
    """Send a test message to each of a site's [[alerts]].

    Example: webharvest test-alerts shop.toml
    """
    from webharvest.alerts import Alerter
    from webharvest.sitefile import load_site, read_site

    site = read_site(Path(target)) if target.lower().endswith(".toml") or Path(target).is_file() else load_site(target)
    if not site.alerts:
        raise HarvestError(f"{site.origin} has no [[alerts]].")
    taken = Alerter(site).test()
    for name in filter(taken.__getitem__, taken):
        say(f"{name} took the message.")
    if refusals := [f"{name} did not take the message." for name in taken if not taken[name]]:
        raise HarvestError(" ".join(refusals) + " To see why, try its URL with: apprise -vv -b test URL")
