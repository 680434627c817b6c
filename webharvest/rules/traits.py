"""What a page shows of its record besides the fields, which tells `/men/mug` from `/women/mug` when those agree.

A trait is a letter for its kind and a checksum, so a row can keep its traits in a few bytes.
"""

import re
from collections.abc import Collection, Iterator
from itertools import chain, islice
from zlib import crc32

from webharvest.document.page import Element, Page
from webharvest.document.roles import is_boilerplate, is_hidden, is_teaser
from webharvest.document.text import UNSHOWN, Node, holder, outwards, text_of
from webharvest.document.vocabulary import words
from webharvest.rows import Row
from webharvest.rules.extraction import Match
from webharvest.rules.rule import Rule, RuleSet
from webharvest.rules.subpages import bare, own_subpages, subpage_at
from webharvest.rules.xpath import select
from webharvest.urls import address_of
from webharvest.values.links import image_address

_CODE, _PICTURE, _TEXT, _THUMBNAIL, _CANONICAL, _SUBPAGE, _ID = "cptiusn"

_CODED = (
    "descendant::input[@name='product_id' or @name='id_product' or @name='product' or @name='add-to-cart']/@value",
    "descendant::*/@itemprop[.='sku' or .='productID']/..",
    "descendant::*/@class[.='sku']/..",
)
_LONG_TEXTS = "descendant::text()[string-length(normalize-space()) > 9][not(parent::a or parent::script)]"
_DECLARED_CODE = re.compile(r'"(?:sku|productID|mpn|gtin\d*)"\s*:\s*"?([^",}]+)')
_LABELS = ("b", "dt", "label", "li", "p", "span", "strong", "td", "th")
_PLAIN_CODE = re.compile(r"(?=.*\d)[\w./-]{2,40}")
_NUMBERED_ID = re.compile(r"\D*\d+")
_SIZE = re.compile(r"^[./]+|[-_/]\d+x\d*|[?&](?:v|ver|t|w|h|width|height)=[^&]*")
_WORD = re.compile(r"[^\W\d_]+")
_TEXTS = 3
_TRIED = 12  # texts
_SENTENCE = 40  # characters


def with_traits(match: Match, page: Page, rules: RuleSet) -> Row:
    """The row as the store needs it."""
    for child in chain.from_iterable(match.children.values()):
        child.row.traits = _id_trait(child.region)
    if not match.rule.is_list:
        taken = [node for found in match.hits.values() for hit in found or () for node in hit.source.nodes]
        traits = _page_traits(page, match.region, taken) + _subpage_traits(match.rule, page, rules)
        match.row.traits = " ".join(traits)
    elif match.row.address and (picture := next(map(image_address, match.region.iter("img")), "")):
        # Each list words an entry in its own way, but shows the same picture.
        match.row.traits = _trait(_THUMBNAIL, _SIZE.sub("", picture))
    return match.row


def tell_apart(one: str, other: str) -> bool:
    """Whether each has what the other lacks. Some sites call any path canonical, so that counts for want of better."""
    for kinds in (_CODE + _ID, _PICTURE + _TEXT + _THUMBNAIL, _CANONICAL):
        pairs = [pair for kind in kinds if all(pair := (_of_kind(one, kind), _of_kind(other, kind)))]
        if pairs:
            return any(ours - theirs and theirs - ours for ours, theirs in pairs)
    return False


def share_code(one: str, other: str) -> bool:
    return one.startswith(_CODE) and _of_kind(one, _CODE) == _of_kind(other, _CODE)


def subpages_in(traits: str) -> set[str]:
    """A record shares a trait with each subpage that it links to as its own."""
    return _of_kind(traits, _SUBPAGE)


def subpages_at(url: str) -> list[str]:
    """The traits that a link to it may have given, by whether the query counts."""
    return [_trait(_SUBPAGE, at) for at in (bare(url), bare(url).partition("?")[0])]


def _subpage_traits(rule: Rule, page: Page, rules: RuleSet) -> list[str]:
    if rule.subpage:
        return [_trait(_SUBPAGE, subpage_at(page.url or page.base_url, rule.subpage))]
    endings = {each.subpage for each in rules.rules if each.subpage and each.table == rule.table}
    return sorted(_trait(_SUBPAGE, at) for ending in endings for at in own_subpages(page, ending))


def _id_trait(region: Element) -> str:
    """An id with no plain number in it may be made anew for each page."""
    ids = (element.get("id", "") for element in islice(region.iter("*"), _TRIED))
    return next((_trait(_ID, each) for each in ids if _NUMBERED_ID.fullmatch(each)), "")


def _page_traits(page: Page, root: Element, taken: Collection[Node]) -> list[str]:
    if page.is_data:
        return []
    main = next(root.iter("main"), root)
    if code := next(_codes(root, main), None):
        return [_trait(_CODE, code)]
    pictures = select("head/meta[@property='og:image']/@content", root)[:1] or list(islice(_pictures(main), 1))
    traits = [_trait(_PICTURE, _SIZE.sub("", str(picture))) for picture in pictures]
    traits += (_trait(_TEXT, text) for text in islice(_own_texts(page, main, set(map(holder, taken))), _TEXTS))
    return [*traits, *([_trait(_CANONICAL, address_of(page.canonical))] if page.canonical else [])]


def _codes(root: Element, main: Element) -> Iterator[str]:
    for script in root.iter("script"):
        if script.get("type") == "application/ld+json" and (found := _DECLARED_CODE.search(script.text or "")):
            yield found[1]
    for node in (node for path in _CODED for node in select(path, main)[:_TRIED] if _is_own(node)):
        code = node if isinstance(node, str) else node.get("content") or node.text or ""
        if any(map(str.isdigit, code)):  # not "N/A"
            yield code
    for label in main.iter(*_LABELS):
        if len(text := (label.text or "").strip()) < _SENTENCE and (said := words("sku").match(text)):
            values = (text_of(label)[said.end() :], *map(str, select("following::text()[normalize-space()][1]", label)))
            code = next(filter(None, (value.strip().strip(" :：.#") for value in values)), "")
            if _PLAIN_CODE.fullmatch(code) and _is_own(label):
                yield code


def _pictures(main: Element) -> Iterator[str]:
    """Those that are described by the page's heading."""
    name = main.findtext(".//h1", "").strip()
    return (image_address(img) for img in main.iter("img") if name and name in img.get("alt", "") and _is_own(img))


def _own_texts(page: Page, main: Element, taken: Collection[Element | None]) -> Iterator[str]:
    """The longest first, and without numbers, which may count visitors. A short one may only name the category."""
    path = set(_WORD.findall(page.name.casefold().rstrip("/").rpartition("/")[0].split("/", 3)[-1]))
    for node in sorted(select(_LONG_TEXTS, main), key=lambda text: -len(str(text).strip()))[:_TRIED]:
        around, said = outwards(node), _WORD.findall(str(node).casefold())
        is_shown = not any(each.tag in UNSHOWN or each.tag in ("a", "header") or each in taken for each in around)
        is_filing = len(str(node).strip()) < _SENTENCE and not path.isdisjoint(said)
        if is_shown and said and not is_filing and _is_own(node) and not is_hidden(node):
            yield " ".join(said)


def _is_own(node: Node) -> bool:
    return not (is_boilerplate(node) or is_teaser(node))


def _trait(kind: str, text: str) -> str:
    return f"{kind}{crc32(text.strip().encode(errors='replace')):x}"


def _of_kind(traits: str, kind: str) -> set[str]:
    return {trait for trait in traits.split() if trait[0] == kind}
