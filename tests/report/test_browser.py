"""The report as Chromium shows it."""

import pytest

from tests.support.browser import needs_browser
from tests.support.commands import FULL_SPEED, run
from tests.support.reports import failed, record_run
from tests.support.server import Server
from tests.support.stores import detail, table
from webharvest.demo import PaperSearch, serve
from webharvest.report import render
from webharvest.store.database import Database

pytestmark = needs_browser

PHONE, DESKTOP = 360, 1200
LUMINANCES = """it => [getComputedStyle(it).color, getComputedStyle(document.body).backgroundColor].map(color => {
    const [r, g, b] = color.match(/\\d+/g).map(value => ((value / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
})"""


@pytest.fixture
def show(browser, tmp_path):
    """Opens a report as a file, and checks that it asks for nothing, breaks no policy and fits the window."""

    def show(html, width, scheme="light"):
        file, events = tmp_path / "shown.html", []
        file.write_text(html, encoding="utf-8")
        page = browser.new_page(viewport={"width": width, "height": 800}, color_scheme=scheme, offline=True)
        page.on("request", lambda request: events.append(request.url))
        for event in ("console", "dialog", "pageerror"):
            page.on(event, lambda what: events.append(what))
        page.goto(file.as_uri())
        assert events == [file.as_uri()]
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        return page

    yield show
    for context in browser.contexts:
        context.close()


@pytest.fixture(scope="module")
def papers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("papers")
    with serve(PaperSearch()) as url:
        (folder / "papers.toml").write_text(PaperSearch().site_file(url), encoding="utf-8")
        run(folder, "webharvest", "crawl", "papers.toml", *FULL_SPEED)
    run(folder, "webharvest", "report")
    return (folder / "report.html").read_text("utf-8")


@pytest.mark.parametrize(("width", "scheme"), [(DESKTOP, "light"), (PHONE, "dark")])
def test_chinese_data_is_legible_and_the_verdict_is_on_the_first_screen(show, papers, width, scheme):
    page = show(papers, width, scheme)
    figures = page.locator(".figures").bounding_box()
    assert page.locator("h1").inner_text() == "The run is healthy"
    assert figures["y"] + figures["height"] < 800
    titles = {record["title"] for record in PaperSearch().records()}
    assert page.locator("td").first.inner_text() in titles
    assert page.locator("mark:lang(zh)").first.inner_text() in titles
    assert page.locator("td").first.bounding_box()["width"] > 120
    for selector in ("h1", ".quiet", "a", "blockquote"):
        ink, paper = page.locator(selector).first.evaluate(LUMINANCES)
        assert (paper < ink) == (scheme == "dark")
        assert (max(ink, paper) + 0.05) / (min(ink, paper) + 0.05) >= 4.5
    page.get_by_role("link", name="Missing pages").click()
    assert page.evaluate("scrollY") > 0


def test_a_pages_text_stays_text(show):
    with Server() as bait, Database("sqlite://") as database:
        text = f'"></td></style><img src={bait.url()}><script>alert(1)</script>{{{{7*7}}}}\u202e' + "W" * 200
        shape = table("<i>t</i>", **{"<i>name</i>": "text", "link": "url", "tags": ["text"]})
        page_url = bait.url('/"onclick="alert(1)"><i>')
        for link in ("data:text/html,x", "javascript:alert(1)"):
            row = detail(page_url, of=shape, link=link, tags=[text], **{"<i>name</i>": text + link})
            record_run(
                database, [row], [failed("javascript:alert(2)", "<i>")], site="<i>s", errors=[f"`{text}` {text}"]
            )
        page = show(render(database), PHONE)
        assert page.locator("img, script, i, [onclick], iframe, form").count() == 0
        assert page.locator("td").first.text_content().startswith(text[:100])
        links = page.locator("a").evaluate_all("links => links.map(link => link.getAttribute('href'))")
        assert {link for link in links if not link.startswith("#")} == {page_url}
        assert not bait.visits


def test_the_policy_would_stop_markup_that_slipped_in(browser, papers):
    with Server({"*": ""}) as bait:
        markup = f'<img src="{bait.url()}"><link rel="stylesheet" href="{bait.url()}"><script>window.ran = 1</script>'
        with Server({"/": papers.replace("<main>", f"<main>{markup}")}) as host, browser.new_page() as page:
            page.goto(host.url())
            assert page.evaluate("window.ran") is None
        assert not bait.visits
        assert host.requested == ["/"]
