"""The commands for saved pages: cluster, learn, extract."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from webharvest.cli.options import Pages, WriteSite, open_database
from webharvest.cli.terminal import emit, say
from webharvest.errors import HarvestError
from webharvest.rows import Row


def cluster(pages: Pages) -> None:
    """Print the template of each saved page.

    Example: webharvest cluster saved/
    """
    from webharvest.cli.cores import on_all_cores
    from webharvest.folder import PageFolder
    from webharvest.templates import Measure, cluster_signatures

    measure = Measure()
    found = cluster_signatures(PageFolder(pages).each(measure.signature, on_all_cores), measure)
    emit({"_page": name, "_template": template} for name, template in found.items())


def learn(
    pages: Pages,
    rules: Annotated[Path, typer.Option(metavar="OUT", help="The rules file to write.")],
    examples: Annotated[Path | None, typer.Option(metavar="FILE", help="[[examples]], or a whole site file.")] = None,
    write_site: WriteSite = None,
) -> None:
    """Learn rules from saved pages, with examples or without.

    Example: webharvest learn saved/ --examples books.toml --rules rules.toml
    """
    from webharvest.cli import saved
    from webharvest.folder import PageFolder
    from webharvest.rules import file, tables
    from webharvest.sitefile import drafts, read_teaching

    folder = PageFolder(pages)
    if examples and rules.exists() and rules.samefile(examples):
        raise HarvestError(f"--rules {rules} would overwrite the examples.")
    drafts.check_free(write_site)
    learned = saved.learned_rules(folder, read_teaching(examples) if examples else None)
    file.save(learned, rules)
    for table in tables(learned).values():
        say(f"{table.name}: {', '.join(column.name for column in table.columns)}")
    say(f"The rules are in {rules}.")
    if write_site:
        drafts.write(write_site, (), learned, folder)


def extract(
    pages: Pages,
    rules: Annotated[Path | None, typer.Option(metavar="FILE", help="A rules file.")] = None,
    site: Annotated[str | None, typer.Option(metavar="NAME", help="Use this site's teaching or stored rules.")] = None,
    db: Annotated[str | None, typer.Option(metavar="URL", help="With --site: also store the rows here.")] = None,
    raw: Annotated[bool, typer.Option("--raw", help="Give each value as the page words it, untyped.")] = False,
) -> None:
    """Print the rows of saved pages.

    Example: webharvest extract saved/ --rules rules.toml
    """
    from webharvest.cli import saved
    from webharvest.folder import PageFolder
    from webharvest.rules import file
    from webharvest.store.partial import joined

    if db and (raw or not site):
        raise HarvestError("--db stores a site's typed rows: give --site, and leave out --raw.")
    folder = PageFolder(pages)
    if site is None:
        if rules is None:
            raise HarvestError("Give --rules FILE or --site NAME.")
        emit(joined(chain.from_iterable(saved.extracted(folder, file.load(rules), raw))))
        return
    taught = saved.site_named(site)
    found = saved.extracted(
        folder, file.load(rules) if rules else saved.rules_of(taught, folder, db), raw, stored=bool(db)
    )
    if db is None:
        emit(joined(chain.from_iterable(found)))
        return

    def printed() -> Iterator[Row]:
        for row in joined(chain.from_iterable(found)):
            emit([row])
            yield saved.placed(row, folder)

    from webharvest.run.saved import store_pages

    with open_database(db, create=True) as database:
        say("\n".join(store_pages(database, taught, printed(), len(folder.names)).lines()))
