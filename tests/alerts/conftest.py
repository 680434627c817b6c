import pytest

from tests.support.inboxes import Webhook
from tests.support.stores import database

__all__ = ["database"]


@pytest.fixture
def webhook(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Webhook() as server:
        monkeypatch.setenv("ALERT_URL", server.target)
        yield server
