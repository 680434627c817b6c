"""A sample shop: a home page, paged categories, product pages and a few pages of plain information."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from html import escape
from random import Random
from typing import Any

from webharvest.demo.sample import STYLE, Record, SampleSite, document, nearby, on_page, page_numbers

PER_PAGE = 12
SALE = {3: 25, 4: 5}  # per cent off, by product
GOODS = {
    "kitchen": ("Kettle", "Teapot", "Salt & Pepper Set", "Mixing Bowl", "Bread Bin"),
    "garden": ("Watering Can", "Planter", "Bird Feeder", "Lantern", "Trowel"),
    "office": ("Desk Lamp", "Pen Pot", "Bookend", "Letter Tray", "Wall Clock"),
}
CATEGORIES = tuple(GOODS)
STYLES = ("Classic", "Compact", "Folding", "Large", "Nordic", "Rustic", "Slim", "Travel")
MATERIALS = ("Bamboo", "Brass", "Copper", "Enamel", "Glass", "Oak", "Steel")
SIZES = ("Small", "Medium", "Large")
TAGS = ("gift", "handmade", "new", "recycled", "bestseller")
CLAIMS = (
    "It wipes clean with a damp cloth.",
    "Each one is checked before it is packed.",
    "It takes up little room on a shelf.",
    "The finish darkens gently with use.",
    "Spare parts are kept for ten years.",
    "It arrives in a plain cardboard box.",
)
NOTICES = {
    "/about": ("About us", "This shop is generated sample data. Nothing in it is for sale."),
    "/delivery": ("Delivery", "Sample orders over £50.00 travel free, and never arrive."),
    "/cart": ("Your basket", "Your basket is empty."),
}


@dataclass(frozen=True)
class Product:
    number: int
    name: str
    category: str
    price: Decimal | None
    old_price: Decimal | None
    material: str | None
    grams: int
    tags: tuple[str, ...]
    description: str

    @property
    def path(self) -> str:
        return f"/product/{self.number}"

    @property
    def sku(self) -> str:
        return f"SMP-{self.number:06}"


@dataclass(frozen=True)
class Shop(SampleSite):
    """Every fifth product is on sale, every seventh sold out, and every fourth states no material."""

    products: int = 48
    seed: int = 0
    variants: bool = False
    """Every product comes in two or three sizes, which the site file teaches as children."""
    sale: bool = False
    """The products in `SALE` have become cheaper."""

    name = "shop"
    table = "products"
    robots = "Disallow: /cart"

    def product(self, number: int) -> Product:
        random = Random(f"{self.seed}/product/{number}")
        category = CATEGORIES[(number - 1) % len(CATEGORIES)]
        material = random.choice(MATERIALS)
        kind = random.choice(GOODS[category])
        pence = random.randrange(450, 140_000 if number % 9 == 0 else 9_000)
        sold_out, former = number % 7 == 0, pence * 5 // 4 if number % 5 == 0 else None
        if self.sale and number in SALE:
            pence, former = pence * (100 - SALE[number]) // 100, pence
        return Product(
            number=number,
            name=f"Sample {random.choice(STYLES)} {kind} No. {number}",
            category=category,
            price=None if sold_out else Decimal(pence).scaleb(-2),
            old_price=Decimal(former).scaleb(-2) if former and not sold_out else None,
            material=material if number % 4 else None,
            grams=random.randrange(80, 990),
            tags=tuple(random.sample(TAGS, (number + 1) % 4)),
            description=" ".join([f"A {kind.lower()} for the {category}.", *random.sample(CLAIMS, 3)]),
        )

    def _variants(self, product: Product) -> list[dict[str, Any]]:
        return [
            {"size": size, "sku": f"{product.sku}-{size[0]}", "price": product.price and product.price + 3 * step}
            for step, size in enumerate(SIZES[: 2 + product.number % 2])
        ]

    def records(self) -> Iterator[Record]:
        for product in map(self.product, self._numbers()):
            yield {
                "_page": product.path,
                "name": product.name,
                "price": product.price,
                "old_price": product.old_price,
                "sku": product.sku,
                "material": product.material,
                "tags": list(product.tags) or None,
            } | ({"variants": self._variants(product)} if self.variants else {})

    def teaching(self) -> dict[str, Any]:
        # One on sale, one at its usual price, and one sold out.
        examples = [self._example(self.product(number)) for number in (5, 2, 7) if number in self._numbers()]
        return {"tables": {self.table: {"key": "sku"}}, "examples": examples}

    def _example(self, product: Product) -> dict[str, Any]:
        fields: dict[str, Any] = {
            "name": product.name,
            "price": _pounds(product.price),
            "old_price": _pounds(product.old_price),
            "sku": product.sku,
            "material": product.material or "",
            "tags": list(product.tags) or "",
        }
        if self.variants:
            fields["variants"] = [each | {"price": _pounds(each["price"])} for each in self._variants(product)[:2]]
        return {"page": product.path.lstrip("/"), "table": self.table, "fields": fields}

    def paths(self) -> Iterator[str]:
        yield from ("/", "/about", "/delivery")
        for category in CATEGORIES:
            yield from (_category_path(category, page) for page in self._pages(category))
        yield from (f"/product/{number}" for number in self._numbers())

    def html(self, path: str) -> str | None:
        if path == "/":
            return self._home()
        if path in NOTICES:
            title, text = NOTICES[path]
            return _layout(path, title, f'<section class="notice"><h1>{title}</h1><p>{text}</p></section>')
        if (match := re.fullmatch(r"/product/(\d{1,9})", path)) and int(match[1]) in self._numbers():
            return self._product_page(self.product(int(match[1])))
        if match := re.fullmatch(rf"/category/({'|'.join(CATEGORIES)})(?:\?page=(\d{{1,9}}))?", path):
            return self._category_page(match[1], int(match[2] or 1))
        return None

    def _numbers(self, category: str | None = None) -> range:
        numbers = range(1, self.products + 1)
        return numbers[CATEGORIES.index(category) :: len(CATEGORIES)] if category else numbers

    def _pages(self, category: str) -> range:
        return page_numbers(len(self._numbers(category)), PER_PAGE)

    def _cards(self, numbers: range) -> str:
        cards = (
            f'<li class="card"><a href="{product.path}"><h3>{escape(product.name)}</h3></a>{_offer(product)}</li>'
            for product in map(self.product, numbers)
        )
        return f'<ul class="cards">{"".join(cards)}</ul>'

    def _home(self) -> str:
        main = f"""<section class="hero"><h1>Things for the house</h1><p>All of them made up.</p></section>
<section class="featured"><h2>This week</h2>{self._cards(self._numbers()[:4])}</section>"""
        return _layout("/", "Home", main)

    def _category_page(self, category: str, page: int) -> str | None:
        pages = self._pages(category)
        if page not in pages:
            return None
        links = [f'<a href="{_category_path(category, other)}">{other}</a>' for other in nearby(page, pages)]
        if page + 1 in pages:
            links.append(f'<a rel="next" href="{_category_path(category, page + 1)}">Next</a>')
        main = f"""<h1>{category.title()}</h1><p class="count">{len(self._numbers(category))} products</p>
{self._cards(on_page(self._numbers(category), page, PER_PAGE))}
<nav class="pager">{" ".join(links)}</nav>"""
        return _layout(_category_path(category, page), category.title(), main)

    def _product_page(self, product: Product) -> str:
        name = escape(product.name)
        facts = [("SKU", product.sku), ("Material", product.material), ("Weight", f"{product.grams} g")]
        Random(f"{self.seed}/facts/{product.number}").shuffle(facts)
        rows = "".join(f"<tr><th>{label}</th><td>{value}</td></tr>" for label, value in facts if value)
        tags = "".join(f'<li class="tag">{tag}</li>' for tag in product.tags)
        siblings = self._numbers(product.category)
        related = siblings[siblings.index(product.number) + 1 :][:3]
        main = f"""<ol class="breadcrumb"><li><a href="/">Home</a></li>
<li><a href="/category/{product.category}">{product.category.title()}</a></li><li>{name}</li></ol>
<article class="product">
<div class="summary"><h1>{name}</h1>{_offer(product)}
{'<form action="/cart"><button>Add to basket</button></form>' if product.price else ""}
{tags and f'<ul class="tags">{tags}</ul>'}</div>
<div class="description"><h2>Description</h2><p>{escape(product.description)}</p></div>
<table class="facts"><tbody>{rows}</tbody></table>{_sizes(self._variants(product)) if self.variants else ""}
</article>
{f'<aside class="related"><h2>You may also like</h2>{self._cards(related)}</aside>' if related else ""}"""
        return _layout(product.path, name, main)


def _category_path(category: str, page: int) -> str:
    return f"/category/{category}" + (f"?page={page}" if page > 1 else "")


def _pounds(amount: Decimal | None) -> str:
    return "" if amount is None else f"£{amount:,}"


def _offer(product: Product) -> str:
    if product.price is None:
        return '<p class="offer"><span class="sold-out">Sold out</span></p>'
    was = f'<del class="was">{_pounds(product.old_price)}</del> ' if product.old_price else ""
    return f'<p class="offer">{was}<span class="price">{_pounds(product.price)}</span></p>'


def _sizes(variants: list[dict[str, Any]]) -> str:
    items = "".join(
        f'<li class="size"><b>{each["size"]}</b> <code>{each["sku"]}</code> <em>{_pounds(each["price"])}</em></li>'
        for each in variants
    )
    return f'<ul class="sizes">{items}</ul>'


def _layout(path: str, title: str, main: str) -> str:
    menu = "".join(f'<li><a href="/category/{category}">{category.title()}</a></li>' for category in CATEGORIES)
    body = f"""<header><a class="logo" href="/">Sample Shop</a><nav><ul>{menu}</ul></nav>
<a class="basket" href="/cart">Basket: <span class="price">£0.00</span></a></header>
<main>
{main}
</main>
<footer><a href="/about">About us</a> <a href="/delivery">Delivery</a><p>Generated sample data.</p></footer>"""
    return document("en-GB", f"{title} | Sample Shop", body, f'<link rel="canonical" href="{path}">{STYLE}')
