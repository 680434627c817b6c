"""`webharvest init` and `webharvest serve`, against a real scrapyd."""

import json
import shutil
import signal
import sqlite3
import threading
from contextlib import closing, contextmanager
from importlib.util import find_spec
from urllib.error import HTTPError, URLError
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from tests.support.commands import free_port, run, start, wait_until
from tests.support.fetching import CHECKOUT
from tests.support.server import Server, html

needs_scrapyd = pytest.mark.skipif(not find_spec("scrapyd"), reason="needs the scrapyd extra")
needs_client = pytest.mark.skipif(not find_spec("scrapyd_client"), reason="needs scrapyd-client")

PRODUCTS = 12
TEACHING = """
[settings]
AUTOTHROTTLE_ENABLED = false
[[examples]]
page = "/item/0"
table = "items"
fields = { title = "Lamp 0", price = "£10.50" }
"""


@pytest.fixture
def shop():
    pages = {f"/item/{n}": html(f'<h1>Lamp {n}</h1><p class="price">£{10 + n}.50</p>') for n in range(PRODUCTS)}
    with Server({"/": html("<ul><li>Lamps</li></ul>", pages), **pages}) as server:
        yield server


@pytest.fixture
def folder(tmp_path):
    run(tmp_path, "webharvest", "init", "project")
    with (tmp_path / "project" / "scrapy.cfg").open("a") as config:
        config.write("\n[scrapyd]\npoll_interval = 0.2\n")
    return tmp_path / "project"


def add_site(folder, name, shop, keys=""):
    text = f'start_urls = ["{shop.url()}"]\n{keys}\n{TEACHING}'
    (folder / "settings" / "sites" / f"{name}.toml").write_text(text, encoding="utf-8")


def titles(database):
    with closing(sqlite3.connect(database)) as connection:
        return {title for (title,) in connection.execute("select title from items")}


class Scrapyd:
    def __init__(self, process, port):
        self.process, self.url = process, f"http://127.0.0.1:{port}/"
        self.log = None  # once it has stopped

    def call(self, service, post=False, headers=None, **arguments):
        query = urlencode(arguments, doseq=True)
        url = f"{self.url}{service}.json" + ("" if post else f"?{query}")
        request = Request(url, query.encode() if post else None, headers or {})
        with build_opener(ProxyHandler({})).open(request) as response:
            answer = json.load(response)
        assert answer["status"] == "ok", answer
        return answer

    def is_up(self):
        assert self.process.poll() is None, self.process.log
        try:
            return self.call("daemonstatus")
        except URLError:
            return False

    def schedule(self, spider, project="default", **arguments):
        return self.call("schedule", post=True, project=project, spider=spider, **arguments)["jobid"]

    def wait_for(self, job):
        wait_until(lambda: self.call("status", job=job)["currstate"] == "finished")


@contextmanager
def serving(folder, command=("webharvest", "serve")):
    port = free_port()
    with start(folder, *command, env={"SCRAPYD_HTTP_PORT": str(port), "TZ": "CST-8"}) as process:
        scrapyd = Scrapyd(process, port)
        wait_until(scrapyd.is_up)
        try:
            yield scrapyd
        finally:
            process.terminate()
            scrapyd.log = process.finish().stderr


def deploy(source, scrapyd):
    config = f"[settings]\ndefault = webharvest.settings\n[deploy]\nurl = {scrapyd.url}\nproject = sites\n"
    (source / "scrapy.cfg").write_text(config)
    assert json.loads(run(source, "scrapyd-deploy").stdout)["status"] == "ok"


def test_init_makes_a_folder_that_crawls_and_overwrites_nothing(tmp_path, shop):
    (tmp_path / ".gitignore").write_text("mine")
    run(tmp_path, "webharvest", "init", "--url", shop.url())
    run(tmp_path, "scrapy", "crawl", "example", "-s", "AUTOTHROTTLE_ENABLED=0")
    assert len(shop.requested) == PRODUCTS + 1
    assert (tmp_path / ".gitignore").read_text() == "mine"


def test_a_clone_without_symbolic_links_keeps_site_files_where_the_link_would_lead(tmp_path, shop):
    (tmp_path / "package" / "settings").mkdir(parents=True)
    (tmp_path / "settings").write_text("package/settings")
    run(tmp_path, "webharvest", "init", "--url", shop.url())
    assert (tmp_path / "package/settings/sites/example.toml").is_file()
    assert "example" in run(tmp_path, "scrapy", "list").stdout.split()


@needs_scrapyd
def test_site_files_are_listed_and_run_with_arguments_and_settings(folder, shop):
    with serving(folder) as scrapyd:
        assert {"example", "wanfang"} <= set(scrapyd.call("listspiders", project="default")["spiders"])
        add_site(folder, "lamps", shop)
        (folder / "settings" / "sites" / "broken.toml").write_text("denny = []")
        wait_until(lambda: "lamps" in scrapyd.call("listspiders", project="default")["spiders"])
        settings = ["WEBHARVEST_DB=sqlite:///other.db", "UNUSED=postgresql://me:hush@db.test/x", "HTTPAUTH_PASS=hush"]
        scrapyd.wait_for(scrapyd.schedule("lamps", setting=[*settings, "HTTPAUTH_DOMAIN=db.test"], deny="/item/1"))
        scrapyd.wait_for(scrapyd.schedule("broken"))
    assert titles(folder / "other.db") == {f"Lamp {n}" for n in (0, *range(2, 10))}
    logs = {path.parent.name: path.read_text() for path in folder.glob("logs/default/*/*.log")}
    assert "broken.toml: denny" in logs["broken"]
    assert "exitstatus=1" in scrapyd.log
    assert not any(word in log for word in ("Traceback", "hush") for log in (*logs.values(), scrapyd.log))


@needs_scrapyd
@pytest.mark.parametrize("stop", ["cancel", "stop the server"])
def test_a_stopped_job_loses_no_row(folder, shop, stop):
    add_site(folder, "lamps", shop)
    held, page = threading.Event(), shop.routes["/item/5"]
    shop.routes["/item/5"] = lambda _: held.wait(60) and page
    with serving(folder) as scrapyd:
        job = scrapyd.schedule("lamps", setting="CONCURRENT_REQUESTS=1")
        wait_until(lambda: "/item/5" in shop.requested)
        if stop == "cancel":
            scrapyd.call("cancel", post=True, project="default", job=job)
        else:
            scrapyd.process.send_signal(signal.SIGINT)
        wait_until(lambda: "Closing spider" in (folder / "logs/default/lamps" / f"{job}.log").read_text())
        held.set()
        scrapyd.wait_for(job) if stop == "cancel" else scrapyd.process.finish()
    assert titles(folder / "harvest.db") == {f"Lamp {n}" for n in range(6)}


@needs_scrapyd
def test_a_schedule_recurs_and_its_runs_never_overlap(folder, shop):
    add_site(folder, "lamps", shop, 'schedule = "* * * * * *"')
    add_site(folder, "typo", shop, 'schedule = "nightly"')
    with serving(folder) as scrapyd:
        wait_until(lambda: len(scrapyd.call("listjobs")["finished"]) >= 2)
        first, second, *_ = sorted(scrapyd.call("listjobs")["finished"], key=lambda job: job["start_time"])
    assert first["spider"] == second["spider"] == "lamps"
    assert first["end_time"] <= second["start_time"]
    assert scrapyd.log.count("typo.toml: schedule: 'nightly' names no time") == 1
    assert len(titles(folder / "harvest.db")) == PRODUCTS
    with closing(sqlite3.connect(folder / "harvest.db")) as connection:
        assert connection.execute("select count(*) from webharvest_runs").fetchone()[0] >= 2


@needs_scrapyd
@needs_client
def test_a_deployed_project_brings_its_site_files_watch_lists_and_schedules(tmp_path, folder, shop):
    laptop = tmp_path / "laptop"
    run(tmp_path, "webharvest", "init", laptop)
    add_site(laptop, "lamps", shop, 'follow = false\nurls_file = "watch.txt"\nschedule = "* * * * * *"')
    (laptop / "settings" / "sites" / "watch.txt").write_text("/item/3\n")
    with serving(folder) as scrapyd:
        deploy(laptop, scrapyd)
        wait_until(lambda: scrapyd.call("listjobs", project="sites")["finished"])
    assert titles(folder / "harvest.db") == {"Lamp 0", "Lamp 3"}


@needs_scrapyd
@needs_client
def test_the_package_runs_from_an_egg_under_plain_scrapyd(tmp_path, folder, shop):
    checkout = tmp_path / "checkout"
    shutil.copytree(CHECKOUT / "webharvest", checkout / "webharvest", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(CHECKOUT / name, checkout)
    add_site(checkout / "webharvest", "lamps", shop)
    with (checkout / "webharvest" / "settings" / "__init__.py").open("a") as settings:
        settings.write('\nUSER_AGENT = "from-the-egg"\n')
    with serving(folder, ["scrapyd"]) as scrapyd:
        deploy(checkout, scrapyd)
        scrapyd.wait_for(scrapyd.schedule("lamps", project="sites"))
    assert shop.visits[0].headers["User-Agent"] == "from-the-egg"
    assert len(titles(folder / "harvest.db")) == PRODUCTS


@needs_scrapyd
def test_the_server_refuses_web_pages_a_taken_port_and_a_folder_that_is_no_project(tmp_path, folder):
    with serving(folder) as scrapyd:
        with pytest.raises(HTTPError, match="403") as refusal:
            scrapyd.call("daemonstatus", headers={"Origin": "http://elsewhere.test"})
        refusal.value.close()
        taken = run(folder, "webharvest", "serve", "--port", scrapyd.url.split(":")[2][:-1], check=False)
    outside = run(tmp_path, "webharvest", "serve", "--port", free_port(), check=False)
    for done, message in ((taken, "Choose another with --port"), (outside, "webharvest init")):
        assert (done.returncode, message in done.stderr, "Traceback" in done.stderr) == (1, True, False)
