from ipaddress import ip_address

import pytest

from tests.support.fetching import CHECKOUT, fetch
from tests.support.server import Server, html
from webharvest.crawling.fetching.reach import is_within_reach


def test_a_missing_extra_is_named(tmp_path):
    hiding = "import sys; sys.modules['playwright'] = sys.modules['playwright.async_api'] = None"
    (tmp_path / "sitecustomize.py").write_text(hiding)
    with Server({"/": html("<p>Shell</p>")}) as server:
        fetched = fetch(tmp_path, server.url(), "render = true", env={"PYTHONPATH": f"{tmp_path}:{CHECKOUT}"})
    assert fetched.status == 1
    assert "webharvest[browser]" in fetched.log
    assert "Traceback" not in fetched.log


@pytest.mark.parametrize(
    ("target", "site", "expected"),
    [
        ("127.0.0.1", "127.0.0.1", True),
        ("127.0.0.1", "192.0.2.1", False),
        ("::1", "192.0.2.1", False),
        ("192.0.2.1", "127.0.0.1", False),
    ],
)
def test_a_page_gets_no_script_from_a_private_address(target, site, expected):
    assert is_within_reach([ip_address(target)], [ip_address(site)]) is expected
