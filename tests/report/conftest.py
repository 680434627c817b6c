import pytest

from tests.support.shops import live_shop


@pytest.fixture
def shop(tmp_path):
    with live_shop(tmp_path, products=24) as shop:
        yield shop
