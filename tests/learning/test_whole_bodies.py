"""With no example, a body keeps all that its writer put in it, and nothing else."""

import random

import pytest

from tests.support.layouts import framed, words
from webharvest.learning.examples.passages import letters
from webharvest.learning.groups import PageGroup
from webharvest.learning.learner import learn
from webharvest.learning.teaching import Teaching
from webharvest.rules import extract

BLOCKS = {
    "code": "<div class=highlight><pre><code>{}</code></pre></div>",
    "figure": "<figure class=sheet><table><tr><td>{}</td></tr></table></figure>",
    "table": "<div class=scroller><table><tr><td>{}</td></tr></table></div>",
    "line": "<p class=large>{}</p>",
}
LAYOUTS = {
    "in a box": "<article>{head}<div class=entry-content>{body}</div></article>",
    "loose": "<article><header>{head}</header>{body}<footer><a href=/>Home</a></footer></article>",
    "with bio": "<article>{head}<div class=text>{body}<div class=z><h4>{who}</h4><p>{bio}</p></div></div></article>",
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("block", BLOCKS)
def test_a_block_that_ends_one_post_is_not_taken_out_of_all(block, layout):
    pages, bodies = [], []
    for n in range(12):
        parts = [("<p>{}.</p>", words((n, k), 40)) for k in range(3)]
        if n % 3 == 0:
            parts.insert(random.Random(n).choice([1, 2]) if n else 3, (BLOCKS[block], words(-n, 2)))
        who, title = words(n % 3, 2).title(), words(("title", n), 4)
        head = f"<h1>{title}</h1><div class=meta><time>2024-03-{n + 10}</time> by <a href=/author/x>{who}</a></div>"
        body = "".join(markup.format(text) for markup, text in parts)
        main = LAYOUTS[layout].format(head=head, body=body, who=who, bio=words(who, 30))
        pages.append(framed(f"https://larder.example/notes/a-note-{n}", title, main))
        bodies.append(letters("".join(text for _, text in parts)))
    rules = learn([PageGroup("t1", pages, len(pages))], Teaching()).rules
    assert [letters(row["body"]) for page in pages for row in extract(rules, page)] == bodies
