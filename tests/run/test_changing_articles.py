"""A blog whose template changes around its texts."""

import pytest

from tests.support.nights import Nights
from tests.support.threads import PEOPLE, THINGS, sentence
from webharvest.store.database import Database

POSTS = range(12)
SECTIONS = ["Garden", "Kitchen"]


def title(n):
    return f"On the {THINGS[n % 12]} and the {THINGS[n % 5]}"


def paragraphs(n):
    return [sentence(f"{n} {each}", 45) for each in range(3)]


def section(n):
    return SECTIONS[n % 3 % 2]


def post(n, blocks=None, byline=None, after=""):
    byline = f'<p class="filed"><a href="/in/{section(n)}">{section(n)}</a></p>' if byline is None else byline
    text = "".join(blocks or plain(n))
    article = f'<article><h1>{title(n)}</h1>{byline}<div class="entry-content">{text}</div></article>'
    return f"<html lang=en><title>{title(n)}</title><body>{article}{after}</body></html>"


def plain(n):
    return [f"<p>{each}</p>" for each in paragraphs(n)]


@pytest.fixture
def nights():
    fields = {"title": title(1), "category": section(1), "body": "\n\n".join(paragraphs(1))}
    with Database("sqlite://") as database:
        nights = Nights(database, [{"page": "notes/a1", "fields": fields}])
        nights.crawl({f"/notes/a{n}": post(n) for n in POSTS[:-1]})
        yield nights


@pytest.mark.parametrize(
    ("at", "block"),
    [
        (3, "<p>Thanks for reading! Join the club to get each new note by mail.</p>"),
        (0, '<div class="gauge">{n} minutes to read</div>'),
        (0, "<header><h2>{title}</h2></header>"),
        (1, '<div class="zz-slot">Deal {n} of the week, for members</div>'),
        (3, '<div class="zz-more"><b>Read on</b> <a href="/notes/a{n}">{title}</a></div>'),
    ],
)
def test_what_a_plugin_adds_to_every_text_is_no_part_of_it(nights, at, block):
    def page(n):
        blocks = plain(n) if n != 4 else [*plain(n)[:2], "<p>This ending is new, and much the shorter one.</p>"]
        return post(n, [*blocks[:at], block.format(n=n, title=title(n)), *blocks[at:]])

    summary = nights.crawl({f"/notes/a{n}": page(n) for n in POSTS})
    wanted = {title(n): "\n\n".join(paragraphs(n)) for n in POSTS}
    wanted[title(4)] = "\n\n".join([*paragraphs(4)[:2], "This ending is new, and much the shorter one."])
    assert (dict(nights.rows("title", "body")), summary.failed) == (wanted, {})


@pytest.mark.parametrize(
    ("old", "new"), [("</h1>", " | Club notes</h1>"), (".</p>", '.<span class="zz-quote"> Pass it on</span></p>')]
)
def test_words_that_every_title_or_paragraph_gains_are_no_part_of_it(nights, old, new):
    summary = nights.crawl({f"/notes/a{n}": post(n).replace(old, new) for n in POSTS})
    wanted = {title(n): "\n\n".join(paragraphs(n)) for n in POSTS}
    assert (dict(nights.rows("title", "body")), summary.failed) == (wanted, {})


@pytest.mark.parametrize(
    ("tag", "edited"), [("p", POSTS), ('div class="note"', POSTS), ("p class=note", POSTS), ("p", [3])]
)
def test_what_writers_add_to_their_own_texts_is_stored(nights, tag, edited):
    added = {n: [sentence(f"{n} more", 20)] * (n in edited) for n in POSTS}
    nights.crawl({f"/notes/a{n}": post(n, [*plain(n), *(f"<{tag}>{each}" for each in added[n])]) for n in POSTS})
    assert dict(nights.rows("title", "body")) == {title(n): "\n\n".join(paragraphs(n) + added[n]) for n in POSTS}


def with_only_its_neighbours_category(n):
    card = "<div><p><a href=/in/{0}>{0}</a></p><h5><a href=/notes/a{1}>{2}</a></h5></div>".format
    return post(n, byline="", after=f"<div>{card(section(n + 2), n + 2, title(n + 2))}</div>")


def test_a_category_that_has_gone_is_not_found_again_in_a_teaser(nights):
    nights.crawl({f"/notes/a{n}": with_only_its_neighbours_category(n) for n in POSTS[:-1]})
    assert dict(nights.rows("title", "category")) == {title(n): section(n) for n in POSTS[:-1]}


def test_an_examples_category_is_not_learned_from_a_teaser():
    with Database("sqlite://") as database:
        nights = Nights(database, [{"page": "notes/a0", "fields": {"title": title(0), "category": section(0)}}])
        nights.crawl({f"/notes/a{n}": with_only_its_neighbours_category(n) for n in POSTS})
        assert dict(nights.rows("title", "category")) == {title(n): None for n in POSTS}


@pytest.mark.parametrize("field", ["body", "description"])
@pytest.mark.parametrize("words", [6, 14])
def test_a_short_example_teaches_the_whole_text_and_not_its_summary(field, words):
    texts = {n: paragraphs(n) if n else [sentence("short", words)] for n in POSTS}

    def page(n):
        summary = f'<meta property="og:description" content="{" ".join(texts[n])[:150]}"><title>'
        return post(n, [f"<p>{each}</p>" for each in texts[n]]).replace("<title>", summary)

    with Database("sqlite://") as database:
        nights = Nights(database, [{"page": "notes/a0", "fields": {"title": title(0), field: texts[0][0]}}])
        nights.crawl({f"/notes/a{n}": page(n) for n in POSTS})
        assert dict(nights.rows("title", field)) == {title(n): "\n\n".join(texts[n]) for n in POSTS}


def test_tags_beside_a_heading_that_links_to_their_own_page_are_its_own():
    def tags(n):
        return list(THINGS[n % 7 :][: (n + 1) % 4]) or None

    def page(n):
        links = "".join(f'<a rel="tag" href="/tag/{tag}">{tag}</a> ' for tag in tags(n) or ())
        reply = f'<h3>Leave a reply <a href="/notes/a{n}#respond">Cancel</a></h3>'
        return post(n, byline=f"<time>2024-03-{10 + n}</time>", after=f"<div><p class=tags>{links}</p>{reply}</div>")

    with Database("sqlite://") as database:
        nights = Nights(database)
        nights.crawl({f"/notes/a{n}": page(n) for n in POSTS})
        assert dict(nights.rows("title", "tags")) == {title(n): tags(n) for n in POSTS}


@pytest.mark.parametrize("ending", ["table", "links"])
def test_a_text_may_end_in_a_table_or_in_its_sources(ending):
    def end(n):
        if ending == "links":
            return '<ul><li><a href="https://atlas.example/">The atlas</a></ul>', "The atlas"
        return f"<table><tr><th>Size<th>Count<tr><td>Large<td>{n}</table>", f"Size Count Large {n}"

    def parts(n):
        own = list(zip(plain(n), paragraphs(n), strict=True))
        return [own, [*own, end(n)], [own[0], end(n), *own[1:]]][n % 3]

    with Database("sqlite://") as database:
        nights = Nights(database)
        dated = (post(n, [markup for markup, _ in parts(n)], f"<time>2024-03-{10 + n}</time>") for n in POSTS)
        nights.crawl({f"/notes/a{n}": page for n, page in enumerate(dated)})
        found = {name: " ".join(body.split()) for name, body in nights.rows("title", "body")}
    assert found == {title(n): " ".join(text for _, text in parts(n)) for n in POSTS}


def test_a_dated_page_at_the_top_of_a_blog_is_no_post():
    about = f"<html lang=en><title>About</title><h1>About</h1><time>2024-01-05</time><main>{''.join(plain(99))}</main>"
    posts = {f"/notes/a{n}": post(n, byline=f"<time>2024-03-{10 + n}</time>") for n in range(20)}
    with Database("sqlite://") as database:
        nights = Nights(database)
        nights.crawl(posts | {"/about": about})
        assert nights.rows("title") == sorted((title(n),) for n in range(20))


def test_one_entry_of_a_list_may_gain_words():
    def site(names):
        return {
            "/all": f"<ul>{''.join(f'<li><h3><a href=/notes/a{n}>{name}</a></h3>' for n, name in enumerate(names))}"
        }

    names = list(map(title, POSTS))
    with Database("sqlite://") as database:
        nights = Nights(database, [{"page": "all", "fields": {"title": each}} for each in names[:2]])
        nights.crawl(site(names))
        names[5] += ", revised"
        nights.crawl(site(names))
        assert nights.rows("title") == sorted((each,) for each in names)


def test_a_line_that_most_pages_replace_alike_is_stored():
    def site(state):
        return {f"/notes/a{n}": post(n, byline=f"<p class=state><b>{state}</b></p>") for n in POSTS}

    with Database("sqlite://") as database:
        nights = Nights(database, [{"page": "notes/a1", "fields": {"title": title(1), "state": "Draft"}}])
        nights.crawl(site("Draft"))
        nights.crawl(site("<i class=done>Final</i>"))
        assert set(nights.rows("state")) == {("Final",)}


def test_a_button_that_each_comment_gains_is_no_part_of_it():
    def said(n):
        return [[sentence(f"{n} {k} {each}", 8) for each in range(1 + (n + k) % 2)] for k in range(3)]

    def page(n, button=""):
        texts = ("".join(f"<p>{line}</p>" for line in lines) + button for lines in said(n))
        items = (
            f"<li><b class=who>{who}</b><div class=said>{text}</div>" for who, text in zip(PEOPLE, texts, strict=False)
        )
        return post(n, after=f"<ol class=comments>{''.join(items)}</ol>")

    comments = [{"author": PEOPLE[k], "text": "\n\n".join(said(1)[k])} for k in range(2)]
    with Database("sqlite://") as database:
        nights = Nights(database, [{"page": "notes/a1", "fields": {"title": title(1), "comments": comments}}])
        nights.crawl({f"/notes/a{n}": page(n) for n in POSTS})
        summary = nights.crawl({f"/notes/a{n}": page(n, "<span class=zz-act>Report</span>") for n in POSTS})
        found = {name: [each["text"] for each in children] for name, children in nights.rows("title", "comments")}
    assert (found, summary.failed) == ({title(n): list(map("\n\n".join, said(n))) for n in POSTS}, {})


def test_a_repair_keeps_a_cut_that_its_examples_do_not_need():
    def site(tag):
        lines = (f"<{tag} class=x{tag}>{section(n)}{' (draft)' * (n in (1, 39))}</{tag}>" for n in range(40))
        return {f"/notes/a{n}": post(n, byline=line) for n, line in enumerate(lines)}

    with Database("sqlite://") as database:
        nights = Nights(database, [{"page": "notes/a1", "fields": {"title": title(1), "shelf": section(1)}}])
        nights.crawl(site("p"))
        nights.crawl(site("h4"))
        assert set(nights.rows("shelf")) == {(each,) for each in SECTIONS}


@pytest.mark.parametrize("shown", ["{day} March", "2024-03-{day}"])
def test_a_time_is_found_again_where_a_new_design_gives_its_zone_and_shows_only_the_day(shown):
    def site(byline):
        return {f"/notes/a{n}": post(n, byline=byline.format(day=10 + n, minute=20 + n)) for n in POSTS}

    with Database("sqlite://") as database:
        nights = Nights(database, [{"page": "notes/a1", "fields": {"title": title(1), "date": "2024-03-11 09:21"}}])
        nights.crawl(site("<p class=when>2024-03-{day} 09:{minute}</p>"))
        summary = nights.crawl(site('<h5><time datetime="2024-03-{day}T09:{minute}:00Z">' + shown + "</time></h5>"))
        found = {name: f"{time:%d %H:%M}" for name, time in nights.rows("title", "date")}
    assert (found, summary.failed) == ({title(n): f"{10 + n} 09:{20 + n}" for n in POSTS}, {})
