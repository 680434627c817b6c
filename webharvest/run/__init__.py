"""One run of one site: the states through which a page becomes stored rows, and what the run has to tell."""
