import signal
import sqlite3
import threading
from contextlib import closing
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

from tests.support import commands
from tests.support.server import Server
from webharvest.demo import Shop, serve


def test_a_crawl_goes_on_when_the_app_is_killed(tmp_path):
    shop, reached, released = Shop(products=6), threading.Event(), threading.Event()

    def page(visit):
        reached.set()
        released.wait(commands.TIMEOUT)
        return shop.html(visit.target)

    def outcome():
        with closing(sqlite3.connect(tmp_path / "rows.db")) as database:
            (finished,) = database.execute("select finished from webharvest_runs").fetchone()
            return finished and database.execute("select count(*) from products").fetchone()

    with Server({"*": page}) as site:
        file = shop.site_file(site.url()) + "\n[settings]\nAUTOTHROTTLE_ENABLED = false\n"
        commands.project(tmp_path / "shops", shop=file)
        with commands.start(tmp_path, "webharvest", "ui", "shops", "--db", "sqlite:///rows.db", "--no-open") as app:
            address = commands.wait_until(lambda: app.output.strip())
            build_opener(ProxyHandler({})).open(f"{address}site/start?name=shop", b"").close()
            assert reached.wait(commands.TIMEOUT)
        released.set()
        commands.wait_until(lambda: "/product/1" in site.requested)
        assert commands.wait_until(outcome) == (6,)


def test_the_demo_opens_the_app_on_its_sites_until_ctrl_c(tmp_path):
    with commands.start(tmp_path, "webharvest", "demo", "--ui", env={"BROWSER": "true"}) as app:
        commands.wait_until(lambda: "Ctrl-C" in app.log or app.poll() is not None)
        with build_opener(ProxyHandler({})).open(f"{app.output.split()[-1]}site?name=demo-shop") as page:
            text = page.read().decode()
        app.send_signal(signal.SIGINT)
        assert app.finish().returncode == 0
    assert "The run is healthy" in text
    assert "Crawl now" in text


def test_what_is_saved_in_a_bare_folder_is_a_spider_of_scrapy(tmp_path):
    with (
        serve(Shop(products=6)) as url,
        commands.start(tmp_path, "webharvest", "ui", "--no-open") as app,
    ):

        def post(address, **fields):
            with build_opener(ProxyHandler({})).open(address, urlencode(fields).encode()) as answer:
                return answer.url

        draft = post(commands.wait_until(lambda: app.output.strip()) + "teach", url=url)
        post(f"{draft}save", name="shop")
    assert "shop" in commands.run(tmp_path, "scrapy", "list").stdout.split()


def test_a_port_in_use_is_named(tmp_path):
    with Server() as other:
        done = commands.run(tmp_path, "webharvest", "ui", "--port", other.port, "--no-open", check=False)
    assert done.returncode == 1
    assert f"Port {other.port} cannot be used" in done.stderr
