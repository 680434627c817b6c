"""Pages whose classes say how a part looks, and not what it is."""

import pytest

import webharvest
from tests.support.threads import THINGS, framed, goods, remark, sentence, story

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
    return {name: value for name, value in row.items() if not name.startswith("_")}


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
