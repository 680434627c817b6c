"""Pages whose classes say how a part looks, and not what it is."""

import json
import re
from datetime import date

import pytest

import webharvest
from tests.support.threads import PEOPLE, THINGS, framed, goods, name, remark, sentence, story

MESSAGES = {
    "name and date in a line": (
        "<div class=mt-6><div class='flex gap-2'><span class=font-medium>{author}</span>"
        "<span class=text-sm>{date:%d/%m/%Y}</span></div><div class=mt-1>{text}</div><button>Reply</button></div>"
    ),
    "name as a heading": (
        "<div class=flex><img src=a.png><div class=flex-1><h3 class=font-medium>{author}</h3>"
        "<p><time>{date:%B %d, %Y}</time></p><div class=mt-4><p>{text}</p></div></div></div>"
    ),
    "name after a picture": (
        "<article class=p-6><div class=flex><p class=mr-3><img src=a.png>{author}</p>"
        "<p class=text-sm><time>{date}</time></p></div><p class=text-gray-500>{text}</p></article>"
    ),
    "signed below": (
        "<div class=py-4><p class=mb-2>{text}</p>"
        "<div class=flex><span>{author}</span><span>·</span><span>{date:%d %B %Y}</span></div></div>"
    ),
}
SECTIONS = {
    "named": (story, "comments", "<section class='mt-8 comments'>{messages}</section>"),
    "counted": (story, "comments", "<section><h2>Comments ({count})</h2><div class=mt-2>{messages}</div></section>"),
    "headed": (goods, "reviews", "<div><h2>Customer Reviews</h2><div class=divide-y>{messages}</div></div>"),
    "in a bar": (goods, "reviews", "<div><div><h2>Avis clients</h2><button>Écrire</button></div>{messages}</div>"),
}


def remarks(n):
    return [remark(10 * n + k) for k in range(n % 4 + (n % 3 == 0))]


def row_of(page, n=43):
    extractor = webharvest.learn({f"https://site.example/p/{k}": page(k) for k in range(len(THINGS))})
    [row] = extractor.extract(page(n))
    return {key: value for key, value in row.items() if not key.startswith("_")}


@pytest.mark.parametrize("message", MESSAGES.values(), ids=MESSAGES)
@pytest.mark.parametrize(("page", "children", "section"), SECTIONS.values(), ids=SECTIONS)
def test_messages_are_children_and_give_their_record_no_value(page, children, section, message):
    def discussed(n):
        return page(n, section.format(count=len(remarks(n)), messages="".join(message.format(**r) for r in remarks(n))))

    assert row_of(discussed) == row_of(page) | {children: remarks(43)}


def test_a_chapter_on_its_subjects_reviews_stays_in_an_article():
    def article(n):
        chapters = (
            f"<h2>{heading}</h2><div class=mt-2><p>{sentence(9 * n + k, 40)}</p></div>"
            for k, heading in enumerate(["Plot", "Reviews", "Legacy"])
        )
        return framed(
            THINGS[n % 12], f"<h1>{THINGS[n % 12]}</h1><time>2023-03-{10 + n % 19}</time><div>{''.join(chapters)}"
        )

    assert sentence(9 * 43 + 1, 40) in row_of(article)["body"]


def test_a_count_of_reviews_hides_none_of_the_products_own_values():
    def counted(n):
        return goods(n, f"<div>Released {n % 28 + 1} May 2020</div>").replace("</h1>", f"</h1><h4>{n + 2} reviews</h4>")

    assert row_of(goods).items() <= row_of(counted).items()


def results(titles, head=""):
    rows = (
        f"<tr><td><a href=/r/{n}>{title}</a><td><a href=/d/{n}>{PEOPLE[n % 7]}</a><td>{5 * n + 10} min"
        for n, title in enumerate(titles)
    )
    return f"<html lang=en><title>Search</title><table>{head}{''.join(rows)}</table>"


def titles_in(page):
    return [row.get("title") for row in webharvest.learn({"results.html": page}).extract(page)]


def test_a_search_term_in_any_style_is_a_part_of_its_title():
    titles = [
        f"{thing} with {THINGS[n - 1].lower()} and {sentence(n, 2).lower()[:-1]}" for n, thing in enumerate(THINGS)
    ]
    marked = (title.replace("with", "<span class=text-red-600>with</span>") for title in titles)
    assert titles_in(results(marked)) == titles


def test_a_row_of_bold_links_that_sort_a_table_is_no_record():
    link = "<b><a href='?sort={0}'>{0}</a></b>".format
    head = f"<tr><td>{link('Dish')}<td>{link('Cook')}<td>{link('Time')} / {link('Effort')}"
    titles = [f"{thing} {sentence(n, 3)[:-1]}" for n, thing in enumerate(THINGS)]
    assert titles_in(results(titles, head)) == titles


def test_a_date_in_figures_is_not_kept_beside_the_declared_one():
    def post(n):
        day = date(2024, 1 + n % 12, 1 + n * 5 % 12)
        data = json.dumps({"@type": "BlogPosting", "headline": f"On the {name(n)}", "datePublished": str(day)})
        shown = f"<div class=mt-2><span>Admin</span><span>{day.month}/{day.day}/{day.year}</span></div>"
        page = re.sub("<time>.*</time>", shown, story(n)).replace("en-GB", "en")
        return page.replace("<nav>", f"<script type=application/ld+json>{data}</script><nav>")

    assert list(row_of(post)) == ["title", "date", "body"]
