"""Fetching the pages that hold records, the few lists that lead to them, and little else."""
