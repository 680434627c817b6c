"""Making a record table fit the rules: new tables, new fields, changed types and changed keys.

MySQL commits at each change of schema, so every step here leaves a state from which the next attempt can go on.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import sqlalchemy as sa

from webharvest.errors import HarvestError
from webharvest.rows import Column, Table
from webharvest.store.cells import cell_type
from webharvest.store.conforming import conformed
from webharvest.store.keys import Basis, keys_of, name_of
from webharvest.store.layout import CATALOG, Layout, StoredColumn, layouts, locked_layouts, own_columns, slot_key
from webharvest.store.names import column_name, folded, table_name
from webharvest.store.records import Records
from webharvest.store.roles import roles_of
from webharvest.store.schema import MAX_NAME
from webharvest.store.statements import batches, upsert


@dataclass(frozen=True)
class Shape:
    """What some rows need of their table."""

    table: Table
    declared_key: tuple[str, ...]
    read: tuple[Column, ...]
    """The columns that their rule reads."""
    listed: bool
    parent: str = ""


def fits(layout: Layout, shape: Shape) -> bool:
    return (
        not layout.renames
        and layout.parent == shape.parent
        and set(shape.table.columns).issubset(layout.table.columns)
        and _with_keys(layout, layout, shape) == layout
    )


def is_built(connection: sa.Connection, layout: Layout) -> bool:
    """False if a change was cut short, or someone has dropped the table or a column."""
    return {column.name for column in layout.sql.columns}.issubset(_sql_columns(connection, layout.sql_name))


def reshape(connection: sa.Connection, site: str, shape: Shape) -> None:
    name = shape.table.name
    sharing = {layout.site: _rename(connection, layout) for layout in layouts(connection, name=name)}
    old = sharing.pop(site, None) or replace(_new_layout(connection, site, name, sharing.values()), parent=shape.parent)
    if old.parent != shape.parent:
        raise HarvestError(
            f"The children of {old.parent or shape.parent} and a table of its own are both named {name}. "
            "Rename the field or the table in the site file."
        )
    others = [slot for layout in sharing.values() for slot in layout.slots]
    _refuse_foreign(connection, old)

    grown = _with_new_fields(old, shape.table, others, _sql_columns(connection, old.sql_name))
    _save(connection, grown)
    _build(connection, grown)

    new = _with_keys(_with_types(grown, shape.table, others, _sql_columns(connection, old.sql_name)), grown, shape)
    _build(connection, new)
    locked_layouts(connection, site)
    if _storage(new) != _storage(grown):
        _convert_rows(connection, grown, new)
    new = _with_plain_names(new, grown, others, _sql_columns(connection, old.sql_name))
    _vacate(connection, grown, new)
    _save(connection, new)
    _rename(connection, new)


def _new_layout(connection: sa.Connection, site: str, name: str, sharing: Iterable[Layout]) -> Layout:
    for text in (site, name):
        if len(text) > MAX_NAME:
            raise HarvestError(f"The name {text[:40]}… is longer than {MAX_NAME} characters.")
    for other in sharing:
        return Layout(site, name, other.sql_name)
    return Layout(site, name, table_name(name, taken=[layout.sql_name for layout in layouts(connection)]))


def _refuse_foreign(connection: sa.Connection, layout: Layout) -> None:
    inspector = sa.inspect(connection)
    for name in inspector.get_table_names() + inspector.get_view_names():
        same = folded(name) == folded(layout.sql_name)
        if same and not {column.name for column in own_columns()}.issubset(_sql_columns(connection, name)):
            raise HarvestError(
                f"The database has a table {name} that webharvest did not make, and it is left as it is. "
                "Name another table in the site file, or use another database."
            )


def _with_new_fields(layout: Layout, table: Table, others: Sequence[StoredColumn], taken: set[str]) -> Layout:
    known = {slot.column.name for slot in layout.slots}
    slots = list(layout.slots)
    for column in table.columns:
        if column.name not in known:
            slots.append(_slot_for(column, others, taken | {slot.sql_name for slot in slots}))
    return replace(layout, slots=tuple(slots))


def _with_types(layout: Layout, table: Table, others: Sequence[StoredColumn], taken: set[str]) -> Layout:
    wanted = {column.name: column for column in table.columns}
    slots: list[StoredColumn] = []
    for slot in layout.slots:
        column = wanted.get(slot.column.name, slot.column)
        if cell_type(column) is cell_type(slot.column):
            slots.append(replace(slot, column=column))
        else:
            slots.append(_slot_for(column, [*others, slot], taken | {slot.sql_name for slot in slots}))
    return replace(layout, slots=tuple(slots))


def _slot_for(column: Column, others: Sequence[StoredColumn], taken: set[str]) -> StoredColumn:
    """Sites share a SQL column where they agree on its type."""
    namesakes = [slot for slot in others if slot.column.name == column.name]
    for slot in namesakes:
        if cell_type(slot.column) is cell_type(column):
            return StoredColumn(column, slot.sql_name)
    wanted = _typed_name(column) if namesakes else column.name
    return StoredColumn(column, column_name(wanted, taken | {slot.sql_name for slot in others}))


def _with_plain_names(new: Layout, old: Layout, others: Sequence[StoredColumn], taken: set[str]) -> Layout:
    """A retyped field takes back its SQL name, unless another site relies on either column."""
    shared = {slot.sql_name for slot in others}
    slots: list[StoredColumn] = []
    renames: list[tuple[str, str]] = []
    for slot, before in zip(new.slots, old.slots, strict=True):
        if slot.sql_name == before.sql_name or shared & {slot.sql_name, before.sql_name}:
            slots.append(slot)
            continue
        aside = column_name(_typed_name(before.column), taken | {name for _, name in renames})
        renames += [(before.sql_name, aside), (slot.sql_name, before.sql_name)]
        slots.append(replace(slot, sql_name=before.sql_name))
    return replace(new, slots=tuple(slots), renames=tuple(renames))


def _with_keys(layout: Layout, old: Layout, shape: Shape) -> Layout:
    """The stable key only ever narrows: rows stored without a field, or with its old type, must still be found."""
    kinds = {column.name: cell_type(column) for column in layout.table.columns}
    for name in shape.declared_key:
        if name not in kinds:
            raise HarvestError(
                f"The key of the table {layout.name} names {name}, which is none of its fields ({', '.join(kinds)})."
            )
    unchanged = {column.name for column in old.table.columns if cell_type(column) is kinds[column.name]}
    stable = roles_of(shape.table.columns).stable
    kept = tuple(name for name in old.stable_key if name in stable and name in unchanged)
    children, plain = [child.name for child in shape.table.children], {column.name for column in shape.table.columns}
    read = [] if shape.listed else [*(column.name for column in shape.read), *children]
    return replace(
        layout,
        declared_key=shape.declared_key,
        stable_key=kept or stable,
        detailed=tuple(dict.fromkeys([*old.detailed, *shape.table.detailed, *read])),
        children=tuple(name for name in dict.fromkeys([*old.children, *children]) if name not in plain),
    )


def _typed_name(column: Column) -> str:
    return f"{column.name}_{cell_type(column).name}"


def _storage(layout: Layout) -> object:
    return layout.declared_key, layout.stable_key, [slot.sql_name for slot in layout.slots]


def _convert_rows(connection: sa.Connection, old: Layout, new: Layout) -> None:
    codes = roles_of(new.table.columns).codes
    for batch in batches(Records(connection, old).in_order()):
        for record in batch:
            record.values, record.unparsed = conformed(record.values, record.unparsed, new.table.columns)
            if new.parent or record.key.startswith(Basis.NONE):  # a child is found again among its siblings
                continue
            record.key = keys_of(new, record.values, record.page, record.address, record.listed)[0]
            record.name = record.name and name_of(new, record.values, record.address, codes * record.listed)
        Records(connection, new).update(batch)


def _vacate(connection: sa.Connection, old: Layout, new: Layout) -> None:
    """Empty the site's cells in the columns that it leaves to other sites, where they would pass for current."""
    kept = {slot.sql_name for slot in new.slots}
    left = {slot_key(number): None for number, slot in enumerate(old.slots) if slot.sql_name not in kept}
    if left:
        connection.execute(old.sql.update().where(old.of_site).values(left))


def _save(connection: sa.Connection, layout: Layout) -> None:
    row = {"_site": layout.site, "_table": layout.name, "layout": layout.dumps(), "last_id": 0}
    upsert(connection, CATALOG, [row], update=["layout"])


def _build(connection: sa.Connection, layout: Layout) -> None:
    present = _sql_columns(connection, layout.sql_name)
    if not present:
        layout.sql.create(connection)
        return
    for column in layout.sql.columns:
        if column.name not in present:
            _alter(connection, layout, f"ADD COLUMN {sa.schema.CreateColumn(column).compile(connection)}")


def _rename(connection: sa.Connection, layout: Layout) -> Layout:
    if not layout.renames:
        return layout
    quote = connection.dialect.identifier_preparer.quote_identifier
    for old, new in layout.renames:
        if new not in _sql_columns(connection, layout.sql_name):
            _alter(connection, layout, f"RENAME COLUMN {quote(old)} TO {quote(new)}")
    done = replace(layout, renames=())
    _save(connection, done)
    return done


def _alter(connection: sa.Connection, layout: Layout, change: str) -> None:
    table = connection.dialect.identifier_preparer.format_table(layout.sql)
    connection.exec_driver_sql(f"ALTER TABLE {table} {change}")


def _sql_columns(connection: sa.Connection, name: str) -> set[str]:
    """Empty if there is no such table."""
    if not sa.inspect(connection).has_table(name):
        return set()
    nothing = sa.select(sa.text("*")).select_from(sa.table(sa.quoted_name(name, True))).limit(0)
    with connection.execute(nothing) as result:
        return set(result.keys())
