"""Reports to look into, and runs made by hand to report on."""

import re
from collections import Counter

from parsel import Selector

from tests.support.stores import START
from webharvest.report import render
from webharvest.run.summary import Summary, table_summaries
from webharvest.store import overview, runs
from webharvest.store.database import Database
from webharvest.store.ledger import Entry, Ledger, State
from webharvest.store.rows import RowStore
from webharvest.store.runs import Outcome


class Report:
    def __init__(self, html):
        self.html = html
        self.page = Selector(html)

    @classmethod
    def of(cls, database, site=None):
        """Of a Database, or of the one in a project's folder."""
        if isinstance(database, Database):
            return cls(render(database, site))
        with Database(str(database / "harvest.db"), create=False) as opened:
            return cls.of(opened, site)

    def texts(self, css):
        """The text of each match, with a space between its elements' texts."""
        return [re.sub(r"\s+", " ", " ".join(each.css("::text").getall())).strip() for each in self.page.css(css)]

    @property
    def headline(self):
        return self.texts("h1")[0]

    @property
    def steps(self):
        return " ".join(self.texts(".steps li"))

    @property
    def figures(self):
        return dict(zip(self.texts(".figures dt"), self.texts(".figures dd"), strict=True))


def record_run(database, rows=(), entries=(), outcome=Outcome.COMPLETE, site="shop", **summary):
    """A run that stored `rows` from pages of template t1, and met `entries`: each a function of the run's number."""

    def write(connection):
        run = runs.begin(connection, site, "scope", "teaching", START)
        pages = Counter(row["_page"] for row in rows)
        met = [done(url, row_count=count)(run.id) for url, count in pages.items()] + [each(run.id) for each in entries]
        Ledger(site).record(connection, met)
        RowStore(site).write(connection, run.id, rows, START)
        templates = Counter({each.template: each.pages for each in overview.yields(connection, run)})
        counts = Summary(templates.total(), len(rows), dict(templates), table_summaries(connection, run), **summary)
        if outcome is not Outcome.RUNNING:
            runs.end(connection, run, outcome, counts.to_json(), START)

    database.transact(write)


def done(url, template="t1", row_count=0):
    return lambda run: Entry(url, run, State.DONE, done_in=run, template=template, row_count=row_count)


def failed(url, cause):
    return lambda run: Entry(url, run, State.FAILED, cause=cause)
