"""A list field has all its items, whatever holds them."""

import pytest

from tests.support.teaching import teach
from webharvest.learning.examples.diagnosis import ExampleNotFound

FIRST = ["For the dough", "Sift the flour", "Add cold water", "For the filling", "Slice the pears", "Bake until gold"]
SECOND = ["For the soup", "Sweat the leeks", "Pour in stock", "To serve", "Toast some bread", "Ladle it out"]


def grouped(items, note=""):
    groups = (items[:3], items[3:])
    inside = "".join(
        f"<h3>{head}</h3><ol>{''.join(f'<li>{x}{note}</li>' for x in rest)}</ol>" for head, *rest in groups
    )
    return f'<h1>Supper</h1><div class="method"><h2>Method</h2>{inside}</div><ul><li>Print this</li></ul>'


@pytest.mark.parametrize(
    "layout",
    [
        grouped,
        lambda items: grouped(items, '<div class="tip">Ask a friend</div>'),
        lambda items: f'<h1>Supper</h1><p class="method">{"<br>".join(items)}</p>',
    ],
    ids=["under headings", "with notes", "lines"],
)
def test_items_of_several_kinds_are_all_read(layout):
    taught = teach((layout(FIRST), {"steps": tuple(FIRST)}))
    assert taught.read(layout(SECOND)) == {"steps": SECOND}
    assert not taught.warnings


def test_names_joined_by_a_word_are_parted():
    taught = teach(('<p class="by">Ida Berg und Tom Falk</p>', {"authors": ("Ida Berg", "Tom Falk")}))
    assert taught.read('<p class="by">Al Roy, Eva Lund und Jo Ek</p>') == {"authors": ["Al Roy", "Eva Lund", "Jo Ek"]}


def listed(items):
    return f'<ul class="steps">{"".join(f"<li>{item}</li>" for item in items)}</ul>'


def test_one_odd_item_is_a_warning():
    taught = teach((listed(FIRST), {"steps": ("Serves four", *FIRST)}))
    assert taught.read(listed(SECOND)) == {"steps": SECOND}
    assert "'Serves four'" in taught.warnings[0]


def test_a_list_that_is_mostly_missing_names_an_item_that_is_missing():
    with pytest.raises(ExampleNotFound, match="'Sweat the leeks', is not on"):
        teach((listed(FIRST), {"steps": (FIRST[0], *SECOND[1:])}))


def test_a_second_list_of_the_same_markup_is_left_out():
    def layout(ours, theirs):
        wrapped = ("<div>" * 7 + listed(items) + "</div>" * 7 for items in (ours, theirs))
        return '<div class="metric">{}</div><div class="imperial">{}</div>'.format(*wrapped)

    assert teach((layout(FIRST, SECOND), {"steps": tuple(FIRST)})).read(layout(SECOND, FIRST)) == {"steps": SECOND}


def test_one_tag_teaches_each_link_and_not_their_box():
    def post(*tags):
        links = " ".join(f'<a href="?{tag}">{tag}</a>' for tag in tags)
        return (
            f'<h1>Notes</h1><div class="tags"><div><p>{links}</p><i></i></div><i></i></div><p><a href="/">Home</a></p>'
        )

    others = [post("elm", "ash"), post("yew", "fir", "box"), post("elm")]
    assert teach((post("oak"), {"tags": ("oak",)}), unlabelled=others).read(others[0]) == {"tags": ["elm", "ash"]}


def test_a_separator_in_the_markup_of_the_label_ends_no_list():
    def post(*tags):
        links = "<span>, </span>".join(f"<a>{tag}</a>" for tag in tags)
        return f"<h1>Notes</h1><div><span>Filed in: </span><a>Wood</a></div><div><span>Tags: </span>{links}</div>"

    assert teach((post("oak"), {"tags": ("oak",)})).read(post("elm", "ash")) == {"tags": ["elm", "ash"]}
