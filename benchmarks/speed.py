"""webharvest beside hand-written spiders, on the corpus's whole sites.

python -m benchmarks.speed whole [SITE...]      a CrawlSpider and bare fetching, with no delay, in CPU seconds
python -m benchmarks.speed careful [SITE...]    a spider of only the lists and the records, at the default pace
"""

import argparse
import json
import sqlite3
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from statistics import median
from typing import Any
from unittest.mock import patch

from benchmarks import corpus, running
from webharvest import demo

SPIDERS = (sys.executable, Path(__file__).with_name("speed_spiders.py"))
CRAWL = (running.PROGRAMS / "webharvest", "crawl", "site.toml", "--db", "sqlite:///harvest.db")
BLOG = "sample-blog"
"""300 tiny pages, on which a crawl's start weighs most. It is shown apart from the sums."""

Figures = dict[str, dict[str, float]]
"""By crawl, then by measure."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("spider", choices=("whole", "careful"))
    parser.add_argument("sites", nargs="*", help="parts of the names of the sites to use")
    parser.add_argument("--rounds", type=int, default=1, help="each figure is the median of this many")
    options = parser.parse_args()
    running.compile_product()
    measure = beside_whole if options.spider == "whole" else beside_careful
    names = [case.name for case in corpus.cases("sites")] + [BLOG] * (measure is beside_careful)
    results = {}
    for name in names:
        if not options.sites or any(part in name for part in options.sites):
            results[name] = combined(median, [measure(name) for _ in range(options.rounds)])
            show(name, results[name])
    if sites := [figures for name, figures in results.items() if name != BLOG]:
        sums = combined(sum, sites)
        units = {name: sums["spider"][name] for name in ("requests", "CPU s", "wall s")}
        show("sum", {crawl: {name: row[name] for name in units} for crawl, row in sums.items()})
        show(
            "of the spider's", {crawl: {name: row[name] / units[name] for name in units} for crawl, row in sums.items()}
        )


def combined(combine: Callable[[list[float]], float], all_figures: Sequence[Figures]) -> Figures:
    return {
        crawl: {name: combine([each[crawl][name] for each in all_figures]) for name in row}
        for crawl, row in all_figures[0].items()
    }


def show(title: str, figures: Figures) -> None:
    names = max(figures.values(), key=len)
    lines = {title: list(names)} | {
        f"  {crawl}": [f"{round(n, 2):g}" for n in row.values()] for crawl, row in figures.items()
    }
    for label, cells in lines.items():
        print(f"{label:24}" + "".join(f"{cell:>10}" for cell in cells), flush=True)


def beside_whole(name: str) -> Figures:
    crawl = (running.PROGRAMS / "webharvest", "crawl", "site.toml", *running.at_full_speed())
    with served(name) as (folder, url):
        return {
            "spider": cost(folder, *SPIDERS, "whole", name, url) | accuracy(name, spider_rows(folder / "spider.db")),
            "bare": cost(folder, *SPIDERS, "bare"),
            "first crawl": cost(folder, *crawl) | accuracy(name, our_rows(folder)),
            "recrawl, no 304s": cost(folder, *crawl, "--set=WEBHARVEST_CONDITIONAL_REQUESTS=0"),
            "recrawl": cost(folder, *crawl) | accuracy(name, our_rows(folder)),
        }


def beside_careful(name: str) -> Figures:
    with served(name) as (folder, url):
        return {
            "spider": cost(folder, *SPIDERS, "careful", name, url) | accuracy(name, spider_rows(folder / "spider.db")),
            "first crawl": cost(folder, *CRAWL) | accuracy(name, our_rows(folder)),
            "recrawl": cost(folder, *CRAWL) | accuracy(name, our_rows(folder)),
            "--new": cost(folder, *CRAWL, "--new"),
        }


@contextmanager
def served(name: str) -> Iterator[tuple[Path, str]]:
    """A folder with the site's file, and the site's address."""
    case, blog = corpus.root() / "sites" / name, demo.Blog(300)
    with (
        tempfile.TemporaryDirectory() as scratch,
        demo.serve(blog) if name == BLOG else running.serve(case / "pages") as url,
    ):
        text = (
            blog.site_file(url)
            if name == BLOG
            else f'start_urls = ["{url}"]\n\n' + (case / "examples.toml").read_text()
        )
        (Path(scratch) / "site.toml").write_text(text)
        yield Path(scratch), url


def cost(folder: Path, *command: str | Path) -> dict[str, float]:
    """The requests are counted at the server, redirects and robots.txt among them."""
    with patch.object(BaseHTTPRequestHandler, "log_request") as answers:
        usage = running.timed(folder, *command)
    return {
        "requests": len(answers.mock_calls),
        "CPU s": usage.cpu,
        "wall s": usage.wall,
        "peak MB": round(usage.peak_mb),
    }


def our_rows(folder: Path) -> list[dict[str, Any]]:
    exported = running.webharvest(folder, "export", "--db", "sqlite:///harvest.db").stdout
    return [json.loads(line) for line in exported.split("\n") if line]


def spider_rows(database: Path) -> list[dict[str, Any]]:
    with closing(sqlite3.connect(database)) as connection:
        connection.row_factory = sqlite3.Row
        rows = [dict(row) for row in connection.execute("SELECT * FROM records")]
    return [row | {"tags": json.loads(row.get("tags", "[]"))} for row in rows]


def accuracy(name: str, rows: Sequence[Mapping[str, Any]]) -> dict[str, float]:
    """F1 is of the distinct rows, by the corpus's own scorer. A crawl that skipped work would show here."""
    if name == BLOG:
        return {"rows": len(rows)}
    return {"rows": len(rows), "F1": corpus.scorer().distinct_rows(corpus.root() / "sites" / name, rows)[2]}


if __name__ == "__main__":
    main()
