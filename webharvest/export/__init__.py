"""Stored rows as JSON Lines, CSV, XLSX or Parquet."""

from webharvest.export.exporting import export

__all__ = ["export"]
