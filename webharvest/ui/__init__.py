"""The local web app: teaching by clicking, running crawls, and looking at their rows."""
