"""Python's cycle collector, set for a process that is ours. Another project's process is left as it is."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager

_ALLOCATIONS = 20_000  # between collections; by default 700, which one page exceeds


def collect_seldom() -> None:
    """Most objects are either freed by their reference counts or, like the modules, live to the end."""
    gc.set_threshold(_ALLOCATIONS)
    atexit.register(gc.freeze)  # or the interpreter would search them all several times as it exits


@contextmanager
def importing() -> Iterator[None]:
    """What the block makes lives to the end, so it is searched neither now nor later."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
