"""`webharvest` and `scrapy` as real processes, which cannot reach beyond 127.0.0.1."""

import os
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress

from tests.support.forks import fork

FULL_SPEED = ("-s", "AUTOTHROTTLE_ENABLED=0", "-s", "DOWNLOAD_DELAY=0", "-s", "CONCURRENT_REQUESTS_PER_DOMAIN=16")
TIMEOUT = 180


def free_port():
    """A loopback port that nothing listens on."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def environment(extra=None):
    ours = ("webharvest_", "scrapy_")
    inherited = {k: v for k, v in os.environ.items() if not k.lower().endswith("_proxy")}
    inherited = {k: v for k, v in inherited.items() if not k.lower().startswith(ours)}
    closed = "http://127.0.0.1:9"
    offline = {"http_proxy": closed, "https_proxy": closed, "no_proxy": "127.0.0.1"}
    return inherited | offline | (extra or {})


def project(folder, **site_files):
    """Make `folder` a Scrapy project with these site files, given as name=TOML."""
    (folder / "settings" / "sites").mkdir(parents=True, exist_ok=True)
    _put(folder / "scrapy.cfg", "[settings]\ndefault = webharvest.settings\n")
    for name, text in site_files.items():
        _put(folder / "settings" / "sites" / f"{name}.toml", text)
    return folder


def run(folder, program, *arguments, env=None, check=True):
    """Run a program of this virtual environment to its end. With `check`, it must exit 0."""
    with start(folder, program, *arguments, env=env) as process:
        done = process.finish()
    assert not check or done.returncode == 0, done.stderr
    return done


@contextmanager
def start(folder, program, *arguments, env=None):
    """Start a program, and kill it at the end of the block if it still runs."""
    with tempfile.NamedTemporaryFile() as out, tempfile.NamedTemporaryFile() as err:
        process = Process([program, *map(str, arguments)], folder, environment(env), out, err)
        try:
            yield process
        finally:
            process.kill()
            process.wait()


class Process:
    """Like a `Popen`. Its output goes to files, so that it never blocks on a full pipe."""

    def __init__(self, command, folder, env, out, err):
        self._command, self._out, self._err = command, out, err
        self._fork = fork(command, folder, env, out.name, err.name)
        self.pid = self._fork.pid

    def poll(self):
        return self._fork.exitcode

    def wait(self):
        self._fork.join(TIMEOUT)
        assert self.poll() is not None, f"it never ended:\n{self.log}"

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)

    @property
    def log(self):
        """Standard error so far."""
        return _text(self._err)

    @property
    def output(self):
        """Standard output so far."""
        return _text(self._out)

    def finish(self):
        self.wait()
        return subprocess.CompletedProcess(self._command, self.poll(), self.output, self.log)


def wait_until(condition):
    """Poll until `condition()` gives something true, and return that."""
    deadline = time.monotonic() + TIMEOUT
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return result


def _put(path, text):
    """In one step, since a worker that has just been started may be reading it."""
    draft = path.with_suffix(".draft")
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)


def _text(file):
    return os.pread(file.fileno(), os.fstat(file.fileno()).st_size, 0).decode(errors="replace")
