"""A page as one tree: its text as a reader sees it, and the role of each of its nodes."""
