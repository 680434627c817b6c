"""Serves a sample site on loopback, from a thread of this process."""

import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer

from webharvest.demo.sample import SampleSite

HOST = "127.0.0.1"


@contextmanager
def serve(site: SampleSite, port: int = 0) -> Iterator[str]:
    """Serve `site`, by default on a free port, and give its home page's URL."""
    with _Server(site, port) as server:
        thread = threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.05}, daemon=True)
        thread.start()
        try:
            yield f"{server.origin}/"
        finally:
            server.shutdown()
            thread.join()


class _Server(ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, site: SampleSite, port: int) -> None:
        super().__init__((HOST, port), _Handler)
        self.site = site
        self.origin = f"http://{HOST}:{self.server_address[1]}"


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError):  # a crawler that stops drops its connections
            super().handle()

    def do_GET(self) -> None:
        reply = self.server.site.respond(self.path, self.server.origin)
        status, body = reply.status, reply.body.encode()
        etag = f'"{zlib.crc32(body):08x}"'
        if status == HTTPStatus.OK and self.headers["If-None-Match"] == etag:
            status, body = HTTPStatus.NOT_MODIFIED, b""
        self.send_response(status)
        headers = {"Content-Type": f"{reply.content_type}; charset=utf-8", "Content-Length": len(body), "ETag": etag}
        for name, value in {**headers, **reply.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """The crawler keeps the log."""
