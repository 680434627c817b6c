"""What a node is to a reader. Learning, applying a rule and drift all ask here.

`is_…` asks about a node and what is around it. The other tests ask about one element alone.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, wraps
from itertools import chain, islice, takewhile
from math import inf

from lxml import etree

from webharvest.document.amounts import ShownAmount, shown_amount, words_after, words_before
from webharvest.document.data import KEY
from webharvest.document.labels import MAX_LABEL, Label, column_header, label_of
from webharvest.document.page import Element
from webharvest.document.text import HEADINGS, Node, holder, line_of, outwards, text_of
from webharvest.document.tree import neighbours_of
from webharvest.document.visibility import hides
from webharvest.document.vocabulary import names, says, words
from webharvest.urls import PAGE

_WORD = re.compile("[a-z]{3}")
_SLUG_WORD = re.compile(r"[^\W_]+")
_HUMP = re.compile("(?<=[a-z]{3})(?=[A-Z][a-z]{2})")  # of camel case
_LETTERS = re.compile(r"[^\W\d_]{1,12}")
_CLAUSE_END = re.compile(r"[^\w\s]")
_PAGER_WORDS = 4  # as in "Previous page 1 2 3 Next page"
_MASKED = re.compile(r"\{\{.*\}\}|[+(]?\d[\d ()/-]{2,}+[*•xX](?: ?[*•xX]){2,}[\d ]*")  # a blank to fill, a phone number
_AWAY = "a[@href][not(starts-with(@href, '#'))]"
_CARD = etree.XPath(f"self::{_AWAY}[.//img] | *[self::h2 or self::h3 or self::h4 or self::h5]/{_AWAY}")
_STRIKING_TAGS = ("del", "s", "strike")
_NAMING = frozenset({"class", "data-testid", "id", "itemprop", "rel"})
_REACH = 3  # ancestors that may say what an amount is
_CARD_REACH = 5
_MAX_DEPTH = 64
_LONGEST_DASH = 3
_LONGEST_MASKED = 200
_MAX_IN_BOX = 40  # elements around a price
_MAX_BESIDE_TWINS = 4  # siblings
_DEEPEST_DISCOUNT = 0.5
_MOST_TAX = 1.3
_COUNT = re.compile(r"(?<![\d.,])(?:[2-9]|[1-6]\d)(?![\d.,]*[\d%])")


# What is seen.


def is_hidden(node: Node) -> bool:
    """Whether a reader does not see it as the page opens. It may yet be real, as the text of a closed tab is."""
    return any(map(hides, outwards(node, _MAX_DEPTH)))


def is_masked(text: str) -> bool:
    """Whether a value is a placeholder for nothing, or for what only a script would show. A long text is more."""
    if len(text) <= _LONGEST_DASH and not text.strip("-–—."):
        return True
    if len(text) >= _LONGEST_MASKED:
        return False
    if text.endswith(("…", "...")) and words("loading").fullmatch(text.rstrip("…. ")):
        return True
    return bool(_MASKED.fullmatch(text) or ("[" in text and words("masked").search(text)))


def is_struck(node: Node) -> bool:
    """Whether it is drawn or named as crossed out."""
    return any(map(strikes, outwards(node, _REACH)))


def strikes(element: Element) -> bool:
    return element.tag in _STRIKING_TAGS or "line-through" in element.get("style", "") or _has_class(element, "struck")


# Amounts that are not the price, and dates that are not the record's.


def _remembered(test: Callable[[Node, str], bool]) -> Callable[..., bool]:
    """A rule, its check and a repair ask in turn about the same few elements. Equal texts are not one node."""
    of_element = lru_cache(maxsize=16)(test)  # each keeps its page in memory
    return wraps(test)(lambda node, lead="": (test if isinstance(node, str) else of_element)(node, lead))


@_remembered
def is_former(node: Node, lead: str = "") -> bool:
    """Whether an amount is a former or reference price: struck out, called so, or undercut by its twin.

    `lead` is the text before it in its own node, where the node holds more than this amount.
    """
    if is_struck(node):
        return True
    element, amount, label = holder(node), shown_amount(node), words_before(node, lead)
    if _is_called("former", node, label):
        others = _box(element) if element is not None and label else ()
        return not any(label and _called_former_after(other) == label.text for other in others)
    if element is None or amount is None:
        return False
    if _called_former_after(element):
        return True
    if _is_called("reference", node, label):
        return any(_undercuts(other, amount) for other in _box(element) if _list_of(other) in (None, _list_of(element)))
    return _is_undercut_by_twin(element, amount)


def former_inside(element: Element) -> list[Element]:
    parts = islice(element.iterdescendants(), _MAX_IN_BOX)
    return [part for part in parts if strikes(part) or (shown_amount(part) and is_former(part))]


@_remembered
def is_side_amount(node: Node, lead: str = "") -> bool:
    """Whether an amount is an instalment, a saving, shipping, or a price by the unit, on terms or before tax."""
    label, after = words_before(node, lead), words_after(node)
    if _is_called("side_amount", node, label) or words("side_suffix").match(after) or _is_threshold(label):
        return True
    element, amount = holder(node), shown_amount(node)
    if element is None or amount is None or element.tag == "td":
        return False
    if _is_on_terms(element):
        return True
    # In any language, what qualifies an amount says how the full price beside it compares.
    before = "" if label is None or _is_name(label) else label.text
    ratios = [(0.95 * int(count), 1.4 * int(count)) for count in _COUNT.findall(f"{before} {after}")]
    ratios += [(2, inf)] * after.startswith("/")
    ratios += [(1.01, _MOST_TAX)] * bool(words("tax").search(before) or words("tax").match(after))
    if not amount.size or (amount.is_signed and _has_class(element, "badge")):
        return any(other.size > amount.size for other in _prices_near(element))
    return any(low <= other.size / amount.size <= high for low, high in ratios for other in _prices_near(element))


def is_revision(node: Node, lead: str = "") -> bool:
    """Whether a date is that of a later change, by the words before it or by its markup."""
    own = str(node) if isinstance(node, str) else "".join(map(str, islice(node.itertext(), _REACH)))
    opening = re.split(r"\d", lead)[-1] if lead else re.split(r"\d", own[:MAX_LABEL])[0]
    label = None if words("date", "updated").search(opening) else label_of(node)
    is_introduced = label and not _is_name(label) and not label.text.endswith((".", "。")) and not _is_value(label)
    said = re.split(r"\d", label.text)[-1] + f" {opening}" if label and is_introduced else opening
    if words("date", "updated").search(said):
        return bool(words("updated").search(said))
    around = [element for element in outwards(node, 1) if len(element) <= _REACH]
    said = " ".join(each.get(name, "") for each in around for name in ("class", "itemprop", "title"))
    return _names(said, "updated") and not _names(said, "published")


def names_list_price(name: str) -> bool:
    """Such a price is the former one during a sale, and equals the price at other times."""
    return bool(names("reference").search(name))


# Where it stands.


def is_boilerplate(node: Node) -> bool:
    """Whether it belongs to the site's frame: a menu, a breadcrumb, a sidebar or a footer."""
    return any(is_named(each, "boilerplate") and not is_postscript(each) for each in below_body(node))


def is_postscript(element: Element) -> bool:
    """An article's own footer has its tags, its date or its comments."""
    return is_named(element, "footer") and next(element.iterancestors("article"), None) is not None


def is_related(node: Node) -> bool:
    """Whether it is named as part of another record than the page's own, as a strip of similar products is."""
    return any_named(below_body(node), "related")


def is_teaser(node: Node) -> bool:
    """Whether a detail page shows it for another record: in a related strip, a card, or one of like linked blocks."""
    for reach, block in enumerate(below_body(node)):
        if next(block.iterdescendants("h1"), None) is not None:
            return False
        is_linked = reach <= _CARD_REACH and next(block.iter("a"), None) is not None
        neighbours = neighbours_of(block) if is_linked else []
        is_card = is_linked and reach <= _REACH and bool(_CARD(block))
        if is_card or is_named(block, "related") or any(_build(other) == _build(block) for other in neighbours):
            return True
    return False


def is_pager(node: Node) -> bool:
    """Whether it leads to other pages, and says little more than "Next" or the numbers of pages from 1 on."""
    if isinstance(node, str) or all(link.get("href", "#").startswith("#") for link in node.iter("a")):
        return False
    text = " ".join(map(str, islice(node.itertext(), _MAX_IN_BOX)))
    numbers = re.findall(r"\d+", text)
    is_counted = len(numbers) > 1 and numbers == [str(number + 1) for number in range(len(numbers))]
    if _names_later_page(node):
        return True
    if len(set(_LETTERS.findall(text))) > _PAGER_WORDS:
        return False
    turns = [line_of(link) for link in node.iter("a") if says(line_of(link), "next_page", "previous")]
    said = set(_LETTERS.findall(re.sub(r"\d \w+ \d", "", text)))  # as in "1 of 2"
    return is_counted or (bool(turns) and said <= set(_LETTERS.findall(" ".join(turns))))


def _names_later_page(node: Element) -> bool:
    """Whether it is one link that says where it leads, as "Continued on page 2" does."""
    link, *others = islice(node.iter("a"), 2)
    label = "" if others else line_of(link)
    said = re.search(rf"(?i)\b{PAGE} (\d\d?)\b", label)
    return said is not None and said[1] in re.findall(r"\d+", link.get("href", ""))[-1:] and line_of(node) == label


def is_named_aside(element: Element) -> bool:
    """Whether it is named as no page's main content is."""
    return is_named(element, "navigation", "related", "margin")


def asides(element: Element) -> int:
    """How many of its ancestors are named aside. The main part and its wrappers may be named for what is beside it."""
    around = takewhile(lambda above: "main" not in (above.tag, above.get("id"), above.get("role")), below_body(element))
    return sum(map(is_named_aside, islice(around, 1, None)))


def is_named(element: Element, *keys: str) -> bool:
    """Whether its tag, a class, its id or its declared role has a name that the vocabulary lists under the keys."""
    if not has_name(keys, element.tag, *[value for name, value in element.items() if name in _NAMING]):
        return False
    return not _has_slug(element) or has_name(keys, element.tag, element.get("class"))


def heading_of_comments(heading: Element) -> str:
    """Its one word, if it says no more than `3 Comments`; else empty."""
    said = re.fullmatch(r"[\d\W]*(\w+)[\d\W]*", text_of(heading))
    return said[1] if said and names("comments").fullmatch(said[1]) else ""


def any_named(elements: Iterable[Element], *keys: str) -> bool:
    return any(is_named(element, *keys) for element in elements)


def wording(element: Element) -> str:
    """An element's tag, classes and id, to look for names in."""
    return f"{element.tag} {element.get('class', '')} {element.get('id', '')}".lower().replace("_", "-")


def below_body(node: Node, reach: int = _MAX_DEPTH) -> list[Element]:
    """Outwards, but without the body, whose classes describe the whole page."""
    return [element for element in outwards(node, reach) if element.tag not in ("body", "html")]


def _has_slug(element: Element) -> bool:
    """A post's id may be made from its title, as `post-related-work` is, and a heading's as `related_work`."""
    own, fewest = _SLUG_WORD.findall(element.get("id", "").lower()), 1 if element.tag == "h1" else 2
    if len(own) < fewest:
        return False
    title = " ".join(["", *_SLUG_WORD.findall((element.getroottree().findtext("head/title") or "").lower()), ""])
    return any(len(slug) >= fewest and f" {' '.join(slug)} " in title for slug in (own, own[1:]))


@lru_cache(maxsize=2**15)
def has_name(keys: tuple[str, ...], *said: object) -> bool:
    """Whether any of these texts of the markup has a name that the vocabulary lists under the keys."""
    whole = "".join(f"{name} " for name in said).replace("_", "-")
    return any(map(names(*keys).search, {whole, _HUMP.sub("-", whole)}))


def _has_class(element: Element, key: str) -> bool:
    return _names(element.get("class", ""), key)


@lru_cache(maxsize=8192)
def _names(classes: str, key: str) -> bool:
    return any(names(key).search(name) and not names("about_a_part").search(name) for name in classes.split())


def _is_called(key: str, node: Node, before: Label | None) -> bool:
    """By the class of an element that holds no other amount, or by the words before it."""
    if any(_has_class(element, key) and shown_amount(element) for element in outwards(node, _REACH)):
        return True
    if before is None or (_is_name(before) and not before.marked) or words("free").search(before.text):
        return False
    if before.marked:
        return bool(words(key).search(before.text))
    # Unmarked words may be a name, such as "The Night Before", so they must say this and no more.
    said = before.text.strip(" .*(-–+")
    bare = words("price").sub("", said).strip()
    return bool(words(key).fullmatch(said) or words(key).fullmatch(bare))


def _is_on_terms(element: Element) -> bool:
    """Whether it is set in a phrase, as in "Buy 10 for £4 each", while its like near by stands alone.

    Several that are set so, or that stand in like lines, are a list's own prices.
    """
    line = outwards(element, 1)[-1]
    said = _phrase(line)
    is_worded = len(_LETTERS.findall(said)) >= (2 if line.tag in ("a", "label") else 3)
    if not is_worded or not _phrase(line, element).strip() or words("price").search(said):
        return False
    alike = (each for each in _box(element) if each.get("class", "") == element.get("class") and each not in line)
    lines = {each: outwards(each, 1)[-1] for each in alike if shown_amount(each)}
    if any(_phrase(other).strip() or (other.tag, other.attrib) == (line.tag, line.attrib) for other in lines.values()):
        return False
    return any(shown_amount(each) != shown_amount(element) and _is_plain_price(each) for each in lines)


def _phrase(line: Element, before: Element | None = None) -> str:
    """The words that stand between its children."""
    tails = (child.tail for child in takewhile(lambda child: child is not before, line))
    return " ".join(filter(None, (line.text, *tails)))


def _is_plain_price(element: Element) -> bool:
    label = words_before(element)
    is_called = any(_is_called(key, element, label) for key in ("former", "reference", "side_amount"))
    return not (is_called or is_struck(element) or is_hidden(element) or is_teaser(element) or is_boilerplate(element))


def _is_threshold(before: Label | None) -> bool:
    """As in "Free delivery on orders over". Words with an element of their own are a badge before any price."""
    clause = _CLAUSE_END.split(before.text)[-1] if before and before.element is None else ""
    ends = (found.end() for found in words("threshold").finditer(clause))
    return bool(words("side_amount").search(clause)) and len(clause) in ends


def _called_former_after(element: Element) -> str:
    """Words such as "old price" between two amounts are the higher one's, unless they give a period or have a colon."""
    amount, after = shown_amount(element), words_after(element)
    if amount is None or any(map(str.isdecimal, after)) or not words("former").fullmatch(after):
        return ""
    return after if any(_undercuts(other, amount) for other in _box(element)) else ""


def _is_name(label: Label) -> bool:
    """A heading names the record, and a link or a button an action: "Save"."""
    return label.element is not None and next(label.element.iter("a", "button", *HEADINGS), None) is not None


def _is_value(label: Label) -> bool:
    """Whether it is the cell or the key before, such as a title that happens to say "updated"."""
    if label.marked or (before := label.element) is None:
        return False
    is_of_a_pair = len(outwards(before, 1)[-1]) == 2  # a label and its value, under the headers "Property" and "Value"
    return before.get(KEY) is not None or (not is_of_a_pair and bool(column_header(before)))


def _undercuts(other: Element, amount: ShownAmount) -> bool:
    theirs = shown_amount(other)
    if theirs is None or theirs.is_signed or theirs.unit != amount.unit or not 0 < theirs.size < amount.size:
        return False
    return not (is_struck(other) or is_hidden(other) or is_side_amount(other))


def _box(element: Element) -> Iterator[Element]:
    """The elements near a price: those of the widest small ancestor."""
    around = (list(islice(above.iter(), _MAX_IN_BOX + 1)) for above in reversed(outwards(element, _REACH)))
    return iter(next((elements for elements in around if len(elements) <= _MAX_IN_BOX), ()))


def _list_of(element: Element) -> Element | None:
    """The amounts in a list of its own are those of variants or extras."""
    return next((each for each in outwards(element, _REACH) if each.tag in ("select", "table", "ul")), None)


def _prices_near(element: Element) -> Iterator[ShownAmount]:
    """The other amounts in its box that have a currency and are plain to see."""
    for other in _box(element):
        if (amount := shown_amount(other)) and amount.is_bare and not (is_struck(other) or is_hidden(other)):
            yield amount


def _is_undercut_by_twin(element: Element, amount: ShownAmount) -> bool:
    """Of two bare amounts side by side that differ only in their look, a style sheet strikes the higher."""
    own = list(takewhile(lambda above: shown_amount(above) == amount, outwards(element, _REACH)))
    parent = own[-1].getparent() if own and amount.is_bare else None
    if parent is None or not 1 < len(parent) <= _MAX_BESIDE_TWINS or own[-1].tag in ("td", "li", "option"):
        return False
    pair = [child for child in parent if (shown := shown_amount(child)) and shown.is_bare]
    if len(pair) != 2 or not _undercuts(twin := pair[pair[0] is own[-1]], amount):
        return False
    between = [pair[0], *takewhile(lambda other: other is not pair[1], pair[0].itersiblings())]
    gap = "".join(map(str, chain(*(each.itertext() for each in between[1:]), (each.tail or "" for each in between))))
    ours, theirs = ({name for inner in each.iter() for name in inner.get("class", "").split()} for each in pair)
    if ours == theirs or (gap.strip() and "%" not in gap):
        return False
    # The lower may be a fee, a saving or a price for members, unless the two stand bare and their classes are akin.
    are_akin = ours & theirs or not ours or not theirs or not any(map(_WORD.search, ours | theirs))
    lower = shown_amount(twin)
    is_discount = lower is not None and lower.size > _DEEPEST_DISCOUNT * amount.size and twin is pair[1]
    return (is_discount and bool(ours - theirs)) or bool(are_akin and not any(map(len, pair)))


def _build(block: Element) -> list[object]:
    return [element.tag for element in islice(block.iter(), 4)]
