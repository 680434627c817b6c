"""A wiki, whose articles share one frame with their histories, and with the notice for a missing one."""

from itertools import product

import pytest

from tests.support.nights import Nights
from tests.support.threads import THINGS, name, sentence
from webharvest.store.database import Database

NUMBERS = range(2 * len(THINGS))
COMMANDS = {"history": "Old revisions", "links": "What links here", "news": "Recent changes"}


def framed(n, mode, heading, content, is_listed=True):
    head = f"<title>note-{n} [Wiki]</title>" + "<meta name=robots content=noindex>" * (not is_listed)
    trail = (
        f'<a href="/wiki.php?id=note-{(n + 5) % 24}">note-{(n + 5) % 24}</a> <a href="/wiki.php?id=note-{n}">Here</a>'
    )
    title = f'<h1 id="{heading.replace(" ", "_")}">{heading}</h1>'
    page = f"<div class=id>note-{n}</div><div class=page>{title}{content}</div>"
    footer = f"<div class=info>notes/note-{n}.txt · Last modified: 2024-05-{n + 1:02} by the wiki's keeper</div>"
    return (
        f'<html lang=en>{head}<div class="mode_{mode}"><div class=breadcrumbs>{trail}</div><main>{page}{footer}</main>'
    )


def sections(n):
    """Every other article is long enough for subheadings, and so for a table of contents."""
    return [(f"Part {k} of {n}" * (k > 0), sentence(10 * n + k, 30)) for k in range(1 + 3 * (n % 2))]


def article(n):
    edit = "<div class=edit><form><input type=hidden name=part><button>Edit</button></form></div>" * (n % 2)
    links = "".join(f'<li><div><a href="#{k}">{title}</a></div>' for k, (title, _) in enumerate(sections(n)) if title)
    parts = (
        f"<h2>{title}</h2>" * bool(title) + f"<div class=level><p>{text}</p></div>{edit}" for title, text in sections(n)
    )
    contents = f"<div class=toc><h3>Contents</h3><div><ul>{links}</ul></div></div>" * (n % 2)
    return framed(n, "show", name(n), contents + "".join(parts))


def body(n):
    return "\n\n".join(text for section in sections(n) for text in section if text)


def missing(n):
    notice = "<div class=level><p>You have followed a link to an article that nobody has written so far.</p></div>"
    return framed(n, "show missing", "This page does not exist", notice, is_listed=False)


def wiki():
    pages = {f"/wiki.php?id=note-{n}": article(n) for n in NUMBERS}
    for command, heading in COMMANDS.items():
        advice = f"<div class=level><p>{sentence(command, 20)}</p></div>"
        pages |= {f"/wiki.php?id=note-{n}&do={command}": framed(n, command, heading, advice, False) for n in NUMBERS}
    return pages


def example(n):
    return {"page": f"wiki.php?id=note-{n}", "fields": {"title": name(n), "body": body(n)}}


@pytest.mark.parametrize("taught", [2, 3], ids=["a short article", "a long one"])
def test_each_article_is_a_row_with_its_whole_text_and_no_other_page_is(taught):
    with Database("sqlite://") as database:
        nights = Nights(database, [example(taught)])
        nights.crawl(wiki() | {f"/wiki.php?id=note-{n}": missing(n) for n in range(24, 28)})
        assert nights.rows("title", "body") == sorted(((name(n), body(n)) for n in NUMBERS), key=str)


def test_with_no_example_the_trail_of_visits_is_no_category_and_the_last_line_no_text():
    with Database("sqlite://") as database:
        nights = Nights(database)
        nights.crawl(wiki())
        assert nights.rows("title", "body") == sorted(((name(n), body(n)) for n in NUMBERS), key=str)
        assert "category" not in {field.name for field in nights.rules.rules[0].fields}


def test_the_notice_for_a_deleted_article_does_not_overwrite_it():
    with Database("sqlite://") as database:
        nights = Nights(database, [example(3)])
        nights.crawl(wiki())
        rows = nights.rows("title", "body")
        summary = nights.crawl(wiki() | {"/wiki.php?id=note-6": missing(6)})
        assert (nights.rows("title", "body"), summary.failed) == (rows, {"not_found": 1})


TABS = {
    "": lambda n: f"<div class=article><p>{sentence(n, 30)}</p></div>",
    "_source/": lambda n: f"<pre class=source>{sentence(n, 30)}</pre>",
    "_history/": lambda n: f"<p class=lead>Revision {n} is the only one that this article has had so far.</p>",
    "_dir/": lambda n: f"<table><tr><td>There are no articles below the one with the number {n}.</table>",
    "_plugin/files/": lambda n: f"<p class=lead>Nobody has attached a file to article {n} yet, or may do so.</p>",
}


@pytest.mark.parametrize("is_taught", [True, False])
def test_an_articles_tabs_give_no_rows_though_they_outnumber_the_articles(is_taught):
    numbers, pages = range(60), {}
    for n, (ending, content) in product(numbers, TABS.items()):
        trail = f"<ol class=breadcrumb><li><a href=/>Wiki</a><li><a href=/shelf-{n % 3}/>Shelf {n % 3}</a></ol>"
        heading = f"<h1>{name(n)} <small><a href=/note-{n}/>{name(n).lower()}</a></small></h1>"
        pages[f"/note-{n}/{ending}"] = (
            f"<title>{name(n)}</title><div id=breadcrumbs>{trail}<a href=/new/{n}>New below {name(n)}</a></div>"
            f"<div id=content>{heading}<div>{content(n)}</div></div>"
        )
    fields = {"title": name(2), "category": "Shelf 2", "body": sentence(2, 30)}
    with Database("sqlite://") as database:
        nights = Nights(database, [{"page": "note-2/", "fields": fields}] * is_taught)
        nights.crawl(pages)
        assert nights.rows(*fields) == sorted(((name(n), f"Shelf {n % 3}", sentence(n, 30)) for n in numbers), key=str)
        assert [field.name for field in nights.rules.rules[0].fields] == list(fields)
