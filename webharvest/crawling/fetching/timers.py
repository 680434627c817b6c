"""Named countdowns, by which a crawl keeps its pace. Workers share theirs."""

from time import monotonic


class Timers:
    is_shared = False

    def __init__(self) -> None:
        self._ends: dict[str, float] = {}

    def left(self, name: str) -> float:
        """Seconds; 0 if it has run out."""
        return max(self._ends.get(name, 0) - monotonic(), 0)

    def start(self, name: str, seconds: float) -> None:
        self._ends[name] = monotonic() + seconds

    def claim(self, name: str, seconds: float) -> bool:
        """Start it unless it is running. Returns whether it was started."""
        if self.left(name):
            return False
        self.start(name, seconds)
        return True
