from datetime import date

import pytest

from tests.support.stores import detail, table
from webharvest.errors import HarvestError
from webharvest.store import browsing, queries
from webharvest.store.browsing import Lookup

TEAS = table("teas", name="text", price="money", picked="date", tags=["text"])


def tea(name, price, day=1, tags=None):
    return detail(f"/{len(name)}", of=TEAS, name=name, price=price, picked=date(2025, 6, day), tags=tags)


def test_rows_are_searched_filtered_and_sorted_by_their_types(site):
    site.crawl(
        tea("Assam", 10.5), tea("龙井", 9, 20, ["green"]), tea("100% Sencha", 100), tea("Keemun", None, 1, ["Чай"])
    )
    with site.database.read() as connection:
        (layout,) = queries.tables(connection)

        def names(start=0, **lookup):
            return [each.values["name"] for each in browsing.find(connection, layout, Lookup(**lookup), start, 9)]

        assert names(sort="price") == ["龙井", "Assam", "100% Sencha", "Keemun"]
        assert names(1, sort="price", descending=True) == ["Assam", "龙井", "Keemun"]
        assert names(words="GREEN 井") == ["龙井"]
        assert names(words="чай") == ["Keemun"]
        assert names(words="%") == ["100% Sencha"]
        assert names(field="price", test="is at most", value="10.50", sort="price") == ["龙井", "Assam"]
        assert names(field="picked", test="is at least", value="2025-06-02") == ["龙井"]
        assert names(field="price", test="is empty") == ["Keemun"]
        assert names(gone=True) == []
        with pytest.raises(HarvestError, match="'cheap' is no money"):
            names(field="price", test="is", value="cheap")


def test_a_rows_history_is_in_order(site):
    for price in (10, 12, 11):
        site.crawl(tea("Assam", price))
    with site.database.read() as connection:
        entries = browsing.history(connection, queries.tables(connection)[0], 1)
    assert [entry.new for entry in entries if entry.field == "price"] == ["10", "12", "11"]
