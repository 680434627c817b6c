import pytest

from tests.support.shops import live_shop


@pytest.fixture
def shop(tmp_path):
    with live_shop(tmp_path) as shop:
        yield shop


@pytest.fixture
def large_shop(tmp_path):
    with live_shop(tmp_path, products=400) as shop:
        yield shop


@pytest.fixture
def harvested(shop):
    shop.crawl()
    return shop
