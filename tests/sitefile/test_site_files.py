import codecs
from datetime import date

import pytest

from webharvest.errors import HarvestError
from webharvest.sitefile import load_site, read_site, site_names

START = 'start_urls = ["https://shop.example/books/"]\n'
EXAMPLE = '[[examples]]\npage = "attic.html"\n[examples.fields]\ntitle = "Attic"\n'


def site(tmp_path, text, name="my-shop"):
    path = tmp_path / f"{name}.toml"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_site(path)


def test_examples_keep_their_toml_types_and_find_their_pages(tmp_path):
    (example,) = site(tmp_path, START + EXAMPLE + 'price = 7.5\nday = 2024-03-04\ntags = ["a"]').teaching().examples
    assert (example.page, example.table) == ("https://shop.example/books/attic.html", "my_shop")
    assert example.fields == {"title": "Attic", "price": 7.5, "day": date(2024, 3, 4), "tags": ("a",)}


def test_a_file_from_windows_with_one_bare_url_reads_like_a_clean_one(tmp_path):
    text = codecs.BOM_UTF8 + b'start_urls =\xc2\xa0" https://shop.example/"\r\ndeny = "/cart"\r\n'
    read = site(tmp_path, text)
    assert (read.start_urls, read.deny) == (("https://shop.example/",), ("/cart",))


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ('start_url = ["https://a.example/"]', "start_url: unknown key; did you mean start_urls?"),
        ('start_urls = ["a.example"]', "start_urls[1]: 'a.example' is not a web address"),
        ('start_urls = ["https://my shop"]', "is not a web address"),
        ('start_urls = ["file:///etc/passwd"]', "is not a web address"),
        (START + 'deny = ["("]', "deny[1]: '(' is not a regular expression"),
        (START + "DOWNLOAD_DELAY = 2", "DOWNLOAD_DELAY: unknown key; Scrapy's settings go under [settings]"),
        (START + '[settings]\ndeny = ["x"]', "settings.deny: move this key above"),
        (START + '[examples]\npage = "a"', "examples: this must be a list"),
        (START + "[[examples]]\n[examples.fields]\na = 1", "examples[1].page: this key is required"),
        (START + EXAMPLE + "sold = true", "examples[1].fields.sold: write the value as the page shows it"),
        (START + EXAMPLE + '_id = "1"', "does not start with an underscore"),
        (START + EXAMPLE + '[tables.my_shop]\nkey = "sku"', "tables.my_shop: 'sku' is not among title"),
        (START + EXAMPLE + '[tables.my_shop.types]\ntitle = "string"', "tables.my_shop.types.title: Input should be"),
        (START + '[[features]]\nrecord = "div["\nfields = {a = "b"}', "features[1]"),
        (START + '[settings]\nWEBHARVEST_DB = "postgresql://a:b@c/d"', "keep the password in the environment"),
        ("start_urls = [“https://a.example/”]", "line 1, column 15"),
        ((START + "# café").encode("cp1252"), "save the file as UTF-8"),
    ],
)
def test_a_mistake_names_the_file_and_the_key(tmp_path, text, told):
    with pytest.raises(HarvestError) as caught:
        site(tmp_path, text)
    assert "my-shop.toml" in str(caught.value)
    assert told in str(caught.value)


def test_secrets_come_from_the_environment_when_they_are_needed(tmp_path, monkeypatch):
    read = site(tmp_path, START + '[headers]\nAuthorization = "Bearer ${SHOP_TOKEN}"')
    with pytest.raises(HarvestError, match=r"headers\.Authorization: set 'SHOP_TOKEN' in the environment"):
        read.headers  # noqa: B018
    monkeypatch.setenv("SHOP_TOKEN", "s3cret")
    assert read.headers == {"Authorization": "Bearer s3cret"}
    assert "s3cret" not in repr(read)


def test_a_watch_list_is_read_from_beside_the_site_file(tmp_path):
    (tmp_path / "watch.txt").write_text("\ufeff# lamps\r\nhttps://shop.example/a \r\n\r\n/b\r\n/b\r\n", "utf-8")
    read = site(tmp_path, START + 'urls_file = "watch.txt"')
    assert read.urls == ("https://shop.example/a", "https://shop.example/b")


def test_a_users_file_is_merged_over_the_bundled_one(tmp_path, monkeypatch):
    bundled = load_site("books")
    monkeypatch.setenv("WEBHARVEST_SITES", str(tmp_path))
    (tmp_path / "books.toml").write_text("[settings]\nDOWNLOAD_DELAY = 9")
    (tmp_path / "mine.toml").write_text(START)
    merged = load_site("books")
    assert (merged.start_urls, merged.examples) == (bundled.start_urls, bundled.examples)
    assert merged.settings == bundled.settings | {"DOWNLOAD_DELAY": 9}
    assert {"books", "quotes", "mine"} <= set(site_names())
