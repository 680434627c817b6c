"""URLs, responses, and the ways in which a request fails."""
