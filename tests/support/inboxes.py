"""A webhook and a mail server on loopback, to be told things."""

import email
import email.policy
import json
import threading
from contextlib import contextmanager

from aiosmtpd.controller import Controller

from tests.support.commands import free_port
from tests.support.server import HANG_UP, Reply, Server

SECRET = "s3cr3t-t0ken"


class Webhook(Server):
    def __init__(self):
        super().__init__({f"/{SECRET}": self._receive})
        self.target = f"json://127.0.0.1:{self.port}/{SECRET}"
        self.is_down = False
        self._messages = []

    def take(self):
        """The messages that have come since it was last asked, each as its title and its text."""
        messages, self._messages = self._messages, []
        return messages

    @contextmanager
    def hanging(self):
        """Answers nothing until the end of the block, and takes nothing. Gives the event of a message's coming."""
        has_come, is_over = threading.Event(), threading.Event()
        self.routes[f"/{SECRET}"] = lambda _: has_come.set() or (is_over.wait() and HANG_UP)
        try:
            yield has_come
        finally:
            self.routes[f"/{SECRET}"] = self._receive
            is_over.set()

    def _receive(self, visit):
        if self.is_down:
            return Reply("Later", 503)
        message = json.loads(visit.body)
        self._messages.append((message["title"], message["message"]))
        return "{}"


class _Mailbox(list):
    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        self.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"


@contextmanager
def mail_server():
    """Gives a target, and the list of the mails that have come."""
    mails, port = _Mailbox(), free_port()
    server = Controller(mails, "127.0.0.1", port, server_hostname="localhost", ready_timeout=60)
    server.start()
    try:
        yield f"mailto://127.0.0.1:{port}?from=harvest@example.com&to=me@example.com", mails
    finally:
        server.stop()
