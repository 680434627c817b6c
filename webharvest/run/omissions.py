"""The causes for which a crawl leaves links out, as its log and its report word them."""

LIST_ENDED = "list_ended"
"""The cause with which a page fails that would lie past the end of its list. It is no fault."""

TRAPS = {
    "action": "links that change something, such as a cart or a login",
    "calendar": "calendar pages that show nothing new",
    "deep_path": "paths that keep getting deeper",
    "file": "images, archives and other files",
    "filters": "combinations of filters that show nothing new",
    "no_reason": "links that may act for the signed-in user, as they look like neither a record nor a list",
    "pager": "further pages of a list that shows nothing new",
    "repetition": "links among pages that show nothing new",
    "same_filter": "filters that a URL names twice",
    "session_id": "session ids in URLs",
    "sort_order": "other sort orders of a list",
    "tracking": "tracking parameters in URLs",
    "way_back": "parameters that name a page to return to",
}
LEFT_OUT = {cause: (what, f"Add {cause} to WEBHARVEST_IGNORE_TRAPS") for cause, what in TRAPS.items()} | {
    "denied": ("links by the site file's allow and deny", "Change those"),
    "depth_limit": ("links past the depth limit", "Raise DEPTH_LIMIT"),
    "focus": ("links that are not needed to reach any known record", "Set WEBHARVEST_FOCUS = false"),
    "list_goes_on": (
        "further pages of a list that goes on without a link",
        "Name its button in [render] click, or write a range such as {1..50} in start_urls,",
    ),
    "long_url": ("very long URLs", "Raise URLLENGTH_LIMIT"),
    "max_pages": ("links past the limit on pages", "Raise WEBHARVEST_MAX_PAGES"),
    "other_host": ("links to other hosts", "Add a host to start_urls"),
}
"""What each cause leaves out, and how to have it followed."""
