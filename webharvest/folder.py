"""A folder of saved pages."""

import logging
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias, TypeVar
from urllib.parse import unquote, urlsplit

from webharvest.document.page import MAX_BYTES, Page
from webharvest.errors import HarvestError, PageRefused

T = TypeVar("T")
Mapper: TypeAlias = Callable[[Callable[[str], Any], Sequence[str]], Iterable[Any]]

logger = logging.getLogger(__name__)

_PAGE_SUFFIXES = {"", ".html", ".htm", ".xhtml", ".shtml", ".php", ".asp", ".aspx", ".jsp", ".cfm"}


class PageFolder:
    """Pages are named by their path within the folder. A single file serves as a folder of one."""

    def __init__(self, path: Path) -> None:
        if not path.exists():
            raise HarvestError(f"{path}: there is no such folder")
        self.root = path if path.is_dir() else path.parent
        self.names = [path.name]
        if path.is_dir():
            self.names = sorted(_page_names(path, _PAGE_SUFFIXES)) or sorted(_page_names(path, {".json"}))
        self.refused: dict[str, str] = {}
        if not self.names:
            raise HarvestError(f"{path} holds no saved pages (.html or .json files)")

    def __iter__(self) -> Iterator[Page]:
        return (page for _, page in self.each(lambda page: page))

    def each(self, work: Callable[[Page], T], mapper: Mapper = map) -> Iterator[tuple[str, T]]:
        """Each usable page's name, and what `work` makes of the page. `mapper` may spread that over processes."""
        for name, result in zip(self.names, mapper(partial(_attempt, work, self.root), self.names), strict=True):
            if isinstance(result, PageRefused):
                self._refuse(name, result)
            else:
                yield name, result
        if len(self.refused) == len(self.names):
            raise HarvestError(f"No page in {self.root} can be read: {', '.join(Counter(self.refused.values()))}")

    def load(self, name: str) -> Page | None:
        """The page, or None, with a warning, if it cannot be used."""
        try:
            return _read(self.root, name)
        except PageRefused as refusal:
            self._refuse(name, refusal)
            return None

    def find(self, page: str) -> str:
        """The name of the page that an example means, by its path here or by the URL that it was saved from."""
        names = set(self.names)
        for name in _spellings(page):
            if name in names:
                return name
        if "://" in page and (saved := next((p.name for p in self if page in (p.base_url, p.canonical)), None)):
            return saved
        hint = "".join(f" Did you mean {name}?" for name in get_close_matches(page, self.names, n=1))
        raise HarvestError(f"The example page {page} is not in {self.root}.{hint}")

    def _refuse(self, name: str, refusal: PageRefused) -> None:
        if name not in self.refused:
            self.refused[name] = refusal.cause
            logger.warning("%s is left out: %s", name, refusal.cause)


def _read(root: Path, name: str) -> Page:
    try:
        with (root / name).open("rb") as file:
            # Asking for the limit itself would have that much allocated for every page.
            body = file.read(min(os.fstat(file.fileno()).st_size or MAX_BYTES, MAX_BYTES) + 1)
    except OSError as error:
        raise PageRefused(str(error.strerror)) from None
    return Page.from_bytes(name, body)


def _attempt(work: Callable[[Page], T], root: Path, name: str) -> T | PageRefused:
    try:
        page = _read(root, name)
    except PageRefused as refusal:
        return refusal
    return work(page)


def _page_names(root: Path, suffixes: set[str]) -> Iterator[str]:
    for path in root.rglob("*"):
        *folders, name = parts = path.relative_to(root).parts
        if any(part.startswith(".") for part in parts) or any(folder.endswith("_files") for folder in folders):
            continue
        # A mirroring tool keeps the query in the name: index.php?id=3.
        if Path(name.partition("?")[0]).suffix.lower() in suffixes and path.is_file():
            yield "/".join(parts)


def _spellings(page: str) -> Iterator[str]:
    """The names under which a path or URL may have been saved, the most literal first."""
    yield page
    url = urlsplit(page.strip().replace("\\", "/"))
    steps = [step for step in (url.netloc, *unquote(url.path).split("/")) if step not in ("", ".")]
    query = f"?{url.query}" if url.query else ""
    for start in range(len(steps) + (len(steps) == bool(url.netloc))):
        path = "/".join(steps[start:]) + query
        yield from (path, f"{path}.html", f"{path}/index.html".lstrip("/"))
