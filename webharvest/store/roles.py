"""What each field says about which record a row is, judged by the field's type and name."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from webharvest.rows import NUMBERS, Column, FieldType

_INCIDENTAL = re.compile(
    r"(^|_)(views?|hits|visits|reads|likes|votes|points|stars|ratings?|reviews|comments|replies|downloads|citations"
    r"|rank|position|stock|availability|available|status|badge|sold|discount|updated|modified|age|ago"
    r"|breadcrumbs?|category|categories|related|query|queries)($|_)"
    r"|浏览|阅读|点击|点赞|评分|评论|下载|被引|排名|库存|销量|状态|更新|分类"
)
_AMOUNT = re.compile(r"(^|_)(price|cost|currency)($|_)|价")
_CODE = re.compile(r"(^|_)(id|code|sku|isbn|upc|ean|gtin|mpn)$|编号")
_IDENTIFIER = re.compile(rf"{_CODE.pattern}|(^|_)(no|number|year|season|size|version)$|年")
_NAME = re.compile(r"((product|item|job|book)_)?(name|title|headline)|标题|题名|题目|名称|书名")


@dataclass(frozen=True)
class Roles:
    telling: tuple[str, ...]
    """Two pages of one run that differ in these show two records. The rest may differ from view to view."""
    stable: tuple[str, ...]
    """Those of them that a record keeps from run to run, so not its price. The one that says most is first."""
    codes: tuple[str, ...]
    """Such as a SKU, which a record keeps even when it is renamed."""
    defining: tuple[str, ...]
    """Identifiers and amounts. They tell a product's variants apart, and are the same on each page of one record."""

    @property
    def name(self) -> tuple[str, ...]:
        return self.stable[:1]

    @property
    def label(self) -> tuple[str, ...]:
        """The fields by which a person knows a record: its name, or else whatever it keeps."""
        return self.name if self.name and _NAME.fullmatch(self.name[0].lower()) else self.stable


def roles_of(columns: Iterable[Column]) -> Roles:
    fields = [column for column in columns if not column.accumulates]
    telling = [column for column in fields if not _INCIDENTAL.search(column.words)] or fields
    unpriced = [column for column in telling if column.type != FieldType.MONEY and not _AMOUNT.search(column.words)]
    stable = [column for column in unpriced if _is_stable(column)] or unpriced or telling
    stable = sorted(stable, key=lambda column: (not _NAME.fullmatch(column.words), column.type != FieldType.TEXT))
    codes = [column for column in stable if _CODE.search(column.words) and not column.many]
    defining = [column for column in telling if column not in unpriced or _IDENTIFIER.search(column.words)]
    return Roles(*(tuple(column.name for column in group) for group in (telling, stable, codes, defining)))


def _is_stable(column: Column) -> bool:
    if column.type in NUMBERS:
        return bool(_IDENTIFIER.search(column.words))
    return not column.many and column.type != FieldType.URL  # tags come and go, and images move
