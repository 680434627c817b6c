"""What a stored page depended on, and what a row needs to be known under any URL."""

import json

import sqlalchemy as sa

from webharvest.store.migrations.operations import op
from webharvest.store.schema import DIGEST, LONG_BYTES, LONG_TEXT, NAME, digest

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    _widen_record_tables()
    op.create_index("webharvest_sightings_row", "webharvest_sightings", ["_id"])

    _upgrade_ledger()
    op.create_table(
        "webharvest_outbox",
        sa.Column("_site", NAME, primary_key=True),
        sa.Column("target", DIGEST, primary_key=True),
        sa.Column("run", sa.BigInteger, primary_key=True),
        sa.Column("message", LONG_TEXT, nullable=False),
    )
    op.create_table(
        "webharvest_broods",
        sa.Column("_site", NAME, primary_key=True),
        sa.Column("_table", NAME, primary_key=True),
        sa.Column("_parent", sa.BigInteger, primary_key=True),
        sa.Column("run", sa.BigInteger, primary_key=True),
        sa.Column("place", DIGEST, primary_key=True),
        sa.Column("page", LONG_TEXT, nullable=False),
        sa.Column("brood", LONG_BYTES, nullable=False),
    )
    op.add_column("webharvest_runs", sa.Column("stop_asked", sa.Boolean))
    op.add_column("webharvest_copies", sa.Column("variant", LONG_TEXT))
    op.add_column("webharvest_copies", sa.Column("encoding", NAME))
    op.add_column("webharvest_copies", sa.Column("link", LONG_TEXT))
    op.add_column("webharvest_copies", sa.Column("fetched", NAME))
    op.create_table(
        "webharvest_focus",
        sa.Column("_site", NAME, primary_key=True),
        sa.Column("scope", DIGEST, nullable=False),
        sa.Column("teaching", DIGEST, nullable=False),
        sa.Column("plan", LONG_TEXT, nullable=False),
    )


def _widen_record_tables() -> None:
    inspector = sa.inspect(op.get_bind())
    layouts = op.get_bind().scalars(sa.text("SELECT layout FROM webharvest_tables"))
    for name in filter(inspector.has_table, {json.loads(layout)["sql_name"] for layout in layouts}):
        table, index = sa.quoted_name(name, True), f"webharvest_{digest(name)[:12]}_name"
        op.add_column(table, sa.Column("_name", DIGEST))
        op.add_column(table, sa.Column("_sources", LONG_TEXT))
        op.create_index(index, table, ["_name", "_mark"])


def _upgrade_ledger() -> None:
    op.drop_column("webharvest_pages", "size")
    op.add_column("webharvest_pages", sa.Column("rules_version", sa.Integer))
    op.add_column("webharvest_pages", sa.Column("fingerprint", NAME))
    op.add_column("webharvest_pages", sa.Column("removed", sa.Integer))
    op.execute("UPDATE webharvest_pages SET state = 'redirected' WHERE state = 'done' AND leads_to IS NOT NULL")
    op.execute(
        "UPDATE webharvest_pages SET rules_version = (SELECT MAX(version) FROM webharvest_rules"
        " WHERE webharvest_rules._site = webharvest_pages._site AND webharvest_rules.run <= webharvest_pages.done_in)"
        " WHERE template IS NOT NULL"
    )
