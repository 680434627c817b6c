"""One run of one site, from pages to stored rows. Crawls and saved pages both go through it."""
