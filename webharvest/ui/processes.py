"""A crawl as a process of its own, which outlives the app."""

import os
import subprocess
import sys
import tempfile

_TAIL = 4096


class CrawlProcess:
    def __init__(self, site: str, database: str | None) -> None:
        # A pipe would break when the app closes, and a command line would show the database's password.
        self._output = tempfile.TemporaryFile("a+b")  # noqa: SIM115
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "webharvest.cli", "crawl", "--", site],
            env=os.environ | ({"WEBHARVEST_DB": database} if database else {}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=self._output,
            start_new_session=True,
        )
        self.is_stopping = False

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    @property
    def error(self) -> str:
        """What it said last, if it failed."""
        if not self._process.poll() or self.is_stopping:
            return ""
        self._output.seek(max(os.fstat(self._output.fileno()).st_size - _TAIL, 0))
        return self._output.read().decode(errors="replace").rpartition("Error: ")[2].strip()

    def stop(self) -> None:
        """Once only: a second signal would keep Scrapy from storing what it has."""
        if not self.is_stopping:
            self.is_stopping = True
            self._process.terminate()
