import pytest

from tests.support.server import Reply
from tests.support.shops import by_number

SELECT_REACTOR = 'TWISTED_REACTOR = "twisted.internet.selectreactor.SelectReactor"\n'


def test_an_untaught_spider_keeps_its_login_proxy_items_and_feed(project):
    project.crawl("-s", "ADDONS={}")
    before = project.feed()
    assert not (project.folder / "harvest.db").exists()
    project.crawl()
    assert project.feed() == before
    assert len(before) == 24
    assert project.shop.server.visits == []
    names = {row["name"] for row in project.export() if row["_table"] == "products"}
    assert names == {row["name"] for row in project.shop.truth().values()}


@pytest.mark.parametrize("reactor", ["", SELECT_REACTOR], ids=["asyncio", "select"])
def test_a_site_file_with_relative_examples_teaches_it(project, reactor):
    project.settings += reactor
    project.teach(settings={"WEBHARVEST_LEARN_AFTER": 12})
    project.crawl()
    assert by_number(project.export()) == project.shop.truth()
    assert len(project.feed()) == 24


def test_a_recrawl_follows_changes_and_only_a_404_marks_a_row_gone(project):
    project.teach(start_urls=[project.shop.server.url()])
    project.crawl()
    project.shop.change(12, name="Renamed overnight")
    project.shop.unlisted.add(20)
    project.shop.server.routes["/product/15"] = Reply("Not found", 404)
    project.crawl()
    assert by_number(project.export()) == project.shop.truth(but=[15])


@pytest.mark.parametrize("reactor", ["", SELECT_REACTOR], ids=["asyncio", "select"])
def test_an_example_page_that_the_spider_never_visits_is_an_error(project, reactor):
    project.settings += reactor
    project.shop.unlisted.add(5)
    project.teach()
    done = project.crawl(check=False)
    assert done.returncode == 1
    assert f"never visited the example page {project.shop.server.url('/product/5')}" in done.stderr
    assert len(project.feed()) == 23


def test_a_mistaken_example_does_not_stop_the_spider(project):
    project.shop.site["examples"][0]["fields"]["name"] = "Not on the page"
    project.teach(settings={"WEBHARVEST_LEARN_AFTER": 5, "CONCURRENT_REQUESTS": 1, "DEPTH_PRIORITY": 1})
    done = project.crawl(check=False)
    assert done.returncode == 1
    assert "Not on the page" in done.stderr
    assert len(project.feed()) == 24


def test_rows_can_be_sent_through_the_projects_feeds(project):
    project.teach()
    project.crawl("-s", "WEBHARVEST_YIELD_ROWS=1", "-s", "ITEM_PIPELINES={}")
    assert sum('"_table"' in line for line in project.feed()) == 24
    assert by_number(project.export()) == project.shop.truth()


@pytest.mark.parametrize(
    ("setting", "told"),
    [
        ("WEBHARVEST_REDIS=redis://127.0.0.1:9", "shares the crawl of a site file"),
        ("ITEM_PROCESSOR=scrapy.pipelines.ItemPipelineManager", "Make its class a subclass"),
        ("WEBHARVEST_DB=nowhere/harvest.db", "no folder"),
    ],
)
def test_a_setting_that_cannot_work_is_an_error_before_any_request(project, setting, told):
    done = project.crawl("-s", setting, check=False)
    assert done.returncode == 1
    assert told in done.stderr
    assert project.proxy.visits == []
