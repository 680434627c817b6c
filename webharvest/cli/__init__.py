"""The `webharvest` command. Each command imports what it needs when it runs, so `--help` is quick."""

import sys

import typer

from webharvest.cli import alerts, crawl, deploy, inspection, pages, stored, ui
from webharvest.cli.terminal import log_to_stderr, say, silence
from webharvest.crawling.engine.garbage import collect_seldom
from webharvest.errors import HarvestError

app = typer.Typer(
    help="Learn a site's templates, and keep a typed table of its records.\n\nStart with: webharvest demo",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    crawl.demo,
    crawl.crawl,
    ui.ui,
    inspection.try_,
    inspection.report,
    inspection.explain,
    stored.changes,
    stored.export,
    stored.rules,
    alerts.test_alerts,
    pages.cluster,
    pages.learn,
    pages.extract,
    deploy.init,
    deploy.serve,
):
    app.command(command.__name__.removesuffix("_").replace("_", "-"))(command)


def main() -> None:
    collect_seldom()
    log_to_stderr()
    try:
        app()
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        silence(sys.stdout)
    except (HarvestError, OSError) as error:
        say(f"Error: {error}")
        sys.exit(1)
