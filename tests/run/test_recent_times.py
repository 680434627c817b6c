import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

from tests.support.commands import FULL_SPEED, project, run
from tests.support.server import Reply, Server, html

TOPICS = "Gates Ovens Gauges Wheels Sheds Ladders Hinges Frames".split()


def test_a_time_that_counts_back_neither_flaps_nor_moves_with_a_stored_copy(tmp_path):
    today = datetime.now(UTC).date()
    said = {n: f"{n + 2} days ago" if n < 5 else f"{today - timedelta(40 + n):%d %B %Y}" for n in range(8)}

    def post(visit):
        n = int(visit.path.rpartition("/")[2])
        if visit.headers["If-None-Match"] == said[n]:
            return Reply(status=304)
        return Reply(html(f"<h1>On {TOPICS[n]}</h1><p class=date>{said[n]}</p>"), headers={"ETag": said[n]})

    def crawl():
        run(tmp_path, "scrapy", "crawl", "notes", *FULL_SPEED)
        rows = map(json.loads, run(tmp_path, "webharvest", "export").stdout.splitlines())
        return {row["title"]: row["date"] for row in rows}

    paths = [f"/post/{n}" for n in said]
    with Server({"/": html("Notes", paths), **dict.fromkeys(paths, post)}) as server:
        example = f'[[examples]]\npage = "post/6"\nfields = {{ title = "On Hinges", date = "{said[6]}" }}'
        project(tmp_path, notes=f'start_urls = ["{server.url()}"]\n{example}')
        first = crawl()
        assert first["On Ovens"] == str(today - timedelta(3))
        said |= {0: "3 days ago", 4: "1 week ago"}
        assert crawl() == first
        with closing(sqlite3.connect(tmp_path / "harvest.db")) as database, database:
            database.execute(
                "update webharvest_copies set fetched = ?", [(datetime.now(UTC) - timedelta(9)).isoformat()]
            )
        assert crawl()["On Ovens"] == str(today - timedelta(12))
