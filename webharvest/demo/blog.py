"""A sample blog: a paged front page with a pinned post, posts, tag pages and a page about itself."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from random import Random
from typing import Any

from webharvest.demo.sample import STYLE, Record, SampleSite, document, on_page, page_numbers

PER_PAGE = 8
PINNED = 1
FIRST_DAY = date(2023, 1, 9)
# Spelled out because strftime follows the locale.
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
TAGS = ("baking", "cycling", "repairs", "weather")
DEEDS = ("Mending", "Measuring", "Choosing", "Painting", "Storing", "Cleaning")
THINGS = ("an old gate", "a bread oven", "the rain gauge", "a spare wheel", "the garden shed", "a wooden ladder")
OPENINGS = ("On the first morning", "After a week", "To my surprise", "By the evening", "Against all advice")
EVENTS = ("the paint had dried", "the hinge gave way", "the numbers agreed", "the frame held", "the rain came back")
ENDINGS = ("so I started again", "and I wrote it down", "which saved a trip to town", "though nobody noticed")


@dataclass(frozen=True)
class Post:
    number: int
    title: str
    day: date
    author: str | None
    tags: tuple[str, ...]
    paragraphs: tuple[str, ...]

    @property
    def path(self) -> str:
        return f"/posts/{self.number}/"

    @property
    def dateline(self) -> str:
        return f"{self.day.day} {MONTHS[self.day.month - 1]} {self.day.year}"


@dataclass(frozen=True)
class Blog(SampleSite):
    """Every sixth post names no author, every third has comments, and a post has from no tag to three."""

    posts: int = 30
    seed: int = 0
    threads: bool = False
    """The comments are threads with replies, which the site file teaches as children."""

    name = "blog"
    table = "posts"
    robots = "Disallow: /login"

    def post(self, number: int) -> Post:
        random = Random(f"{self.seed}/post/{number}")
        return Post(
            number=number,
            title=f"Sample note {number}: {random.choice(DEEDS)} {random.choice(THINGS)}",
            day=FIRST_DAY + timedelta(days=5 * number + random.randrange(5)),
            author=f"Sample Writer {random.choice('ABCD')}" if number % 6 else None,
            tags=tuple(random.sample(TAGS, number % 4)),
            paragraphs=(
                f"This is sample note {number}. {_sentences(random)}",
                *(_sentences(random) for _ in range(random.randint(1, 4))),
                f"{_sentences(random)} That is all for note {number}.",
            ),
        )

    def _comments(self, post: Post) -> list[dict[str, str]]:
        """The second answers the first, and the third answers the second."""
        random = Random(f"{self.seed}/comments/{post.number}")
        authors = [] if post.number % 3 else random.sample("PQRSTU", 4)
        return [{"author": f"Sample Reader {author}", "text": _sentences(random)} for author in authors]

    def records(self) -> Iterator[Record]:
        for post in map(self.post, self._numbers()):
            yield {
                "_page": post.path,
                "title": post.title,
                "date": post.day,
                "author": post.author,
                "tags": list(post.tags) or None,
                "body": "\n\n".join(post.paragraphs),
            } | ({"comments": self._comments(post)} if self.threads else {})

    def teaching(self) -> dict[str, Any]:
        examples = [self._example(self.post(number)) for number in (2, 3) if number in self._numbers()]
        return {"tables": {self.table: {"key": "title"}}, "examples": examples}

    def _example(self, post: Post) -> dict[str, Any]:
        words = " ".join(post.paragraphs).split()
        fields: dict[str, Any] = {
            "title": post.title,
            "date": post.dateline,
            "author": post.author,
            "tags": list(post.tags),
            "body": " ".join([*words[:9], "…", *words[-9:]]),
        }
        if self.threads:
            fields["comments"] = self._comments(post)[::3]
        return {"page": post.path.lstrip("/"), "table": self.table, "fields": fields}

    def paths(self) -> Iterator[str]:
        yield from map(_index_path, self._pages())
        yield "/about/"
        yield from (f"/tags/{tag}/" for tag in TAGS)
        yield from (f"/posts/{number}/" for number in self._numbers())

    def html(self, path: str) -> str | None:
        if path == "/about/":
            return self._layout(path, "About", "<section><h1>About</h1><p>This blog is sample data.</p></section>")
        if (match := re.fullmatch(r"/(?:page/(\d{1,9})/)?", path)) and int(match[1] or 1) in self._pages():
            return self._index(int(match[1] or 1))
        if (match := re.fullmatch(r"/posts/(\d{1,9})/", path)) and int(match[1]) in self._numbers():
            return self._post_page(self.post(int(match[1])))
        if (match := re.fullmatch(r"/tags/(\w+)/", path)) and match[1] in TAGS:
            return self._tag_page(match[1])
        return None

    def _numbers(self) -> range:
        """Newest first."""
        return range(self.posts, 0, -1)

    def _pages(self) -> range:
        return page_numbers(self.posts - 1, PER_PAGE)

    def _index(self, page: int) -> str:
        parts = []
        if page == 1:
            pinned = self.post(PINNED)
            parts.append(f'<div class="pinned"><b>Pinned</b><h2>{_link(pinned)}</h2>{_time(pinned)}</div>')
        for post in map(self.post, on_page(self._numbers()[:-1], page, PER_PAGE)):
            teaser = f"<h2>{_link(post)}</h2>{_time(post)}<p>{post.paragraphs[0]}</p>"
            parts.append(f'<article class="teaser">{teaser}</article>')
        steps = ((page - 1, "Newer"), (page + 1, "Older"))
        links = " ".join(
            f'<a href="{_index_path(other)}">{word}</a>' for other, word in steps if other in self._pages()
        )
        return self._layout(_index_path(page), f"Page {page}", f'{"".join(parts)}<nav class="pager">{links}</nav>')

    def _tag_page(self, tag: str) -> str:
        posts = (post for post in map(self.post, self._numbers()) if tag in post.tags)
        items = "".join(f"<li>{_time(post)} {_link(post)}</li>" for post in posts)
        return self._layout(f"/tags/{tag}/", tag, f'<h1>Notes on {tag}</h1><ul class="archive">{items}</ul>')

    def _post_page(self, post: Post) -> str:
        byline = f' by <span class="author">{post.author}</span>' if post.author else ""
        tags = " ".join(f'<a rel="tag" href="/tags/{tag}/">{tag}</a>' for tag in post.tags)
        comments = f"""<section class="comments"><h2>Comments</h2><div class="comment">
<span class="author">Sample Reader {post.number}</span><p>Thank you for writing this up.</p></div></section>"""
        if self.threads and (said := self._comments(post)):
            thread = _comment(said[0], _comment(said[1], _comment(said[2]))) + _comment(said[3])
            comments = f'<section class="comments"><h2>Comments</h2>{thread}</section>'
        neighbours = (number for number in (post.number - 1, post.number + 1) if number in self._numbers())
        main = f"""<article class="post">
<header><h1>{post.title}</h1><p class="meta">{_time(post)}{byline}</p></header>
<div class="content">{"".join(f"<p>{paragraph}</p>" for paragraph in post.paragraphs)}</div>
{tags and f'<footer class="tags">Filed under {tags}</footer>'}
</article>
{"" if post.number % 3 else comments}
<nav class="neighbours">{" ".join(_link(self.post(number)) for number in neighbours)}</nav>"""
        return self._layout(post.path, post.title, main)

    def _layout(self, path: str, title: str, main: str) -> str:
        recent = "".join(f"<li>{_link(self.post(number))}</li>" for number in self._numbers()[:3])
        cloud = " ".join(f'<a href="/tags/{tag}/">{tag}</a>' for tag in TAGS)
        body = f"""<header><a href="/">Sample Notes</a>
<nav><a href="/about/">About</a> <a href="/login">Log in</a></nav></header>
<main>
{main}
</main>
<aside><h3>Recent</h3><ul>{recent}</ul><h3>Tags</h3><p class="cloud">{cloud}</p></aside>
<footer>Generated sample data.</footer>"""
        return document("en", f"{title} · Sample Notes", body, f'<link rel="canonical" href="{path}">{STYLE}')


def _sentences(random: Random) -> str:
    parts = (map(random.choice, (OPENINGS, EVENTS, ENDINGS)) for _ in range(random.randint(2, 4)))
    return " ".join(f"{opening} {event}, {ending}." for opening, event, ending in parts)


def _comment(said: dict[str, str], replies: str = "") -> str:
    return f'<div class="comment"><span class="author">{said["author"]}</span><p>{said["text"]}</p>{replies}</div>'


def _index_path(page: int) -> str:
    return "/" if page == 1 else f"/page/{page}/"


def _link(post: Post) -> str:
    return f'<a href="{post.path}">{post.title}</a>'


def _time(post: Post) -> str:
    return f'<time datetime="{post.day}">{post.dateline}</time>'
