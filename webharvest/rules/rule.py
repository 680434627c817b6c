"""Rules as frozen values. They say what to extract, and know nothing of how they were learned or stored."""

from dataclasses import dataclass, field, replace

from webharvest.rows import FieldType, child_table
from webharvest.values import Convention

FORMAT = 2
"""Of the rules file."""
WHOLE_PAGE = "/*"
ANYTHING = ".*?"
MAX_NESTING = 4
"""Of children, and theirs. Replies do not count: at any depth, they are children of one table."""
BROWSER, LIBXML2 = "browser", "libxml2"

TELLING_FIELDS = 3
"""So many of a rule's paths do not all hold by chance."""


@dataclass(frozen=True)
class Concept:
    """A field's entry in the ontology. `lead`, `value` and `follow` are regular expressions."""

    name: str
    type: FieldType = FieldType.TEXT
    lead: str = ""
    follow: str = ""
    value: str = ANYTHING

    @property
    def expression(self) -> str:
        """An empty lead or follow anchors at the source's start or end."""
        return f"{self.lead or '^'}({self.value}){self.follow or '$'}"

    @property
    def takes_all(self) -> bool:
        """Whether the value is the whole of its source."""
        return not self.lead and not self.follow and self.value == ANYTHING


@dataclass(frozen=True)
class FieldRule:
    concept: Concept
    path: str
    """XPath from the region to the nodes that hold the value: elements, or text nodes."""
    source: str = "text"
    """What the expression runs on: one of `sources.NAMED_SOURCES`, `@ATTRIBUTE` or `json:JMESPATH`."""
    many: bool = False
    """Give a list of every match of every node, in place of the first node's first match."""
    join: bool = False
    """Read all the nodes as one source, as the paragraphs of a body are."""
    exclude: tuple[str, ...] = ()
    """XPaths, from each node, of the parts to leave out."""
    unseen: bool = False
    """Read the parts that no reader sees too."""
    required: bool = False
    """A region without this field is not a record."""
    convention: Convention = field(default_factory=Convention)
    sample: str = ""
    runners_up: tuple["FieldRule", ...] = field(default=(), compare=False, repr=False)
    """Rules for other places that fit a user's examples as well, and nearly won. They are not stored."""

    @property
    def name(self) -> str:
        return self.concept.name


@dataclass(frozen=True)
class Rule:
    """How one layout yields the records of one table. Several rules may feed a table."""

    table: str
    fields: tuple[FieldRule, ...]
    region: str = WHOLE_PAGE
    """XPath to each record's container: the whole page for a detail page."""
    gate: str = "true()"
    """XPath that is true on the pages of this rule's templates and false on the site's others."""
    address: str = ""
    """XPath from the region to the record's own URL, where it has one that can be trusted."""
    templates: tuple[str, ...] = ()
    """The templates that the gate was learned to admit."""
    parser: str = BROWSER
    """Whose tree the XPaths are written for."""
    json: str = ""
    """XPath to a script or an attribute. If it is set, `region` is looked for in the tree of the data there."""
    subpage: str = ""
    """If it is set, the rule reads further children on the pages whose addresses have this ending."""
    children: tuple["Rule", ...] = ()
    """Each has a field's name as its `table`, and its `json` or else its `region` starts from this rule's region."""

    @property
    def is_list(self) -> bool:
        return self.region != WHOLE_PAGE


@dataclass(frozen=True)
class RuleSet:
    rules: tuple[Rule, ...] = ()

    @property
    def templates(self) -> frozenset[str]:
        """Those that any rule reads."""
        return frozenset(template for rule in self.rules for template in rule.templates)

    def with_children(self) -> list[Rule]:
        """Every rule at any depth, each under the name of its table in the database."""
        found = list(self.rules)
        for rule in found:
            found += (replace(child, table=child_table(rule.table, child.table)) for child in rule.children)
        return found
