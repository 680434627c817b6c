"""Where a page leads: by its links, forms and pagers, or as a sitemap or an API's answer."""
