import random
from collections import defaultdict
from itertools import islice
from itertools import product as combinations

import pytest

from tests.support.layouts import framed, listing, notice, post, product, words
from webharvest.errors import HarvestError
from webharvest.templates import Measure, Templates, cluster, clusters


def products(count):
    return [product(n, sold_out=n % 7 == 3, related=n % 3 > 0, reviews=n % 4 == 1) for n in range(count)]


def site():
    return [*products(40), *(listing(n, 1 + n) for n in range(12)), *map(post, range(20))]


def kinds(found):
    """The kinds of page in each cluster."""
    members = defaultdict(set)
    for name, template in found.items():
        members[template].add(name.rstrip("0123456789"))
    return sorted(map(sorted, members.values()))


def signatures(pages):
    return [Measure().signature(page) for page in pages]


def many_layouts(count, variant=0):
    tags = ["div", "section", "article", "aside", "span", "figure", "em", "label"]
    for outer, middle, inner in islice(combinations(tags, repeat=3), count):
        text = words((outer, middle, inner, variant), 6)
        main = f"<{outer}><{middle}><{inner}><b><i><u>{text}</u></i></b></{inner}></{middle}></{outer}>"
        yield framed(f"{outer} {middle} {inner} {variant}", "Larder", main)


def test_each_template_is_one_cluster_whatever_optional_parts_its_pages_have():
    assert kinds(cluster(site())) == [["p"], ["post"], ["shelf"]]


def test_a_dominant_template_is_not_shattered_and_does_not_swallow_a_rare_one():
    assert kinds(cluster([*products(200), listing(1), listing(2)])) == [["p"], ["shelf"]]


@pytest.mark.parametrize("count", range(1, 11))
def test_a_few_pages_of_one_template_are_one_template(count):
    for pages in (products(count), map(post, range(count)), (listing(n, 1 + n) for n in range(count))):
        assert set(cluster(pages).values()) == {"t1"}


def test_a_few_pages_of_two_templates_are_two():
    assert kinds(cluster([product(1), product(2), post(1), post(2)])) == [["p"], ["post"]]


def plain(kind, n, extra=""):
    text = words((kind, n), 30)
    return framed(
        f"https://shop.example/{kind}/a-b-{n}", words(n, 3), f"<h1>{words(n, 3)}</h1><div>{text}</div>{extra}"
    )


def test_a_small_difference_parts_two_templates_only_if_their_addresses_share_it():
    def byline(n):
        return f"<section><header><b>{words(n, 5)}</b><i>{words(-n, 3)}</i></header></section>"

    wares = [plain("wares", n) for n in range(20)]
    assert len(set(cluster([*wares, *(plain("notes", n, byline(n)) for n in range(20, 40))]).values())) == 2
    assert len(set(cluster([*wares, *(plain("wares", n, byline(n)) for n in range(20, 40))]).values())) == 1
    assert len(set(cluster([*wares, *(plain("notes", n) for n in range(20, 40))]).values())) == 1


def test_an_index_of_teasers_is_not_a_post():
    def index(n):
        teasers = (f'<h2><a href="/{k}">{words(k, 3)}</a></h2><p>{words(k, 40)}</p>' for k in range(n, n + 5))
        return framed(f"index{n}", f"Page {n}", "".join(f"<article>{teaser}</article>" for teaser in teasers))

    assert kinds(cluster([*map(post, range(30)), *map(index, range(3))])) == [["index"], ["post"]]


def test_no_pages():
    assert cluster([]) == {}
    assert Templates().extended([]).assign(Measure().signature(post(1))) is None


def test_the_order_of_the_pages_does_not_matter():
    pages = site()
    expected = cluster(pages)
    for seed in range(5):
        random.Random(seed).shuffle(pages)
        assert cluster(pages) == expected


def test_a_stream_is_clustered_in_batches(monkeypatch):
    monkeypatch.setattr(clusters, "_BATCH", 16)
    found = cluster(iter(site()))
    assert len(found) == len(site())
    assert kinds(found) == [["p"], ["post"], ["shelf"]]


def test_the_published_form_clusters_too():
    assert kinds(cluster([product(1), product(2), post(4), post(8)], Measure(layers=5, threshold=0.1, plain=True))) == [
        ["p"],
        ["post"],
    ]


def test_an_unseen_page_joins_its_template_and_a_stranger_none():
    templates = Templates().extended(signatures([*map(product, range(20)), *map(listing, range(20))]))
    known, variant, stranger = map(templates.assign, signatures([product(1), product(99, sold_out=True), post(1)]))
    assert known is not None
    assert (variant, stranger) == (known, None)


@pytest.mark.parametrize("seed", range(5))
def test_ids_last_as_a_crawl_grows(seed):
    first, later = signatures(products(30)), signatures([*site(), notice("About")])
    random.Random(seed).shuffle(later)
    templates = Templates().extended(first)
    for count, signature in enumerate(later, 1):
        if templates.assign(signature) is None:
            templates = templates.extended([signature])
        assert set(map(templates.assign, first)) == {"t1"}
        assert templates.assign(signature), count
    assert len({templates.assign(signature) for signature in signatures([product(1), post(1), listing(1)])}) == 3


def test_hundreds_of_templates_are_told_apart():
    templates = Templates().extended(signatures([*many_layouts(300), *many_layouts(300, 1)]))
    assigned = list(map(templates.assign, signatures(many_layouts(300, 2))))
    assert len(set(assigned)) == 300


def test_state_is_bounded_and_every_page_still_has_a_template(monkeypatch):
    monkeypatch.setattr(clusters, "MAX_LAYOUTS", 20)
    given = signatures(many_layouts(200))
    templates = Templates().extended(given)
    assert len(templates.layouts) == 20
    assert all(map(templates.assign, given))


def test_more_pages_of_known_layouts_take_no_more_room():
    small, large = (Templates().extended(signatures(products(count))) for count in (170, 680))
    assert len(large.dumps()) < 1.1 * len(small.dumps())


def test_stored_templates_go_on_where_they_stopped():
    templates = Templates().extended(signatures(products(30)))
    restored = Templates.loads(templates.dumps())
    assert restored == templates
    assert restored.extended(signatures(site())) == templates.extended(signatures(site()))


def test_a_newer_format_is_refused():
    with pytest.raises(HarvestError, match="upgrade"):
        Templates.loads('{"format": 99}')
