import json
import pickle
from dataclasses import replace
from pathlib import Path

import pytest

from tests.support.commands import free_port
from tests.support.redis import PASSWORD
from tests.support.workers import finish
from webharvest.errors import HarvestError


class Touches:
    def __reduce__(self):
        return Path.touch, (Path("unpickled"),)


def test_sqlite_is_refused(shop, redis_server):
    done = shop.crawl(env={"WEBHARVEST_REDIS": redis_server.url}, check=False)
    assert done.returncode == 1
    assert "set WEBHARVEST_DB to a PostgreSQL or MySQL database" in done.stderr
    assert "Traceback" not in done.stderr


def test_a_redis_that_does_not_answer_is_named_without_its_password(team):
    port = free_port()
    (worker,) = team.start(1, "-s", f"WEBHARVEST_REDIS=redis://:{PASSWORD}@127.0.0.1:{port}", "-L", "DEBUG")
    assert finish([worker]) == [1]
    assert f"Redis at 127.0.0.1:{port} cannot be used" in worker.log
    assert PASSWORD not in worker.log
    assert team.outcomes == []


@pytest.mark.parametrize(
    ("url", "told"),
    [
        ("redis://:wrong-word@127.0.0.1:{port}", "invalid username-password"),
        ("redis://:wrong-word/x@127.0.0.1:{port}", "malformed"),
        ("redis://:wrong-word@127.0.0.1:{port}?colour=red", "malformed"),
        ("wrong-word@127.0.0.1:{port}", "malformed"),
    ],
)
def test_a_wrong_url_is_explained_and_not_repeated(redis_server, url, told):
    from webharvest.crawling.workers.client import Client

    with pytest.raises(HarvestError, match=told) as raised:
        Client.connected(url.format(port=redis_server.port))
    assert "wrong-word" not in str(raised.value)


@pytest.mark.parametrize("page", ["/category/garden?page=2", "/product/47"], ids=["with new links", "with none"])
def test_a_redis_that_stays_away_stops_the_worker_and_the_run_resumes(team, shop, redis_server, page):
    shop.stock = replace(shop.stock, products=48)  # so that a category has a second page
    with team.pause_at(page) as pause:
        team.start(1, "-s", "CONCURRENT_REQUESTS=1")
        pause.caught()
        redis_server.stop()
    assert finish(team.workers) == [1]
    assert "Redis at 127.0.0.1" in team.workers[0].log
    redis_server.start()
    assert team.crawl(1) == [0]
    assert team.rows() == shop.truth()
    assert team.outcomes == ["complete"]


def test_requests_are_json_with_no_secret_and_a_pickle_is_passed_over(team, shop, redis_server):
    shop.site["headers"] = {"X-Token": "of-the-site"}
    with team.pause_at("/product/20") as pause:
        team.start(1, "-s", "CONCURRENT_REQUESTS=1")
        pause.caught()
        (key,) = redis_server.call("KEYS", "*:requests")
        entries = redis_server.call("LRANGE", key, 0, -1)
        redis_server.call("LPUSH", key, pickle.dumps(Touches()))
    assert finish(team.workers) == [0]
    assert all(json.loads(entry)["url"].startswith(shop.server.origin) for entry in entries)
    assert not any(b"of-the-site" in entry for entry in entries)
    assert "that is no request" in team.workers[0].log
    assert not (shop.folder / "unpickled").exists()
