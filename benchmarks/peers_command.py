"""autoscraper, trafilatura and extruct behind `learn` and `extract` commands, which the corpus's scorer can drive.

It runs in the peers' own virtual environment, and imports nothing of webharvest.
"""

import argparse
import json
import re
import sys
import time
import tomllib
from collections.abc import Callable, Iterator
from html import unescape
from itertools import zip_longest
from pathlib import Path
from typing import Any

from w3lib.encoding import html_to_unicode

Reader = Callable[[str], list[dict[str, Any]]]

PRICE_KEYS = ("price", "lowPrice", "product:price:amount", "og:price:amount")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=("autoscraper-exact", "autoscraper-similar", *UNTAUGHT))
    parser.add_argument("command", choices=("learn", "extract"))
    parser.add_argument("pages", type=Path)
    parser.add_argument("--examples", type=Path)
    parser.add_argument("--rules", type=Path, required=True)
    parser.add_argument("--raw", action="store_true")
    options = parser.parse_args()
    if options.command == "learn":
        if options.peer not in UNTAUGHT:
            teach_autoscraper(options.pages, options.examples, options.rules)
        return
    read = UNTAUGHT[options.peer]() if options.peer in UNTAUGHT else autoscraper_reader(options.rules, options.peer)
    start = time.process_time()
    for path in sorted(filter(Path.is_file, options.pages.rglob("*"))):
        try:
            rows = read(html_of(path))
        except ValueError:  # beautifulsoup4 cannot parse every page, and a user would pass over those
            continue
        for row in rows:
            print(
                json.dumps(
                    {"_page": path.relative_to(options.pages).as_posix(), **(row if options.raw else typed(row))}
                )
            )
    print(time.process_time() - start, file=sys.stderr)


def html_of(path: Path) -> str:
    """Decoded as webharvest decodes it, so that no peer loses by a charset."""
    from charset_normalizer import from_bytes

    def detect(body: bytes) -> str | None:
        return (match := from_bytes(body).best()) and match.encoding

    return html_to_unicode(None, path.read_bytes(), auto_detect_fun=detect)[1] or " "


def teach_autoscraper(pages: Path, examples: Path, rules: Path) -> None:
    from autoscraper import AutoScraper

    scraper, lists = AutoScraper(), set()
    for example in tomllib.loads(examples.read_text())["examples"]:
        fields = {name: value for name, value in example["fields"].items() if value}
        lists |= {name for name, value in fields.items() if isinstance(value, list)}
        wanted = {name: value if isinstance(value, list) else [str(value)] for name, value in fields.items()}
        scraper.build(html=html_of(pages / example["page"]), wanted_dict=wanted, update=True)
    rules.write_text(json.dumps({"stacks": scraper.stack_list, "lists": sorted(lists)}))


def autoscraper_reader(rules: Path, peer: str) -> Reader:
    """It gives a list of values for each field, and no rows."""
    from autoscraper import AutoScraper

    learned = json.loads(rules.read_text())
    scraper = AutoScraper(learned["stacks"])

    def exact(html: str) -> list[dict[str, Any]]:
        """One row of each field's first value."""
        found = scraper.get_result_exact(html=html, group_by_alias=True, unique=True)
        row = {name: values if name in learned["lists"] else values[0] for name, values in found.items() if values}
        return [row] if row else []

    def similar(html: str) -> list[dict[str, Any]]:
        """Each field's fullest rule gives a column, and the columns are laid side by side."""
        found, columns = scraper.get_result_similar(html=html, grouped=True), {}
        for stack in scraper.stack_list:
            columns[stack["alias"]] = max(columns.get(stack["alias"], []), found[stack["stack_id"]], key=len)
        return [dict(zip(columns, values, strict=True)) for values in zip_longest(*columns.values())]

    return exact if peer == "autoscraper-exact" else similar


def trafilatura_reader() -> Reader:
    from trafilatura import extract

    return lambda html: [{"body": extract(html, include_comments=False)}]


def trafilatura_extruct_reader() -> Reader:
    """A product or a recipe as the page declares it, and else the article that trafilatura finds."""
    from extruct import extract
    from trafilatura import bare_extraction

    def read(html: str) -> list[dict[str, Any]]:
        article = bare_extraction(html, include_comments=False, with_metadata=True)
        row = (
            {"title": article.title, "author": article.author, "date": article.date, "body": article.text}
            if article
            else {}
        )
        data = extract(html.encode(), syntaxes=["json-ld", "microdata", "opengraph"], uniform=True, errors="ignore")
        for thing in objects_in(data):
            if re.search("Product|Recipe", str(thing.get("@type"))) and isinstance(thing.get("name"), str):
                row["title"] = unescape(thing["name"])
                items = thing.get("recipeIngredient") or thing.get("ingredients")
                row["ingredients"] = [unescape(str(item)) for item in items] if isinstance(items, list) else None
                break
        prices = (thing.get(key) for thing in objects_in(data) for key in PRICE_KEYS)
        row["price"] = next((str(price) for price in prices if isinstance(price, str | int | float) and price), None)
        return [{name: value for name, value in row.items() if value}]

    return read


def objects_in(data: Any) -> Iterator[dict[str, Any]]:
    if isinstance(data, dict):
        yield data
    for inner in data.values() if isinstance(data, dict) else data if isinstance(data, list) else ():
        yield from objects_in(inner)


UNTAUGHT = {"trafilatura": trafilatura_reader, "trafilatura-extruct": trafilatura_extruct_reader}


def typed(row: dict[str, Any]) -> dict[str, Any]:
    """The peers give text. Their user would pass prices and dates to the usual libraries, and so do we."""
    return dict(_typed_cells(row))


def _typed_cells(row: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    from dateparser import parse
    from price_parser import Price

    for name, value in row.items():
        if name.endswith("price"):
            yield name, Price.fromstring(value).amount_float
        elif name == "date":
            yield name, (date := parse("".join(filter(str.isascii, value)))) and date.isoformat()
        else:
            yield name, value


if __name__ == "__main__":
    main()
