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
        assert [row["body"] for row in rows] == [said[0]["text"] for said in THREADS.values()]


def test_p_may_number_the_pages_of_a_thread_that_another_parameter_names():
    plain, second = (view_of(f"https://board.example/topic.php?id=7{more}") for more in ("", "&p=2"))
    assert (second.home, second.part, second.is_certain) == (plain.home, 2, False)
    assert view_of("https://board.example/?p=2").part == 1
