"""What scrapyd runs for each job. The server stops a job by a byte on its input, since Windows has no signal for it."""

import ctypes
import os
import signal
import sys
from threading import Thread

from scrapyd.runner import main


def _obey(orders: int) -> None:
    while os.read(orders, 1):
        signal.raise_signal(signal.SIGINT)


if __name__ == "__main__":
    # The server passes on a Ctrl-C itself. A job that got the terminal's too would take two as an order to abort.
    if sys.platform == "win32":
        ctypes.windll.kernel32.SetConsoleCtrlHandler(None, True)
    else:
        os.setsid()
    Thread(target=_obey, args=(os.dup(0),), daemon=True).start()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # on Windows, a library may hang on an input that is being read
    main()
