import socket

import pytest

from tests.support.server import Reply, Server, redirect
from webharvest.errors import HarvestError
from webharvest.ui.assets import Assets

IMAGE = Reply(b"pixels", headers={"Content-Type": "image/png"})
ELSEWHERE = "http://203.0.113.5/"  # makes a site one that is not on this machine; it is never asked for anything


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


def test_a_page_cannot_send_the_app_to_a_private_address_or_a_file(tmp_path):
    (file := tmp_path / "private.png").write_bytes(b"pixels")
    with Server({"*": IMAGE}) as private, Server({"/own": IMAGE, "/away": redirect(private.url())}) as site:
        assets = Assets("key", [site.url(), ELSEWHERE])
        assert assets.get(site.url("/own")) == (b"pixels", "image/png")
        for url in (private.url(), site.url("/away"), file.as_uri()):
            with pytest.raises(HarvestError, match="may not send the crawler"):
                assets.get(url)
    assert not private.visits


def test_a_name_that_turns_private_after_it_was_checked_is_refused(monkeypatch):
    resolve = socket.getaddrinfo

    def shifting(host, port, *arguments):
        if host == "shifting.test" and port is None:
            raise socket.gaierror
        return resolve("127.0.0.1" if host == "shifting.test" else host, port, *arguments)

    monkeypatch.setattr(socket, "getaddrinfo", shifting)
    with Server({"*": IMAGE}) as private, pytest.raises(HarvestError, match="may not send the crawler"):
        Assets("key", [ELSEWHERE]).get(f"http://shifting.test:{private.port}/")
    assert not private.visits


def test_only_styles_images_and_fonts_are_passed_on():
    with Server({"/": "<h1>A page</h1>"}) as site, pytest.raises(HarvestError, match="no style, image or font"):
        Assets("key", [site.url()]).get(site.url())


def test_the_addresses_in_a_style_lead_through_the_app():
    css = """@import 'a.css'; p { background: URL( /b.png ), url("data:image/png;base64,AA") }"""
    restyled = Assets("key", ["https://shop.example/"]).restyled(css, "https://shop.example/css/")
    assert restyled.count('url("/assets/key?url=https%3A%2F%2Fshop.example%2F') == 2
    assert 'url("data:image/png;base64,AA")' in restyled
