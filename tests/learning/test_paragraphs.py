"""An entry's text that runs over several paragraphs, and has no box of its own."""

import pytest

import webharvest
from tests.support.nights import Nights
from tests.support.threads import PEOPLE, THINGS, framed, sentence
from webharvest.store.database import Database

FLAT = {
    "heading": "<h3>{title}</h3>{text}",
    "heading and date": "<h2>{title}</h2><p class=date>2024-05-{day}</p>{text}<hr>",
    "bold line": "<p><strong>{title}</strong></p>{text}",
}
BOXED = {
    "folded": "<details><summary>{title}</summary>{text}</details>",
    "card": "<div class=item><h3>{title}</h3><p class=date>2024-05-{day}</p>{text}<p class=more>Top</p></div>",
}
URL = "https://site.example/notes?page={}"


def title(n):
    return sentence(f"title {n}", 4)[:-1]


def paragraphs(n):
    return [sentence(f"{n} {k}") for k in range([1, 1, 2, 3, 1, 11, 1][n % 7])]


def page(markup, number, said=paragraphs, after=""):
    entries = (
        markup.format(title=title(n), day=10 + n % 17, text="".join(f"<p>{each}</p>" for each in said(n)))
        for n in range(10 * number, 10 * number + 10)
    )
    return framed("Notes", f"<h1>Notes</h1><div class=list>{''.join(entries)}{after}</div>")


def read(markup, fields, name="answer", **shown):
    examples = [{"page": URL.format(0), "fields": fields}] * bool(fields)
    extractor = webharvest.learn({URL.format(k): page(markup, k, **shown) for k in range(3)}, examples)
    return [row[name].split("\n\n") for row in extractor.extract(page(markup, 4, **shown))]


@pytest.mark.parametrize(("n", "name"), [(0, "answer"), (2, "answer"), (0, "text"), (3, "text")])
@pytest.mark.parametrize("markup", (FLAT | BOXED).values(), ids=FLAT | BOXED)
def test_any_entry_teaches_them_all(markup, n, name):
    fields = {"title": title(n), name: "\n\n".join(paragraphs(n))}
    assert read(markup, fields, name) == list(map(paragraphs, range(40, 50)))


def test_an_abridged_text_teaches_them_all():
    abridged = f"{paragraphs(3)[0][:40]} … {paragraphs(3)[-1][-40:]}"
    assert read(FLAT["heading"], {"title": title(3), "answer": abridged}) == list(map(paragraphs, range(40, 50)))


@pytest.mark.parametrize("markup", BOXED.values(), ids=BOXED)
def test_they_are_found_with_no_example(markup):
    assert read(markup, {}, "description") == list(map(paragraphs, range(40, 50)))


@pytest.mark.parametrize("markup", [FLAT["heading"], BOXED["card"]])
def test_an_example_that_stops_after_the_first_teaches_the_first(markup):
    fields = {"title": title(2), "answer": paragraphs(2)[0]}
    assert read(markup, fields) == [paragraphs(n)[:1] for n in range(40, 50)]


@pytest.mark.parametrize("remark", ["Sold out", "This one is not to be had at the moment."])
def test_a_remark_on_some_entries_is_no_part_of_their_texts(remark):
    found = read(
        BOXED["card"], {"title": title(0), "answer": sentence(0)}, said=lambda n: [sentence(n), *[remark] * (n % 2)]
    )
    assert found == [[sentence(n)] for n in range(40, 50)]


def test_what_follows_only_the_last_entry_is_no_part_of_it():
    fields, after = {"title": title(0), "answer": sentence(0)}, "<p>Write to us if you have any other question.</p>"
    found = read(FLAT["heading"], fields, said=lambda n: [sentence(n)], after=after)
    assert found == [[sentence(n)] for n in range(40, 50)]


def test_they_are_all_read_again_after_a_redesign():
    example = {"page": "/notes?page=0", "fields": {"title": title(0), "answer": paragraphs(0)[0]}}
    with Database("sqlite://") as database:
        nights = Nights(database, [example])
        for markup in (FLAT["heading"], FLAT["heading"], BOXED["folded"]):
            summary = nights.crawl({f"/notes?page={k}": page(markup, k) for k in range(3)})
            assert dict(nights.rows("title", "answer")) == {title(n): "\n\n".join(paragraphs(n)) for n in range(30)}
    assert summary.change_count == 0


def rows_of(entry, examples):
    def listing(number):
        return framed("Notes", f"<h1>Notes</h1><div>{''.join(map(entry, range(10 * number, 10 * number + 10)))}</div>")

    taught = [{"page": URL.format(0), "fields": fields} for fields in examples]
    return webharvest.learn({URL.format(k): listing(k) for k in range(2)}, taught).extract(listing(4))


@pytest.mark.parametrize("example", [0, 2, 3])
@pytest.mark.parametrize(
    ("markup", "paragraph"),
    [
        ("<h3>{title}</h3>{text}<p><b>Writer:</b> {who}</p>", "<p>{}</p>"),
        ("<h3>{title}</h3>{picture}{text}<p>Writer: {who}</p>", "<p>{}</p>"),
        ("<div class=item><h3>{title}</h3>{text}<p>Posted by <b>{who}</b></p></div>", "<p>{}</p>"),
        ("<div class=item><h3>{title}</h3>{text}<span>{who}</span></div>", "<div>{}</div>"),
        ("<p><b>{title}</b> <i>{who}</i>{text}</p>", "<br>{}"),
        ("<h3>{title}</h3>{text}<p>Written by <b>{who}</b></p><p><a href=#top>Top</a></p>", "<p>{}</p>"),
        ("<h3>{title}</h3><i>{who}</i>{text}", "<p>{}</p><figure><img src=/a.png><figcaption>A cup</figure>"),
    ],
)
def test_another_field_may_stand_beside_a_text_of_any_length(markup, paragraph, example):
    def entry(n):
        text, picture = "".join(map(paragraph.format, paragraphs(n)[:4])), "<p><img src=/a.png></p>" * (n % 3 == 2)
        return markup.format(title=title(n), text=text, picture=picture, who=PEOPLE[n % 7])

    def fields(n):
        return {"title": title(n), "notes": " ".join(paragraphs(n)[:4]), "who": PEOPLE[n % 7]}

    found = [{name: " ".join(row[name].split()) for name in fields(0)} for row in rows_of(entry, [fields(example)])]
    assert found == list(map(fields, range(40, 50)))


def test_a_bare_text_may_be_an_examples_most_telling_value():
    def fields(n):
        return {"title": THINGS[n % 12], "text": sentence(n)}

    rows = rows_of(lambda n: "<b>{title}</b><br>{text}<br><br>".format(**fields(n)), [fields(1)])
    assert [{name: row[name] for name in fields(0)} for row in rows] == list(map(fields, range(40, 50)))


def test_a_term_may_have_any_number_of_definitions():
    def names(n):
        return [f"{thing} {n}" for thing in THINGS[: [2, 1, 12][n % 3]]]

    def entry(n):
        return f"<dt>{title(n)}</dt>" + "".join(f"<dd>{each}</dd>" for each in names(n))

    rows = rows_of(entry, [{"title": title(0), "things": names(0)}])
    assert [row["things"] for row in rows] == list(map(names, range(40, 50)))


def test_a_bold_word_in_a_text_heads_no_entry():
    def marked(n):
        return [text.replace(" leaf ", " <b>leaf</b> ") for text in paragraphs(n)]

    fields = {"title": title(0), "answer": paragraphs(0)[0]}
    assert read(FLAT["bold line"], fields, said=marked) == list(map(paragraphs, range(40, 50)))


def test_what_closes_every_page_is_no_part_of_its_last_text():
    fields, after = (
        {"title": title(0), "answer": paragraphs(0)[0]},
        "<p>Write to us if you have any other question.</p>",
    )
    assert read(FLAT["heading"], fields, after=after) == list(map(paragraphs, range(40, 50)))


def test_a_labelled_paragraph_that_the_example_has_is_kept():
    def said(n):
        return [*paragraphs(n), f"Note: {sentence(n)}"]

    fields = {"title": title(0), "answer": "\n\n".join(said(0))}
    assert read(FLAT["heading"], fields, said=said) == list(map(said, range(40, 50)))
