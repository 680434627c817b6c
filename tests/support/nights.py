"""Runs of a site in one process: its pages go through the three stages and into a real database, with no Scrapy."""

from webharvest.document.page import Page
from webharvest.run.checker import Checker
from webharvest.run.clusterer import Clusterer
from webharvest.run.job import Job
from webharvest.run.session import Session
from webharvest.run.states import Fetched, Queued, Redirected, Refused
from webharvest.run.stats import RunStats
from webharvest.run.writer import Outbox, Writer
from webharvest.sitefile import site_from
from webharvest.store import models, queries, runs
from webharvest.store.layout import heads
from webharvest.store.ledger import UNLINKED
from webharvest.store.statements import batches
from webharvest.templates import Measure

ORIGIN = "http://127.0.0.1"


class Nights:
    def __init__(self, database, examples=(), **job):
        self.database = database
        teaching = site_from("site", {"start_urls": [ORIGIN], "examples": list(examples)}).teaching()
        self.job = Job("site", teaching, **job)
        self.pipeline = lambda row: None

    def crawl(self, answers, unlinked=()):
        """An answer, by its path, is HTML, a status, or a redirect's status and target. Returns the summary."""
        session, clusterer, outbox = Session(self.database, self.job), Clusterer(Measure()), Outbox()
        checker, writer = Checker(session, clusterer), Writer(session)

        def store(states):
            for row in outbox.enter(states):
                self.pipeline(row)
                outbox.keep(row)
                outbox.finish_row(row["_page"])
            writer.write(outbox.take())

        store(Queued(ORIGIN + path, UNLINKED if path in unlinked else 1) for path in answers)
        for batch in batches(((ORIGIN + path, answer) for path, answer in answers.items()), 8):
            store(Refused(url, f"http_{status}", status) for url, status in batch if isinstance(status, int))
            store(Redirected(url, ORIGIN + to[1], to[0]) for url, to in batch if isinstance(to, tuple))
            pages = (Page(url, html, url) for url, html in batch if isinstance(html, str))
            store(checker.take([clusterer.place(Fetched(page)) for page in pages]))
            if checker.is_round_due():
                store(checker.settle(final=False))
        store(checker.settle(final=True))
        while checker.has_backlog:
            store(checker.settle(final=True))
        return session.end(RunStats(), interrupted=False)

    def rows(self, *fields):
        """The current rows of the site's largest table of records, sorted."""
        with self.database.read() as connection:
            tables = [list(queries.rows(connection, layout)) for layout in heads(queries.tables(connection, "site"))]
        return sorted((tuple(row[name] for name in fields) for row in max(tables, key=len, default=())), key=str)

    @property
    def outcome(self):
        with self.database.read() as connection:
            return runs.latest(connection, "site")[0].outcome

    @property
    def rules(self):
        with self.database.read() as connection:
            return models.load(connection, "site").version.rules
