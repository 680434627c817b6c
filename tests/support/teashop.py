"""A small generated shop, and the things that happen to its pages overnight."""

from dataclasses import dataclass
from decimal import Decimal

KINDS = "Assam Ceylon Sencha Oolong Rooibos Matcha Nilgiri".split()
GRADES = "Leaf Tips Smoke Blossom Pearl".split()
MENU = "".join(f'<a href="/">{word}</a>' for word in ("Shop", "Teas", "Pots", "Gifts", "Help", "News"))


@dataclass(frozen=True)
class Tea:
    name: str
    price: Decimal | None
    code: str

    @classmethod
    def numbered(cls, n):
        name = f"{KINDS[n % 7]} {GRADES[n % 5]} No. {n + 10}"
        return cls(name, Decimal(900 + n * 431 % 3700) / 100 + Decimal("0.00"), f"T-{4100 + 7 * n}")

    @property
    def row(self):
        return self.name, self.price, self.code


def framed(body, title="Tea House", head=""):
    return (
        f'<!doctype html><html lang="en-GB"><head><title>{title}</title>{head}</head><body><nav>{MENU}</nav>'
        f"<main>{body}</main><footer><p>The Tea House, since 1921</p></footer></body></html>"
    )


def amount(price):
    return f'<span class="cost">£{price:.2f}</span>'


def product(tea, offer=None, head=""):
    offer = offer if offer is not None else amount(tea.price) if tea.price else "Sold out"
    return framed(
        f'<article class="tea"><h1>{tea.name}</h1><div class="offer">{offer}<button>Buy</button></div>'
        f"<dl><dt>Code</dt><dd>{tea.code}</dd><dt>Pack</dt><dd>Tin</dd></dl>"
        f'<p class="notes">Picked for lot {tea.code[2:]}0 and dried slowly, which keeps it fresh.</p></article>',
        tea.name,
        head,
    )


def redesigned(tea):
    return framed(
        f'<section id="item"><header><h2 class="item-name">{tea.name}</h2></header><ul class="facts">'
        f"<li><i>Code:</i> <b>{tea.code}</b></li><li><i>Pack:</i> <b>Tin</b></li></ul>"
        f'<aside-box><strong class="pay">£{tea.price:.2f}</strong></aside-box></section>',
        tea.name,
    )


def listing(numbers, more=""):
    links = "".join(f'<li><a href="/tea/{n}">{Tea.numbered(n).name}</a></li>' for n in numbers)
    return framed(f"<h1>Our teas</h1><ul>{links}</ul>{more}")


def example(n=1):
    tea = Tea.numbered(n)
    return {
        "page": f"tea/{n}",
        "table": "teas",
        "fields": {"name": tea.name, "price": f"£{tea.price}", "code": tea.code},
    }


SALES = {
    "struck": lambda old, new: f"<del>{amount(old)}</del> <ins>{amount(new)}</ins>",
    "was first": lambda old, new: f"<small>Was</small> {amount(old)} <small>Now</small> {amount(new)}",
    "named after": lambda old, new: f"{amount(old)} <small>old price</small> {amount(new)}",
    "compare at": lambda old, new: f"{amount(new)} <span>Compare at {amount(old)}</span>",
    "lowest": lambda old, new: f"<em>{amount(new)}</em><p>Lowest price in the last 30 days: {amount(old)}</p>",
    "unknown words": lambda old, new: f"{amount(new)}<p>Alin hinta aiemmin: {amount(old)}</p>",
    "new class": lambda old, new: f'<b class="deal">£{new:.2f}</b>',
    "one text": lambda old, new: f'<span class="cost">Was £{old:.2f}, now £{new:.2f}</span>',
    "by weight": lambda _, new: f'<span class="cost">£{new:.2f} (£8.10 / kg)</span>',
    "shipping": lambda _, new: f'<span class="cost">£{new:.2f} + £2.95 shipping</span>',
    "cents apart": lambda _, new: f'<span class="cost"><b>£{int(new)}</b><b>{new % 1 * 100:02.0f}</b></span>',
    "new element": lambda old, new: f'<b class="deal">£{new:.2f}</b> <s>{amount(old)}</s>',
}
"""The offer of a tea that has come down from one price to another."""

SECOND_PRICES = {
    "instalment": lambda price: f"{amount(price / 4)} a month, or {amount(price)}",
    "unexplained": lambda price: f"{amount(Decimal('2.95'))}{amount(price)}",
    "an extra": lambda price: f'<label><input type="checkbox"> Gift box {amount(3)}</label>{amount(price)}',
    "in other words": lambda price: f'<span class="cost">Samples from £1.50</span>{amount(price)}',
    "in a box": lambda price: f'<div class="club">{amount(price - 2)}</div>{amount(price)}',
}

STAND_INS = {
    "not_found": framed('<article class="tea"><h1>Tea not found</h1></article>', "Not found"),
    "maintenance": "<html><body><h1>Down for maintenance</h1></body></html>",
    "login": framed('<article class="tea"><h1>Sign in</h1><form><input type="password"></form></article>'),
    "consent": framed('<article class="tea"><h1>We value your privacy</h1><button>Agree</button></article>'),
    "blocked": "<html><body><h1>Are you a robot?</h1></body></html>",
    "no_record": framed('<article class="tea"><h1>Tuotetta ei löytynyt</h1></article>'),
}
"""By the cause that each is refused for."""
