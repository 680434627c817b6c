"""Is a changed value a change of the record, or of the page? If of the page, mend the rule."""
