"""A record's children come, go and change overnight, with or without a redesign."""

import random
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from itertools import count

import pytest

from tests.support.nights import Nights
from tests.support.teashop import Tea, amount, example, framed, product
from tests.support.threads import PEOPLE, remark, sentence
from webharvest.store.database import Database

TEAS = {n: Tea.numbered(n) for n in range(1, 17)}
SURCHARGES = {"50 g": 0, "125 g": 3, "250 g": 7}
LISTED = "<ul class=tins>{}</ul>", "<li><b>{size}</b> <i>{code}</i> <span>£{price}</span></li>"
TABLED = "<table class=sizes>{}</table>", "<tr><td>{size}<td>{code}<td>£{price}"


@pytest.fixture
def database():
    with Database("sqlite://") as database:
        yield database


def tins(tea):
    prices = {size: tea.price + more for size, more in SURCHARGES.items()}
    return [{"size": size, "code": f"V{tea.code[2:]}{size[0]}", "price": price} for size, price in prices.items()]


def with_tins(tea, shown, design=LISTED, offer=None):
    block = design[0].format("".join(design[1].format(**tin) for tin in shown)) if shown else ""
    return product(tea, offer).replace("<dl>", f"{block}<dl>")


def shop_nights(database):
    taught = example()
    taught["fields"]["tins"] = [tin | {"price": f"£{tin['price']}"} for tin in tins(TEAS[1])[1:]]
    return Nights(database, [taught])


def stored_tins(nights):
    return {name: [tin["price"] for tin in found] for name, found in nights.rows("name", "tins")}


def test_a_product_that_sells_out_in_a_sale_takes_no_variants_price(database):
    def page(tea, offer=None):
        return with_tins(tea, tins(tea), offer=offer or f"<del>{amount(tea.price)}</del> {amount(tea.price - 2)}")

    nights = shop_nights(database)
    nights.crawl({f"/tea/{n}": with_tins(tea, tins(tea)) for n, tea in TEAS.items()})
    nights.crawl({f"/tea/{n}": page(tea) for n, tea in TEAS.items()})
    nights.crawl({f"/tea/{n}": page(tea, "Sold out" * (n % 5 == 0)) for n, tea in TEAS.items()})
    assert dict(nights.rows("name", "price")) == {t.name: t.price - 2 if n % 5 else None for n, t in TEAS.items()}
    assert nights.outcome == "complete"


def test_a_regular_price_is_no_former_one_for_standing_above_cheaper_variants(database):
    def page(tea, rise):
        offer = f"<span class=regular-price>£{tea.price + rise}</span>"
        return with_tins(tea, tins(tea), offer=offer)

    nights = shop_nights(database)
    for rise in (0, 9):
        nights.crawl({f"/tea/{n}": page(tea, rise) for n, tea in TEAS.items()})
        assert dict(nights.rows("name", "price")) == {tea.name: tea.price + rise for tea in TEAS.values()}


def test_variants_that_all_get_dearer_in_a_redesign_are_not_repaired_onto_the_products_price(database):
    def page(tea):
        dearer = [tin | {"price": tin["price"] + 1} for tin in tins(tea)]
        return with_tins(tea, dearer, TABLED, f"<ins>{amount(tea.price)}</ins>")

    nights = shop_nights(database)
    nights.crawl({f"/tea/{n}": with_tins(tea, tins(tea)) for n, tea in TEAS.items()})
    before = stored_tins(nights)
    nights.crawl({f"/tea/{n}": page(tea) for n, tea in TEAS.items()})
    assert (stored_tins(nights), nights.outcome) == (before, "failed")


def test_a_record_that_gets_its_first_children_in_a_redesign_has_the_new_rule_too(database):
    nights = shop_nights(database)
    nights.crawl({f"/tea/{n}": with_tins(tea, tins(tea) * (n != 9)) for n, tea in TEAS.items()})
    shown = {n: tins(tea)[: 1 if n == 9 else None] for n, tea in TEAS.items()}
    nights.crawl({f"/tea/{n}": with_tins(tea, shown[n], TABLED) for n, tea in TEAS.items()})
    assert nights.outcome == "complete"
    assert stored_tins(nights) == {tea.name: [tin["price"] for tin in shown[n]] for n, tea in TEAS.items()}


def test_the_only_entry_of_a_lists_page_may_be_renamed(database):
    def pages(teas):
        cards = [f"<li><a href='/{tea.name}'>{tea.name}</a> <i>Lot {n % 2}</i></li>" for n, tea in teas.items()]
        return {f"/teas?page={n // 5 + 1}": framed(f"<ul>{''.join(cards[n : n + 5])}</ul>") for n in range(0, 16, 5)}

    nights = Nights(database, [{"page": "teas?page=1", "fields": {"name": TEAS[n].name}} for n in (1, 2)])
    nights.crawl(pages(TEAS))
    assert nights.crawl(pages(TEAS | {16: replace(TEAS[16], name=f"{TEAS[16].name} Deluxe")})).failed == {}


def test_a_label_that_changes_is_repaired_also_where_no_message_is_known_again(database):
    def said(n):
        return [{"author": PEOPLE[n % 3 + k % 2], "text": sentence(9 * n + k)} for k in range(3 + n % 2)]

    def pages(label, threads):
        message = "<div class=post><p>{0} <a href=/u/1>{author}</a></p><div class=said>{text}</div></div>"
        found = {}
        for n, messages in threads.items():
            shown = "<div><p><a href=/>Pinned</a></p></div>" * (n % 3 == 0) + "".join(
                message.format(label, **m) for m in messages
            )
            found[f"/topic/{n}"] = framed(f"<h1>{TEAS[n].name}</h1>{shown}", TEAS[n].name)
        return found

    before = {n: said(n) for n in TEAS}
    now = before | {7: [each | {"author": PEOPLE[6]} for each in said(70)]}
    taught = {n: {"title": TEAS[n].name, "author": said(n)[0]["author"], "messages": said(n)} for n in (1, 3)}
    nights = Nights(database, [{"page": f"topic/{n}", "fields": fields} for n, fields in taught.items()])
    for label, threads in (("By:", before), ("Von:", now)):
        nights.crawl(pages(label, threads))
        rows = {title: (author, list(map(dict, each))) for title, author, each in nights.rows(*taught[1])}
        assert rows == {TEAS[n].name: (messages[0]["author"], messages) for n, messages in threads.items()}


@pytest.mark.parametrize("shown", ["<i>{date:%d %b '%y}</i>", '<i title="{date}">5m</i>'])
def test_a_date_that_is_shown_in_short_is_found_again_after_a_redesign(database, shown):
    def pages(design, when):
        item = f"<li class={design}><b>{{author}}</b> <span class={design}-on>{when}</span><p>{{text}}</p></li>"
        shown = {n: "".join(item.format(**remark(9 * n + k)) for k in range(3)) for n in TEAS}
        return {f"/topic/{n}": framed(f"<h1>{tea.name}</h1><ol>{shown[n]}</ol>", tea.name) for n, tea in TEAS.items()}

    fields = {"title": TEAS[1].name, "said": [remark(9), remark(10)]}
    nights = Nights(database, [{"page": "topic/1", "fields": fields}])
    nights.crawl(pages("said", "{date}"))
    summary = nights.crawl(pages("reply", shown))
    assert (len(summary.repairs), summary.errors, summary.change_count) == (1, [], 0)


ADDRESSES = ("/t/{id}-talk", "/t/{id}-talk?page={page}"), ("/topic.php?t={id}", "/topic.php?t={id}&start={start}")
DESIGNS = (
    (
        "<article><h1>{title}</h1><time>{date}</time><div class=entry-content>{body}</div></article><ol>{said}</ol>",
        "<li class=comment><div><b class=author>{author}</b> <time>{date}</time></div><p>{text}</p></li>",
    ),
    (
        "<section><h1>{title}</h1><div class=story>{body}</div><i>{date}</i></section><div id=comments>{said}</div>",
        "<div class=comment-box><p>{text}</p><small>by <strong>{author}</strong> on {date}</small></div>",
    ),
)


@dataclass
class Forum:
    """A few writers say much on each day, and only a thread's first page has its text."""

    chance: random.Random
    design: int = 0
    page_size: int = 3
    threads: dict = field(default_factory=dict)
    clock: count = field(default_factory=count)

    def message(self):
        day = date(2024, 1, 1) + timedelta(next(self.clock) // 3)
        return {"author": self.chance.choice(PEOPLE[:4]), "date": day, "text": sentence(self.chance.random())}

    def begin(self, size):
        head = {"title": sentence(self.chance.random(), 5)[:-1], "body": sentence(self.chance.random(), 80)}
        head["date"] = self.message()["date"]
        self.threads[next(self.clock) + 100] = head | {"comments": [self.message() for _ in range(size)]}

    def change(self, way):
        for said in (thread["comments"] for thread in self.chance.sample(list(self.threads.values()), 3)):
            at = self.chance.randrange(max(1, len(said)))
            if way == "reply":
                said += [self.message(), self.message()]
            elif way == "edit" and said:
                said[at] = said[at] | {"text": f"{said[at]['text']} Edit: never mind."}
            elif way in ("delete", "purge"):
                del said[slice(at, at + 1) if way == "delete" else slice(None)]
        self.design ^= way == "redesign"
        self.page_size = self.chance.choice([2, 5, 50]) if way == "repage" else self.page_size

    def pages(self, addresses):
        (frame, item), size = DESIGNS[self.design], self.page_size
        for id_, thread in self.threads.items():
            for start in range(0, len(thread["comments"]) or 1, size):
                said = "".join(item.format(**each) for each in thread["comments"][start : start + size])
                main = frame.format(**thread | {"body": f"<p>{thread['body']}</p>" * (not start), "said": said})
                url = addresses[start > 0].format(id=id_, page=start // size + 1, start=start)
                yield url, framed(main, thread["title"])


@pytest.mark.parametrize("seed", [0, 1, 6, 10, 15])
def test_the_tables_follow_a_forum(database, seed):
    chance, addresses, known = random.Random(seed), ADDRESSES[seed % 2], set()
    forum = Forum(chance, design=chance.randrange(2))
    for size in (3, *chance.choices([0, 1, 2, 4, 7], k=13)):
        forum.begin(size)
    id_, first = next(iter(forum.threads.items()))
    taught = {"page": addresses[0].format(id=id_)[1:], "fields": first | {"comments": first["comments"][:2]}}
    nights, ways = (
        Nights(database, [taught] * (seed % 4 > 1)),
        ["reply", "edit", "delete", "purge", "repage", "redesign"],
    )
    for changes in ([], *(chance.sample(ways, 2) for _ in range(3))):
        for way in changes:
            forum.change(way)
        pages = dict(forum.pages(addresses))
        answers = sorted((dict.fromkeys(known, 404) | pages).items())
        summary = nights.crawl(dict(chance.sample(answers, len(answers))), unlinked=known - pages.keys())
        known |= pages.keys()
        rows = [(*row, [dict(each) for each in said]) for *row, said in nights.rows("title", "body", "comments")]
        assert sorted(rows) == sorted((t["title"], t["body"], t["comments"]) for t in forum.threads.values()), changes
        assert (nights.outcome, bool(summary.repairs)) == ("complete", "redesign" in changes)
