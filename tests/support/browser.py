"""A pytest plugin: a real browser that reaches only loopback, and the mark of the tests that need one."""

import shutil
from importlib.util import find_spec

import pytest

needs_browser = pytest.mark.skipif(
    not (find_spec("scrapy_playwright") and shutil.which("chromium")),
    reason="needs the browser extra, and chromium on PATH",
)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    from webharvest.crawling.rendering.browser import LEAN

    loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
    switches = [LEAN, loopback, "--no-proxy-server", "--disable-gpu"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=switches)
