import shutil

import pytest

from tests.support.shops import LiveShop, live_shop


@pytest.fixture
def shop(tmp_path):
    with live_shop(tmp_path, products=24) as shop:
        yield shop


@pytest.fixture
def middling_shop(tmp_path):
    with live_shop(tmp_path, products=100) as shop:
        yield shop


@pytest.fixture
def large_shop(tmp_path):
    with live_shop(tmp_path, products=400) as shop:
        yield shop


@pytest.fixture(scope="session")
def first_crawl(tmp_path_factory):
    with live_shop(tmp_path_factory.mktemp("first-crawl"), products=32) as shop:
        shop.crawl()
        yield shop


@pytest.fixture
def harvested(first_crawl, tmp_path):
    """A copy of one first crawl. Its rows name its server, so that is used again."""
    shutil.copytree(first_crawl.folder, tmp_path, dirs_exist_ok=True)
    first_crawl.server.routes.clear()
    first_crawl.server.visits.clear()
    return LiveShop(tmp_path, first_crawl.server, first_crawl.stock.products)
