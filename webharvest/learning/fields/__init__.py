"""From the annotations of one field to its rule: candidates, trials and evidence."""
