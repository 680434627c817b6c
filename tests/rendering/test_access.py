"""Which other hosts a page may have fetched. Names are resolved by a stand-in, and nothing is connected to."""

import json
import subprocess
import sys

from tests.support.commands import environment

SCRIPT = """
import asyncio, json, os, socket
from types import SimpleNamespace
from scrapy.resolver import CachingThreadedResolver, dnscache
from twisted.internet import reactor
from webharvest.crawling.fetching.scope import Scope
from webharvest.crawling.rendering.access import Access

NAMES = {"shop.test": "1.2.3.4", "cdn.test": "1.2.3.5", "inside.test": "10.0.0.5", "127.0.0.1": "127.0.0.1"}

def resolve(host, *_):
    if host not in NAMES:
        raise socket.gaierror
    return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", (NAMES[host], 0))]

socket.getaddrinfo = resolve
del os.environ["http_proxy"]
CachingThreadedResolver(reactor, 10, 1).install_on_reactor()
access = Access(SimpleNamespace(scope=Scope(["http://shop.test/"])), [])
hosts = ["cdn.test", "inside.test", "127.0.0.1", "not-yet.test"]
allowed = [host for host in hosts if not asyncio.run(access.refusal("stylesheet", f"http://{host}/a.css"))]
print(json.dumps([allowed, dnscache]))
"""


def test_a_public_host_is_held_to_the_address_that_was_checked_and_no_other_is_allowed(tmp_path):
    allowed, pinned = json.loads(
        subprocess.check_output([sys.executable, "-c", SCRIPT], cwd=tmp_path, env=environment())
    )
    assert allowed == ["cdn.test"]
    assert pinned == {"cdn.test": "1.2.3.5"}
