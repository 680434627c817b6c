"""A fault costs its own page, and is counted."""

import gzip
import time
import zlib

from tests.support.fetching import fetch
from tests.support.server import HANG_UP, Reply, Server, html, redirect
from webharvest.crawling.fetching.responses import MAX_LINKS

MAX_SIZE = 1_000_000
GZIP = {"Content-Encoding": "gzip"}
FAULTS = {
    "/missing": (Reply(status=404), "http_404"),
    "/broken": (Reply(status=500), "http_500"),
    "/nowhere": (Reply(status=302), "http_302"),
    "/to-a-file": (redirect("file:///etc/hostname"), "http_302"),
    "/to-nonsense": (redirect("http://[nonsense"), "bad_redirect"),
    "/to-no-port": (redirect("http://127.0.0.1:port/"), "bad_redirect"),
    "/loop": (redirect("/loop"), "redirect_loop"),
    "/reset": (HANG_UP, "connection"),
    "/cut": (Reply(html("half"), headers={"Content-Length": 5000}), "truncated"),
    "/cut-gzip": (Reply(gzip.compress(html(str(list(range(999)))).encode())[:-200], headers=GZIP), "truncated"),
    "/not-gzip": (Reply(html(), headers=GZIP), "bad_compression"),
    "/not-brotli": (Reply(html(), headers={"Content-Encoding": "br"}), "bad_compression"),
    "/binary": (Reply(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256))), "not_html"),
    "/json": (Reply("{}", headers={"Content-Type": "application/json"}), "not_html"),
    "/blank": (Reply(""), "empty"),
    "/large": (html("x" * MAX_SIZE), "too_large"),
    "/large-gzip": (Reply(gzip.compress(b" " * 2 * MAX_SIZE), headers=GZIP), "too_large"),
    "/large-deflate": (Reply(zlib.compress(b" " * 2 * MAX_SIZE), headers={"Content-Encoding": "deflate"}), "too_large"),
    "/nested": (html("<div>" * 3000), "nested_too_deeply"),
    "/link-farm": ("<a href=x></a>" * (MAX_LINKS + 1), "too_many_links"),
}


def test_each_fault_costs_its_own_page(tmp_path):
    flaky = iter([HANG_UP, Reply(status=502), html()])
    routes = {path: reply for path, (reply, _) in FAULTS.items()}
    routes |= {"/flaky": lambda _: next(flaky), "/zipped": Reply(gzip.compress(html().encode()), headers=GZIP)}
    malformed = ["http://[", "http://127.0.0.1:99999/", "//[::1"]
    with Server({"/": html(links=[*malformed, *routes]), **routes}) as server:
        fetched = fetch(tmp_path, server.url(), DOWNLOAD_MAXSIZE=MAX_SIZE)
    assert fetched.failed == {path: cause for path, (_, cause) in FAULTS.items()}
    assert fetched.pages == ["/", "/flaky", "/zipped"]
    counts = fetched.counts("failed")
    assert (counts.pop("malformed_link"), sum(counts.values())) == (len(malformed), len(FAULTS))
    assert (fetched.status, fetched.complete) == (0, False)
    assert "Traceback" not in fetched.log


def test_a_page_that_never_answers_times_out(tmp_path):
    with Server({"/": html(links=["/slow"]), "/slow": lambda _: time.sleep(30)}) as server:
        fetched = fetch(tmp_path, server.url(), DOWNLOAD_TIMEOUT=2, RETRY_TIMES=0)
    assert (fetched.status, fetched.failed) == (0, {"/slow": "timeout"})


def test_dead_links_do_not_make_a_crawl_incomplete(tmp_path):
    with Server({"/": html(links=["/missing", "/gone"]), "/gone": Reply(status=410)}) as server:
        fetched = fetch(tmp_path, server.url())
    assert (fetched.counts("failed"), fetched.complete) == ({"http_404": 1, "http_410": 1}, True)
