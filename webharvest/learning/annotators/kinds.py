"""What a table's records are, as a name for it."""

import re
from collections import Counter
from collections.abc import Sequence
from urllib.parse import unquote, urlsplit

from webharvest.document.page import Page
from webharvest.document.roles import any_named
from webharvest.document.vocabulary import names
from webharvest.learning.annotators.cells import Mention
from webharvest.learning.annotators.columns import Columns
from webharvest.learning.annotators.names import class_names, identifier, plural
from webharvest.learning.annotators.outline import PROSE
from webharvest.learning.markup.steps import classes_of
from webharvest.learning.markup.structured import ARTICLE, type_name
from webharvest.rules.subpages import worded_links
from webharvest.urls import host_of

UNNAMED = ("articles", "pages", "records")
"""The tables of records that give no sign of what they are."""

_OF_ANY_TEXT = frozenset({"title", "body", "category", "tags"})
_KINDS = {"JobPosting": "jobs", "ProductGroup": "products", "Person": "people", "DiscussionForumPosting": "threads"}


def detail_table(columns: Columns) -> str:
    kind, dates = columns.kind, list(columns["date"].values())
    if "price" in columns and not kind.endswith(("Event", "JobPosting")) and not ARTICLE.search(kind):
        return "products"
    if kind and not ARTICLE.search(kind):
        return _KINDS.get(kind) or plural(identifier(kind))
    folder, bodies = _folder([record.region.page for record in columns.records]), list(columns["body"].values())
    is_unfiled = not folder or names("post").fullmatch(folder)
    is_post = dates and bodies and (kind or is_unfiled or any(map(_speaks_of_posts, (dates[0], bodies[0]))))
    if is_post or columns.is_story:
        return "posts"
    is_text = bodies and len(set(columns.names) - _OF_ANY_TEXT) <= 1
    return plural(folder) or ("articles" if kind else "pages" if is_text else "records")


def list_table(columns: Columns) -> str:
    head, dates = columns.records[0].region.element, list(columns["date"].values())
    if "price" in columns:
        return "products"
    kind = type_name(head.get("itemtype", ""))
    if ARTICLE.search(kind) or (dates and "title" in columns and _speaks_of_posts(dates[0])):
        return "posts"
    if any_named([head, *head.iterancestors()][:4], "result"):
        return _KINDS.get(kind, "results")
    # A class of several words says how the record looks or where it stands.
    noun = next(
        (name for name in class_names(head) if name in classes_of(head) and name.isalpha() and head.tag != "tr"), kind
    )
    return _KINDS.get(kind) or plural(identifier(noun)) or "records"


def _speaks_of_posts(value: Mention) -> bool:
    around = [value.locations[0].node, *value.locations[0].node.iterancestors()]
    return not value.cell or around[0].tag == "time" or any_named(around, "post")


def _folder(pages: Sequence[Page]) -> str:
    """The folder that the pages' addresses share, as in /authors/ann/: of the last two, a plural or else the last."""
    paths = (unquote(urlsplit(page.base_url).path).removesuffix("index.html") for page in pages)
    paths = (re.sub(r"/([a-z]{3,})(\d+)$", r"/\1/\2", path) for path in paths)  # /issue12 is filed under issue
    folders = Counter(folder for path in paths for folder in dict.fromkeys(path.strip("/").split("/")[:-1]))
    shared = [name for name, count in folders.items() if count >= 0.7 * len(pages)]
    shared = [name for name in shared if not _holds_the_site(name, pages[0])]
    words = [identifier(name) for name in shared if re.fullmatch(r"(?!..[-_]..$)\D{3,}", name)]
    return max(reversed(words[-2:]), key=lambda word: word.endswith("s"), default="")


def _holds_the_site(folder: str, page: Page) -> bool:
    """Then no link leads out of it, but there are links to its top and to its other parts."""
    links = (urlsplit(url) for url, _ in worded_links(page) if host_of(url) == host_of(page.base_url))
    paths = [unquote(link.path).strip("/").split("/") for link in links]
    sections = {path[1] for path in paths if len(path) > 2}
    return all(path[0] == folder for path in paths) and [folder] in paths and len(sections) > 1


def is_writing(table: str, columns: Columns) -> bool:
    """What is written has a title and a body; a product or a person has a name and a description."""
    if table == "products":
        return False
    body = next((body.cell for body in columns["body"].values()), None)
    is_essay = not columns.kind and body is not None and body.end - body.start > 5 and body.size > 10 * PROSE
    is_topic = any(record.outline.thread.opening for record in columns.records)
    return (
        columns.is_list
        or is_essay
        or is_topic
        or table in ("posts", "pages", "jobs")
        or bool(ARTICLE.search(columns.kind))
    )
