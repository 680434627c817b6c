"""An article that is found with no example, amid all else that a news page holds."""

from dataclasses import replace
from datetime import date, datetime

import pytest

import webharvest
from tests.support.threads import PEOPLE, framed, remark, sentence
from webharvest.document.page import Page
from webharvest.learning.annotation import Annotation, Location, Region
from webharvest.learning.fields.bodies import is_body

URL = "https://news.example/world/a-long-name-for-a-section/{}"


def title(n):
    return sentence(-n - 1, 5).rstrip(".")


def paragraphs(n):
    return [sentence(10 * n + k, 45) for k in range(5)]


def marked(texts):
    return "".join(f"<p>{text}</p>" for text in texts)


def article(n, body=None, byline=None, after="", beside=""):
    byline = byline or f"<span class=byline>By {PEOPLE[n % 7]}</span> <time>2024-03-{n + 10}</time>"
    body = body or f"<div class=article-body>{marked(paragraphs(n))}</div>"
    page = framed(title(n), f"<div><h1>{title(n)}</h1>{byline}{body}{after}</div>{beside}")
    return page.replace("<nav>", "<meta property=og:type content=article><nav>")


def read(page, count=1):
    pages = {URL.format(n): page(n) for n in range(count)}
    [row] = webharvest.learn(pages).extract(page(0), URL.format(0))
    return row


@pytest.mark.parametrize("count", [1, 8])
def test_what_the_page_promotes_is_no_column(count):
    def page(n):
        headline = f"<div><a href=/sport/{n}>Opinion: {sentence(90 + n, 5)}</a></div>"
        beside = f"<div>{headline}<div><b>In the news:</b> <a href=/topic-{n}>{sentence(70 + n, 2)}</a></div></div>"
        return article(n, after=f"<div><b>Source:</b> Wire {n}</div>", beside=beside)

    row = read(page, count)
    assert (row["_table"], row["source"]) == ("posts", "Wire 0")
    assert {name for name in row if name[0] != "_"} == {"title", "date", "author", "source", "body"}


@pytest.mark.parametrize(
    "body",
    [
        "<div class=articleBody>{0}</div><div><p>Our other desks have more.</div><div class=articleBody>{1}</div>",
        "<section id=review-body>{0}{1}</section>",
        "<div class=article-body><p>Updated: 19:08 GMT, 11 March 2024</p>{0}{1}</div>",
        "<div class=article-body><span class=byline-title>Science desk, World Service</span>{0}{1}</div>",
        "<div class=article-body>{0}{1}<a class=slide-nav href=#last>Show the last slide</a></div>",
    ],
    ids=["in chunks", "a critic's review", "dated", "signed", "with controls"],
)
def test_a_body_is_all_its_paragraphs_and_no_more(body):
    texts = [*paragraphs(0), *paragraphs(1)]
    row = read(lambda n: article(n, body.format(marked(texts[:1]), marked(texts[1:]))))
    assert row["body"].split("\n\n") == texts


def test_comments_are_known_by_a_class_in_camel_case_and_their_votes_are_no_rating():
    said = [remark(n, 30) for n in range(4)]
    item = (
        "<div class=singleComment><b class=commentAuthor>{author}</b> <time>{date}</time><p>{text}</p>"
        "<a class=author_fans href=/users/{0}/fans>1{0} Fans</a><span class=voteRating>{0}</span></div>"
    )
    row = read(lambda n: article(n, after="".join(item.format(k, **each) for k, each in enumerate(said))))
    assert (row["body"].split("\n\n"), row["comments"]) == (paragraphs(0), said)


@pytest.mark.parametrize("link", ["Email to Author", "View Staff Page"])
def test_a_link_in_the_authors_box_is_not_their_name(link):
    byline = f"<div class=author><a href=/staff/7>{link}</a></div><time>2024-03-10</time>"
    assert read(lambda n: article(n, byline=byline)).get("author") is None


def test_an_author_may_be_named_like_a_call_to_act():
    byline = "<span class=byline>By Search Engine Journal</span> <time>2024-03-10</time>"
    assert read(lambda n: article(n, byline=byline))["author"] == "Search Engine Journal"


def test_the_owner_whom_every_page_declares_may_be_one_of_its_writers():
    def page(n):
        byline = f"<div id=post-author>{PEOPLE[n % 3]}</div><time>2024-03-{n + 10}</time>"
        declared = f"<meta name=author content='{PEOPLE[0]}'>" * 3
        return article(n, byline=byline).replace("<nav>", f"{declared}<nav>")

    rules = webharvest.learn({URL.format(n): page(n) for n in range(9)})
    assert [rules.extract(page(n), URL.format(n))[0]["author"] for n in range(9)] == PEOPLE[:3] * 3


def test_a_link_to_a_category_is_no_author():
    byline = "<i>No author</i> <a href=/categories/world/>World News</a> <time>2024-03-10</time>"
    assert read(lambda n: article(n, byline=byline)).get("author") is None


def test_a_page_that_links_to_its_first_tag_has_all_that_it_declares():
    def page(n):
        declared = "".join(f"<meta property=article:tag content=topic{n + k}>" for k in range(1 + (n + 1) % 3))
        return article(n, after=f"<p><a href=/tag/{n}/>topic{n}</a></p>").replace("<nav>", f"{declared}<nav>")

    assert read(page, 9)["tags"] == ["topic0", "topic1"]


@pytest.mark.parametrize(
    "more",
    [
        "<div>Text size: <a href='javascript:void(0)'>A-</a></div>",
        "<div>You are here: <a href=/index.html>Home</a> <a href=/world/>World</a></div>",
        "<div><select><option>Stocks<option>Funds</select><div>Quotes</div></div>",
        '<script type=application/ld+json>{"@id": "/7", "appid": "1546"}</script>',
        "<img src=/static/site-logo.png>",
    ],
)
def test_the_frame_of_a_single_page_gives_no_column(more):
    byline = f"<span class=byline>By Ann Lee</span> <time>2024-03-10</time>{more}"
    assert set(read(lambda n: article(n, byline=byline))) - {"category"} == set(read(article))


def test_a_byline_is_not_the_label_of_what_follows_it():
    def page(n):
        line = f"<div><span>By <em>{PEOPLE[n % 2]}</em></span><div>{n + 1} min read</div></div>"
        return article(n, byline=f"<time>2024-03-{n + 10}</time>{line}")

    assert not [name for name in read(page, 8) if name.startswith("by")]


def test_a_chinese_page_that_declares_no_language_writes_the_year_first():
    byline = "<span class=date>发布时间：18-03-08</span>"
    row = read(lambda n: article(n, byline=byline).replace(title(n), "春天的新闻").replace(" lang=en-GB", ""))
    assert row["date"] == date(2018, 3, 8)


def test_a_taught_time_is_read_from_the_markup_where_only_its_day_is_shown():
    pages = {
        URL.format(n): article(n, byline=f"<time datetime=2024-03-1{n}T09:2{n}>2024-03-1{n}</time>") for n in range(4)
    }
    example = {"page": URL.format(1), "fields": {"title": title(1), "date": datetime(2024, 3, 11, 9, 21)}}
    [row] = webharvest.learn(pages, [example]).extract(pages[URL.format(2)])
    assert row["date"] == datetime(2024, 3, 12, 9, 22)


def test_a_date_may_have_that_of_a_change_beside_it_in_brackets():
    byline = "<div class=date>Published Oct 10, 2023 - [Updated Dec 3, 2025]</div>"
    assert read(lambda n: article(n, byline=byline))["date"] == date(2023, 10, 10)


def test_a_line_that_is_labelled_story_is_a_body_only_if_the_user_says_so():
    page = Page(URL.format(0), article(0, after=f"<p><b>Story:</b> <i>{sentence(0, 14)}</i></p>"))
    found = Annotation.at(Region.of(page), "story", Location.of(page.root.find(".//i")), confidence=0.9)
    assert (is_body([found]), is_body([replace(found, confidence=1)])) == (False, True)


def test_a_word_after_by_in_a_sentence_is_no_author():
    byline = "<time>2024-03-10</time><p>Most of them came to the island by boat</p>"
    assert read(lambda n: article(n, byline=byline)).get("author") is None


def test_the_few_articles_that_are_signed_have_their_author():
    def page(n):
        return article(n, byline=None if n % 3 == 0 else f"<time>2024-03-{n + 10}</time>")

    assert read(page, 12)["author"] == PEOPLE[0]


def test_what_two_versions_of_a_story_share_is_no_notice():
    def texts(n):
        return [sentence(50 + n, 45), *paragraphs(0), sentence(60 + n, 45)]

    row = read(lambda n: article(n, f"<div class=article-body>{marked(texts(n))}</div>"), 2)
    assert row["body"].split("\n\n") == texts(0)


def test_an_unsigned_article_takes_nothing_from_the_position_of_the_author():
    def page(n):
        signed = f"<div class=author><span>{PEOPLE[n]}</span></div>" * (n < 2)
        return article(n, byline=f"<div class=dateblock><div class=size><span>Text size</span></div>{signed}</div>")

    pages = {URL.format(n): page(n) for n in range(3)}
    extractor = webharvest.learn(pages, [{"page": URL.format(0), "fields": {"title": title(0), "author": PEOPLE[0]}}])
    assert [row["author"] for row in extractor.extract_all(pages)] == [*PEOPLE[:2], None]


def test_a_first_sentence_that_opens_like_a_byline_is_kept():
    texts = ["By noon the rain had stopped over the valley.", *paragraphs(0)]
    assert read(lambda n: article(n, f"<div class=article-body>{marked(texts)}</div>"))["body"].split("\n\n") == texts
