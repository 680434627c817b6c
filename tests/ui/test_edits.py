"""Edits of a draft whose pages are given, and how they reach the file."""

import tomllib

import pytest

from webharvest.demo import Blog
from webharvest.document.page import Page
from webharvest.errors import HarvestError
from webharvest.learning.annotators.examples import examples_for, written
from webharvest.ui import saving
from webharvest.ui.draft import Draft
from webharvest.ui.edits import Pick

URL = "https://shop.example/"
FILE = """\
# Kept at the top.
start_urls = ["https://shop.example/"]

[[examples]]
page = "/"
table = "teas"
[examples.fields]
name = "Assam"  # the heading
price = 4.5  # in pounds

[[examples]]
page = "/"
table = "teas"
fields = { name = "Sencha", price = 6.5 }

[tables.teas]
key = "name"

# Tell us.
[[alerts]]
to = "${ALERT_URL}"
field = "name"
"""


def drafted(keys, path=None):
    items = "".join(
        f'<li class="tea"><h2>{name}</h2><b class="price">£{n + 4}.50</b><i class="from">{origin}</i></li>'
        for n, (name, origin) in enumerate([("Assam", "India"), ("Keemun", "China"), ("Sencha", "Japan")])
    )
    draft = Draft("shop", keys, path)
    draft.pages[URL] = Page(URL, f"<h1>Teas</h1><ul>{items}</ul>", URL)
    return draft


def click(draft, field, text, value=None, how="value"):
    page = draft.pages[URL]
    (element,) = page.root.xpath("//*[text() = $text]", text=text)
    with draft.editing():
        draft.pick(draft.editor("teas"), page, Pick(field, text if value is None else value, how, element))


def column(draft, field):
    return [match.row[field] for match in draft.found[URL]]


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "shop.toml").write_text(FILE)
    return path


def test_clicks_in_different_items_teach_one_list():
    draft = drafted({"start_urls": [URL]})
    click(draft, "name", "Keemun")
    click(draft, "origin", "Japan")
    click(draft, "price", "£5.50")
    assert column(draft, "origin") == ["India", "China", "Japan"]
    assert [example["fields"] for example in draft.keys["examples"]] == [
        {"name": "Keemun", "price": "£5.50"},
        {"name": "Sencha", "origin": "Japan"},
    ]


def test_a_value_that_is_confirmed_becomes_an_example_as_it_was_read():
    draft = drafted({"start_urls": [URL]})
    click(draft, "name", "Keemun")
    click(draft, "origin", "China")
    click(draft, "origin", "Japan", "", "confirm")
    assert draft.keys["examples"][-1]["fields"] == {"name": "Sencha", "origin": "Japan"}


def test_an_example_that_cannot_be_learned_is_not_saved_and_can_be_undone(tmp_path):
    draft = drafted({"start_urls": [URL]})
    click(draft, "name", "Keemun")
    click(draft, "origin", "China", "Atlantis")
    assert "Atlantis" in draft.error
    with pytest.raises(HarvestError, match="Correct them"):
        draft.save(tmp_path / "shop.toml")
    draft.undo()
    assert column(draft, "name") == ["Assam", "Keemun", "Sencha"]


def test_a_records_children_go_into_its_example():
    blog = Blog(threads=True)
    draft = Draft("blog", {"start_urls": [URL], **blog.teaching()})
    for url in draft.site.example_urls:
        draft.pages[url] = Page(url, blog.html(url.removeprefix(URL[:-1])), url)
    with draft.editing():
        draft.editor(blog.table).retype("title", "text")
    example = examples_for(draft.learned.rules, draft.pages.values())[0]
    (match,) = draft.found[example.page]
    assert written(example)["comments"][0]["author"] in [each["author"] for each in match.row["comments"]]


def test_a_name_that_no_site_file_may_have_changes_nothing():
    draft = drafted({"start_urls": [URL]})
    with pytest.raises(HarvestError, match="underscore"):
        click(draft, "_page", "Keemun")
    assert draft.keys == {"start_urls": [URL]}


def test_renaming_retyping_and_moving_keep_the_comments_and_what_was_written_meanwhile(file):
    draft = drafted(tomllib.loads(FILE), file)
    with draft.editing():
        draft.editor("teas").rename("name", "tea")
        draft.editor("teas").retype("price", "text")
        draft.editor("teas").move("price", -1)
        draft.editor("teas").rename_table("drinks")
    saving.save(file, {"schedule": "0 3 * * *"})
    draft.save(file)

    keys, text = tomllib.loads(file.read_text()), file.read_text()
    assert [list(example["fields"]) for example in keys["examples"]] == [["price", "tea"]] * 2
    assert keys["tables"] == {"drinks": {"key": ["tea"], "types": {"price": "text"}}}
    assert (keys["alerts"][0]["field"], keys["schedule"]) == ("tea", "0 3 * * *")
    assert 'price = 4.5  # in pounds\ntea = "Assam"  # the heading' in text
    assert "# Kept at the top." in text
    assert "# Tell us.\n[[alerts]]" in text


def test_removing_a_table_leaves_a_sound_file_and_the_comments_on_other_sections(file):
    draft = drafted(tomllib.loads(FILE), file)
    with draft.editing():
        draft.editor("teas").remove_table()
    draft.save(file)
    assert tomllib.loads(file.read_text()).keys() == {"start_urls", "alerts"}
    assert "# Tell us.\n[[alerts]]" in file.read_text()


def test_a_pasted_token_is_not_written(tmp_path):
    Draft("shop", {"start_urls": [f"{URL}?api_key=s3cr3t-s3cr3t"]}).save(path := tmp_path / "shop.toml")
    assert tomllib.loads(path.read_text()) == {"start_urls": [URL + "?api_key=${API_KEY}"]}
