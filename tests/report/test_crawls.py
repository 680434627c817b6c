"""Reports on real runs."""

from dataclasses import replace
from decimal import Decimal

from tests.support.reports import Report
from tests.support.server import Reply
from tests.support.shops import renamed


def test_a_first_run_and_then_a_redesign(shop):
    shop.crawl()
    assert "report.html" in shop.command("report").stderr
    report = Report((shop.folder / "report.html").read_text("utf-8"))
    assert report.headline == "The run is healthy"
    assert report.texts(".steps pre") == ["webharvest export --site shop"]
    assert "gave 24 rows of products 24 pages /product/{n} /product/" in report.texts(".templates > div")[1]
    assert len(report.page.css("tbody tr")) == 5
    sku = next(text for text in report.texts(".fields > div") if text.startswith("sku text 100%"))
    assert "SKU SMP-0000" in sku
    assert "path .//" in sku
    assert len(report.page.css("blockquote mark")) == 6

    old_price = shop.stock.product(3).price
    shop.restyle = renamed
    shop.change(3, price=Decimal("3.95"))
    shop.server.routes["/product/14"] = Reply("Not found", 404)
    shop.crawl()
    report = Report.of(shop.folder)
    assert "of the rules repairs" in report.steps
    assert report.texts(".changes > div")[1:] == [
        f"{shop.stock.product(3).name} price {old_price:.2f} GBP → 3.95 GBP {Decimal('3.95') / old_price - 1:.0%}",
        f"{shop.stock.product(14).name} the whole row is gone",
    ]
    assert report.texts('svg[aria-label^="Rows"] title') == ["Run 1: 24", "Run 2: 23"]
    assert "products.price" in report.texts("details[open] dt")
    assert "/product/14" in next(text for text in report.texts(".gaps > div") if "404 Not Found" in text)


def test_a_break_that_is_not_repaired_leads_the_report(shop):
    shop.crawl()
    shop.command("rules", "--save", "settings/sites/shop.rules")
    shop.site, shop.restyle = {"rules": "shop.rules", **shop.site}, renamed
    assert shop.crawl(check=False).returncode == 1
    report = Report.of(shop.folder)
    assert report.headline == "The run failed"
    assert "Edit the pinned rules" in report.steps
    assert f"webharvest explain {shop.server.origin}/product/" in report.steps
    assert report.figures["Rows"] == "24"


def test_a_failed_first_run_has_no_rules_to_show(shop):
    shop.site["examples"][0]["fields"]["name"] = "Nowhere on the page"
    assert shop.crawl(check=False).returncode == 1
    report = Report.of(shop.folder)
    assert report.headline == "The run failed"
    assert "Nowhere on the page" in report.steps
    assert "No rules have been learned yet." in report.texts("section p")


def test_saved_pages_are_named_and_not_linked(shop):
    for path in shop.stock.paths():
        file = shop.folder / "saved" / f"{path.strip('/') or 'index'}.html"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(shop.stock.html(path), encoding="utf-8")
    shop.command("extract", "saved", "--site", "shop", "--db", "harvest.db")
    report = Report.of(shop.folder)
    assert report.headline == "The run is healthy"
    assert report.figures["Rows"] == "24"
    assert report.texts("tbody td:last-child")[0] == "1.html"
    assert "file:" not in report.html


def test_no_file_is_written_without_a_database(shop):
    done = shop.command("report", check=False)
    assert done.returncode == 1
    assert "There is no database" in done.stderr
    assert not list(shop.folder.glob("*.*ml")) + list(shop.folder.glob("*.db"))


def test_children_are_shown_with_their_rules(shop):
    shop.stock = replace(shop.stock, variants=True)
    shop.site = shop.stock.teaching()
    shop.crawl()
    report = Report.of(shop.folder)
    assert any(text.startswith("products_variants") and "children of products" in text for text in report.texts("h3"))
    assert "No stored rule" not in report.html
