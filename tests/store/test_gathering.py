"""Threads with many like messages, under each kind of pager, through nights of change."""

import random
from collections import Counter
from datetime import date, timedelta
from itertools import count

import pytest

from tests.support.stores import Site, child, detail, table, with_children
from webharvest.store.database import Database

FIELDS = {"author": "text", "text": "text", "likes": "integer", "day": "date"}
THREADS = with_children(table("threads", title="text"), messages=FIELDS)
SIZE = 6
PAGERS = {
    "plain first": lambda n, last: [f"?page={n + 1}" if n else ""],
    "first twice": lambda n, last: [f"?page={n + 1}", *[""] * (n == 0)],
    "last twice": lambda n, last: [f"?page={n + 1}", *[f"?page={n + 2}"] * (n == last)],
    "plain last": lambda n, last: ["" if n == last else f"/comment-page-{n + 1}"],
    "from zero": lambda n, last: [f"?page={n}" if n else ""],
    "spelled out": lambda n, last: [f"?order=asc&page={n + 1}" if n else ""],
}


class RandomThread:
    def __init__(self, chance, pager):
        self.chance, self.pager, self.numbers = chance, pager, count()
        self.ids = chance.choice([None, "own", "by position"])
        self.has_replies = chance.random() < 0.4
        self.pinned = [self.message(like=0) for _ in range(chance.randrange(3))]
        self.messages = [self.message() for _ in range(3 * SIZE)]

    def message(self, like=0.3):
        number = next(self.numbers)
        author, text = (self.chance.choice("CD"), "Thanks") if self.chance.random() < like else ("A", str(number))
        day = date(2024, 1, 1) + timedelta(number // 9)
        values = {"author": author, "text": text, "likes": self.chance.randrange(2), "day": day}
        return number, values, bool(like) and self.has_replies and self.chance.random() < 0.3

    def change(self):
        kept = [each for each in self.messages if self.chance.random() < 0.9]
        self.messages = [*kept, *(self.message() for _ in range(3))]

    def pages(self):
        parts = cut(self.messages)
        shown = [(end, part) for n, part in enumerate(parts) for end in self.pager(n, len(parts) - 1)]
        shown.append(("?post=3", self.chance.choice(parts)))
        if not self.has_replies:
            shown += ((f"?sort=new&page={n}", part) for n, part in enumerate(cut(self.messages[::-1]), 1))
            shown.append(("?only=good", self.messages[::2][:SIZE]))
        return [self.page(*each) for each in self.chance.sample(shown, len(shown))]

    def page(self, end, part):
        children = []
        for at, (number, values, is_reply) in enumerate([*self.pinned, *part]):
            children.append(child(at - 1 if is_reply and at > len(self.pinned) else None, **values))
            children[-1].traits = {"own": f"n{number}", "by position": f"n{at}", None: ""}[self.ids]
        row = detail(f"/topic/7{end}", of=THREADS, title="Tea", messages=children)
        row.is_partial = True
        return row

    def by_number(self):
        return {number: values for number, values, _ in [*self.pinned, *self.messages]}

    def expected(self):
        top = len(self.pinned)
        every = enumerate([*self.pinned, *self.messages])
        return [(values, at - 1 if is_reply and (at - top) % SIZE else None) for at, (_, values, is_reply) in every]


def cut(messages):
    return [messages[at : at + SIZE] for at in range(0, len(messages), SIZE)]


@pytest.mark.parametrize("seed", [0, 1, 2, 69])
@pytest.mark.parametrize("pager", PAGERS)
def test_each_message_is_stored_once_in_order_with_its_own_values(pager, seed):
    thread = RandomThread(random.Random(f"{pager}{seed}"), PAGERS[pager])
    with Database("sqlite://") as database:
        site = Site(database)
        for night in range(4):
            site.crawl()
            for page in thread.pages():
                site.write(page)
            site.settle() if night < 2 and seed % 2 else site.finish()  # as a run ends that was not complete

            [row] = site.rows()
            assert [(dict(each), each.reply_to) for each in row["messages"]] == thread.expected()
            if night == 1:
                assert site.changes() == []
            if night:
                thread.change()


@pytest.mark.parametrize("seed", [2, 5, 35, 36, 63, 83, 88, 110, 168, 407, 636, 897, 1348, 1386])
def test_a_thread_stays_as_it_is_while_some_of_its_pages_fail(seed):
    chance = random.Random(seed)
    thread = RandomThread(chance, PAGERS[chance.choice(list(PAGERS))])
    with Database("sqlite://") as database:
        site = Site(database)
        for night in range(4):
            site.crawl()
            pages = thread.pages()
            ending = chance.choice(["partial", "partial", "interrupted"]) if night % 2 else "complete"
            failed = [page["_page"] for page in chance.sample(pages, chance.choice([1, 1, 2]))] if night % 2 else []
            for page in pages:
                site.write(*[page] * (page["_page"] not in failed))
            site.settle() if ending == "interrupted" else site.finish(failed)

            [row] = site.rows()
            assert [(dict(each), each.reply_to) for each in row["messages"]] == thread.expected()
            if night == 1:
                assert site.changes() == []
                thread.change()


@pytest.mark.parametrize("seed", range(12))
def test_a_thread_that_changes_while_pages_fail_loses_no_message_and_doubles_none(seed):
    def tally(messages):
        return Counter((each["author"], each["text"], each["day"]) for each in messages)

    chance = random.Random(seed)
    thread = RandomThread(chance, PAGERS[chance.choice(list(PAGERS))])
    with Database("sqlite://") as database:
        site = Site(database)
        for _ in range(2):
            site.crawl(*thread.pages(), complete=True)
            assert [(dict(each), each.reply_to) for each in site.rows()[0]["messages"]] == thread.expected()

            before = thread.by_number()
            thread.change()
            failed, *pages = thread.pages()
            site.crawl(*pages)
            site.finish([failed["_page"]])
            kept = tally(values for number, values in thread.by_number().items() if number in before)
            assert kept <= tally(site.rows()[0]["messages"]) <= tally((before | thread.by_number()).values())
