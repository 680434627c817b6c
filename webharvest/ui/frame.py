"""A site's page as the app shows it: inert, with each element numbered so that a click can name it."""

from copy import deepcopy

from lxml import etree

from webharvest.document.page import Element, Page
from webharvest.document.text import storable
from webharvest.ui.assets import Assets
from webharvest.values.links import image_address

_NUMBER = "data-webharvest"
_DROPPED = "script noscript template iframe frame object embed base meta source track audio video dropped".split()
_ADDRESSES = ("src", "srcset", "poster", "background", "action", "formaction", "ping", "target", "xlink:href")
# A page may wait for its scripts to show it, or to let it scroll.
_STYLE = """
html, body { opacity: 1 !important; visibility: visible !important; }
html { overflow-y: auto !important; }
* { user-select: text !important; }
[data-webharvest-aside] { display: none !important; }
[data-webharvest-field] { outline: 2px solid #e0a100 !important; box-shadow: inset 0 0 0 100vmax #ffc40026 !important; }
[data-webharvest-label]:not(img)::before { all: initial !important; content: attr(data-webharvest-label) !important;
  display: inline-block !important; margin-inline-end: 4px !important; padding: 0 4px !important;
  vertical-align: middle !important; background: #e0a100 !important; color: #1e2226 !important;
  font: 600 13px/16px system-ui, sans-serif !important; }
[data-webharvest-hover], [data-webharvest-chosen] { outline: 3px solid #1d7fc4 !important; cursor: pointer !important; }
"""
_DATA_STYLE = """
body * { margin: 4px 0 4px 1em; padding: 0; font: 14px/1.5 monospace; }
[data-key]::before { content: attr(class) ": "; color: #646b72; }
"""


def policy(assets: Assets) -> str:
    """What keeps the page harmless, whatever is left in its markup. The app may reach in; nothing runs to reach out."""
    files = f"{assets.url} data:"
    return (
        f"sandbox allow-same-origin; default-src 'none'; style-src 'unsafe-inline' {files}; img-src {files}; "
        f"font-src {files}; base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
    )


def elements(page: Page) -> list[Element]:
    """By their numbers."""
    return list(page.root.iter())


def markup(page: Page, assets: Assets) -> str:
    root = deepcopy(page.root)
    for number, element in enumerate(list(root.iter())):
        _disarm(element, page.base_url, assets)
        element.set(_NUMBER, str(number))
    etree.strip_elements(root, *_DROPPED, with_tail=False)
    etree.SubElement(root, "style").text = _STYLE + _DATA_STYLE * page.is_data
    return "<!doctype html>" + etree.tostring(root, method="html", encoding="unicode")


def _disarm(element: Element, base: str, assets: Assets) -> None:
    image = image_address(element) if element.tag == "img" else ""
    href = element.get("href")
    for name in element.keys():  # noqa: SIM118
        if name in _ADDRESSES or str(name).startswith(("on", _NUMBER)):
            del element.attrib[name]
    if image:
        element.attrib.update({"src": assets.address(image, base), "loading": "lazy"})
    if element.tag == "link":
        if href and "stylesheet" in element.get("rel", "").lower().split():
            element.attrib.update({"rel": "stylesheet", "href": assets.address(href, base), "integrity": ""})
        else:
            element.tag = "dropped"
    elif href is not None and not href.startswith("#"):
        element.attrib.update({"href": "#", "draggable": "false"})  # so that its words can be selected
    if element.tag == "input" and element.get("type", "").lower() in ("hidden", "password"):
        element.set("value", "")
    if element.tag == "style":
        element.text = storable(assets.restyled(element.text or "", base))
    if style := element.get("style"):
        element.set("style", storable(assets.restyled(style, base)))
