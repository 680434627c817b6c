"""Floors for the scores on real pages. Raise one when its score rises; the figures are in docs/benchmarks.md."""

import shlex
import subprocess
import sys
from pathlib import Path

import pytest

SCORE = Path(__file__).resolve().parents[2] / "shared" / "corpus" / "score"
COMMAND = shlex.quote(str(Path(sys.executable).parent / "webharvest"))

# F1 and precision. A crawl meets its pages in no fixed order, so its floor leaves a little room.
FLOORS = {
    "templates": (0.957, 0),
    "skewed": (0.995, 0),
    "details": (0.995, 0.995),
    "shops": (0.98, 0.995),
    "lists": (0.99, 0.99),
    "tables": (0.925, 0.95),
    "oneshot": (0.94, 0.95),
    "articles": (0.995, 0.99),
    "sites": (0.995, 0.995),
    "crawl": (0.99, 0.99),
    "discovery": (0.985, 0),
    "strangers": (0.9, 0.93),
    "apps": (0.98, 0.98),
    "bare": (0.99, 0),
    "nested": (0.98, 0.99),
    "redesigns": (0.95, 0.95),
    "requests": (0.86, 0.78),
}


@pytest.mark.score
@pytest.mark.skipif(not SCORE.exists(), reason="needs the corpus, at ../shared/corpus from the checkout")
@pytest.mark.parametrize("suite", FLOORS)
def test_the_score_holds(suite):
    f1, precision = map(str, FLOORS[suite])
    command = [sys.executable, SCORE, "--command", COMMAND, "--floor", f1, "--precision", precision, suite]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    print(done.stdout.splitlines()[-1])
