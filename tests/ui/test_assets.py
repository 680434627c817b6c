import pytest

from tests.support.server import Reply, Server, html, redirect
from webharvest.errors import HarvestError
from webharvest.ui.assets import Assets
from webharvest.ui.draft import Draft
from webharvest.ui.fetching import Asset

IMAGE = Reply(b"pixels", headers={"Content-Type": "image/png"})


def test_files_come_through_the_crawler_and_under_its_rules(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    (file := tmp_path / "private.png").write_bytes(b"pixels")
    robots = Reply("User-agent: *\nDisallow: /closed", headers={"Content-Type": "text/plain"})
    routes = {"/": html("<h1>Teas</h1>"), "/robots.txt": robots, "/to-file": redirect(file.as_uri()), "*": IMAGE}
    with Server(routes) as site, Server({"/logo": IMAGE}) as other:
        draft = Draft("teas", {"start_urls": [site.url()], "headers": {"X-Key": "secret"}})
        draft.open(site.url())
        try:
            assert draft.asset(site.url("/own")).body == draft.asset(other.url("/logo")).body == b"pixels"
            for url in (file.as_uri(), *map(site.url, ("/to-file", "/closed", "/logout"))):
                with pytest.raises(HarvestError, match="fetched"):
                    draft.asset(url)
        finally:
            draft.close()
    assert site.requested == ["/", "/own", "/to-file"]
    assert {visit.headers["X-Key"] for visit in site.visits} == {"secret"}
    assert {visit.headers["X-Key"] for visit in other.visits} == {None}


def test_only_styles_images_and_fonts_are_passed_on():
    with pytest.raises(HarvestError, match="no style, image or font"):
        Assets("/assets/key").body(Asset("https://shop.example/", "text/html", b"<h1>A page</h1>"))


def test_the_addresses_in_a_style_lead_through_the_app():
    css = """@import 'a.css'; p { background: URL( /b.png ), url("data:image/png;base64,AA") }"""
    restyled = Assets("/assets/key").restyled(css, "https://shop.example/css/")
    assert restyled.count('url("/assets/key?url=https%3A%2F%2Fshop.example%2F') == 2
    assert 'url("data:image/png;base64,AA")' in restyled
