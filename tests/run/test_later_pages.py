"""A record's later pages, in a template of their own and without some of what the first shows."""

import pytest

from tests.support.nights import Nights
from tests.support.threads import PEOPLE, THINGS, remark, sentence, story
from webharvest.store.database import Database

LENGTHS = {n: [1, 1, 3, 1, 4][n % 5] for n in range(20)}
ADDRESSES = ["/on-it-{n}/", "/on-it-{n}/comment-page-{k}/"], ["/t/{n}-on-it", "/t/{n}-on-it/{k}"]
COMMENT = "<li class=comment><b class=author>{author}</b> <time>{date}</time><p>{text}</p>"
HEADS = {
    "all": "<h1>{title}</h1>{byline}",
    "the title": "<h1>{title}</h1>",
    "a numbered title": "<h1>{title} ({k})</h1>{byline}",
    "nothing": "",
}


def title(n):
    return f"On the {THINGS[n % 12]} and the {THINGS[n % 5]}"


def paragraphs(n, k):
    return [sentence(f"{n} {k} {each}", 45) for each in range(2)]


def comments(n, k):
    return [remark(20 * n + 4 * k + each) for each in range(3 if k < LENGTHS[n] else 1 + n % 2)]


def site(head, addresses, has_text, has_comments):
    def page(n, k):
        byline = f"<p class=by>By <b>{PEOPLE[n % 5]}</b> on <time>2023-03-{10 + n}</time></p>"
        top = (head if k > 1 else HEADS["all"]).format(title=title(n), byline=byline, k=k)
        text = "".join(f"<p>{each}</p>" for each in paragraphs(n, k))
        below = "".join(COMMENT.format(**each) for each in comments(n, k)) * has_comments
        main = f"<article>{top}{f'<div class=entry-content>{text}</div>' * (has_text or k == 1)}</article>"
        return f"<html lang=en><title>{title(n)}</title><body class={'paged' if k > 1 else 'single'}>{main}<ol>{below}"

    return {addresses[k > 1].format(n=n, k=k): page(n, k) for n in LENGTHS for k in range(1, LENGTHS[n] + 1)}


def example(addresses, has_comments):
    fields = {"title": title(1), "author": PEOPLE[1], "date": "2023-03-11", "body": "\n\n".join(paragraphs(1, 1))}
    children = {"comments": comments(1, 1)} if has_comments else {}
    return {"page": addresses[0].format(n=1), "fields": fields | children}


def whole(parts, n):
    return [each for k in range(1, LENGTHS[n] + 1) for each in parts(n, k)]


@pytest.mark.parametrize(("is_taught", "addresses"), [(True, ADDRESSES[1]), (False, ADDRESSES[0])])
@pytest.mark.parametrize("head", HEADS)
def test_their_comments_are_gathered(head, addresses, is_taught):
    with Database("sqlite://") as database:
        nights = Nights(database, [example(addresses, has_comments=True)] * is_taught)
        nights.crawl(dict(reversed(site(HEADS[head], addresses, False, True).items())))
        rows = nights.rows("title", "body", "comments")
    assert sorted((name, body, [each["text"] for each in found]) for name, body, found in rows) == sorted(
        (title(n), "\n\n".join(paragraphs(n, 1)), [each["text"] for each in whole(comments, n)]) for n in LENGTHS
    )


@pytest.mark.parametrize(("head", "has_comments"), [*((head, False) for head in HEADS), ("all", True)])
def test_their_texts_are_joined(head, has_comments):
    with Database("sqlite://") as database:
        nights = Nights(database, [example(ADDRESSES[1], has_comments)])
        for _ in range(2):
            summary = nights.crawl(site(HEADS[head], ADDRESSES[1], True, has_comments))
            assert set(nights.rows("title", "body")) == {(title(n), "\n\n".join(whole(paragraphs, n))) for n in LENGTHS}
    assert summary.change_count == 0


def test_they_give_no_row_until_the_first_has():
    pages, first = site("", ADDRESSES[0], False, True), "/on-it-2/"
    with Database("sqlite://") as database:
        nights = Nights(database, [example(ADDRESSES[0], has_comments=True)])
        summary = nights.crawl(pages | {first: 500})
        assert nights.rows("title") == sorted((title(n),) for n in LENGTHS if n != 2)
        assert summary.tables["site_comments"].rows == sum(len(whole(comments, n)) for n in LENGTHS if n != 2)
        nights.crawl(pages)
        assert len(dict(nights.rows("title", "comments"))[title(2)]) == len(whole(comments, 2))


def test_a_reply_in_the_opening_messages_place_is_no_part_of_it_nor_missed_when_it_slides():
    def page(n, k, step=1):
        messages = "".join(
            f"<div class=message><b>{PEOPLE[(n + at) % 7 * (at > 0)]}</b><p>{text}</p></div>"
            for at, text in enumerate(paragraphs(n, k)[::step])
        )
        return f"<title>{title(n)}</title><h1>{title(n)}</h1><main>{messages}</main>"

    pages = {f"/t/{n}-on-it" + f"?page={k}" * (k > 1): page(n, k) for n in LENGTHS for k in range(1, LENGTHS[n] + 1)}
    messages = [{"author": PEOPLE[2 * at], "text": text} for at, text in enumerate(paragraphs(1, 1))]
    fields = {"title": title(1), "text": messages[0]["text"], "messages": messages}
    with Database("sqlite://") as database:
        nights = Nights(database, [{"page": "/t/1-on-it", "fields": fields}])
        for changed in ({}, {"/t/2-on-it?page=2": page(2, 2, step=-1)}):
            summary = nights.crawl(pages | changed)
            assert set(nights.rows("title", "text")) == {(title(n), paragraphs(n, 1)[0]) for n in LENGTHS}
            assert (summary.repairs, summary.failed) == ([], {})


def test_a_deleted_comment_is_no_broken_rule_though_its_writer_and_date_are_still_on_the_page():
    def shown(said):
        return pages["/on-it-2/"].partition("<ol>")[0] + "<ol>" + "".join(COMMENT.format(**each) for each in said)

    pages, (first, *rest) = site("", ADDRESSES[0], False, True), comments(2, 1)
    with Database("sqlite://") as database:
        nights = Nights(database, [example(ADDRESSES[0], has_comments=True)])
        nights.crawl(pages)
        summary = nights.crawl(pages | {"/on-it-2/": shown([*rest, first | {"author": "Zed Noor", "text": "No."}])})
    assert (summary.warnings, summary.failed) == ([], {})


def test_a_post_behind_a_password_gives_no_row_on_a_first_crawl():
    pages = site("", ADDRESSES[0], False, False)
    locked = "<div class=entry-content><p>This one is protected.</p><form><input type=password></form></div></article>"
    pages["/on-it-3/"] = pages["/on-it-3/"].partition("<div class=entry-content>")[0] + locked
    with Database("sqlite://") as database:
        nights = Nights(database, [example(ADDRESSES[0], has_comments=False)])
        assert nights.crawl(pages).failed == {"login": 1}
        assert nights.rows("title") == sorted((title(n),) for n in LENGTHS if n != 3)


def test_an_indexs_last_page_of_one_entry_does_not_become_a_record_when_it_gains_another():
    def index(*numbers):
        entries = (f"<article><div class=entry-content><p>{paragraphs(n, 1)[0]}</p></div></article>" for n in numbers)
        return {"/by/ann/page/3/": f"<html lang=en><title>Ann</title><body class=index><h1>Ann</h1>{''.join(entries)}"}

    pages = site(HEADS["all"], ADDRESSES[0], True, False) | {"/by/ann/": index(7, 8)["/by/ann/page/3/"]}
    with Database("sqlite://") as database:
        nights = Nights(database, [example(ADDRESSES[0], has_comments=False)])
        nights.crawl(pages | index(5))
        summary = nights.crawl(pages | index(6, 5))
        assert (nights.rows("title"), summary.repairs, summary.failed) == (sorted((title(n),) for n in LENGTHS), [], {})


def test_a_deleted_comment_goes_unless_a_page_of_its_own_post_has_failed():
    pages = site("", ADDRESSES[0], False, True)
    with Database("sqlite://") as database:
        nights = Nights(database, [example(ADDRESSES[0], has_comments=True)])
        nights.crawl(pages)
        pages |= {
            f"/on-it-{n}/": pages[f"/on-it-{n}/"].replace(COMMENT.format(**comments(n, 1)[0]), "") for n in (2, 4)
        }
        nights.crawl(pages | {"/on-it-4/comment-page-2/": 500, "/on-it-5/": 500})
        counts = {name: len(found) for name, found in nights.rows("title", "comments")}
    assert counts == {title(n): len(whole(comments, n)) - (n == 2) for n in LENGTHS}


@pytest.mark.parametrize(
    "addresses",
    [
        ["/index.php?topic={n}.0", "/index.php?topic={n}.{k}0"],
        ["/thread-{n}-1-1.html", "/thread-{n}-{k}-1.html"],
        ["/news/on-it-{n}.html", "/news/on-it-{n}-page-{k}.html"],
        ["/discussion/{n}/on-it", "/discussion/{n}/on-it/p{k}"],
        ["/showthread.php?{n}-on-it", "/showthread.php?{n}-on-it/page{k}"],
    ],
    ids=lambda addresses: addresses[1],
)
def test_forums_number_their_pages_in_many_ways(addresses):
    with Database("sqlite://") as database:
        nights = Nights(database, [example(addresses, has_comments=True)])
        nights.crawl(site(HEADS["the title"], addresses, False, True))
        rows = [(name, [each["text"] for each in found]) for name, found in nights.rows("title", "comments")]
    assert sorted(rows) == sorted((title(n), [each["text"] for each in whole(comments, n)]) for n in LENGTHS)


def test_a_comment_that_slides_onto_a_page_is_not_taken_for_its_writers_other_one():
    def page(n, hour):
        item = "<li class=comment><b class=author>{}</b> <time datetime={}T0{}:00:00Z>{}</time><p>{}</p>"
        said = ((PEOPLE[(n + k) % 7], f"2024-05-{10 + n}", hour + k, sentence(f"{n} {hour + k}")) for k in range(2))
        return story(n, f"<ol>{''.join(item.format(who, day, at, day, text) for who, day, at, text in said)}</ol>")

    with Database("sqlite://") as database:
        nights = Nights(database)
        nights.crawl({f"/on-it-{n}/": page(n, 1) for n in range(12)})
        summary = nights.crawl({f"/on-it-{n}/": page(n, 5 if n == 3 else 1) for n in range(12)})
        assert (summary.failed, summary.repairs, nights.outcome) == ({}, [], "complete")
        assert [each["text"] for each in dict(nights.rows("title", "comments"))["On the Whisk"]] == [
            sentence("3 5"),
            sentence("3 6"),
        ]


@pytest.mark.parametrize("change", ["edit", "slide"])
def test_words_of_thanks_are_no_sign_of_a_redesign(change):
    def message(n, hour, text, replies=""):
        stamp = f'<time datetime="2024-03-04T{hour}:26:00+00:00">4 March 2024 at {hour}:26</time>'
        return f"<li class=message><div><b>{PEOPLE[n % 7]}</b> says: {stamp}</div><p>{text}</p><ol>{replies}</ol></li>"

    def page(n, last):
        one, other = paragraphs(n, 1)[:2]
        others = message(n, 10, one, message(n + 1, 11, other))
        return f"<html lang=en><title>{title(n)}</title><h1>{title(n)}</h1><main><ol>{others}{last}</ol></main>"

    reply = message(6, 13, "Thanks!") * (change == "edit")
    pages = {f"/t/{n}-on-it": page(n, message(4, 12, "Thanks!", reply)) for n in LENGTHS}
    writer, hour, text = (4, 12, "I take that back.") if change == "edit" else (5, 14, "Thanks!")
    first = {"author": PEOPLE[1], "date": "2024-03-04T10:26:00+00:00", "text": paragraphs(1, 1)[0]}
    with Database("sqlite://") as database:
        nights = Nights(database, [{"page": "/t/1-on-it", "fields": {"title": title(1), "messages": [first]}}])
        nights.crawl(pages)
        summary = nights.crawl(pages | {"/t/2-on-it": page(2, message(writer, hour, text, reply))})
        third = dict(nights.rows("title", "messages"))[title(2)][2]
    assert (third["author"], third["date"].hour, third["text"], summary.failed) == (PEOPLE[writer], hour, text, {})


def test_a_deleted_message_is_not_known_by_its_day_alone():
    def message(n, day, text):
        return f"<div class=message><b>{PEOPLE[n % 7]}</b><time>{day} March 2024</time><p>{text}</p></div>"

    def page(n, last):
        others = message(n, 4, paragraphs(n, 1)[0]) + message(n + 1, 5, "Thanks!")
        return f"<html lang=en><title>{title(n)}</title><h1>{title(n)}</h1><main>{others}{last}</main>"

    pages = {f"/t/{n}-on-it": page(n, message(n, 6, "Thanks!")) for n in LENGTHS}
    first = {"author": PEOPLE[1], "date": "2024-03-04", "text": paragraphs(1, 1)[0]}
    with Database("sqlite://") as database:
        nights = Nights(database, [{"page": "/t/1-on-it", "fields": {"title": title(1), "messages": [first]}}])
        nights.crawl(pages)
        summary = nights.crawl(pages | {"/t/2-on-it": page(2, "<div>Tidied on <time>6 March 2024</time></div>")})
        assert (len(dict(nights.rows("title", "messages"))[title(2)]), summary.failed) == (2, {})


@pytest.mark.parametrize("successor", [[], [(5, "Thanks!")]], ids=["deleted", "followed"])
def test_a_word_of_thanks_may_go_while_its_writer_is_named_elsewhere_on_the_page(successor):
    def page(n, *last):
        said = [*enumerate(paragraphs(n, 1)[:2]), *[(3, "Thanks!")] * (not successor), *last]
        items = "".join(f"<li class=message><b>{PEOPLE[who]}</b><p>{text}</p></li>" for who, text in said)
        return f"<html lang=en><title>{title(n)}</title><h1>{title(n)}</h1><main><ol>{items}</ol></main>"

    latest = f"<div class=latest><span>{PEOPLE[4]}</span> has written last.</div>"
    pages = {f"/t/{n}-on-it": page(n, (4, "Thanks!")) for n in LENGTHS}
    first = {"author": PEOPLE[0], "text": paragraphs(1, 1)[0]}
    with Database("sqlite://") as database:
        nights = Nights(database, [{"page": "/t/1-on-it", "fields": {"title": title(1), "messages": [first]}}])
        nights.crawl(pages)
        summary = nights.crawl(pages | {"/t/2-on-it": page(2, *successor) + latest})
        last = dict(nights.rows("title", "messages"))[title(2)][-1]
    assert (last["author"], summary.failed) == (PEOPLE[5 if successor else 3], {})


def test_a_like_message_of_the_same_day_takes_a_deleted_ones_place():
    def message(n, minute, text, is_edited=False):
        stamp = '<time datetime="2024-03-04T10:{}:00+00:00">4 March</time>'
        when = stamp.format(minute) + stamp.format(59) * is_edited
        return f"<div class=message><b>{PEOPLE[n % 7]}</b><div class=when>{when}</div><p>{text}</p></div>"

    def page(n, last):
        others = "".join(message(n + at, 10 + at, text) for at, text in enumerate(paragraphs(n, 1)))
        return f"<title>{title(n)}</title><h1>{title(n)}</h1><main>{others}{last}</main>"

    pages = {f"/t/{n}-on-it": page(n, message(n, 30, "Thanks!", is_edited=n > 1)) for n in LENGTHS}
    first = {"author": PEOPLE[1], "date": "2024-03-04T10:10:00+00:00", "text": paragraphs(1, 1)[0]}
    with Database("sqlite://") as database:
        nights = Nights(database, [{"page": "/t/1-on-it", "fields": {"title": title(1), "messages": [first]}}])
        nights.crawl(pages)
        nights.crawl(pages | {"/t/2-on-it": page(2, message(5, 40, "Thanks!", is_edited=True))})
        last = dict(nights.rows("title", "messages"))[title(2)][-1]
    assert (last["author"], last["date"].minute) == (PEOPLE[5], 40)


def test_pages_with_headings_of_their_own_are_one_article_in_a_table_with_no_date():
    def page(n, k):
        heading = title(n) if k == 1 else sentence(f"part {n} {k}", 3)
        return f"<title>{heading}</title><h1>{heading}</h1><article><p>{'<p>'.join(paragraphs(n, k))}</article>"

    pages = {f"/on-it-{n}" + f"?page={k}" * (k > 1): page(n, k) for n in LENGTHS for k in range(1, LENGTHS[n] + 1)}
    fields = {"title": title(1), "body": "\n\n".join(paragraphs(1, 1))}
    with Database("sqlite://") as database:
        nights = Nights(database, [{"page": "/on-it-1", "fields": fields}])
        nights.crawl(pages)
        assert nights.rows("title", "body") == sorted((title(n), "\n\n".join(whole(paragraphs, n))) for n in LENGTHS)


@pytest.mark.parametrize("order", [list, reversed])
@pytest.mark.parametrize("has_text", [False, True])
def test_a_records_small_number_is_not_taken_for_a_pages(order, has_text):
    addresses = ["/t/on-it-{n}x/{n}/", "/t/on-it-{n}x/{n}/{k}/"]
    pages = site(HEADS["all"], addresses, has_text, True)
    with Database("sqlite://") as database:
        nights = Nights(database, [example(addresses, has_comments=True)])
        for _ in range(2):
            summary = nights.crawl(dict(order(pages.items())))
            rows = [
                (*rest, [each["text"] for each in said]) for *rest, said in nights.rows("title", "body", "comments")
            ]
            assert sorted(rows) == sorted(
                (
                    title(n),
                    "\n\n".join(whole(paragraphs, n) if has_text else paragraphs(n, 1)),
                    [each["text"] for each in whole(comments, n)],
                )
                for n in LENGTHS
            )
    assert summary.change_count == 0
