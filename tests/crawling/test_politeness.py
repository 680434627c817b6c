"""robots.txt, delays, TLS, and where secrets may go."""

import os
import ssl
import time
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from itertools import pairwise

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.commands import project, run, start, wait_until
from tests.support.fetching import CHECKOUT, fetch
from tests.support.server import Reply, Server, html, redirect
from tests.support.shops import live_shop
from webharvest.middlewares.robots import group_for


@pytest.fixture
def tls(tmp_path):
    """A server context whose self-signed certificate is in tls.pem."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=127.0.0.1")
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (tmp_path / "tls.pem").write_bytes(certificate.public_bytes(pem) + private)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "tls.pem")
    return context


def test_the_defaults_are_polite_and_open_no_port(tmp_path):
    with Server({"/": html()}) as server:
        project(tmp_path, site=f'start_urls = ["{server.url()}"]')
        log = run(tmp_path, "scrapy", "crawl", "site", "-s", "ADDONS={}").stderr
    assert all(visit.headers["User-Agent"].startswith("webharvest/") for visit in server.visits)
    assert "AutoThrottle" in log
    assert not any(word in log for word in ("TelnetConsole", "RemoteControl", "DEBUG:", "WARNING:"))


def test_robots_txt_is_obeyed_with_its_crawl_delay(tmp_path):
    robots = "User-agent: *\nDisallow: /\n\nUser-agent: webharvest\nDisallow: /private\nCrawl-delay: 0.2\n"
    routes = {"/robots.txt": robots, "/": html(links=["/a", "/b", "/private", "/c"]), "/c": redirect("/private/c")}
    with Server(routes | {"*": html()}) as server:
        fetched = fetch(tmp_path, server.url())
    assert (fetched.pages, fetched.failed) == (["/", "/a", "/b"], {"/private": "robots", "/c": "robots"})
    assert min(later.time - earlier.time for earlier, later in pairwise(server.visits)) >= 0.2


def test_a_long_crawl_delay_does_not_hold_up_a_stop(tmp_path):
    with Server({"/robots.txt": "User-agent: *\nCrawl-delay: 3600", "/": html()}) as server:
        project(tmp_path, site=f'start_urls = ["{server.url()}"]')
        with start(tmp_path, "scrapy", "crawl", "site", "-s", "ADDONS={}") as process:
            wait_until(lambda: "3600 seconds" in process.log)
            process.terminate()
            done = process.finish()
    assert (done.returncode, server.requested) == (0, [])
    assert "Failed" not in done.stderr


def test_a_long_download_delay_does_not_hold_up_a_stop(tmp_path):
    with Server({"/": html(links=[f"/{n}" for n in range(20)]), "*": html()}) as server:
        fetched = fetch(tmp_path, server.url(), DOWNLOAD_DELAY=1, WEBHARVEST_SITEMAPS=0, CLOSESPIDER_PAGECOUNT=3)
    assert len(fetched.pages) <= 4
    assert (fetched.status, fetched.failed, fetched.complete) == (0, {}, False)


@pytest.mark.parametrize(
    ("user_agent", "groups", "chosen"),
    [
        ("webharvest/1.0 (Scrapy; +https://scrapy.org)", ["Scrapy", "web", "harvest", "*"], "*"),
        ("webharvest/1.0 (Scrapy)", ["Scrapy", "WebHarvest/0.1 # us"], "WebHarvest/0.1"),
        ("shopwatch/2 (me@example.test)", ["webharvest", "ShopWatch", "example"], "ShopWatch"),
        ("Mozilla/5.0 (compatible; shopwatch/2)", ["Mozilla", "shopwatch"], "shopwatch"),
        ("Mozilla/5.0 (X11; Linux)", ["Mozilla", "Linux", "webharvest"], "webharvest"),
    ],
)
def test_a_group_is_chosen_by_the_product_token_alone(user_agent, groups, chosen):
    assert group_for(user_agent, "".join(f"User-agent: {name}\nDisallow: /\n\n" for name in groups)) == chosen


def test_robots_txt_is_read_again_when_it_is_old_and_holds_while_it_cannot_be(tmp_path):
    (tmp_path / "aging.py").write_text("from webharvest.middlewares import robots\nrobots.MAX_AGE = 0.5\n")
    versions = iter(["", "User-agent: *\nDisallow: /private"])

    def slowly(*links):
        return lambda _: time.sleep(0.6) or html(links=links)

    routes = {"/": slowly("/a"), "/a": slowly("/private", "/b"), "/b": html()}
    with Server(routes | {"/robots.txt": lambda _: next(versions, Reply(status=500))}) as server:
        env = {"PYTHONPATH": f"{CHECKOUT}{os.pathsep}{tmp_path}"}
        fetched = fetch(tmp_path, server.url(), env=env, SPIDER_MODULES="aging", WEBHARVEST_SITEMAPS=0)
    assert (fetched.pages, fetched.failed) == (["/", "/a", "/b"], {"/private": "robots"})


def test_retry_after_holds_for_the_whole_host(tmp_path):
    replies = iter([Reply(status=429, headers={"Retry-After": 1})])
    with Server({"/": html(links=[f"/{n}" for n in range(9)]), "*": lambda _: next(replies, html())}) as server:
        server.routes["/robots.txt"] = ""
        one_by_one = {"DOWNLOAD_DELAY": 0.05, "CONCURRENT_REQUESTS_PER_DOMAIN": 1, "WEBHARVEST_SITEMAPS": 0}
        fetched = fetch(tmp_path, server.url(), **one_by_one)
    refused, following = server.visits[2:4]
    assert following.time - refused.time >= 1
    assert (len(fetched.pages), fetched.failed) == (10, {})


def test_a_long_retry_after_stops_the_run_for_the_same_command_to_resume(tmp_path):
    with live_shop(tmp_path, products=30) as shop:
        closed = Reply(status=503, headers={"Retry-After": 3600})
        shop.server.routes["*"] = lambda visit: closed if len(shop.server.visits) > 25 else shop.answer(visit)
        stopped = shop.crawl("-s", "CONCURRENT_REQUESTS=2", check=False)
        assert (stopped.returncode, shop.outcomes) == (1, ["interrupted"])
        assert "asks for a pause of" in stopped.stderr
        assert len(shop.server.visits) <= 27
        shop.server.routes["*"] = shop.answer
        shop.crawl()
        assert (shop.rows(), shop.outcomes) == (shop.truth(), ["complete"])


def test_a_run_of_503s_slows_the_crawl_and_an_outage_stops_it(tmp_path):
    routes = {"/robots.txt": "", "/": html(links=[f"/{n}" for n in range(40)]), "*": Reply(status=503)}
    with Server(routes) as server:
        settings = {
            "DOWNLOAD_DELAY": 0.05,
            "CONCURRENT_REQUESTS_PER_DOMAIN": 1,
            "WEBHARVEST_SITEMAPS": 0,
            "WEBHARVEST_MAX_WAIT": 3,
            "RETRY_TIMES": 0,  # a retry has pauses of its own, and may come at any point
        }
        fetched = fetch(tmp_path, server.url(), **settings)
    gaps = [later.time - earlier.time for earlier, later in pairwise(server.visits[3:])]
    assert 0 < len(gaps) <= 3
    assert all(gap >= least for gap, least in zip(gaps, (0.5, 1, 2), strict=False))
    assert (fetched.status, fetched.stats["finish_reason"]) == (1, "postponed")


def test_certificates_are_verified_and_a_start_url_may_move_to_https(tmp_path, tls):
    with Server({"/": html(links=["/a"]), "/a": html()}, tls) as secure, Server() as plain:
        plain.routes["*"] = lambda visit: redirect(secure.url(visit.target), 301)
        refused = fetch(tmp_path, secure.url())
        assert not secure.visits
        trusted = fetch(tmp_path, plain.url(), env={"SSL_CERT_FILE": str(tmp_path / "tls.pem")})
    assert (refused.status, refused.failed) == (1, {"/": "tls"})
    assert "certificate verify failed" in refused.log
    assert "Traceback" not in refused.log
    assert trusted.urls == [secure.url(), secure.url("/a")]


def test_secrets_go_to_the_site_and_nowhere_else(tmp_path):
    with Server({"*": html()}) as other, Server({"*": html()}) as server:
        server.routes |= {
            "/robots.txt": redirect(other.url("/robots.txt")),
            "/": Reply(html(links=["/a", "/away"]), headers={"Set-Cookie": "token=hush-renewed"}),
            "/away": redirect(other.url("/away")),
        }
        keys = f"""
            headers = {{ X-Api-Key = "${{KEY}}", cookie = "pasted=hush-pasted" }}
            cookies = {{ token = "hush-first" }}
            settings = {{ HTTPAUTH_PASS = "hush-unused", HTTPAUTH_DOMAIN = "elsewhere.test" }}
            examples = [{{ page = "{other.url("/example")}", fields = {{ title = "x" }} }}]
        """
        settings = {"LOG_LEVEL": "DEBUG", "WEBHARVEST_IGNORE_TRAPS": "no_reason"}
        env = {"KEY": "hush-key", "https_proxy": "http://me:hush-proxy@127.0.0.1:9"}
        fetched = fetch(tmp_path, server.url().replace("//", "//me:hush-login@"), keys, env=env, **settings)
    headers = {visit.path: visit.headers for visit in server.visits}
    assert headers["/"]["Cookie"] == "pasted=hush-pasted; token=hush-first"
    assert headers["/a"]["Cookie"] == "pasted=hush-pasted; token=hush-renewed"
    assert (headers["/a"]["X-Api-Key"], headers["/a"]["Authorization"]) == ("hush-key", "Basic bWU6aHVzaC1sb2dpbg==")
    assert other.requested == ["/example"]
    assert not any("hush" in str(visit.headers) or visit.headers["Authorization"] for visit in other.visits)
    assert "hush" not in fetched.log + str(fetched.urls)
