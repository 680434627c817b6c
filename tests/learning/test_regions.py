import random

import pytest

from webharvest.document.page import Page
from webharvest.learning.markup.regions import repeated_groups
from webharvest.learning.markup.selection import elements, selection_of


def groups(html):
    return {(group.heads[0].tag, len(group.heads), group.span) for group in repeated_groups(Page("1", html).root)}


def test_the_cards_of_a_grid_are_one_group():
    row = '<div class="row">{}</div>'
    assert ("p", 5, 1) in groups(row.format("<p>a</p>" * 2) * 2 + row.format("<p>a</p>"))


def test_siblings_that_take_turns_are_wide_records():
    assert ("dt", 3, 2) in groups(f"<dl>{'<dt>a</dt><dd>b</dd>' * 3}</dl>")


def test_striped_rows_do_not_take_turns():
    stripes = '<tr class="odd"><td>a</td></tr><tr class="even"><td>b</td></tr>'
    assert all(span == 1 for *_, span in groups(f"<table>{stripes * 3}</table>"))


def test_a_deep_page_is_no_trouble():
    assert groups("<div>" * 2000 + "<p>a</p><p>b</p>") == {("p", 2, 1)}


def test_a_path_is_not_tied_to_one_page_by_its_containers_name():
    pages = [Page(name, f'<main><ul id="{name}"><li>a</li><li>b</li></ul></main>') for name in ("hats", "bags", "ties")]
    path = selection_of(pages[0].root.findall(".//li"), pages).path
    assert [len(elements(path, page.root)) for page in pages] == [2, 2, 2]


def test_names_from_a_page_stay_text_in_the_path():
    page = Page("1", """<o:list class="it's&quot;"><x:y class="a']|//*['">1</x:y><x:y class="a']|//*['">2</x:y>""")
    records = [element for element in page.root.iter() if element.text in ("1", "2")]
    assert elements(selection_of(records).path, page.root) == records


@pytest.mark.parametrize("seed", range(25))
def test_a_groups_path_selects_all_its_records(seed):
    chance = random.Random(seed)

    def tree(depth):
        tag, name = chance.choice(["div", "section", "span"]), chance.choice(["", "", "item", "box", "item wide"])
        inside = "".join(tree(depth - 1) for _ in range(chance.randint(1, 4))) if depth else "text"
        return f'<{tag} class="{name}">{inside}</{tag}>'

    root = Page("1", tree(3) * 2).root
    found = repeated_groups(root)
    assert found
    for group in found[:8]:
        assert set(group.heads) <= set(elements(selection_of(group.heads).path, root))
