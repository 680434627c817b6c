"""Annotators for pages that nobody has taught. Each says only that this text is that field of that record."""
