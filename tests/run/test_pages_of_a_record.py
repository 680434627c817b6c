"""An article that runs over several pages, and a post that stands whole above each page of its comments."""

import random

import pytest

import webharvest
from tests.support.nights import ORIGIN, Nights
from tests.support.teashop import KINDS, framed
from webharvest.store.database import Database

LENGTHS = {n: 1 + n % 3 for n in range(1, 13)}
WORDS = "leaf kettle water steep garden hill rain picker basket morning bitter golden cup slow river".split()


def paragraphs(n, part):
    chance = random.Random(f"{n} {part}")
    return [" ".join(chance.choices(WORDS, k=24)).capitalize() + "." for _ in range(3)]


def title(n):
    return f"Notes on {KINDS[n % 7]}, letter {n}"


def site(lengths, repeats=()):
    def page(n, part):
        text = "".join(f"<p>{each}</p>" for each in paragraphs(n, 1 if n in repeats else part))
        return framed(f'<article><h1>{title(n)}</h1><div class="text">{text}</div></article>', title(n))

    pages = [(n, part) for n, length in lengths.items() for part in range(1, length + 1)]
    return {f"/letter-{n}" + f"?page={part}" * (part > 1): page(n, part) for n, part in pages}


def truth(lengths):
    bodies = {
        n: [text for part in range(1, length + 1) for text in paragraphs(n, part)] for n, length in lengths.items()
    }
    return sorted(((title(n), "\n\n".join(body)) for n, body in bodies.items()), key=str)


@pytest.fixture
def nights(sqlite_url):
    example = {"page": "letter-3", "fields": {"title": title(3), "body": "\n\n".join(paragraphs(3, 1))}}
    with Database(sqlite_url) as database:
        yield Nights(database, [example])


@pytest.mark.parametrize("seed", range(2))
def test_a_body_is_joined_in_order_and_a_repeated_one_is_not(nights, seed):
    pages = list(site(LENGTHS, repeats=[5]).items())
    for _ in range(2):
        summary = nights.crawl(dict(random.Random(seed).sample(pages, len(pages))))
        assert nights.rows("title", "body") == truth(LENGTHS | {5: 1})
    assert summary.change_count == 0


def test_a_page_that_fails_cuts_nothing_short_and_one_that_is_dropped_does(nights):
    nights.crawl(site(LENGTHS))
    for answer in (500, 404):
        nights.crawl(site(LENGTHS) | {"/letter-2?page=2": answer})
        assert nights.rows("title", "body") == truth(LENGTHS)
    nights.crawl(site(LENGTHS | {2: 2}))
    assert nights.rows("title", "body") == truth(LENGTHS | {2: 2})


@pytest.mark.parametrize("seed", range(3))
def test_replies_are_gathered_from_later_pages_that_show_no_title(sqlite_url, seed):
    def replies(n, part):
        return [{"author": WORDS[(n + part + k) % 15], "text": text} for k, text in enumerate(paragraphs(n, part))]

    def page(n, part):
        boxes = ("<li class=reply><b class=who>{author}</b><p>{text}</p></li>".format(**r) for r in replies(n, part))
        pager = f'<a href="?page={part + 1}">Next</a>' * (part < LENGTHS[n])
        return framed(f"<h1>{title(n)}</h1>" * (part == 1) + f"<ol>{''.join(boxes)}</ol>{pager}")

    parts = [(n, part) for n, length in LENGTHS.items() for part in range(1, length + 1)]
    pages = {f"/topic-{n}" + f"?page={part}" * (part > 1): page(n, part) for n, part in parts}
    expected = {title(n): [r for m, part in parts if m == n for r in replies(n, part)] for n in LENGTHS}
    with Database(sqlite_url) as database:
        nights = Nights(database, [{"page": "topic-3", "fields": {"title": title(3), "replies": replies(3, 1)[:2]}}])
        for _ in range(2):
            summary = nights.crawl(dict(random.Random(seed).sample(sorted(pages.items()), len(pages))))
            rows = nights.rows("title", "replies")
            assert {name: [{"author": r["author"], "text": r["text"]} for r in each] for name, each in rows} == expected
        assert (summary.change_count, len(rows)) == (0, len(LENGTHS))
        joined = webharvest.Extractor(nights.rules).extract_all({ORIGIN + path: html for path, html in pages.items()})
    assert {row["title"]: row["replies"] for row in joined} == expected
