from dataclasses import replace

import pytest

from tests.support.redis import RedisServer
from tests.support.shops import live_shop
from tests.support.workers import Workers


@pytest.fixture
def redis_server(tmp_path):
    server = RedisServer(tmp_path)
    server.start()
    yield server
    server.stop()


@pytest.fixture
def shop(tmp_path):
    with live_shop(tmp_path, products=36) as shop:
        yield shop


@pytest.fixture
def larger_shop(shop):
    shop.stock = replace(shop.stock, products=120)
    return shop


@pytest.fixture
def team(shop, postgresql_url, redis_server):
    with Workers(shop, postgresql_url, redis_server.url) as team:
        yield team
