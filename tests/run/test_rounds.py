from collections import Counter

from webharvest.demo import Shop
from webharvest.document.page import Page
from webharvest.run.ending import Ending
from webharvest.run.job import Batch, Job, Visit
from webharvest.run.session import Session
from webharvest.sitefile import site_from
from webharvest.store.database import Database

ORIGIN = "http://127.0.0.1"


def test_a_template_met_while_rows_are_on_their_way_is_still_shut_out(sqlite_url):
    shop = Shop(120)
    job = Job("shop", site_from("shop", {"start_urls": [ORIGIN], **shop.teaching()}).teaching(), learn_after=10)

    def batch_of(paths):
        pages = (Page(ORIGIN + path, shop.html(path), ORIGIN + path) for path in paths)
        return Batch(visits=[Visit(page, job.measure.signature(page)) for page in pages])

    with Database(sqlite_url) as database:
        session = Session(database, job)
        first = session.take(batch_of(f"/product/{number}" for number in range(1, 31)), Ending())
        later = session.take(batch_of(path for path in shop.paths() if "category" in path), Ending())
        later += session.take(Batch(rows=first, returned=Counter(row["_page"] for row in first)), Ending())
        later += session.release(was_stopped=False)
        session.abandon()
    assert len(first) == 30
    assert later == []
