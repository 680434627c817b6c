"""The corpus of labelled real pages, which lies beside the checkout."""

import json
import runpy
import subprocess
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import SimpleNamespace

from webharvest.document.page import Page

SCORE = Path(__file__).resolve().parents[2] / "shared" / "corpus" / "score"


@cache
def root() -> Path:
    if not SCORE.exists():
        sys.exit("This benchmark needs the corpus, at ../shared/corpus from the checkout.")
    return Path(subprocess.check_output([sys.executable, SCORE, "--where"], text=True).strip())


@cache
def scorer() -> SimpleNamespace:
    """The functions of the corpus's `score` script."""
    return SimpleNamespace(**runpy.run_path(str(SCORE)))


def cases(kind: str) -> list[Path]:
    """The case folders of one kind: `sites`, `details`, `lists`, `shops` or `articles`."""
    return sorted((root() / kind).iterdir())


def page_names(case: Path) -> list[str]:
    folder = case / "pages"
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def page(case: Path, name: str) -> Page:
    return Page.from_bytes(name, (case / "pages" / name).read_bytes())


def pages(case: Path) -> Iterator[Page]:
    return (page(case, name) for name in page_names(case))


def template_labels(site: Path) -> dict[str, dict[str, str]]:
    """For each page of a whole site, its `template` and the wider `family` of templates that it is in."""
    labels: dict[str, dict[str, str]] = json.loads((site / "templates.json").read_text())
    return labels
