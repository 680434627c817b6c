"""Values that no class or label of their own points out."""

from datetime import date
from decimal import Decimal

import pytest

from tests.support.teaching import page, teach
from webharvest.learning.groups import PageGroup
from webharvest.learning.learner import learn
from webharvest.learning.teaching import Example, Teaching
from webharvest.rules import extract

TITLES = ["Salt Roads", "Glass Orchard", "Winter Ledger", "Map of Rain", "Harbour Lights", "Paper Birds", "Ember Days"]
AUTHORS = ["Ida Brandt", "Tom Okafor", "Mei Sato", "Luis Prado", "Ana Kovac", "Joe Marsh", "Eva Lind"]
BOOKS = [
    {"title": title, "author": author, "date": date(2024, 3, 13 + n)}
    for n, (title, author) in enumerate(zip(TITLES, AUTHORS, strict=True))
]


def rows(pages, *examples):
    teaching = Teaching(tuple(Example(pages[0].name, "items", fields) for fields in examples))
    rules = learn([PageGroup("t1", pages, len(pages))], teaching).rules
    found = (row for each in pages for row in extract(rules, each))
    return [{name: value for name, value in row.items() if not name.startswith("_")} for row in found]


def listed(records, tag="div"):
    return [page(f'<h1>All</h1><{tag} id="list">{"".join(records)}</{tag}>')]


@pytest.mark.parametrize("taught", [[0], [6], [2, 4]])
@pytest.mark.parametrize(
    "record",
    [
        '<a href="/{title}">{title}</a> {author}, {date}<br>',
        '{date} - <a href="/{title}">{title}</a> by {author}<br>',
        '<b><a href="/{title}">{title}</a></b><br>{author}<br><i>Published</i> {date}<br><br>',
        '<a href="/{title}">{title}</a>   {date}   {author}\n',
    ],
)
def test_bare_text_between_the_siblings_of_a_list_is_learned(record, taught):
    assert rows(listed(record.format(**book) for book in BOOKS), *(BOOKS[n] for n in taught)) == BOOKS


def test_a_record_without_its_bare_text_takes_none_from_the_next():
    notes = ["" if n == 3 else author for n, author in enumerate(AUTHORS)]
    pages = listed(f'<a href="/{title}">{title}</a> {note}<br>' for title, note in zip(TITLES, notes, strict=True))
    found = rows(pages, {"title": TITLES[0], "author": AUTHORS[0]})
    assert [row["author"] or "" for row in found] == notes


@pytest.mark.parametrize("taught", [[], [0], [2]], ids=["no example", "a whole title", "a cut title"])
def test_titles_that_are_cut_short_are_read_from_their_tooltips(taught):
    def record(title, date, **_):
        shown = title if len(title) < 12 else f"{title[:10]}..."
        return f'<li><a href="/{title}" title="{title}">{shown}</a> <span>{date}</span></li>'

    examples = [{"title": TITLES[n], "date": BOOKS[n]["date"]} for n in taught]
    assert [row["title"] for row in rows(listed((record(**book) for book in BOOKS), "ul"), *examples)] == TITLES


def test_one_row_teaches_a_table_of_figures():
    figures = [{"version": f"3.{n}.1", "date": date(2024, 3, 13 + n)} for n in range(9)]
    pages = listed(("<tr><td>{version}</td><td>{date}</td></tr>".format(**row) for row in figures), "table")
    assert rows(pages, figures[4]) == figures


def test_a_number_is_known_by_the_unit_after_it():
    def home(**facts):
        return "<ul>" + "".join(f"<li><b>{count}</b> {unit}</li>" for unit, count in facts.items()) + "</ul>"

    taught = teach((home(baths=2, sqft=900), {"bathrooms": 2}))
    assert taught.read(home(beds=4, bath=1, sqft=1200)) == {"bathrooms": "1"}


@pytest.mark.parametrize("taught", [0, 1])
def test_the_sign_of_one_example_does_not_bind_the_other_rows(taught):
    changes = [Decimal(n + 1) / (4 if n % 2 else -4) for n in range(7)]
    pages = listed(
        (
            f'<tr><td><a href="/{title}">{title}</a></td>'
            f'<td><span class="{"up" if change > 0 else "down"}">{change:+.2f}%</span></td></tr>'
            for title, change in zip(TITLES, changes, strict=True)
        ),
        "table",
    )
    assert [row["change"] for row in rows(pages, {"title": TITLES[taught], "change": changes[taught]})] == changes


def test_a_title_ends_with_its_link():
    taught = teach(('<span class="headline"><a href="/1">Salt Roads</a></span>', {"story": "Salt Roads"}))
    assert taught.read('<span class="headline"><a href="/2">Ember</a> (books.example)</span>') == {"story": "Ember"}


def test_a_date_is_not_that_of_the_last_change():
    taught = teach(('<time class="entry-date published updated">3 May 2024</time>', {"date": date(2024, 5, 3)}))
    edited = '<time class="entry-date published">4 May 2024</time><time class="updated">9 June 2024</time>'
    assert taught.read(edited) == {"date": "4 May 2024"}


def test_discovery_divides_a_line_of_labelled_values():
    def story(n, title):
        line = f"发布时间：2024年3月{n + 1}日 {f'作者：记者{n} ' * (n % 3 > 0)}来源：日报{n} 浏览次数：{7 * n + 30}"
        text = f"<p>{title} is the subject of this story, which runs on for long enough to be taken for prose.</p>" * 3
        return page(f"<h1>{title}</h1><div>{line}</div><article>{text}</article>", f"<title>{title}</title>", title)

    found = rows([story(n, title) for n, title in enumerate(TITLES)])
    assert [(row["date"], row["author"], row["来源"], row["浏览次数"]) for row in found[:2]] == [
        (date(2024, 3, 1), None, "日报0", 30),
        (date(2024, 3, 2), "记者1", "日报1", 37),
    ]


def test_discovery_names_a_column_by_what_its_values_say():
    records = (
        f'<li><h3><a href="/{n}">{title}</a></h3><p>by {AUTHORS[n]}</p><i>{1990 + n * n}</i><u>in {n * n + 2} shops</u>'
        for n, title in enumerate(TITLES)
    )
    assert set(rows(listed(records, "ul"))[0]) == {"title", "author", "year", "in_shops", "link"}


def test_discovery_takes_a_long_table_without_links_for_a_list():
    cells = [f"<tr><td>E{n * n:04}</td><td>{TITLES[n % 7]} failed at step {n}</td></tr>" for n in range(80)]
    table = f"<table><tr><th>Code</th><th>Meaning</th></tr>{''.join(cells)}</table>"
    assert len(rows([page(f"<h1>Error codes</h1>{table}", "<title>Error codes</title>")])) == 80


def test_a_rating_is_found_in_the_words_for_screen_readers():
    stars = '<span class="stars" aria-label="{} out of 5 stars"></span>'
    assert teach((stars.format(4.5), {"rating": 4.5})).read(stars.format(3)) == {"rating": "3"}


def test_a_date_is_read_from_a_calendar_leaf():
    record = '<li><div><span>{date:%d}</span><span>{date:%Y-%m}</span></div><a href="/{title}">{title}</a></li>'
    found = rows(listed((record.format(**book) for book in BOOKS), "ul"), {"title": TITLES[1], "date": "2024-03-14"})
    assert [row["date"] for row in found] == [book["date"] for book in BOOKS]


def test_data_under_a_records_own_number_is_found_for_the_others():
    script = '<script type="application/json">{{"cache": {{"Product:{}": {{"price": {{"cents": {}}}}}}}}}</script>'
    assert teach((script.format(4001, 1990), {"price": 19.9})).read(script.format(4002, 850)) == {"price": "850"}


@pytest.mark.parametrize("taught", [[], [{"title": TITLES[1], "forks": 11}]], ids=["no example", "an example"])
def test_a_missing_value_is_not_taken_from_its_neighbour(taught):
    def record(n, title):
        language = f'<span itemprop="language">{AUTHORS[n][:3]}</span>' * (n != 3)
        forks = f'<a href="/{n}/forks">{n * n + 10}</a>' * (n != 3)
        stars = f'<a href="/{n}/stars">{n * n + 700}</a>'
        return (
            f'<li><h3><a href="/{n}">{title}</a></h3><p>{language}{stars}{forks}<span class="age">{n * n}d</span></p>'
        )

    found = rows(listed((record(n, title) for n, title in enumerate(TITLES)), "ul"), *taught)
    name = "forks" if taught else "language"
    assert [n for n, row in enumerate(found) if row[name] is None] == [3]


def test_a_heading_cell_is_no_label_in_a_record_that_is_a_table_body():
    record = '<tbody><tr><th><a href="/{title}">{title}</a></th><td><cite>{author}</cite></td><td>{date}</td></tbody>'
    assert rows(listed((record.format(**book) for book in BOOKS), "table"), BOOKS[2]) == BOOKS


def test_a_cell_whose_class_is_a_state_still_teaches_its_list():
    record = '<tr><th class="{}"><a href="/{title}">{title}</a></th><td>{author}</td><td>{date}</td></tr>'
    pages = listed((record.format("unread" if n == 2 else "read", **book) for n, book in enumerate(BOOKS)), "table")
    assert rows(pages, BOOKS[2]) == BOOKS
