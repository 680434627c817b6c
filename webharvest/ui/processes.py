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
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),  # on Windows, a console that no Ctrl-C reaches
        )
        self._is_cancelled = False

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    @property
    def error(self) -> str:
        """What it said last, if it failed."""
        if not self._process.poll() or self._is_cancelled:
            return ""
        self._output.seek(max(os.fstat(self._output.fileno()).st_size - _TAIL, 0))
        return self._output.read().decode(errors="replace").rpartition("Error: ")[2].strip()

    def cancel(self) -> None:
        """For one whose run has not begun, and so has nothing to store."""
        self._is_cancelled = True
        self._process.terminate()
