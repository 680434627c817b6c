"""Posts and products, with room for their children."""

import random
from datetime import date, timedelta

THINGS = "Kettle Teapot Ladle Whisk Grater Sieve Skillet Platter Tongs Funnel Mortar Peeler".split()
PEOPLE = ["Ann Lee", "Bo Sun", "Cy Park", "Di Roy", "Ed Fox", "Flo Kay", "Gus Ito"]
WORDS = "leaf water steep garden hill rain picker basket morning bitter golden cup slow river".split()


def sentence(seed, words=14):
    return " ".join(random.Random(seed).choices(WORDS, k=words)).capitalize() + "."


def remark(n, words=9):
    return {"author": PEOPLE[n % 7], "date": date(2024, 1, 1) + timedelta(n), "text": sentence(f"said {n}", words)}


def name(n):
    return THINGS[n % len(THINGS)] + ("", " II", *(f" {size}" for size in WORDS))[n // len(THINGS)]


def framed(title, main):
    return f"<html lang=en-GB><title>{title} | Site</title><nav><a href=/>Home</a></nav><main>{main}</main></html>"


def story(n, more="", part=1):
    body = "".join(f"<p>{sentence((n * 9 + part) * 9 + k, 40)}</p>" for k in range(3))
    head = f"<h1>On the {name(n)}</h1><time>2023-03-{10 + n % 19}</time>"
    return framed(f"On the {name(n)}", f"<article>{head}<div class=entry-content>{body}</div></article>{more}")


def goods(n, more=""):
    offer = f"<p class=price>£{n + 10}.50</p><button>Add to basket</button>"
    return framed(name(n), f"<h1>{name(n)}</h1>{offer}<div class=description>{sentence(n, 30)}</div>{more}")
