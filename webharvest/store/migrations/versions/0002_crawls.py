"""Runs and their workers, the ledger of URLs with its stored pages, templates and rules."""

import sqlalchemy as sa

from webharvest.store.migrations.operations import op
from webharvest.store.schema import DIGEST, LONG_BYTES, LONG_TEXT, MOMENT, NAME, SERIAL

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "webharvest_runs",
        sa.Column("id", SERIAL, primary_key=True),
        sa.Column("_site", NAME, nullable=False),
        sa.Column("scope", DIGEST, nullable=False),
        sa.Column("teaching", DIGEST, nullable=False),
        sa.Column("started", MOMENT, nullable=False),
        sa.Column("finished", MOMENT),
        sa.Column("outcome", NAME, nullable=False),
        sa.Column("summary", LONG_TEXT, nullable=False),
    )
    op.create_index("webharvest_runs_site", "webharvest_runs", ["_site", "id"])
    op.create_table(
        "webharvest_workers",
        sa.Column("id", SERIAL, primary_key=True),
        sa.Column("_site", NAME, nullable=False),
        sa.Column("activity", NAME, nullable=False),
        sa.Column("has_seeded", sa.Boolean, nullable=False),
        sa.Column("account", LONG_TEXT, nullable=False),
    )
    op.create_table(
        "webharvest_pages",
        sa.Column("_site", NAME, primary_key=True),
        sa.Column("id", DIGEST, primary_key=True),
        sa.Column("url", LONG_TEXT, nullable=False),
        sa.Column("run", sa.BigInteger, nullable=False),
        sa.Column("state", NAME, nullable=False),
        sa.Column("depth", sa.Integer, nullable=False, server_default="0"),
        sa.Column("status", sa.Integer),
        sa.Column("cause", NAME),
        sa.Column("leads_to", LONG_TEXT),
        sa.Column("done_in", sa.BigInteger),
        sa.Column("template", NAME),
        sa.Column("size", sa.Integer),
        sa.Column("row_count", sa.Integer),
    )
    op.create_index("webharvest_pages_state", "webharvest_pages", ["_site", "run", "state"])
    op.create_index("webharvest_pages_template", "webharvest_pages", ["_site", "template", "id"])
    op.create_table(
        "webharvest_copies",
        sa.Column("_site", NAME, primary_key=True),
        sa.Column("id", DIGEST, primary_key=True),
        sa.Column("etag", LONG_TEXT),
        sa.Column("last_modified", LONG_TEXT),
        sa.Column("body", LONG_BYTES, nullable=False),
    )
    op.create_table(
        "webharvest_templates",
        sa.Column("_site", NAME, primary_key=True),
        sa.Column("revision", sa.BigInteger, nullable=False),
        sa.Column("templates", LONG_TEXT, nullable=False),
        sa.Column("studied", LONG_TEXT, nullable=False),
    )
    op.create_table(
        "webharvest_rules",
        sa.Column("_site", NAME, primary_key=True),
        sa.Column("version", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("origin", NAME, nullable=False),
        sa.Column("note", LONG_TEXT, nullable=False),
        sa.Column("run", sa.BigInteger),
        sa.Column("created", MOMENT, nullable=False),
        sa.Column("teaching", LONG_TEXT, nullable=False),
        sa.Column("rules", LONG_TEXT, nullable=False),
    )
