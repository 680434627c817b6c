"""The layouts of record tables, the pages that show each row, and history."""

import sqlalchemy as sa

from webharvest.store.migrations.operations import op
from webharvest.store.schema import DIGEST, LONG_TEXT, MOMENT, NAME

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "webharvest_tables",
        sa.Column("_site", NAME, primary_key=True),
        sa.Column("_table", NAME, primary_key=True),
        sa.Column("layout", LONG_TEXT, nullable=False),
        sa.Column("last_id", sa.BigInteger, nullable=False),
    )
    op.create_table(
        "webharvest_sightings",
        sa.Column("place", DIGEST, primary_key=True),
        sa.Column("_site", NAME, primary_key=True),
        sa.Column("_table", NAME, primary_key=True),
        sa.Column("_id", sa.BigInteger, primary_key=True),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "webharvest_history",
        sa.Column("_site", NAME, nullable=False),
        sa.Column("_table", NAME, nullable=False),
        sa.Column("_id", sa.BigInteger, nullable=False),
        sa.Column("field", LONG_TEXT, nullable=False),
        sa.Column("run", sa.BigInteger, nullable=False),
        sa.Column("seen", MOMENT, nullable=False),
        sa.Column("old_value", LONG_TEXT),
        sa.Column("new_value", LONG_TEXT),
        sa.Column("is_first", sa.Boolean, nullable=False),
    )
    op.create_index("webharvest_history_row", "webharvest_history", ["_id", "_site", "_table", "run"])
    op.create_index("webharvest_history_run", "webharvest_history", ["run"])
