"""Scrapy's own parts, set up and mended for our crawls."""
