import pytest

from webharvest.crawling.frontier.sampling import next_link, next_links

MENU = ["/", "/about", "/contact", *(f"/category/{name}" for name in ("tea", "cups", "pots", "gifts", "sale"))]


@pytest.mark.parametrize(
    ("example", "wanted"),
    [
        ("/product/12", "/product/7"),
        ("/green-tea_81.html", "/oolong-loose_9.html"),
        ("/2023/05/a-walk/", "/2021/11/two-cakes/"),
        ("/index.php?route=product&id=4", "/index.php?id=9&route=product"),
        ("/catalogue/page-1.html", "/catalogue/page-2.html"),
    ],
)
def test_the_link_most_like_the_example_goes_first(example, wanted):
    others = ["/index.php?route=account", "/catalogue/a-light_3.html", "/2021/11/", "/terms.html"]
    assert next_link([*MENU, *others, wanted], [], [], example) == wanted


def test_with_no_example_the_large_families_of_links_take_turns():
    candidates, fetched = [*MENU, *(f"/product/{number}" for number in range(12))], []
    for _ in range(7):
        fetched.append(next_link(candidates, fetched, [], None))
        candidates.remove(fetched[-1])
    assert sorted(url.split("/")[1] for url in fetched) == ["category"] * 2 + ["product"] * 5


def test_links_like_those_that_keep_failing_go_last():
    dead = ["/product/1/share", "/product/2/share"]
    assert next_link(["/product/3/share", "/shop"], dead[:1], dead[:1], "/product/3") == "/product/3/share"
    assert next_link(["/product/3/share", "/shop"], dead, dead, "/product/3") == "/shop"


def test_a_list_is_looked_for_where_no_link_leads_to_another_record():
    example, page = "/index.php?route=shop/item&item=4", "/index.php?route=help/page&page={}"
    again, other, shelf = f"{example}&tab=2", "/index.php?route=shop/item&shelf=7&item=5", "/index.php?route=shop/shelf"
    candidates = [again, page.format(1), page.format(2), *(f"{shelf}&shelf={number}" for number in range(3))]
    assert next_link(candidates, [], [], example).startswith(shelf)
    assert next_link([*candidates, other], [], [], example) == other
    assert next_link([*MENU[1:], "/forum/tea/"], [], [], "/forum/tea/topic/5") == "/forum/tea/"


def test_only_links_to_like_records_go_together():
    products = [f"/product/{number}" for number in range(2)]
    assert sorted(next_links([*MENU, *products], [], [], "/product/9", 3)) == products
    assert len(next_links(MENU, [], [], "/product/9", 3)) == 1


def test_a_lists_next_page_goes_before_its_records():
    assert next_link([*(f"/teas/{number}" for number in range(9)), "/teas?page=2"], [], [], "/teas") == "/teas?page=2"
