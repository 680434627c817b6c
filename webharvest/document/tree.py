"""HTML as the tree that a browser builds, held by lxml."""

from typing import TypeAlias

import turbohtml
from lxml import etree

from webharvest.document.streaming import place_streamed
from webharvest.document.styles import inline_styles
from webharvest.errors import PageRefused

Element: TypeAlias = etree._Element

# The browser's tree reaches lxml as markup with every tag closed, which is several times faster than node by node.
# libxml2 would still misplace these: void elements that it does not know, and children that end their parent in HTML 4.
_MISPLACED = (
    "embed, keygen, source, track, wbr, :is(a, address, b, big, dir, dl, dt, font, h1, h2, h3, h4, h5, h6, i, legend,"
    " listing, menu, ol, pre, s, small, strike, tt, u, ul) > :is(address, center, dd, dl, dt, fieldset, form, li, menu,"
    " p, pre, table, ul):not(ul > li, ol > li, dl > dt, dl > dd)"
)
_IN_ITS_LIKE = {
    tag: etree.XPath(f"//{tag}/{tag}[*][preceding-sibling::*][name(*[1]) = name(../*[1])]")
    for tag in ("div", "article", "section")
}
_NOTICE = 25  # elements, in which a page may ask for JavaScript
_BRACE = "webharvest-brace"
_REACHES_BROWSERS_LIMIT = etree.XPath(f"boolean({'/*' * 512})")


def browser_tree(html: str) -> Element:
    """Without comments, and without the `tbody` that a browser adds to a table whose markup has none."""
    document = turbohtml.parse(html, scripting=True, allow_declarative_shadow_roots=False)
    place_streamed(document)
    inline_styles(document)
    for body in document.select("tbody"):
        if body.source_line is None:
            body.unwrap()
    for element in document.select(_MISPLACED):
        element.wrap(turbohtml.Element(_BRACE))
    root = libxml2_tree(document.serialize())
    etree.strip_tags(root, _BRACE)
    # A browser lays whatever nests deeper side by side, which would part a record from its fields.
    root = libxml2_tree(html) if _REACHES_BROWSERS_LIMIT(root) else root
    for tag in _IN_ITS_LIKE:
        if root.find(f".//{tag}") is not None:
            _close_records(root, html, tag)
    _refill_forms(root)
    _show_fallback(root)
    return root


def libxml2_tree(html: str) -> Element:
    """The tree that parsel and Scrapy see. It differs from the browser's where the markup is faulty or terse."""
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # libxml2 would drop what follows a stray closing tag.
    root: Element | None = etree.fromstring(html.encode(errors="replace").replace(b"</html>", b"") or b" ", parser)
    # libxml2 gives up on a huge tree at 2,048 levels.
    if any("depth" in error.message for error in parser.error_log.filter_from_fatals()):
        raise PageRefused("nested too deeply")
    return etree.Element("html") if root is None else root


def neighbours_of(element: Element) -> list[Element]:
    return [each for each in (element.getprevious(), element.getnext()) if each is not None]


def _close_records(root: Element, html: str, tag: str) -> None:
    """Where a template forgets a record's end tag, each record holds the next. A reader sees them side by side."""
    unclosed = html.count(f"<{tag}") - html.count(f"</{tag}")
    nested: list[Element] = _IN_ITS_LIKE[tag](root) if unclosed > 0 else []  # type: ignore[assignment]
    outers = {record: next(record.iterancestors()) for record in nested}
    inner = [record for record in nested if record.get("class") and record.get("class") == outers[record].get("class")]
    if not inner and unclosed > 2:  # then only their parts tell that they are alike
        inner = [record for record in nested if _parts(record, tag) == _parts(outers[record], tag) != []]
        inner = inner if any(outers[record] in outers for record in inner) else []
    firsts = {outers[record]: record for record in reversed(inner)}  # each brings those after it along
    for record in reversed(firsts.values()) if len(firsts) <= unclosed else ():
        outer = next(record.iterancestors())
        for element in reversed([record, *record.itersiblings()]):
            outer.addnext(element)


def _parts(record: Element, tag: str) -> list[tuple[str, str | None]]:
    return [(child.tag, child.get("class")) for child in record if child.tag != tag]


def _show_fallback(root: Element) -> None:
    """A page that a script draws may have all its content in `noscript`, for readers such as this one."""
    fallback = max(root.iterfind("body//noscript"), key=_count, default=None)
    if fallback is not None and (size := _count(fallback)) > _NOTICE and 2 * size > _count(root.find("body")):
        fallback.tag = "div"


def _count(element: Element | None) -> int:
    return 0 if element is None else sum(each.tag not in ("link", "script") for each in element.iter())


def _refill_forms(root: Element) -> None:
    """A login form that opens between a table's tags is left empty, though it owns the fields."""
    for form in [form for form in root.iter("form") if not len(form)]:
        table = next(form.iterancestors("table"), None)
        if (
            table is not None
            and len(table.findall(".//form")) == 1
            and table.find(".//*[@type='password']") is not None
        ):
            table.addprevious(form)
            form.append(table)
