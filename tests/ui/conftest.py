import re

import pytest

from tests.support import commands


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return commands.project(tmp_path_factory.mktemp("project"))


@pytest.fixture(scope="module")
def address(folder):
    """That of a real `webharvest ui`, whose crawls are not throttled."""
    pytest.importorskip("flask", reason="needs the ui extra")
    (folder / "quick.py").write_text("from webharvest.settings import *\nAUTOTHROTTLE_ENABLED = False\n")
    (folder / "scrapy.cfg").write_text("[settings]\ndefault = quick\n")
    env = {"PYTHONPATH": str(folder), "SITE_USER": "ann", "SITE_PASSWORD": "open-sesame"}
    with commands.start(folder, "webharvest", "ui", "--no-open", env=env) as app:
        commands.wait_until(lambda: "Ctrl-C" in app.log or app.poll() is not None)
        yield re.search(r"http://\S+", app.output)[0]
        assert "Traceback" not in app.log, app.log


@pytest.fixture
def tab(browser, address):
    from playwright.sync_api import expect

    expect.set_options(timeout=1000 * commands.TIMEOUT)
    page = browser.new_page(viewport={"width": 1366, "height": 768}, reduced_motion="reduce")  # spinners take CPU
    page.set_default_timeout(1000 * commands.TIMEOUT)
    errors = []
    page.on("pageerror", errors.append)
    page.goto(address)
    yield page
    page.close()
    assert not errors
