"""A folder of pages served on loopback, and commands that are kept to loopback and timed."""

import compileall
import os
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

# Real pages link to real hosts. A closed port as the proxy keeps a stray request on this machine.
LOOPBACK_ONLY = {"http_proxy": "http://127.0.0.1:9", "https_proxy": "http://127.0.0.1:9", "no_proxy": "127.0.0.1"}
PROGRAMS = Path(sys.executable).parent
FULL_SPEED = {"DOWNLOAD_DELAY": 0, "AUTOTHROTTLE_ENABLED": 0, "CONCURRENT_REQUESTS_PER_DOMAIN": 16}


@dataclass(frozen=True)
class Usage:
    """What one process cost, its threads and children included."""

    cpu: float
    wall: float
    peak_mb: float


@contextmanager
def serve(folder: Path) -> Iterator[str]:
    with _Server(("127.0.0.1", 0), partial(_Handler, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def webharvest(folder: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    command = [PROGRAMS / "webharvest", *arguments]
    return subprocess.run(command, cwd=folder, env=os.environ | LOOPBACK_ONLY, capture_output=True, encoding="utf-8")


def compile_product() -> None:
    """As pip does when it installs a package. With PYTHONDONTWRITEBYTECODE set, a checkout compiles at every start."""
    compileall.compile_dir(Path(__file__).resolve().parents[1] / "webharvest", quiet=1)


def timed(folder: Path, *command: str | Path) -> Usage:
    """Run a command that must succeed. Its output is dropped."""
    with tempfile.TemporaryFile() as log:
        start = time.monotonic()
        process = subprocess.Popen(
            command, cwd=folder, env=os.environ | LOOPBACK_ONLY, stdout=subprocess.DEVNULL, stderr=log
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall, process.returncode = time.monotonic() - start, os.waitstatus_to_exitcode(status)
        if process.returncode:
            log.seek(0)
            sys.exit(f"{' '.join(map(str, command))} failed:\n{log.read().decode()[-2000:]}")
    return Usage(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / 1024)


def timed_webharvest(folder: Path, *arguments: str | Path) -> Usage:
    return timed(folder, PROGRAMS / "webharvest", *arguments)


def at_full_speed(**settings: object) -> list[str]:
    """The options of a crawl, by default into the folder's harvest.db."""
    chosen = FULL_SPEED | {"WEBHARVEST_DB": "sqlite:///harvest.db", "WEBHARVEST_REDIS": ""} | settings
    return [f"--set={name}={value}" for name, value in chosen.items()]


def timed_crawl(folder: Path, target: str, **settings: object) -> Usage:
    return timed_webharvest(folder, "crawl", target, *at_full_speed(**settings))


def scalar(database: Path, query: str) -> int:
    with closing(sqlite3.connect(database)) as connection:
        return connection.execute(query).fetchone()[0]


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, *_: object) -> None:
        """A crawler may hang up at any time."""


class _Handler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_: object) -> None:
        """The crawler keeps the log."""
