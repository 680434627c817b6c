"""webharvest beside a spider that follows only the pager and the posts: python -m benchmarks.speed_careful

Both crawl the sample blog at webharvest's default pace.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from unittest.mock import patch

from benchmarks import running
from benchmarks.speed import SPIDERS, show
from webharvest.demo import Blog, serve


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, default=300)
    blog = Blog(parser.parse_args().posts)
    running.compile_product()
    with (
        tempfile.TemporaryDirectory() as scratch,
        patch.object(Blog, "respond", autospec=True, side_effect=Blog.respond) as answers,
        serve(blog) as url,
    ):
        folder = Path(scratch)
        (folder / "blog.toml").write_text(blog.site_file(url))

        def crawl(*options: str) -> running.Usage:
            return running.timed_webharvest(folder, "crawl", "blog.toml", "--db", "sqlite:///harvest.db", *options)

        runs: dict[str, tuple[Callable[[], running.Usage], str, str]] = {
            "careful spider": (
                lambda: running.timed(folder, sys.executable, SPIDERS, "careful", url),
                "spider",
                "records",
            ),
            "first crawl": (crawl, "harvest", "posts"),
            "recrawl": (crawl, "harvest", "posts"),
            "--new": (lambda: crawl("--new"), "harvest", "posts"),
        }
        show("", ["requests", "CPU s", "wall s", "rows"])
        for name, (start, database, table) in runs.items():
            answers.reset_mock()
            usage = start()
            rows = running.scalar(folder / f"{database}.db", f"SELECT count(*) FROM {table}")
            show(name, [str(answers.call_count), f"{usage.cpu:.2f}", f"{usage.wall:.1f}", str(rows)])


if __name__ == "__main__":
    main()
