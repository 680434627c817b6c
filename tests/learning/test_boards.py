"""Threads as classic boards set them: in striped boxes or tables, with signatures and a title on each message."""

import pytest

from tests.support.threads import PEOPLE, remark, sentence
from webharvest.document.page import Page
from webharvest.learning.groups import PageGroup
from webharvest.learning.learner import learn
from webharvest.learning.teaching import Example, Teaching
from webharvest.rules import extract
from webharvest.urls import view_of

MARKUPS = {
    "tables": "<div><table class=box><tr><td class=top>{date}</td></tr><tr><td class=who>{writer}</td><td class=what>"
    "{opening}<div id=message_text_{id}>{text}<br></div>{signed}</td></tr></table></div>",
    "stripes": "<div class=shade{stripe}><div class=who><h4>{writer}</h4></div><div class=what><h5><a href=#m{id}>{re}"
    "{title}</a></h5><div class=when>{date}</div><div class=said>{text}</div></div><div class=end>{signed}</div></div>",
    "rows": "<table class=box><tr class=row{stripe}><td><b class=postauthor>{author}</b></td><td><table><tr><td><div>"
    "<a href=#m{id}><img src=/m.gif></a><b>Posted:</b> {date}</div></td></tr></table></td></tr><tr class=row{stripe}>"
    "<td><b>Rank:</b> {id}</td><td><table><tr><td><div class=postbody>{text}</div>{signed}</td></tr></table></td></tr>"
    "</table>",
    "headed by writers": "<div class=post><h4><a href=/user/{id}>{author}</a></h4><small>{date}</small>"
    "<div class=said>{text}</div></div>",
    "status": "<div id=edit{id}><section class=box><p><a href=/{id}-post.html>post #{id} of the board</a> <i>{date}</i>"
    "</p><a class=bigusername href=/{author}.html>{author}</a><div class=text>{text}</div>"
    "<span class=user_state>{author} is away{stripe}</span></section></div>",
}
THREADS = {n: [remark(20 * n + k, 20) for k in range([4, 1, 3, 6, 5][n % 5])] for n in range(15)}


def title(n):
    return sentence(f"title {n}", 4).rstrip(".")


def thread(n, markup):
    def message(k, said):
        member = PEOPLE.index(said["author"])
        return markup.format(
            **said,
            id=1000 + 10 * n + k,
            stripe="2" * (k % 2),
            title=title(n),
            re="Re: " * bool(k),
            opening=f"<div class=subject>{title(n)}</div>" * (not k),
            writer=f"<a href=/member.php?u={member}>{said['author']}</a>",
            signed=f"<div>{sentence(f'motto {member}')}</div>" * (member % 2),
        )

    messages = "".join(message(*each) for each in enumerate(THREADS[n]))
    head = f"<title>{title(n)} - Board</title><h1><a href=/>Board</a></h1><div class=trail><b>{title(n)}</b></div>"
    url = f"https://board.example/topic.php?id={n}"
    return Page(url, f"<html lang=en>{head}<div id=all>{messages}</div>", url)


@pytest.mark.parametrize("is_taught", [True, False])
@pytest.mark.parametrize("markup", MARKUPS)
def test_each_thread_has_its_title_and_each_message_only_its_own_text(markup, is_taught):
    pages = [thread(n, MARKUPS[markup]) for n in THREADS]
    children = {"messages": tuple(Example(pages[0].name, "threads_messages", each) for each in THREADS[0][:2])}
    examples = [Example(pages[0].name, "threads", {"title": title(0)}, children=children)] * is_taught
    rules = learn([PageGroup("t1", pages, len(pages))], Teaching(tuple(examples))).rules
    rows = [row for page in pages for row in extract(rules, page)]
    assert [(row["title"], row["messages"]) for row in rows] == [(title(n), said) for n, said in THREADS.items()]
    if not is_taught:
        own = [{name: value for name, value in row.items() if name[0] != "_"} for row in rows]
        for row, (n, said) in zip(own, THREADS.items(), strict=True):
            author, date, text = (said[0][name] for name in ("author", "date", "text"))
            assert row == {"title": title(n), "author": author, "date": date, "body": text, "messages": said}


def test_a_tickets_notes_do_not_stand_in_for_its_own_text():
    def ticket(n):
        page = thread(n, MARKUPS["stripes"])
        own = f"<p class=author>By {PEOPLE[n % 3]} Senior</p>"
        own += f"<div class=description><p>{sentence(f'ticket {n}', 25)}</p></div>"
        return Page(page.name, page.html.replace("<div id=all>", f"{own}<div id=all>"), page.url)

    pages = list(map(ticket, THREADS))
    rules = learn([PageGroup("t1", pages, len(pages))], Teaching()).rules
    rows = [(row["author"], row["body"]) for page in pages for row in extract(rules, page)]
    assert rows == [(f"{PEOPLE[n % 3]} Senior", sentence(f"ticket {n}", 25)) for n in THREADS]


def test_a_topic_has_the_date_that_a_script_would_show_and_tags_without_their_counts():
    def topic(n):
        page = thread(n, "<div class=post>{writer}<span title={date}></span><div class=text>{text}</div></div>")
        tags = "".join(f"<a href=/tags/t{k}><span>tag{k}</span><span class=n>{k + 5}</span></a>" for k in (n, n + 1))
        return Page(page.name, f"{page.html}<div class=tags>{tags}</div>", page.url)

    pages = list(map(topic, THREADS))
    rules = learn([PageGroup("t1", pages, len(pages))], Teaching()).rules
    rows = [(row["date"], row["tags"]) for page in pages for row in extract(rules, page)]
    assert rows == [(said[0]["date"], [f"tag{n}", f"tag{n + 1}"]) for n, said in THREADS.items()]


@pytest.mark.parametrize("is_taught", [True, False])
def test_a_members_page_of_their_messages_is_no_topic(is_taught):
    def member(n):
        url = f"https://board.example/users/{n}/posts/"
        html = thread(n, MARKUPS["stripes"]).html.replace(title(n), f"All that {sentence(n, 2)} wrote")
        return Page(url, html.replace("<div id=all>", "<div id=all><p class=member></p>"), url)

    topics, members = [thread(n, MARKUPS["stripes"]) for n in THREADS], list(map(member, range(5)))
    first = THREADS[0][0]
    fields = {"title": title(0), "author": first["author"], "date": first["date"], "body": first["text"]}
    teaching = Teaching((Example(topics[0].name, "topics", fields),) * is_taught)
    rules = learn([PageGroup("t1", topics, len(topics)), PageGroup("t2", members, len(members))], teaching).rules
    assert [row["_page"] for page in (*topics, *members) for row in extract(rules, page)] == [p.name for p in topics]


def test_p_may_number_the_pages_of_a_thread_that_another_parameter_names():
    plain, second = (view_of(f"https://board.example/topic.php?id=7{more}") for more in ("", "&p=2"))
    assert (second.home, second.part, second.is_certain) == (plain.home, 2, False)
    assert view_of("https://board.example/?p=2").part == 1


def test_a_board_s_lists_of_topics_are_no_threads():
    def topics(n):
        row = "<tr class=row><td><a href=/topic.php?id={0}>{1}</a><div class=text>{text}</div><td>{date} {2}"
        rows = (
            row.format(k, title(k), f"<a href=/member.php?u={k}>{remark(k, 20)['author']}</a>", **remark(k, 20))
            for k in range(10 * n, 10 * n + 10)
        )
        url = f"https://board.example/forum.php?id={n}"
        return Page(url, f"<title>{title(-n)}</title><h1>{title(-n)}</h1><table>{''.join(rows)}</table>", url)

    pages = list(map(topics, range(1, 7)))
    rules = learn([PageGroup("t1", pages, len(pages))], Teaching()).rules
    assert [row["title"] for page in pages for row in extract(rules, page)] == list(map(title, range(10, 70)))


@pytest.mark.parametrize("is_taught", [True, False])
@pytest.mark.parametrize(
    "byline",
    [
        "<p class=comment-footer>Posted by: {writer} | <a href=#c{id}>{date}</a></p>",
        "<div class=comment-author><cite class=fn>{writer}</cite><time>{date}</time></div>",
    ],
)
def test_a_writer_s_name_may_be_a_link_or_not(byline, is_taught):
    def post(n):
        def comment(k, said):
            writer = said["author"] if k == 3 else f"<a class=url href=https://{k}.example/>{said['author']}</a>"
            signed = byline.format(writer=writer, date=said["date"], id=k)
            return f"<div class=comment><div class=comment-content>{said['text']}</div>{signed}</div>"

        comments = "".join(comment(*each) for each in enumerate(THREADS[n]))
        url, text = f"https://blog.example/posts/{n}", f"<h1>{title(n)}</h1><p>{sentence(f'post {n}', 90)}</p>"
        return Page(url, f"<html lang=en><title>{title(n)}</title>{text}<div class=comments>{comments}</div>", url)

    pages = list(map(post, THREADS))
    children = {"comments": tuple(Example(pages[0].name, "posts_comments", each) for each in THREADS[0][:2])}
    examples = [Example(pages[0].name, "posts", {"title": title(0)}, children=children)] * is_taught
    rules = learn([PageGroup("t1", pages, len(pages))], Teaching(tuple(examples))).rules
    assert [row["comments"] for page in pages for row in extract(rules, page)] == list(THREADS.values())


@pytest.mark.parametrize("is_taught", [True, False])
@pytest.mark.parametrize(
    "markup",
    [
        "<div class=comment-author>{author} <span class=says>says</span></div><time>{date}</time><div>{text}</div>",
        "<ul><li class=w>{author}<li><time>{date}</time></ul><div class=comment-content>{text}</div>",
        "<div class=comment-author><cite>{author}</cite></div><time>{date}</time>{text}<div><a href=#r>Reply</a></div>",
    ],
)
def test_comments_of_one_paragraph_teach_longer_ones_and_their_replies(markup, is_taught):
    def post(n, paragraphs):
        def comment(k):
            said = remark(20 * n + k, 20)
            text = "".join(f"<p>{sentence(f'{n} {k} {p}', 12)}</p>" for p in range(paragraphs))
            reply = f"<ol class=children>{comment(k + 1)}</ol>" if k == 0 else ""
            return f"<li class=comment><article>{markup.format(**said | {'text': text})}</article>{reply}</li>"

        url, text = f"https://blog.example/posts/{n}", f"<h1>{title(n)}</h1><p>{sentence(f'post {n}', 90)}</p>"
        comments = f"<ol class=commentlist>{comment(0)}{comment(2)}{comment(3)}</ol>"
        return Page(url, f"<html lang=en><title>{title(n)}</title>{text}{comments}", url)

    def said(n, k, paragraphs):
        return remark(20 * n + k, 20) | {"text": "\n\n".join(sentence(f"{n} {k} {p}", 12) for p in range(paragraphs))}

    pages = [post(n, 1) for n in range(8)]
    children = {"comments": tuple(Example(pages[0].name, "posts_comments", said(0, k, 1)) for k in (2, 3))}
    examples = [Example(pages[0].name, "posts", {"title": title(0)}, children=children)] * is_taught
    rules = learn([PageGroup("t1", pages, len(pages))], Teaching(tuple(examples))).rules
    (row,) = extract(rules, post(9, 3))
    assert row["comments"] == [said(9, k, 3) for k in range(4)]


def test_a_subject_that_is_made_from_a_message_s_first_words_is_not_its_text():
    said = [remark(k, 3 if k < 2 else 20) for k in range(8)]
    box = "<li class=comment><h3 class=subject>{subject}</h3><b>{author}</b><div class=said><p>{text}</p></div>"
    comments = "".join(box.format(subject=each["text"][:40], **each) for each in said)
    page = Page("post", f"<title>{title(1)}</title><h1>{title(1)}</h1><ol>{comments}</ol>")
    taught = (Example("post", "posts_comments", {"author": each["author"], "text": each["text"]}) for each in said[:2])
    example = Example("post", "posts", {"title": title(1)}, children={"comments": tuple(taught)})
    (row,) = extract(learn([PageGroup("t1", [page], 1)], Teaching((example,))).rules, page)
    assert [each["text"] for each in row["comments"]] == [each["text"] for each in said]


def test_all_who_comment_may_have_one_name():
    said = [remark(k, 20) | {"author": "Anonymous"} for k in range(5)]
    box = "<li class=comment><b class=fn>{author}</b><time>{date}</time><div class=comment-content>{text}</div>"
    text = f"<title>{title(1)}</title><h1>{title(1)}</h1><p>{sentence('post', 90)}</p>"
    page = Page("post", f"<html lang=en>{text}<ol class=comments>{''.join(box.format(**each) for each in said)}</ol>")
    (row,) = extract(learn([PageGroup("t1", [page], 1)], Teaching()).rules, page)
    assert row["comments"] == said


def test_a_date_in_the_box_of_a_review_s_stars_is_no_rating():
    box = (
        "<li class=review><b class=author>{author}</b><div class=rating><i>{0}/2{0}/2016</i></div>"
        "<p class=review-text>{text}</p>"
    )
    reviews = "".join(box.format(k, **remark(k, 20)) for k in range(1, 6))
    text = f"<title>{title(1)}</title><h1>{title(1)}</h1><p>{sentence('post', 90)}</p>"
    page = Page("post", f"<html lang=en>{text}<ol class=reviews>{reviews}</ol>")
    (row,) = extract(learn([PageGroup("t1", [page], 1)], Teaching()).rules, page)
    assert [list(each) for each in row["reviews"]] == [["author", "date", "text"]] * 5


def test_a_review_s_title_leaves_out_its_stars_and_its_writer_is_no_town():
    box = (
        "<li class=review><h3><span class=rating>Rated {0} out of 5</span> {1}</h3><time>{date}</time>"
        "<p class=author-location>from <span>Town {0}</span></p><b class=author>{author}</b><p class=text>{text}</p>"
    )
    said = [remark(k, 20) | {"author": PEOPLE[k % 2]} for k in range(1, 6)]
    reviews = "".join(box.format(k, title(k), **each) for k, each in enumerate(said, 1))
    text = f"<title>{title(0)}</title><h1>{title(0)}</h1><p>{sentence('post', 90)}</p>"
    page = Page("post", f"<html lang=en>{text}<ol class=reviews>{reviews}</ol>")
    (row,) = extract(learn([PageGroup("t1", [page], 1)], Teaching()).rules, page)
    assert row["reviews"] == [each | {"rating": k, "title": title(k)} for k, each in enumerate(said, 1)]
