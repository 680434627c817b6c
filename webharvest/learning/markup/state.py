"""The scripts and attributes in which a page keeps data, each of which is a document of its own."""

from collections.abc import Container

from webharvest.document.page import Page
from webharvest.document.state import code_of, state_tree
from webharvest.learning.annotation import Region
from webharvest.learning.markup.steps import is_generated, is_xml_name, literal
from webharvest.learning.markup.structured import script_paths
from webharvest.rules.xpath import select


def holders_of(page: Page, values: Container[str] | None = None) -> list[str]:
    """XPaths to them. A script with no id is found by the keys of these values, or else by those at its top."""
    paths = []
    for element, attribute, leaves in Region.of(page).contents.leaves:
        if attribute:
            paths.append(f"//@{attribute}" if is_xml_name(attribute) else f"//@*[name()={literal(attribute)}]")
        else:
            telling = (leaf.keys[:2] if values is None else leaf.keys * (leaf.text in values) for leaf in leaves)
            paths += script_paths(element, (key for keys in telling for key in keys if not is_generated(key)))
    return [f"({path})[1]" for path in dict.fromkeys(paths)]


def state_at(holder: str, page: Page) -> Page | None:
    tree = next((state_tree(code_of(node)) for node in select(holder, page.root)), None)
    return None if tree is None else page.showing(tree, page.name, is_data=True)
