"""Safe file writes and the cache folder."""
