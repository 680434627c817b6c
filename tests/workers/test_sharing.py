import json
import re
from collections import Counter
from decimal import Decimal
from itertools import pairwise

from tests.support.commands import wait_until
from tests.support.inboxes import Webhook
from tests.support.redis import PASSWORD
from tests.support.server import Reply, html, redirect
from tests.support.shops import by_number, renamed
from tests.support.workers import Workers, finish


def test_three_workers_share_one_run_and_the_next_night_starts_afresh(team, shop, redis_server):
    def fetchers():
        return {visit.headers["User-Agent"] for visit in shop.server.visits if "/product/" in visit.target}

    def when_shared(visit):
        return wait_until(lambda: len(fetchers()) > 1) and shop.answer(visit)

    shop.server.routes |= {f"/product/{number}": when_shared for number in range(10, 37)}
    with team.pause_at("/robots.txt"):
        workers = [team.start(1, "-O", f"{number}.jsonl", "-L", "DEBUG")[0] for number in range(3)]
    assert finish(workers) == [0, 0, 0]
    assert team.rows() == shop.truth()
    assert len(fetchers()) > 1
    assert max(Counter(shop.server.requested).values()) == 1
    fed = (json.loads(line) for feed in shop.folder.glob("*.jsonl") for line in feed.read_text().splitlines())
    assert by_number(fed) == shop.truth()
    assert team.origins.count("learned") == 1
    assert not any(PASSWORD in worker.log for worker in workers)
    assert redis_server.call("KEYS", "*") == []

    shop.server.routes = {"*": shop.answer}
    shop.withdrawn.add(11)
    shop.change(12, name="Renamed overnight")
    assert team.crawl(2) == [0, 0]
    assert team.rows() == shop.truth(but=[11])
    assert team.outcomes == ["complete", "complete"]
    assert team.origins.count("learned") == 1


def test_keys_that_a_run_leaves_in_redis_do_not_reach_the_next(team, shop, redis_server):
    assert team.crawl(1, "-s", "CLOSESPIDER_PAGECOUNT=15") == [0]
    assert redis_server.call("KEYS", "*")
    assert team.crawl(1) == [0]
    assert team.rows() == shop.truth()
    assert team.outcomes == ["partial", "complete"]
    assert redis_server.call("KEYS", "*") == []


def test_several_workers_send_one_alert(team, shop):
    shop.site["alerts"] = [{"to": "${ALERT_URL}", "on": "changed"}]
    with Webhook() as webhook:
        team.env["ALERT_URL"] = webhook.target
        assert team.crawl(1) == [0]
        for number in (3, 30):
            shop.change(number, price=Decimal("0.50"))
        assert team.crawl(2) == [0, 0]
    assert [title for title, _ in webhook.take()] == ["shop: 2 changes"]


def test_workers_share_a_mariadb_database(shop, mariadb_url, redis_server):
    with Workers(shop, mariadb_url, redis_server.url) as team:
        assert team.crawl(2) == [0, 0]
        assert team.rows() == shop.truth()
        assert team.outcomes == ["complete"]


def test_a_late_worker_joins_but_a_lone_run_and_other_limits_are_turned_away(team, shop):
    with team.pause_at("/product/25") as pause:
        team.start()
        pause.caught()
        (late,) = team.start()
        lone = shop.crawl("-s", "WEBHARVEST_REDIS=", env=team.env, check=False)
        (stranger,) = team.start(1, "-s", "DEPTH_LIMIT=1")
        assert finish([stranger]) == [1]
    assert finish(team.workers[:2]) == [0, 0]
    assert "Joining run 1" in late.log
    assert lone.returncode == 1
    assert "join its workers" in lone.stderr
    assert "cannot join" in stranger.log
    assert team.outcomes == ["complete", "skipped", "skipped"]


def test_a_worker_does_not_join_a_lone_run(team, shop):
    with team.pause_at("/robots.txt"):
        lone = team.enter_context(shop.start("-s", "WEBHARVEST_REDIS=", env=team.env))
        wait_until(lambda: shop.server.visits)
        assert finish(team.start()) == [1]
    assert finish([lone]) == [0]
    assert "Another run of shop" in team.workers[0].log


def test_retries_redirects_and_failures_of_any_worker_count(team, shop):
    flaky = iter([Reply("Busy", 503)])
    shop.server.routes["/product/30"] = lambda visit: next(flaky, None) or shop.answer(visit)
    shop.server.routes["/about"] = redirect("/delivery")
    shop.server.routes |= {f"/product/{number}": Reply("Broken", 500) for number in range(15, 25)}
    assert team.crawl(2, "-s", "RETRY_TIMES=1") == [0, 0]
    assert team.rows() == shop.truth(but=range(15, 25))
    assert team.outcomes == ["partial"]
    assert all("10 pages not read. The site answered 500" in worker.log for worker in team.workers)


def test_a_run_with_gaps_asks_the_pages_that_it_missed(team, shop):
    assert team.crawl(1) == [0]
    shop.server.routes |= {"/delivery": Reply("Oops", 500), "/product/11": Reply("Not found", 404)}
    shop.unlisted |= {11, 12}
    assert team.crawl(2) == [0, 0]
    assert team.rows() == shop.truth(but=[11])


def test_a_broken_rule_fails_every_worker_and_overwrites_nothing(team, shop):
    assert team.crawl(1) == [0]
    shop.restyle = lambda page: re.sub(r'<span class="price">.*?</span>', "<price-widget></price-widget>", page)
    assert team.crawl(2) == [1, 1]
    assert all("price broke" in worker.log for worker in team.workers[1:])
    assert team.rows() == shop.truth()
    assert team.outcomes == ["complete", "failed"]

    shop.restyle = renamed
    assert team.crawl(2) == [0, 0]
    assert team.rows() == shop.truth()
    repairs = team.column("select note from webharvest_rules where origin = 'repaired'")
    assert sum("price" in note for note in repairs) == 1


def test_a_site_that_no_worker_reaches_fails_them_all(team, shop):
    shop.site, shop.server.routes["/"] = {}, Reply("Go away", 403)
    assert team.crawl(2) == [1, 1]
    assert all("it answers 403" in worker.log for worker in team.workers)
    assert team.outcomes == ["failed"]


def test_a_watch_list_of_which_no_page_comes_fails_every_worker(team, shop):
    (shop.folder / "watch.txt").write_text("\n".join(shop.server.url(f"/gone/{number}") for number in range(40)))
    shop.site = {"start_urls": [], "follow": False, "urls_file": str(shop.folder / "watch.txt")}
    assert team.crawl(2, "-s", "DOWNLOAD_DELAY=0.05") == [1, 1]
    assert team.outcomes == ["failed"]


def test_workers_keep_one_pace_and_one_pause(team, shop):
    shop.site["deny"] = [r"/product/\d\d", r"\?"]
    shop.server.routes["/robots.txt"] = "User-agent: *\nCrawl-delay: 0.15"
    replies = iter([Reply(status=429, headers={"Retry-After": 1})])
    shop.server.routes["/product/4"] = lambda visit: next(replies, None) or shop.answer(visit)
    assert team.crawl(2, "-s", "WEBHARVEST_FOCUS=0") == [0, 0]  # or one worker would keep most of these few pages
    visits = [visit for visit in shop.server.visits if visit.path != "/robots.txt"]
    gaps = [(earlier.path, later.time - earlier.time) for earlier, later in pairwise(visits)]
    assert len({visit.headers["User-Agent"] for visit in visits}) == 2
    assert min(gap for _, gap in gaps) >= 0.15
    assert next(gap for path, gap in gaps if path == "/product/4") >= 1


def test_workers_sign_in_and_turn_a_list_that_posts(team, shop):
    def members(visit):
        if "member=1" not in (visit.headers["Cookie"] or ""):
            return redirect("/enter")
        if visit.path != "/":
            return shop.answer(visit) if visit.path.startswith("/product/") else None
        number = int(visit.body.removeprefix(b"page=") or 1)
        entries = "".join(f'<li><a href="/product/{n}">Ware {n}</a>' for n in range(9 * number - 8, 9 * number + 1))
        pager = f'<form method="post"><button name="page" value="{number + 1}">Next</button></form>' * (number < 4)
        return html(f"<ul>{entries}</ul>{pager}")

    signed_in = Reply(status=302, headers={"Location": "/", "Set-Cookie": "member=1"})
    form = html('<form method="post"><input name="user"><input type="password" name="word"></form>')
    shop.server.routes |= {"*": members, "/enter": lambda visit: signed_in if visit.body else form}
    shop.server.routes["/robots.txt"] = ""
    shop.site["login"] = {"url": "/enter", "fields": {"username": "ann", "password": "hush"}}
    assert team.crawl(2) == [0, 0]
    assert team.rows() == shop.truth()
